import type { ChallengeName } from '../../model/challenges.js';
import type { NamedCheck } from '../../model/checks.js';
import type { EvidenceType } from '../../model/evidence-types.js';
import type { GuardFinding, GuardName } from '../../model/guards.js';
import type { JudgedPart } from '../../model/parts.js';
import type { Mark, Plan, PlanCriterion } from '../../model/plan.js';
import type { CriterionCode, ReasonCode } from '../../model/reasons.js';
import type { Aspect, ChallengeRecord, CriterionTests, Damage, Stored } from '../../model/records.js';
import type { MappedTest } from '../../model/test-map.js';
import type { BlockerView, Criterion, RepositoryProof } from '../../model/verdict.js';
import { flatMap } from '../../util/collections.js';
import type { Approval } from '../facts/approvals.js';
import type { BrokenPromise } from '../facts/broken-promises.js';
import type { CriterionFacts, TestResults } from '../facts/criteria.js';
import { type Facts, isTrusted } from '../facts/facts.js';
import type { Review } from '../facts/reviews.js';
import type { Run } from '../facts/runs.js';

/** Why an obligation is not met, as data. `kind` tells explain/ which sentence to write. */
export type Problem = CriterionProblem | ChangeProblem;

export type CriterionProblem = { code: CriterionCode } & (
  | { kind: 'line-unreviewed' }
  | { kind: 'unchanged-unapproved' }
  | { kind: 'no-pass'; type: EvidenceType; damaged: Run | undefined }
  | { kind: 'smoke-without-routes' }
  | { kind: 'run-failed'; failure: Run; pass: Run | undefined }
  | { kind: 'tests-failed'; failure: Run; tests: CriterionTests; pass: Run | undefined }
  | { kind: 'mapped-test-not-run'; entry: MappedTest }
  | { kind: 'no-test-ran'; results: readonly TestResults[] }
  | { kind: 'map-changed' }
  | { kind: 'flaky-at-base'; failure: Run; pass: Run }
  | { kind: 'passed-at-base'; pass: Run; tests: string[] }
  | { kind: 'not-red'; attempt: Run | undefined }
  | { kind: 'hollow' | 'unreached' }
  | { kind: 'in-other-repository'; proof: RepositoryProof }
);

/** An old test, a mutant or a flaky test that counts against the change. */
export interface Objection {
  stored: Stored<ChallengeRecord>;
  key: string;
  /** What an approval names. */
  digest: string;
}

/** A damaged record and an objection can also be about one criterion. */
export type ChangeProblem = { code: ReasonCode } & (
  | { kind: 'empty-plan'; path: string }
  | { kind: 'not-adopted' }
  | { kind: 'unplanned-edits'; paths: string[] }
  | { kind: 'untested-edits'; paths: string[] }
  | { kind: 'part'; code: 'no-plan' | 'unreached' | 'hollow' | 'differs' | 'unproven'; judged: JudgedPart }
  | { kind: 'kind-not-allowed' | 'not-analysed' | 'no-test-check' | 'review-needs-plan' }
  | { kind: 'policy-edit'; keys: string[] }
  | { kind: 'broken-promise'; broken: BrokenPromise }
  | { kind: 'risk-unproven'; plan: Plan; mark: Mark; waivedCriterion: PlanCriterion | undefined }
  | { kind: 'blocker'; blocker: BlockerView }
  | { kind: 'damaged-record'; damage: Damage }
  | { kind: 'damaged-artifact'; stored: Stored }
  | { kind: 'check-failed'; check: NamedCheck; failure: Run; tests: string[] }
  | { kind: 'check-not-passed'; check: NamedCheck; damaged: Run | undefined }
  | { kind: 'guard-finding'; finding: GuardFinding }
  | { kind: 'guards-not-run'; guards: GuardName[] }
  | { kind: 'challenges-not-run'; names: ChallengeName[] }
  | { kind: 'challenge-failed'; stored: Stored<ChallengeRecord> }
  | { kind: 'old-tests-broken' | 'mutants-survived' | 'still-flaky'; found: Objection[] }
  | { kind: 'objection'; review: Review }
  | { kind: 'aspects-unreviewed'; aspects: Aspect[] }
);

/** What a rule found about one obligation. */
export interface Result {
  /** Undefined for an obligation of the whole change. */
  criterion: CriterionFacts | undefined;
  /** `approved`: an approval lifts the problem. `unsigned`: it will be met or approved once `unsigned` are signed. */
  status: 'met' | 'approved' | 'unsigned' | 'unmet';
  /** What is wrong, or would be without the approvals and the unsigned records. Undefined if it is met. */
  problem: Problem | undefined;
  /** The runs that meet it, or that the problem is about. */
  runs: readonly Run[];
  approvals: readonly Approval[];
  unsigned: readonly Stored[];
  /** The evidence type that it asks for, if it asks for one. */
  needs?: EvidenceType | undefined;
  /** `runs` are what proves the criterion. */
  proof?: { tests: string[]; by?: 'inference' | 'refactor' } | undefined;
  /** How red before was met. `runs` are then runs at the base. */
  red?: NonNullable<Criterion['red']> | undefined;
}

type Extras = Partial<Pick<Result, 'runs' | 'needs' | 'proof' | 'red'>>;

const NONE: readonly never[] = [];

export function holds({ status }: Result): boolean {
  return status === 'met' || status === 'approved';
}

/** Whether a result is a failure at the base that counts as red before. */
export function showsRed({ red }: Result): boolean {
  return red !== undefined && red !== 'exempt' && red !== 'waived';
}

export function isUnmet({ status }: Result): boolean {
  return status === 'unmet';
}

function resultOf(
  criterion: Result['criterion'],
  status: Result['status'],
  problem: Result['problem'],
  extras: Extras,
): Result {
  const { runs = NONE, needs, proof, red } = extras;
  return { criterion, status, problem, runs, approvals: NONE, unsigned: NONE, needs, proof, red };
}

export function unmet(criterion: CriterionFacts | undefined, problem: Problem, extras: Extras = {}): Result {
  return resultOf(criterion, 'unmet', problem, extras);
}

export function met(criterion: CriterionFacts | undefined, extras: Extras = {}): Result {
  return resultOf(criterion, 'met', undefined, extras);
}

/** An obligation that some records meet. If any of them lacks a signature, `otherwise` is still its problem. */
export function metBy(
  facts: Facts,
  criterion: CriterionFacts | undefined,
  records: readonly Stored[],
  otherwise: Problem,
  extras: Extras = {},
): Result {
  const unsigned = flatMap(records, facts.unsignedBehind);
  return unsigned.length === 0
    ? met(criterion, extras)
    : { ...resultOf(criterion, 'unsigned', otherwise, extras), unsigned };
}

/** Lifts a result's problem with approvals, if there are any. They must all be signed. */
export function liftedBy(facts: Facts, result: Result, approvals: readonly Approval[]): Result {
  if (approvals.length === 0 || holds(result)) return result;
  const unsigned = approvals.flatMap(facts.unsignedBehind);
  if (unsigned.length === 0) return { ...result, status: 'approved', approvals, unsigned };
  return result.status === 'unsigned' ? result : { ...result, status: 'unsigned', unsigned };
}

/** No obligation: it only makes the verdict list approvals that took effect before the rules ran. */
export function applied(facts: Facts, approvals: readonly Approval[]): Result {
  return { ...met(undefined), approvals: approvals.filter((approval) => isTrusted(facts, approval)) };
}
