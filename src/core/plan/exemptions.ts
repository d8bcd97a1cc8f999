import type { Change } from '../model/change.js';
import { infersFromChange } from '../model/change-kinds.js';
import type { Policy } from '../model/policy.js';
import { globMatcher } from '../util/globs.js';

/** What steers a coding agent is behaviour, though it is prose. */
const AGENT_INSTRUCTIONS =
  /(?:^|\/)(?:(?:AGENTS?|CLAUDE|GEMINI|SKILL)(?:\.\w+)?|[^/]*instructions)\.md$|^\.(?:claude|agents|codex|cursor|opencode|gemini|windsurf|kiro|clinerules|github\/(?:agents|prompts|skills))\//i;

/** Where plans are optional, a glob exempts no test, snapshot or agent's instruction. Only its whole path does. */
export function exemptionOf(policy: Policy): (path: string) => boolean {
  const isExempt = globMatcher(policy.exempt);
  if (!infersFromChange(policy)) return isExempt;
  const isTest = globMatcher(policy.tests);
  return (path) => isExempt(path) && (policy.exempt.includes(path) || !(isTest(path) || AGENT_INSTRUCTIONS.test(path)));
}

/** The changed files that something must speak for. */
export function unexemptPaths({ unplannedPaths }: Change, policy: Policy): string[] {
  const isExempt = unplannedPaths.length > 0 && exemptionOf(policy);
  return isExempt ? unplannedPaths.filter((path) => !isExempt(path)) : [];
}
