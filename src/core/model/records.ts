import type { ChallengeFindings, ChallengeName } from './challenges.js';
import type { EvidenceType } from './evidence-types.js';
import type { FindingRef, GuardName } from './guards.js';
import type { PartRef } from './parts.js';
import type { Risk } from './plan.js';

/** The state of the code that something was recorded on. */
export interface Head {
  /** HEAD at the time; the zero id before the first commit. */
  commit: string;
  /** The root tree, uncommitted work included. */
  tree: string;
  /** The root tree without `.fable/`. */
  content: string;
  /** The digest of the files in `.fable/` that are not ours, if there are any. */
  otherFiles?: string | undefined;
  /** Present for uncommitted work: enough about HEAD to recognise the commit that is made from it. */
  uncommitted?: { headTree: string; headParents: string[] };
}

export interface CriterionRef {
  plan: string;
  id: string;
  hash: string;
  textHash: string;
}

export interface ArtifactRef {
  /** `details`, `output`, `file`, `report`, `video` or `attachment`. */
  role: string;
  sha256: string;
  size: number;
  mime: string;
  /** How many bytes were cut from the middle of an output. */
  cutBytes?: number;
  /** The hash of the criterion whose test attached it. */
  line?: string;
}

/** A record's free text. It lives in an artifact, so that it can be removed while the outcome stays. */
export interface Details {
  command?: string;
  /** The command's folder, from the repository's root. */
  directory?: string;
  fileName?: string;
  /** A summary, a blocker, a note, a goal or an approval's reason. */
  text?: string;
  /** Why a run did not pass, or what an approval lifts. */
  explanation?: string;
  by?: string;
  /** A plan's criteria by id. */
  lines?: Record<string, string>;
  /** The name of the check. */
  check?: string;
  /** Names by key, of the tests that a message may mention. */
  tests?: Record<string, string>;
  /** Why some passes of a report were not believed. */
  doubt?: string;
  /** The files and messages of a guard's findings, by key; or the names of a run's files, by SHA-256. */
  files?: Record<string, string>;
  messages?: Record<string, string>;
  /** By a part's key: its function's name, and why no run can tell what it does. */
  names?: Record<string, string>;
  limits?: Record<string, string>;
  /** A summary's lists, by position. */
  behaviour?: Record<string, string>;
  takenBack?: Record<string, string>;
  unread?: Record<string, string>;
  /** By key: an old test before and now, a mutant's template as `now`, and the assertion that would notice a mutant. For a difference, its two results and its test. */
  before?: Record<string, string>;
  now?: Record<string, string>;
  fixes?: Record<string, string>;
  /** The values of a criterion that its tests never mention, by a digest of the criterion and its tests. */
  unmentioned?: Record<string, string>;
  /** Short hashes of the names of a run's environment variables, and the names of those that an earlier failure lacked. */
  variables?: string;
  addedVariables?: string;
  /** What may fix a failure, as a sentence. */
  advice?: string;
  /** The paths of the ignored files that a run had, by position. */
  ignored?: Record<string, string>;
  /** A salt, so that this hash differs from that of a copy that was purged for its age. */
  again?: string;
}

interface Stamped {
  /** Random, so that two attempts are never the same record. */
  nonce: string;
  /** For people only: clocks decide nothing. */
  at: string;
  artifacts: ArtifactRef[];
}

interface OfVerify {
  /** Random, and the same in all the records that one `verify` made. */
  batch?: string | undefined;
}

