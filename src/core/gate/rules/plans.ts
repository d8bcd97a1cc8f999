import { allowsUnplanned } from '../../model/change-kinds.js';
import type { Evidence, GateInput } from '../../model/evidence.js';
import type { Policy } from '../../model/policy.js';
import { idOf } from '../../model/record-ids.js';
import { ofKind, oldestFirst } from '../../model/records.js';
import type { BlockerView } from '../../model/verdict.js';
import { hasWorkToProve, unexemptPaths } from '../../plan/exemptions.js';
import { openPlans } from '../../plan/open-criteria.js';
import { isSigned } from '../facts/approvals.js';
import { hasOldRefactorProof } from '../facts/challenge-records.js';
import { summaryRecords } from '../facts/diff-summary.js';
import type { Facts } from '../facts/facts.js';
import { effectivePolicy } from '../facts/policy.js';
import { guardRuns, runOfGuard } from './guards.js';
import { applied, liftedBy, metBy, type Result, unmet } from './result.js';

const NOT_ANALYSED = { code: 'check-missing', kind: 'not-analysed' } as const;

/** The parts and the red tests of a change are in the summary that `verify` records. The diff alone can stand in for it. */
function isAnalysed(facts: Facts): Result {
  const { summary, summaryRecords, evidence, kind } = facts;
  if (!summary) return unmet(undefined, NOT_ANALYSED);
  return metBy(facts, undefined, evidence.diffSummary && kind !== 'tested' ? [] : summaryRecords, NOT_ANALYSED);
}

/** A change with no open criterion must be of a kind that needs none. */
function changeHasKind(facts: Facts): Result {
  const { kind, summary, summaryRecords, checks, policy, change } = facts;
  const refuse = (problem: 'kind-not-allowed' | 'no-test-check' | 'review-needs-plan'): Result =>
    unmet(undefined, { code: 'no-plan', kind: problem });
  if (!allowsUnplanned(policy))
    return unmet(undefined, { code: 'no-plan', kind: 'unplanned-edits', paths: unexemptPaths(change, policy) });
  if (!checks.some(({ type }) => type === 'test')) return refuse('no-test-check');
  if (policy.review?.change) return refuse('review-needs-plan');
  if (kind === 'refactor' && change.followsOldRules && !hasOldRefactorProof(facts)) return refuse('kind-not-allowed');
  if (kind) return isAnalysed(facts);
  return !summary || (summary.hasTestEdits && summaryRecords.length === 0)
    ? unmet(undefined, NOT_ANALYSED)
    : refuse('kind-not-allowed');
}

/** With a plan, only a test check makes parts of a change. */
function hasParts({ change, policy }: Pick<Facts, 'change' | 'policy'>): boolean {
  const hasTestCheck = Object.values(policy.checks).some(({ type }) => type === 'test');
  return hasTestCheck && change.baseContent !== undefined && !change.borrowed && !change.followsOldRules;
}

/** Rule 9: an empty plan is no pass, and a change needs an open criterion or a kind, unless all that it edits is exempt. */
export function changeHasPlan(facts: Facts): Result[] {
  const { change } = facts;
  const empty = openPlans(change).filter((plan) => plan.lines.length === 0);
  if (empty.length > 0) return empty.map(({ path }) => unmet(undefined, { code: 'no-plan', kind: 'empty-plan', path }));
  if (change.openCriteria.length > 0) return hasParts(facts) ? [isAnalysed(facts)] : [];
  if (!change.adopted) return [unmet(undefined, { code: 'no-plan', kind: 'not-adopted' })];
  return facts.hasWork ? [changeHasKind(facts)] : [];
}

/** What `check` must work out from the files, because no record says it. It reads policy, and indexes nothing. */
export function unrecordedWork(input: GateInput): { policy: Policy; readsDiff: boolean; runsGuards: boolean } {
  const { change, evidence } = input;
  const { policy } = effectivePolicy(input);
  const [isPlanned, hasWork] = [change.openCriteria.length > 0, hasWorkToProve(change, policy)];
  const isKnown =
    evidence.diffSummary !== undefined || summaryRecords(input, policy).some((each) => isSigned(input, each));
  const runs = guardRuns({ ...input, policy });
  // Otherwise there may be no `verify` to record the guards.
  const needsVerify = isPlanned && Object.keys(policy.checks).length > 0 && !policy.adHoc;
  const lacksGuards = hasWork
    ? !needsVerify && policy.guards.some((name) => !runOfGuard({ ...input, policy }, runs, name))
    : change.base.mode !== 'landed' && change.adopted && policy.guards.length > 0;
  return {
    policy,
    readsDiff:
      hasWork &&
      !isKnown &&
      (isPlanned ? !needsVerify && hasParts({ change, policy }) : change.baseContent !== undefined),
    runsGuards: lacksGuards,
  };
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
