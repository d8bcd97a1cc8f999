export const DEFAULT_CHALLENGES = ['hollow', 'old-tests', 'reach'] as const;
export const CHALLENGES = [...DEFAULT_CHALLENGES, 'mutants'] as const;
export type ChallengeName = (typeof CHALLENGES)[number];

/** `void`: it ran, and showed nothing. `unsupported`: it cannot run here. `idle`: the change has nothing for it to try. */
export const CHALLENGE_OUTCOMES = ['passed', 'failed', 'void', 'unsupported', 'idle'] as const;

/** How a criterion's tests did on altered code. */
export type Reaction = 'green' | 'red';

export interface ChallengedCriterion {
  /** A digest of the criterion and of the tests that prove it. */
  subject: string;
  /** One of those tests names a function that the change adds, so it had to fail at the base. */
  namesAdded: boolean;
  /** Absent where the run showed nothing of the criterion. */
  emptied?: Reaction | undefined;
  wrongValue?: Reaction | undefined;
}

/** A changed function or statement, or a changed file that has no changed function. Its path and name are in the details. */
export interface ProbeResult {
  key: string;
  kind: 'function' | 'statement' | 'file';
  rows: number[];
  isAdded?: boolean | undefined;
  ran: boolean;
  /** The criteria whose tests executed it, by position. Absent if they were not run apart. */
  by?: number[] | undefined;
  /** How the criteria's tests did with only this function emptied, if that was tried. */
  alone?: Reaction | undefined;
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
}

export interface MutantResult {
  key: string;
  row: number;
  /** `unviable`: it did not build or load. */
  state: 'killed' | 'survived' | 'unviable';
}

export interface ChallengeFindings {
  outcome: (typeof CHALLENGE_OUTCOMES)[number];
  failed: string[];
  probes: ProbeResult[];
  lines?: ChallengedCriterion[] | undefined;
  /** Some changed code is in a language that it cannot alter. */
  isPartial?: boolean | undefined;
  broken?: BrokenTest[] | undefined;
  mutants?: MutantResult[] | undefined;
  untried?: number | undefined;
}
