export const MIB = 1024 * 1024;

/** The fixed limits. Those that a user can change are in the config. */
export const LIMITS = {
  planBytes: 4 * MIB,
  planCriteria: 10_000,
  criterionCharacters: 10_000,
  titleCharacters: 200,
  jsonFileBytes: 4 * MIB,
  textCharacters: 100_000,
  recordBytes: 32 * MIB,
  reportBytes: 256 * MIB,
  repeats: 1000,
  notes: 10_000,
  guardedFileBytes: 32 * MIB,
  routes: 1000,
  agentOutputBytes: 128 * MIB,
  hookInputBytes: 128 * MIB,
  promptDiffCharacters: 400_000,
  repositories: 100,
  releaseCommits: 10_000,
  filesPerCriterion: 20,
  ignoredFiles: 100,
  ignoredFileBytes: 64 * MIB,
  /** Every output is searched for each of them. */
  ignoredValues: 5000,
  jobs: 64,
  responseBytes: 16 * MIB,
  /** The most that `limits.artifactBytes` can be raised to: an artifact is held in memory while it is hashed. */
  artifactBytes: 1024 * MIB,
  timeoutSeconds: 7 * 24 * 3600,
} as const;
