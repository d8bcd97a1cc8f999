import { shortOid } from '../util/phrases.js';
import type { ChallengeName } from './challenges.js';
import type { ChangeKind } from './change-kinds.js';
import type { EvidenceType } from './evidence-types.js';
import type { FindingText, GuardName } from './guards.js';
import type { PartState } from './parts.js';
import type { Risk } from './plan.js';
import type { CriterionCode, ReasonCode } from './reasons.js';
import type { Provenance, REVIEW_VERDICTS } from './records.js';

export interface Reason {
  code: ReasonCode;
  /** The criterion that it is about; null when it is about the whole change. */
  scenario: string | null;
  message: string;
  /** The message without its `AC-1: `, for a place that has named the criterion already. */
  text: string;
  next: string;
  /** Only a trusted signer, a reviewer or another repository can lift it, so pre-push does not refuse for it. */
  awaits_signer?: boolean;
}

/** One run that a criterion's verdict rests on. */
export interface Proof {
  id: string;
  type: EvidenceType;
  provenance: Provenance;
  strength: 'strong' | 'weak';
  /** Taken on another commit of the same content, under `"binding": "content"`. */
  carried: boolean;
  /** Nothing ran for this record: it repeats that run of the same files. */
  reused_from?: string;
}

/** One repository of a set, at the commit that was read. */
export interface RepositoryPlace {
  repository: string;
  tier: string | null;
  commit: string | null;
}

/** What one repository of a set says of one criterion. */
export interface RepositoryProof extends RepositoryPlace {
  state: 'verified' | CriterionCode;
  tests: string[];
  /** Ids in that repository's own store. */
  evidence: string[];
  /** Why it is not verified. */
  message: string | null;
}

export interface Criterion {
  id: string;
  /** What commands call it: the id, or `<plan>/<id>` where two plans share the id. */
  ref: string;
  plan: string;
  description: string;
  evidence_required: EvidenceType[];
  attributes: Record<string, string>;
  unchanged: boolean;
  line_hash: string;
  status: 'passed' | 'pending' | 'blocked';
  state: 'verified' | CriterionCode;
  /** It passes by an approval, not by evidence alone. */
  waived: boolean;
  /** The runs that decide its state, failed ones included. */
  evidence: string[];
  proof: Proof[];
  /** The named tests that prove it. If there are many, only the first few. */
  tests: string[];
  /** How a test of it failed at the base; `exempt` for an unchanged criterion, and `waived` where there is no base. */
  red: 'assertion' | 'missing-name' | 'load-failure' | 'exempt' | 'waived' | null;
  /** Runs that showed the fault before the change. */
  before: string[];
  /** No plan has this criterion: it stands for a test of the change, which is in this file if that is known. */
  from_test?: { file: string | null };
  /** In the verdict on a set: each other repository whose map names a test for it. */
  repositories?: RepositoryProof[];
}

export interface LandedCriterion {
  id: string;
  plan: string;
  description: string;
  line_hash: string;
  /** `verified`: its named tests are green at this head. One whose tests are not is among the criteria. */
  state: 'verified' | 'listed';
  /** The changed files that the map names as its code. */
  touched: string[];
}

export interface BlockerView {
  id: string;
  plan: string;
  description: string;
  resolved: boolean;
  created_at: string;
}

export interface ApprovalView {
  id: string;
  kind: 'promise' | 'replan' | 'line' | 'unchanged' | 'attempt' | 'policy' | 'finding' | 'review' | 'test' | 'untested';
  subject: string;
  /** What it lifted. */
  covers: string;
  reason: string;
  by: string | null;
  /** Null for a self-attested one. */
  signed_by: string | null;
  expires: string | null;
  created_at: string;
}

export interface CheckView {
  name: string;
  type: EvidenceType;
  /** `missing`: it has no pass at this head. `skipped`: a smoke check with no route. */
  state: 'passed' | 'failed' | 'missing' | 'skipped';
  evidence: string | null;
  reused_from?: string;
  /** The ignored files that its run had. */
  ignored_files?: string[];
}

export interface GuardView {
  name: GuardName;
  state: 'passed' | 'failed' | 'missing';
  /** Also null if `check` ran the guards itself, as it does with no open criterion or no check. */
  evidence: string | null;
}

export interface FindingView extends FindingText {
  id: string;
  guard: GuardName;
  rule: string;
  /** The approval that lifts it. */
  approval: string | null;
}

export interface ReviewView {
  id: string;
  /** A criterion, or an aspect of the whole change. */
  subject: string;
  verdict: (typeof REVIEW_VERDICTS)[number];
  reviewer: string;
  notes: string;
  created_at: string;
}

/** The failed `verify` runs since the last one that passed. */
export interface FixLoop {
  attempts: number;
  limit: number;
  /** The limit is reached. */
  stop: boolean;
  /** Oldest first. If there are many, only the latest. */
  history: { id: string; commit: string; content: string; codes: string[]; summary: string; created_at: string }[];
}

