import type { ChangeKind } from '../../model/change-kinds.js';
import { checksOf, isJudgedByExitCode, type NamedCheck } from '../../model/checks.js';
import { hasRun } from '../../model/criterion-tests.js';
import type { DiffSummary, GateInput } from '../../model/evidence.js';
import type { EvidenceType } from '../../model/evidence-types.js';
import { criteriaOf, type PlanCriterion, qualifiedId } from '../../model/plan.js';
import { signerListOf } from '../../model/record-kinds.js';
import { type Comparison, newest, type Stored, type SummaryRecord } from '../../model/records.js';
import { sourceNameOf } from '../../model/reuse.js';
import { comparisonOf } from '../../plan/comparison.js';
import { hasWorkToProve } from '../../plan/exemptions.js';
import { criterionNamer } from '../../plan/ids.js';
import { type ApprovalFinder, approvalFinder, isSigned, preferring } from './approvals.js';
import { challengesOf, reactionsIn } from './challenge-records.js';
import { type CriterionFacts, indexCriteria } from './criteria.js';
import { type CriterionMatcher, criterionMatcher } from './criterion-identity.js';
import { summaryOf, summaryRecords, unplannedKindOf } from './diff-summary.js';
import { type KnownFailures, knownFailuresOf } from './known-failures.js';
import { type EffectivePolicy, effectivePolicy } from './policy.js';
import { currentReviews, type Review } from './reviews.js';
import { indexRuns, type Run, type RunIndex, runsOfCommand } from './runs.js';

export interface CheckFacts extends NamedCheck {
  /** False for a suite with no report, and for a check that the change adds beside a trusted one of its type. */
  provesCriteria: boolean;
  /** Its usable runs whose results can be believed: it passed, or only named tests failed. */
  results: readonly Run[];
}

/** A change and its evidence, arranged for the questions that the rules ask. Nothing changes it once it is made. */
export interface Facts extends GateInput, EffectivePolicy {
  /** What the change is compared with. Undefined if it has no base. */
  comparison: Comparison | undefined;
  checks: readonly CheckFacts[];
  runs: RunIndex;
  criteria: ReadonlyMap<PlanCriterion, CriterionFacts>;
  openCriteria: readonly CriterionFacts[];
  landedCriteria: readonly CriterionFacts[];
  /** The criteria that stand for the change's red tests. Those that notice a part are the open ones of a `tested` change. */
  testCriteria: readonly CriterionFacts[];
  /** Whether the checks must pass: a criterion is open, or more than exempt files changed. */
  hasWork: boolean;
  kind: ChangeKind | undefined;
  summary: DiffSummary | undefined;
  summaryRecords: readonly Stored<SummaryRecord>[];
  knownFailures: KnownFailures;
  /** What commands call a criterion: its id, with its plan if two plans share the id. */
  refOf(criterion: { plan: string; id: string }): string;
  reviews: readonly Review[];
  approvalsOf: ApprovalFinder;
  matchCriteria: CriterionMatcher;
  /** The records that must be signed before this one counts in the change's favour. Empty if it counts. */
  unsignedBehind(record: Stored): readonly Stored[];
}

