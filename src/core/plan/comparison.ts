import type { Change, ChangedFile } from '../model/change.js';
import type { Policy } from '../model/policy.js';
import type { Comparison } from '../model/records.js';
import { digestOf } from '../util/digest.js';
import { globMatcher } from '../util/globs.js';
import { portablePath } from './line-mappings.js';

/** The change's edits of test files and fixtures: laid over the base, they give it the target's tests. */
export function overlayOf({ changedFiles, map }: Change, policy: Policy): ChangedFile[] {
  const isTest = globMatcher(policy.tests);
  const mapped = new Set(
    Object.values(map).flatMap(({ tests = [] }) => tests.flatMap(({ file }) => (file ? [portablePath(file)] : []))),
  );
  return changedFiles.filter(({ path }) => mapped.has(path) || isTest(path));
}

export function comparisonOf(change: Change, policy: Policy): Comparison | undefined {
  if (change.baseContent === undefined) return undefined;
  const hasTestCheck = Object.values(policy.checks).some(({ type }) => type === 'test');
  return { base: change.baseContent, testFiles: hasTestCheck ? digestOf(overlayOf(change, policy)) : '' };
}
