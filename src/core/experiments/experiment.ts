import type { Analysis } from '../analysis/analyse.js';
import type { CheckFacts, Facts, Run } from '../gate/index.js';
import type { ChallengeFindings } from '../model/challenges.js';
import type { NamedCheck } from '../model/checks.js';
import type { DiffSummary } from '../model/evidence.js';
import type { OwnTest } from '../model/plan.js';
import type { ChallengeRecord, CriterionRef, CriterionTests, Details, Outcome } from '../model/records.js';
import type { TestResult } from '../test-reports/report.js';
import { hasFailed } from '../test-reports/report.js';
import type { CompileError } from '../toolchains/syntax/language.js';
import type { SourceReader } from '../toolchains/syntax/reader.js';
import type { ExactEncoding } from '../util/text.js';

export type Side = 'base' | 'target';

export interface FileText {
  path: string;
  /** Undefined for a file that is taken out. */
  text: string | undefined;
  encoding: ExactEncoding;
}

/** A test that was running when a probe fired, as far as the probe could tell. */
export interface Witness {
  /** Empty if it could not. */
  name: string;
  file: string | undefined;
}

/** One run of a check in the sandbox: one side's code, one side's tests, and some edits. */
export interface Experiment {
  kind: 'experiment';
  check: NamedCheck;
  code: Side;
  tests: Side;
  /** The check's own, or one that runs only some of its tests. */
  command: string;
  /** Probes and faults, in the target's code. */
  edits?: readonly FileText[] | undefined;
  /** Files that are as the base has them. */
  reverted?: readonly string[] | undefined;
  /** Test files without what stops the other tests from running. */
  cuts?: readonly FileText[] | undefined;
  /** What is special about it, to follow the check's name. */
  label?: string | undefined;
  /** A failing test is what is hoped for. */
  wantsFailure?: boolean | undefined;
  timeoutSeconds?: number | undefined;
  /** It runs, though the same experiment has a result. */
  isRepeat?: boolean | undefined;
  /** It has the target's own files, and runs outside the sandbox as the check does. */
  isOwn?: boolean | undefined;
  /** It only explains a failure. Where the sandbox stands in its way, it counts as not started. */
  isOptional?: boolean | undefined;
  /** It shows that its tests pass, for other experiments to be compared with. */
  isTrial?: boolean | undefined;
  /** It is compared with the check's own run, so it starts exactly as that did. */
  isPlain?: boolean | undefined;
  /** No verdict depends on it, so it is not made again to be sure that it takes too long. */
  isExtra?: boolean | undefined;
  /** A resident runner may leave out what only people read, and use its cheapest workers. Its trial must do so too. */
  isQuick?: boolean | undefined;
  /** For the scripts that compare behaviour. An empty one only records, and its reply is redacted. */
  request?: string | undefined;
  /** Its process may be ended, so a runner that runs tests in its own cannot stay up for it. */
  endsProcess?: boolean | undefined;
  /** Which of the faults that its edits hold behind a switch is on. */
  variant?: number | undefined;
}

/** A file that a compiler refused, as the experiment had it. */
export interface RefusedFile extends FileText {
  text: string;
  isAllTests: boolean;
  errors: CompileError[];
}

export interface RunResult {
  outcome: Outcome;
  /** The rest of a sentence that starts with "it". */
  explanation: string;
  ending: 'exited' | 'killed' | 'timed-out' | 'out-of-memory' | 'interrupted' | 'not-started';
  exitCode?: number | undefined;
  durationMs: number;
  /** Undefined if it gave no report, or changed the files that it ran on. */
  tests: TestResult[] | undefined;
  output(): string;
  /** The probes that ran, by their numbers. */
  fired: ReadonlyMap<number, Witness[]>;
  refused: RefusedFile[];
  /** What those scripts have written. */
  reply?: string | undefined;
}

/** What one challenge has found. `result` is the run that says why, if it failed or showed nothing. */
export interface Found {
  fields: Pick<ChallengeFindings, 'outcome'> & Partial<ChallengeFindings>;
  details: Details;
  result?: RunResult | undefined;
}