/** A doubt about this proof. It decides nothing. */
export interface Warning {
  code:
    | 'ad-hoc'
    | 'attested'
    | 'diff-only'
    | 'unchanged'
    | 'weak-red'
    | 'inferred'
    | 'flaky'
    | 'known-failure'
    | 'guard'
    | 'unread'
    | 'test-changed'
    | 'unchallenged'
    | 'stub'
    | 'same-tests'
    | 'unmentioned'
    | 'reworded'
    | 'dropped'
    | 'blocker-resolved';
  /** The criterion that it is about; null when it is about several, or about the whole change. */
  scenario: string | null;
  message: string;
}

export interface ChallengeView {
  name: ChallengeName;
  check: string;
  /** `held`: it found nothing against the proof. `found`: the reasons, warnings or gaps say what it found. */
  state: 'held' | 'found' | 'nothing-to-try' | 'could-not-run' | 'missing';
  summary: string;
  evidence: string | null;
  /** It could not run, and a warning says why. */
  warned?: boolean;
  /** For `mutants`. */
  mutants?: { killed: number; survived: number; unviable: number; untried: number };
}

/** A test of the base that fails on the new code, or has vanished. */
export interface ChangedTest {
  test: string;
  file: string | null;
  /** Where it starts on the target, if that is known. */
  line: number | null;
  /** The open criterion that has it among its tests. */
  scenario: string | null;
  before: string;
  /** Null if it is gone. */
  now: string | null;
  /** The helper, fixture or snapshot that `before` and `now` are from, if they are not from the test's file. */
  quoted_from?: string;
}

/** A changed function, the code outside the functions of a file, or a whole file. */
export interface PartView {
  file: string;
  /** A function's. */
  name: string | null;
  /** Its changed lines. A part that is gone, or that is a whole file, has none. */
  lines: number[];
  state: PartState;
  /** `not-verified`: it passes, though no test shows what it does. */
  outcome: 'passed' | 'not-verified' | 'refused';
  /** Some of the tests that prove it or, failing that, execute it. */
  tests: string[];
  why: string;
}

/** A changed statement, branch or callback. */
export interface ChangedStatement {
  file: string;
  lines: number[];
  /** `other-tests`: only tests that belong to no open criterion execute it. */
  state: 'executed' | 'other-tests' | 'not-executed';
  /** The open criteria whose tests execute it. Empty where that is not known. */
  executed_by: string[];
}

/** A place in the changed code where a fault would go unnoticed. */
export interface Gap {
  kind: 'not-executed' | 'hollow' | 'mutant-survived';
  file: string;
  line: number;
  message: string;
  /** The test or assertion that would close it. */
  fix: string;
  /** For a mutant: its line as it is, and with the fault. */
  before?: string;
  after?: string;
}

/** An input on which a part gives another result than before. Both results were confirmed in fresh processes. */
export interface DifferenceView {
  /** The part's. */
  file: string;
  name: string | null;
  line: number;
  call: string;
  before: string;
  after: string;
  /** A test of the new result, to append to `test_file`. */
  test: string;
  test_file: string;
  /** It is why its part `differs`. Any other is only shown. */
  untested: boolean;
}

/** The one value that every output renders. */
export interface Verdict {
  verdict: 'PASS' | 'FAIL';
  allowed: boolean;
  commit: string | null;
  /** Work that is not committed was judged, on top of `commit`. */
  uncommitted: boolean;
  content: string;
  base: string | null;
  base_ref: string | null;
  /** What the change is called: its goal, else the subject of its newest commit. */
  title: string | null;
  goal: string | null;
  plans: { slug: string; path: string; goal: string; risk: Risk | null }[];
  /** Null when there is nothing to prove, or the change is of no kind that may pass. */
  change_kind: ChangeKind | null;
  nothing_to_prove: boolean;
  passing_criteria: number;
  total_criteria: number;
  criteria: Criterion[];
  /** Empty until the tests have passed, and where there is no test check. */
  parts: PartView[];
  landed: LandedCriterion[];
  /** How many landed criteria have green tests. */
  landed_green: number;
  checks: CheckView[];
  guards: GuardView[];
  /** Approved ones too. */
  findings: FindingView[];
  challenges: ChallengeView[];
  changed_tests: ChangedTest[];
  changed_statements: ChangedStatement[];
  gaps: Gap[];
  differences: DifferenceView[];
  /** The reviews that count at this head. */
  reviews: ReviewView[];
  fix_loop: FixLoop | null;
  reasons: Reason[];
  issues: string[];
  missing_evidence: { id: string; types: EvidenceType[] }[];
  /** The open ones. */
  blockers: BlockerView[];
  approvals: ApprovalView[];
  warnings: Warning[];
  /** What a reader should know, though it decides nothing. */
  notes: string[];
  /** Those of the notes that are true of every run. A short form leaves them out. */
  routine_notes: string[];
  next: string | null;
  /** The one command with which a person can accept all that an approval can lift. */
  approve: string | null;
}

/** Such as `api preprod 3fa9c01`. */
export function repositoryLabel({ repository, tier, commit }: RepositoryPlace): string {
  return [repository, tier, commit && shortOid(commit)].filter(Boolean).join(' ');
}
