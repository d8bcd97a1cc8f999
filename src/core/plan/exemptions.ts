import type { Change } from '../model/change.js';
import { allowsUnplanned } from '../model/change-kinds.js';
import type { Policy } from '../model/policy.js';
import { globMatcher } from '../util/globs.js';

/** What steers a coding agent is behaviour, though it is prose. */
const AGENT_INSTRUCTIONS =
  /(?:^|\/)(?:(?:AGENTS?|CLAUDE|GEMINI|SKILL)(?:\.\w+)?|[^/]*instructions)\.md$|^\.(?:claude|agents|codex|cursor|opencode|gemini|windsurf|kiro|clinerules|github\/(?:agents|prompts|skills))\//i;

/** A glob exempts no test, snapshot or agent's instruction. Only its whole path does. */
export function exemptionOf(policy: Policy): (path: string) => boolean {
  const isExempt = globMatcher(policy.exempt);
  const isTest = globMatcher(policy.tests);
  return (path) => isExempt(path) && (policy.exempt.includes(path) || !(isTest(path) || AGENT_INSTRUCTIONS.test(path)));
}

/** The changed files that are not exempt. */
export function unexemptPaths({ unplannedPaths, followsOldRules }: Change, policy: Policy): string[] {
  if (unplannedPaths.length === 0) return [];
  const isExempt = followsOldRules && !allowsUnplanned(policy) ? globMatcher(policy.exempt) : exemptionOf(policy);
  return unplannedPaths.filter((path) => !isExempt(path));
}

/** Whether the checks must pass. */
export function hasWorkToProve(change: Change, policy: Policy): boolean {
  return change.openCriteria.length > 0 || (change.adopted && unexemptPaths(change, policy).length > 0);
}