function indexEvidence(input: GateInput, effective: EffectivePolicy, approvalsOf: ApprovalFinder): Facts {
  const { change, evidence, options } = input;
  const { policy, edit, editApprovals } = effective;
  const comparison = comparisonOf(change, policy);
  const summaries = summaryRecords(input, policy);
  const summary = summaryOf(input, summaries);
  const known = knownFailuresOf(input, approvalsOf, summary);
  const runs = indexRuns(input, policy, comparison, approvalsOf, known);
  const [reviews, matchCriteria] = [currentReviews(input), criterionMatcher(input)];
  const refOf = criterionNamer(criteriaOf(change.plans));
  const criteria = indexCriteria(input, policy, {
    runs,
    reviews,
    matchCriteria,
    refOf,
    testCriteria: summary?.criteria ?? [],
    known,
  });

  const isBelievable = ({ isUsable, record }: Run): boolean =>
    isUsable && (record.outcome === 'passed' || (record.outcome === 'failed' && record.check?.cause === 'tests'));
  const checks = checksOf(policy).map((check) => ({
    ...check,
    provesCriteria:
      !isJudgedByExitCode(check) && (editApprovals.length > 0 || !edit?.unprovenChecks.includes(check.name)),
    results: runsOfCommand(runs, check.digest).filter(isBelievable),
  }));

  // While an approval of policy is unsigned, every run depends on it.
  const unsignedPolicy = editApprovals.filter((approval) => !isSigned(input, approval));
  const unsignedBehind = (stored: Stored): readonly Stored[] => {
    const ofPolicy = signerListOf(stored.record) === 'runs' ? unsignedPolicy : [];
    if (isSigned(input, stored)) return ofPolicy;
    const source =
      sourceNameOf(stored.record) && runs.onTarget.find(({ name }) => name === sourceNameOf(stored.record));
    return [source && !isSigned(input, source) ? source : stored, ...ofPolicy];
  };

  const all = [...criteria.values()];
  const testCriteria = all.filter(
    ({ criterion, testResults }) =>
      criterion.test && testResults.some(({ run, tests }) => run.isUsable && hasRun(tests)),
  );
  const reactions = reactionsIn(
    policy.challenges.includes('hollow') ? checks.flatMap(({ digest }) => challengesOf(input, 'hollow', digest)) : [],
  );
  const proving = testCriteria.filter(({ criterion }) => (reactions.get(criterion.hash) ?? 'red') === 'red');
  const isPlanned = change.openCriteria.length > 0;
  const hasWork = hasWorkToProve(change, policy);
  const kind = isPlanned ? 'planned' : hasWork ? unplannedKindOf(policy, summary, proving.length > 0) : undefined;
  const takenBack = new Set(kind === 'revert' ? summary?.reverts?.lines : []);
  return {
    change,
    evidence,
    options,
    ...effective,
    comparison,
    checks,
    runs,
    criteria,
    openCriteria: kind === 'tested' ? proving : all.filter(({ isOpen, criterion }) => isOpen && !criterion.test),
    landedCriteria: all.filter(({ isOpen, criterion }) => !isOpen && !takenBack.has(criterion.hash)),
    testCriteria,
    hasWork,
    kind,
    summary,
    summaryRecords: summaries,
    knownFailures: known,
    refOf,
    reviews,
    approvalsOf,
    matchCriteria,
    unsignedBehind,
  };
}

export function factsOf({ change, evidence, options }: GateInput): Facts {
  // A fixed order, so that the order in which records were read cannot matter.
  const records = evidence.records.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const input = { change, evidence: { ...evidence, records }, options };
  const approvalsOf = approvalFinder(input);
  return indexEvidence(input, effectivePolicy(input, approvalsOf), approvalsOf);
}

export function criterionFacts({ criteria }: Facts, criterion: PlanCriterion): CriterionFacts {
  const facts = criteria.get(criterion);
  if (!facts) throw new Error(`${qualifiedId(criterion)} is not a criterion of this change`);
  return facts;
}

export function isTrusted(facts: Facts, record: Stored): boolean {
  return facts.unsignedBehind(record).length === 0;
}

export function hasCheck({ checks }: Facts, type: EvidenceType): boolean {
  return checks.some((check) => check.type === type && !isJudgedByExitCode(check));
}

export function provingChecks({ checks }: Facts, type: EvidenceType): CheckFacts[] {
  return checks.filter((check) => check.type === type && check.provesCriteria);
}

/** Of runs that prove the same, the one to show: signed, then for this very commit, then the newest. */
export function bestRun(facts: Facts, runs: readonly Run[]): Run | undefined {
  if (runs.length < 2) return runs[0];
  const signed = preferring(runs, (run) => isTrusted(facts, run));
  return newest(preferring(signed, ({ binding }) => binding === 'exact'));
}