export interface RedFinding {
  kind: 'red';
  suite: Suite;
  command: string;
  outcome: Outcome;
  criteria: { ref: CriterionRef; tests: CriterionTests | undefined; reported: TestResult[] }[];
  details: Details;
  /** The failures to show. Undefined if every test passed, so that there is nothing to explain. */
  failures: TestResult[] | undefined;
  result: RunResult;
}

/** Something to record. */
export type Finding =
  | RedFinding
  | ({ kind: 'challenge'; check: NamedCheck; name: ChallengeRecord['challenge'] } & Found)
  | { kind: 'summary'; summary: DiffSummary };

/**
 * A plan gives its steps one at a time, as data, and is told each experiment's result. It starts nothing and reads
 * nothing by itself, so the same results always lead to the same steps.
 */
export type Planning<T = void> = Generator<Experiment | Finding, T, RunResult | undefined>;

/** A test check that has run on the target, with all that its experiments are made from. */
export interface Suite {
  check: CheckFacts;
  /** Its latest run at this head, and that run's tests. */
  run: Run;
  tests: readonly TestResult[];
  /** How long it took. */
  durationMs: number;
  /** The tests of all its runs on this content, where one of them failed. */
  attempts: readonly (readonly TestResult[])[];
  /** The keys of the tests that fail on the base as it is, if that is on record. */
  failedAtBase: readonly string[] | undefined;
  /** False for a check that this `verify` leaves to others. Only its records count then. */
  mayRun: boolean;
  analysis: Analysis;
  /** Every test file of the target. */
  testFiles: readonly string[];
  /** False for a file of the target that the check's `paths` leave out of its workspace. */
  sees(path: string): boolean;
  /** The change has tests inside source or build files, so a run at the base holds for this content alone. */
  hasTestParts: boolean;
  /** The names under which build files register the tests of a changed file. */
  registered: ReadonlyMap<string, string[]>;
  /** A challenge will ask which tests execute the changed code. */
  wantsProbes: boolean;
  /** The commands that have run with probes in this `verify`, the latest last. */
  probedCommands(): readonly string[];
  /** The folder in which probes leave their marks. */
  marks(): string;
  /** What is on record of the tests that failed in the course of this change. */
  earlierFailures: readonly ChallengeRecord[];
}

/** A run of this `verify` that ended by itself, and failed. */
export interface FreshFailure extends Pick<RunResult, 'tests' | 'output'> {
  check: CheckFacts;
  run: Run;
}

/** All that a plan is made from. `facts` are what the gate reads in the records so far. */
export interface Situation {
  facts: Facts;
  analysis: Analysis;
  /** What the diff shows, and whether a refactor is claimed. */
  summary: DiffSummary;
  suites: readonly Suite[];
  freshFailures: readonly FreshFailure[];
  /** By hash: where an earlier `verify` of this content found its tests to come from. */
  knownOrigins: ReadonlyMap<string, OwnTest['origin']>;
  /** Nothing that is on record spares a run. */
  isRerun: boolean;
  triesMutants: boolean;
  /** The target's test files in the languages that can be compared. Undefined where this system cannot deny effects. */
  testCode: { reader: SourceReader; files: ReadonlyMap<string, FileText & { text: string }> } | undefined;
  /** What this change's failed tests are filed under. */
  flakeScopes: string[];
}

export function* run(
  { check }: Pick<Suite, 'check'>,
  experiment: Omit<Experiment, 'kind' | 'check'>,
): Planning<RunResult> {
  return (yield { kind: 'experiment', check, ...experiment }) as RunResult;
}

export const nothingFound = (
  outcome: 'idle' | 'unsupported' | 'void',
  explanation: string,
  result?: RunResult,
): Found => ({
  fields: { outcome },
  details: { explanation },
  result,
});

export const failedIn = ({ tests = [] }: RunResult): TestResult[] => tests.filter(hasFailed);
