import type { Evidence, GateInput } from '../../model/evidence.js';
import { idOf } from '../../model/record-ids.js';
import { ofKind, oldestFirst } from '../../model/records.js';
import type { BlockerView } from '../../model/verdict.js';
import { openPlans } from '../../plan/open-lines.js';
import { globMatcher } from '../../util/globs.js';
import type { Facts } from '../facts/facts.js';
import { factsOf } from '../facts/facts.js';
import { effectivePolicy } from '../facts/policy.js';
import { guardRuns, runOfGuard } from './guards.js';
import { applied, liftedBy, type Result, unmet } from './result.js';

/** Rule 9: an empty plan is no pass, and a change needs an open line unless all that it edits is exempt. */
export function changeHasPlan({ change, policy }: Pick<Facts, 'change' | 'policy'>): Result[] {
  const empty = openPlans(change).filter((plan) => plan.lines.length === 0);
  if (empty.length > 0) return empty.map(({ path }) => unmet(undefined, { code: 'no-plan', kind: 'empty-plan', path }));
  if (change.openLines.length > 0) return [];
  if (!change.adopted) return [unmet(undefined, { code: 'no-plan', kind: 'not-adopted' })];
  const isExempt = globMatcher(policy.exempt);
  const paths = change.unplannedPaths.filter((path) => !isExempt(path));
  return paths.length === 0 ? [] : [unmet(undefined, { code: 'no-plan', kind: 'unplanned-edits', paths })];
}

/** With no check, or nothing to prove, there may be no `verify` to record the guards. So `check` runs them itself. */
export function needsFreshFindings(input: GateInput): boolean {
  const { change } = input;
  const { trusted, proposed } = change.policies;
  if (trusted.guards.length + proposed.guards.length === 0) return false;
  if (change.openLines.length === 0)
    return (
      change.base.mode !== 'landed' && changeHasPlan({ change, policy: effectivePolicy(input).policy }).length === 0
    );
  if (Object.keys({ ...trusted.checks, ...proposed.checks }).length > 0) return false;
  const facts = factsOf(input);
  const runs = guardRuns(facts);
  return facts.policy.guards.some((name) => !runOfGuard(facts, runs, name));
}

export function policyEditIsApproved(facts: Facts): Result[] {
  const { edit, editApprovals } = facts;
  if (!edit?.restricted.length) return [applied(facts, editApprovals)];
  const result = unmet(undefined, { code: 'policy-changed', kind: 'policy-edit', keys: edit.restricted });
  return [liftedBy(facts, result, editApprovals)];
}

/** The blockers of the change's plans, under every name that those have had. */
export function blockersOf({ slugs, records }: Evidence): BlockerView[] {
  const resolved = new Set(ofKind(records, 'resolution').map(({ record }) => record.blocker));
  return oldestFirst(ofKind(records, 'blocker'))
    .filter(({ record }) => slugs.includes(record.plan))
    .map((blocker) => ({
      id: idOf(blocker),
      plan: blocker.record.plan,
      description: blocker.details.text ?? '(its text cannot be read)',
      resolved: resolved.has(blocker.name),
      created_at: blocker.record.at,
    }));
}

/** Rule 8. */
export function blockersAreResolved(facts: Facts): Result[] {
  return blockersOf(facts.evidence)
    .filter(({ resolved }) => !resolved)
    .map((blocker) => unmet(undefined, { code: 'blocked', kind: 'blocker', blocker }));
}
