import type { ChangeKind } from '../../model/change-kinds.js';
import { checksOf, isJudgedByExitCode, type NamedCheck } from '../../model/checks.js';
import type { GateInput, Survey } from '../../model/evidence.js';
import type { EvidenceType } from '../../model/evidence-types.js';
import { hasRun } from '../../model/line-tests.js';
import { type Line, linesOf, qualifiedId } from '../../model/plan.js';
import { signerListOf } from '../../model/record-kinds.js';
import { type Comparison, newest, type Stored, type SurveyRecord } from '../../model/records.js';
import { sourceNameOf } from '../../model/reuse.js';
import { comparisonOf } from '../../plan/comparison.js';
import { hasWorkToProve } from '../../plan/exemptions.js';
import { lineNamer } from '../../plan/ids.js';
import { type ApprovalFinder, approvalFinder, isSigned, preferring } from './approvals.js';
import { type KnownFailures, knownFailuresOf } from './known-failures.js';
import { type LineMatcher, lineMatcher } from './line-identity.js';
import { indexLines, type LineFacts } from './lines.js';
import { type EffectivePolicy, effectivePolicy } from './policy.js';
import { currentReviews, type Review } from './reviews.js';
import { indexRuns, type Run, type RunIndex, runsOfCommand } from './runs.js';
import { surveyOf, surveyRecords, unplannedKindOf } from './survey.js';

export interface CheckFacts extends NamedCheck {
  /** False for a suite with no report, and for a check that the change adds beside a trusted one of its type. */
  provesLines: boolean;
  /** Its usable runs whose results can be believed: it passed, or only named tests failed. */
  results: readonly Run[];
}

/** A change and its evidence, arranged for the questions that the rules ask. Nothing changes it once it is made. */
export interface Facts extends GateInput, EffectivePolicy {
  /** What the change is compared with. Undefined if it has no base. */
  comparison: Comparison | undefined;
  checks: readonly CheckFacts[];
  runs: RunIndex;
  lines: ReadonlyMap<Line, LineFacts>;
  openLines: readonly LineFacts[];
  landedLines: readonly LineFacts[];
  /** The lines that stand for the change's tests. They are among the open lines only if the change is `tested`. */
  testLines: readonly LineFacts[];
  /** Whether the checks must pass: a line is open, or more than exempt files changed. */
  hasWork: boolean;
  kind: ChangeKind | undefined;
  survey: Survey | undefined;
  surveyRecords: readonly Stored<SurveyRecord>[];
  knownFailures: KnownFailures;
  /** What commands call a line: its id, with its plan if two plans share the id. */
  refOf(line: { plan: string; id: string }): string;
  reviews: readonly Review[];
  approvalsOf: ApprovalFinder;
  matchLines: LineMatcher;
  /** The records that must be signed before this one counts in the change's favour. Empty if it counts. */
  unsignedBehind(record: Stored): readonly Stored[];
}

function indexEvidence(input: GateInput, effective: EffectivePolicy, approvalsOf: ApprovalFinder): Facts {
  const { change, evidence, options } = input;
  const { policy, edit, editApprovals } = effective;
  const comparison = comparisonOf(change, policy);
  const surveys = surveyRecords(input, policy);
  const survey = surveyOf(input, surveys);
  const known = knownFailuresOf(input, approvalsOf, survey);
  const runs = indexRuns(input, policy, comparison, approvalsOf, known);
  const [reviews, matchLines] = [currentReviews(input), lineMatcher(input)];
  const refOf = lineNamer(linesOf(change.plans));
  const lines = indexLines(input, policy, {
    runs,
    reviews,
    matchLines,
    refOf,
    testLines: survey?.lines ?? [],
    known,
  });

  const isBelievable = ({ isUsable, record }: Run): boolean =>
    isUsable && (record.outcome === 'passed' || (record.outcome === 'failed' && record.check?.cause === 'tests'));
  const checks = checksOf(policy).map((check) => ({
    ...check,
    provesLines: !isJudgedByExitCode(check) && (editApprovals.length > 0 || !edit?.unprovenChecks.includes(check.name)),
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

  const all = [...lines.values()];
  const testLines = all.filter(
    ({ line, testResults }) => line.test && testResults.some(({ run, tests }) => run.isUsable && hasRun(tests)),
  );
  const isPlanned = change.openLines.length > 0;
  const hasWork = hasWorkToProve(change, policy);
  const kind = isPlanned ? 'planned' : hasWork ? unplannedKindOf(policy, survey, testLines.length > 0) : undefined;
  const takenBack = new Set(kind === 'revert' ? survey?.reverts?.lines : []);
  return {
    change,
    evidence,
    options,
    ...effective,
    comparison,
    checks,
    runs,
    lines,
    openLines: kind === 'tested' ? testLines : all.filter(({ isOpen, line }) => isOpen && !line.test),
    landedLines: all.filter(({ isOpen, line }) => !isOpen && !takenBack.has(line.hash)),
    testLines,
    hasWork,
    kind,
    survey,
    surveyRecords: surveys,
    knownFailures: known,
    refOf,
    reviews,
    approvalsOf,
    matchLines,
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

export function lineFacts({ lines }: Facts, line: Line): LineFacts {
  const facts = lines.get(line);
  if (!facts) throw new Error(`${qualifiedId(line)} is not a line of this change`);
  return facts;
}

export function isTrusted(facts: Facts, record: Stored): boolean {
  return facts.unsignedBehind(record).length === 0;
}

export function hasCheck({ checks }: Facts, type: EvidenceType): boolean {
  return checks.some((check) => check.type === type && !isJudgedByExitCode(check));
}

export function provingChecks({ checks }: Facts, type: EvidenceType): CheckFacts[] {
  return checks.filter((check) => check.type === type && check.provesLines);
}

/** Of runs that prove the same, the one to show: signed, then for this very commit, then the newest. */
export function bestRun(facts: Facts, runs: readonly Run[]): Run | undefined {
  if (runs.length < 2) return runs[0];
  const signed = preferring(runs, (run) => isTrusted(facts, run));
  return newest(preferring(signed, ({ binding }) => binding === 'exact'));
}