export const OUTCOMES = [
  'passed',
  'failed',
  'not-started',
  'interrupted',
  'changed-files',
  'empty',
  'reproduced',
  'not-reproduced',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const PROVENANCES = ['configured', 'ad-hoc', 'attested'] as const;
export type Provenance = (typeof PROVENANCES)[number];

/** What one run of a test check found for one criterion. Tests are named by keys: their names are free text. */
export interface CriterionTests {
  /** A digest of the criterion's part of the map. */
  mapping: string;
  passed: string[];
  failed: string[];
  flaky: string[];
  skipped: number;
  /** The map entries, by position, that name a test that ran; and those that name only skipped ones. */
  rowsRun?: number[];
  rowsSkipped?: number[];
  /** Some of the skipped ones were reported as passed. */
  doubted?: boolean;
  /** Tests carry its id, which another plan has too. */
  ambiguous?: boolean;
  /** No test of it passed, though it is known to have had one. */
  expected?: boolean;
  /** At the base: a file that names it did not load. */
  loadFailure?: boolean;
  /** At the base: each of its failures only says that a name is missing. */
  missingName?: boolean;
}

export interface CheckRun {
  digest: string;
  /** What a failure came from: named tests alone, a report that is missing or empty, or the command's ending. */
  cause?: 'tests' | 'report' | 'ending';
  /** The keys of all tests that failed, or passed only on a retry. */
  failed?: string[];
  /** Its report is complete, and nothing but those tests can have caused its exit code. */
  onlyTestsFailed?: boolean;
  /** A format of its reports that cannot show retries. */
  blindFormat?: string;
  /** The landed criteria that have, or had, tests. The run is not filed under them. */
  landed?: { hash: string; id?: string | undefined; tests: CriterionTests }[];
  /** The criteria of the settled plans that `landed` leaves out: a word for each plan, and in it a mark for each criterion. */
  settled?: { digest: string; marks: string } | undefined;
}

/** What a change was compared with: the base's content, and a digest of the test files laid over it. */
export interface Comparison {
  base: string;
  testFiles: string;
}

/** The ignored files that were copied into a run's workspace. */
export interface IgnoredFilesRef {
  /** A slow hash of their names and bytes. */
  key: string;
  /** The failures that were known when it started, and that had other ignored files. */
  after: string[];
}

/** It rises when a default becomes stricter, so that a landed change can be held to the rules of its time. */
export const RULES_VERSION = 2;

export interface RunRecord extends Stamped, OfVerify {
  kind: 'run';
  /** `RULES_VERSION` when it was recorded. */
  rules?: number;
  head: Head;
  type: EvidenceType;
  provenance: Provenance;
  outcome: Outcome;
  lines: (CriterionRef & { tests?: CriterionTests })[];
  check?: CheckRun;
  /** The digest of the capture that took it, or of the check whose tests attached it. */
  capture?: string;
  against?: Comparison;
  /** It ran on the base with the target's tests, not on `head`, and counts against neither. */
  red?: boolean;
  /** A digest of the command and its folder. It shows that two runs are of one command. */
  command?: string;
  exitCode?: number;
  durationMs?: number;
  /** Nothing ran for this record. It repeats the pass with this name for another commit. */
  reusedFrom?: string;
  /** For a check with `paths`: a digest of the files there. Its runs pool by this, and not by their content. */
  inputs?: string;
  ignored?: IgnoredFilesRef;
  /** The names of the earlier runs that failed as the base did, and that no longer count. */
  replaces?: string[];
  /** At the base: the tests inside source or build files were laid over too, so it holds for `head`'s content only. */
  testParts?: boolean;
  /** For a diff that `verify` supplied: the base's tree. The text is made from that and `head` when it is shown. */
  diffFrom?: string;
}

export interface PromisedCriterion {
  id: string;
  hash: string;
  textHash: string;
  types: string[];
  unchanged: boolean;
}

/** A plan as it stood. It has no nonce: writers who saw the same plan write the same record. */
export interface PlanRecord {
  kind: 'plan';
  plan: string;
  /** Other slugs that this plan has had. */
  aliases: string[];
  goalHash: string;
  planId?: string | undefined;
  /** The hash of the branch's name. The same name ties a record to a change, and another name changes nothing. */
  branchHash?: string;
  commit: string;
  /** False until the plan's first evidence: it can still shrink freely. */
  promised: boolean;
  risk?: Risk;
  lines: PromisedCriterion[];
  artifacts: ArtifactRef[];
}

export interface BlockerRecord extends Stamped {
  kind: 'blocker';
  plan: string;
  planId?: string | undefined;
  branchHash?: string;
}

export interface ResolutionRecord extends Stamped {
  kind: 'resolution';
  plan: string;
  blocker: string;
}

export interface NoteRecord extends Stamped {
  kind: 'note';
  head?: Head | undefined;
  plan: string;
  line?: string;
  branchHash?: string | undefined;
}

/** An approval holds on the base that it was made on, and on later ones until its edits have landed. */
export interface Since {
  /** That base's content and its commit. */
  base?: string | undefined;
  baseCommit?: string | undefined;
  /** The hashes of the paths of the files that it is about. */
  files?: string[] | undefined;
}

export type Subject =
  /** A criterion removed or weakened. Each change is a digest of what was given up. */
  | { type: 'promise'; plan: string; label: string; changes: string[] }
  /** A plan replaced after it had evidence, with the same digests for all that went with it. */
  | { type: 'replan'; plan: string; label: string; changes: string[] }
  /** One criterion, waived for these reasons at this head. A reason about the base is waived while the test files stay. */
  | { type: 'line'; plan: string; label: string; hash: string; codes: string[]; head: Head; testFiles?: string }
  /** A failed or damaged record. The passes in `supersedes` existed already, so none of them is the fresh one. */
  | { type: 'attempt'; label: string; record: string; supersedes: string[]; content: string; plans: string[] }
  /** A criterion may be marked unchanged, where policy names who approves. */
  | { type: 'unchanged'; plan: string; label: string; hash: string }
  /** A guard's finding, for these plans or, where the change has none, from this base on. */
  | ({ type: 'finding'; label: string; key: string; plans: string[]; expires?: string } & Since)
  /** Parts that no test shows, old tests that the change breaks, mutants or flaky tests, each by a digest of its content. */
  | ({ type: 'edits'; label: string; keys: string[] } & Since)
  /** Reviews that do not support. */
  | { type: 'review'; plan: string; label: string; reviews: string[] }
  /** A known failure: one test, by its key, for every change until it expires. */
  | { type: 'test'; label: string; key: string; expires: string }
  | { type: 'policy'; label: string; change: string };

export interface ApprovalRecord extends Stamped {
  kind: 'approval';
  /** What its maker was looking at. It tells a push whose text this is. */
  head?: Head | undefined;
  subject: Subject;
}

/** Beside the record that it signs, not in it, so that someone else can sign later. */
export interface SignatureRecord {
  kind: 'signature';
  record: string;
  signature: string;
  artifacts: ArtifactRef[];
}

/** It says that the artifacts of a record were kept from a remote on purpose, so that their absence is no damage. */
export interface WithheldRecord {
  kind: 'withheld';
  record: string;
  artifacts: ArtifactRef[];
}

export interface PurgeRecord extends Stamped {
  kind: 'purge';
  /** The SHA-256 of each artifact that no store may hold any more. */
  purged: string[];
  /** They were dropped for their age, and there is nothing wrong with their bytes. */
  byAge: boolean;
  /** Those that went only for being the details of a purged run. A later run may store the same text, with a salt. */
  details?: string[] | undefined;
  /** The name of the archive that has them. */
  archive?: string | undefined;
}

/** One run of the guards. */
export interface GuardRecord extends Stamped {
  kind: 'guard';
  head: Head;
  plans: string[];
  guards: GuardName[];
  /** A digest of the base's content and of the rules. */
  inputs: string;
  /** The contents of the commits that were scanned for secrets, and the target's. */
  scanned: string[];
  findings: (FindingRef & { line: number })[];
}

/** What the diff and the tests of a change show, where no plan says it. */
export interface SummaryRecord extends Stamped, OfVerify {
  kind: 'survey';
  head: Head;
  /** The base's content. */
  base: string;
  /** A digest of the policy that sorted the files. */
  inputs: string;
  /** How many files have an edit that may change what the program does. */
  behaviour: number;
  hasTestEdits: boolean;
  /** The landed commits that it is the inverse of, and the hashes of the criteria that those brought. */
  reverts?: { commits: string[]; lines: string[] };
  claimsRefactor?: boolean;
  /** What that claim is about. It holds wherever the change has the same parts. */
  claim?: string | undefined;
  /** Absent in the records of 0.1.0. */
  parts?: PartRef[] | undefined;
  /** The change's tests that were red at the base, each with the run in which it passes. */
  lines: (CriterionRef & { run: string; passed: string[]; origin: 'new' | 'edited' | 'affected' })[];
  /** The failed tests that the change did not edit. */
  failures: { key: string; atBase: boolean; passedHere: boolean }[];
}

/** A further run of a check, on other files than the target's. It never counts as a failure of the target. */
export interface ChallengeRecord extends Stamped, OfVerify, ChallengeFindings {
  kind: 'challenge';
  head: Head;
  base: string;
  /**
   * Beside those that policy can name: `base` is the base as it is, `set-up` says that a run failed as the base does,
   * `flaky` notes the tests that failed, and `repeats` runs those again on later content. Only
   * 0.1.0 made `refactor`, which is the base's tests on the new code.
   */
  challenge: ChallengeName | 'base' | 'set-up' | 'flaky' | 'repeats' | 'refactor';
  check: string;
}

/** How one `verify` ended. It proves nothing, and only the fix loop counts it. */
export interface VerificationRecord extends Stamped {
  kind: 'verification';
  head: Head;
  plans: string[];
  passed: boolean;
  /** One more than the highest that its writer saw: the order of attempts, with no clock. */
  sequence: number;
  codes: string[];
}

/** A snapshot of the other repositories' results for this head, for `release check`. */
export interface SetRecord extends Stamped {
  kind: 'set';
  head: Head;
  lines: { hash: string; repository: string; commit: string; state: string }[];
}

export const REVIEW_VERDICTS = ['supports', 'does-not-support', 'unclear'] as const;
export const ASPECTS = ['intent', 'behaviour', 'safety'] as const;
export type Aspect = (typeof ASPECTS)[number];

/** Somebody's opinion of a criterion's evidence, or of one aspect of the whole change. */
export interface ReviewRecord extends Stamped {
  kind: 'review';
  head: Head;
  plan: string;
  line?: CriterionRef;
  /** The name of the run that was looked at. */
  evidence?: string;
  aspect?: Aspect;
  verdict: (typeof REVIEW_VERDICTS)[number] | 'withdrawn';
  /** A digest of the reviewer's kind and name. */
  reviewer: string;
  /** The earlier reviews of that reviewer that this one replaces. */
  replaces: string[];
}

export type FableRecord =
  | GuardRecord
  | SummaryRecord
  | ChallengeRecord
  | SetRecord
  | VerificationRecord
  | ReviewRecord
  | SignatureRecord
  | PurgeRecord
  | WithheldRecord
  | RunRecord
  | PlanRecord
  | BlockerRecord
  | ResolutionRecord
  | NoteRecord
  | ApprovalRecord;

/** A record read from the store, with its artifacts rehashed. */
export interface Stored<R extends FableRecord = FableRecord> {
  /** The SHA-256 of its bytes. */
  name: string;
  record: R;
  details: Details;
  /** What is wrong with its artifacts. Empty if they are intact. */
  artifactProblems: string[];
  /** The only problem is that artifacts were purged. */
  purged?: boolean;
  /** And each of those for its age. */
  isAged?: boolean;
  /** Its text is about work that was never pushed, and stayed with its author. That is no problem of an artifact. */
  isWithheld?: boolean;
}

/** What is shown in place of such a text. */
export const WITHHELD_TEXT = '(withheld: it is about work that was not pushed)';

const DAMAGE = {
  altered: 'has been altered',
  unreadable: 'cannot be read',
  misplaced: 'is filed where it does not belong',
  removed: 'has been removed from one of its paths',
};

export function describeDamage({ problem, path }: Damage): string {
  return `${DAMAGE[problem]} (${path})`;
}

/** A record that is altered, unreadable, missing from one of its paths or filed under a path that is not its own. */
export interface Damage {
  name: string;
  path: string;
  problem: keyof typeof DAMAGE;
  /** The hashes of the criteria that it is about, if they are known. */
  lineHashes: string[];
}

export function ofKind<K extends FableRecord['kind']>(
  records: readonly Stored[],
  kind: K,
): Stored<Extract<FableRecord, { kind: K }>>[] {
  return records.filter((stored): stored is Stored<Extract<FableRecord, { kind: K }>> => stored.record.kind === kind);
}

/** For display only: a clock must never decide a verdict. */
export function oldestFirst<S extends Stored>(records: readonly S[]): S[] {
  const key = ({ record, name }: Stored): string => `${'at' in record ? record.at : ''}${name}`;
  return records.length < 2 ? records.slice() : records.toSorted((a, b) => (key(a) < key(b) ? -1 : 1));
}

export function criterionRef({ plan, id, hash, textHash }: CriterionRef): CriterionRef {
  return { plan, id, hash, textHash };
}

export function newest<S extends Stored>(records: readonly S[]): S | undefined {
  return oldestFirst(records).at(-1);
}

export function isIntact({ artifactProblems }: Pick<Stored, 'artifactProblems'>): boolean {
  return artifactProblems.length === 0;
}
