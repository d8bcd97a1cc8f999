import type { Change } from '../model/change.js';
import { allowsUnplanned } from '../model/change-kinds.js';
import type { PartRef } from '../model/parts.js';
import type { Policy } from '../model/policy.js';
import { globMatcher } from '../util/globs.js';

/** What steers a coding agent is behaviour, though it is prose. */
const AGENT_INSTRUCTIONS =
  /(?:^|\/)(?:(?:AGENTS?|CLAUDE|GEMINI|SKILL)(?:\.\w+)?|[^/]*instructions)\.md$|^\.(?:claude|agents|codex|cursor|opencode|gemini|windsurf|kiro|clinerules|github\/(?:agents|prompts|skills))\//i;

/** A glob exempts no test, snapshot or agent's instruction, and none of the files that code names. Only a whole path does. */
export function exemptionOf(policy: Policy, named: readonly string[] = []): (path: string) => boolean {
  const [isExempt, isTest, isNamed] = [globMatcher(policy.exempt), globMatcher(policy.tests), new Set(named)];
  return (path) =>
    isExempt(path) &&
    (policy.exempt.includes(path) || !(isTest(path) || isNamed.has(path) || AGENT_INSTRUCTIONS.test(path)));
}

/** These do their work on real data, or on a real agent, and a test that only runs them shows nothing of that. */
const NEEDS_PROOF = /(?:^|\/)(?:migrations?|db\/migrate|alembic\/versions)\/(?!.*(?:__init__\.py|\.md)$)|\.sql$/i;

/** What `proof` says of a path. What it names as optional is not required by default. */
export function proofRuleOf({ proof }: Policy): (path: string) => PartRef['rule'] {
  const [isRequired, isOptional] = [globMatcher(proof?.required ?? []), globMatcher(proof?.optional ?? [])];
  return (path) => {
    if (isRequired(path)) return 'required';
    if (isOptional(path)) return 'optional';
    return !proof?.required && (NEEDS_PROOF.test(path) || AGENT_INSTRUCTIONS.test(path)) ? 'required' : undefined;
  };
}

/** The changed files that are not exempt. */
export function unexemptPaths({ unplannedPaths, namedFiles, followsOldRules }: Change, policy: Policy): string[] {
  if (unplannedPaths.length === 0) return [];
  const isExempt =
    followsOldRules && !allowsUnplanned(policy)
      ? globMatcher(policy.exempt)
      : exemptionOf(policy, followsOldRules ? [] : namedFiles);
  return unplannedPaths.filter((path) => !isExempt(path));
}

/** Whether the checks must pass. */
export function hasWorkToProve(change: Change, policy: Policy): boolean {
  return change.openCriteria.length > 0 || (change.adopted && unexemptPaths(change, policy).length > 0);
}
