export const DEFAULT_CHALLENGES = ['compare', 'hollow', 'old-tests', 'reach'] as const;
export const CHALLENGES = [...DEFAULT_CHALLENGES, 'mutants'] as const;
export type ChallengeName = (typeof CHALLENGES)[number];

/** `void`: it ran, and showed nothing. `unsupported`: it cannot run here. `idle`: the change has nothing for it to try. */
export const CHALLENGE_OUTCOMES = ['passed', 'failed', 'void', 'unsupported', 'idle'] as const;

/** How a criterion's tests did without the change's work. `name`: all that they are known to need is a new name or place. */
export const REACTIONS = ['green', 'red', 'name'] as const;
export type Reaction = (typeof REACTIONS)[number];

export interface ChallengedCriterion {
  /** A digest of the criterion and of the tests that prove it. */
  subject: string;
  hash?: string | undefined;
  /** Absent where the runs showed nothing of the criterion. */
  emptied?: Reaction | undefined;
  /** Only in the records of 0.1.0: one of those tests names a function that the change adds. */
  namesAdded?: boolean | undefined;
}

/** Which test notices a fault, from worst to best: none, one that is not red before, or one that is. */
export const NOTICES = ['missed', 'noticed', 'proven'] as const;
export type Notice = (typeof NOTICES)[number];

/** What one check's runs show of one part. What they could not show is absent, and the details say why. */
export interface PartResult {
  key: string;
  /** Whether a test executes a changed line of it. */
  ran?: boolean | undefined;
  undone?: Notice | undefined;
  wrongValue?: Notice | undefined;
  /** It is a new function that no test has to notice, because it only logs or a refactor adds it. */
  isExcused?: boolean | undefined;
  /** For `compare`: how many inputs got to it. With `isAlike` they executed all its changed code, and none differed at all. */
  inputs?: number | undefined;
  isAlike?: boolean | undefined;
  /** The keys of some of the tests that execute it, or that notice it. */
  tests: string[];
}

/** A changed statement, branch or callback. The records of 0.1.0 have functions and files too. */
export interface ProbeResult {
  /** Its part's. */
  key: string;
  kind: 'function' | 'statement' | 'file';
  rows: number[];
  /** Whether the criteria's tests executed it. */
  ran: boolean;
  /** Those criteria by position, as far as the probes could tell. */
  by?: number[] | undefined;
  /** Absent if the whole suite did not run. */
  ranInSuite?: boolean | undefined;
}

/** A test that passes at the base, and not on the new code. */
export interface BrokenTest {
  key: string;
  /** What an approval names: the test, and what has become of it. */
  digest: string;
  /** Where it starts on the target. */
  row?: number | undefined;
  /** The keys of the target's tests that it has become. */
  successors: string[];
  /** They have other names, and only look like it. */
  isGuess: boolean;
  /** The target does not even report it as skipped. */
  isDeleted?: boolean | undefined;
}

export const MUTANT_KINDS = [
  'boundary',
  'logic',
  'equality',
  'arithmetic',
  'condition',
  'pattern',
  'call',
  'boolean',
  'number',
  'string',
  'statement',
] as const;
export type MutantKind = (typeof MUTANT_KINDS)[number];

/** In a mutant's template, it stands for the code that the mutant replaces. */
export const ORIGINAL = '\uFFFC';

export const filledIn = (template: string, original: string): string => template.replace(ORIGINAL, () => original);

export interface MutantResult {
  key: string;
  row: number;
  /** `unviable`: it did not build or load. */
  state: 'killed' | 'survived' | 'unviable';
  /** What it replaces in its file's text, in UTF-16 code units. The records of 0.1.0 lack these two. */
  span?: [start: number, end: number] | undefined;
  kind?: MutantKind | undefined;
}

/** An input on which the base's code and the target's differ. The details have its text. */
export interface DifferenceResult {
  key: string;
  /** The key of the part that causes it. */
  part: string;
  /** The old code returned a value, for input of the types that the tests use. */
  isPlausible: boolean;
}

export interface ChallengeFindings {
  outcome: (typeof CHALLENGE_OUTCOMES)[number];
  failed: string[];
  probes: ProbeResult[];
  lines?: ChallengedCriterion[] | undefined;
  parts?: PartResult[] | undefined;
  /** For `set-up`: the name of the run that failed as the base does. */
  run?: string | undefined;
  /** For `flaky`: the changes that it is filed under, and a digest of what this one does. */
  scopes?: string[] | undefined;
  signature?: string | undefined;
  /** The keys of the tests that passed too on this content or, for `repeats`, that ran again. */
  flaky?: string[] | undefined;
  /** Only in the records of 0.1.0: some changed code could not be altered. */
  isPartial?: boolean | undefined;
  broken?: BrokenTest[] | undefined;
  mutants?: MutantResult[] | undefined;
  untried?: number | undefined;
  differences?: DifferenceResult[] | undefined;
}

/** How often a test that was flaky earlier in a change runs again on new content. */
export const REPEATS = 5;
