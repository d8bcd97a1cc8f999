import type { Change, ChangedFile } from '../model/change.js';
import type { Policy } from '../model/policy.js';
import type { Comparison } from '../model/records.js';
import { digestOf } from '../util/digest.js';
import { globMatcher } from '../util/globs.js';
import { portablePath } from './criterion-mappings.js';

export const mappedFiles = ({ map }: Change): Set<string> =>
  new Set(
    Object.values(map).flatMap(({ tests = [] }) => tests.flatMap(({ file }) => (file ? [portablePath(file)] : []))),
  );

/** All that may be laid over the base with the tests. A run at the base holds for as long as these stay the same. */
export function overlayOf(change: Change, policy: Policy): ChangedFile[] {
  const [isListed, mapped] = [globMatcher(policy.tests), mappedFiles(change)];
  return change.changedFiles.filter(({ path }) => mapped.has(path) || isListed(path));
}

export function comparisonOf(change: Change, policy: Policy): Comparison | undefined {
  if (change.baseContent === undefined) return undefined;
  const hasTestCheck = Object.values(policy.checks).some(({ type }) => type === 'test');
  return { base: change.baseContent, testFiles: hasTestCheck ? digestOf(overlayOf(change, policy)) : '' };
}
