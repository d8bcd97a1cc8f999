/** A test check with this `runner` has no report. Its exit code decides it, and it proves no criterion. */
export const EXIT_CODE = 'exit-code';

/** What a check's `runner` can be. The toolchains say what each means. */
export const RUNNER_NAMES = [
  'vitest',
  'jest',
  'mocha',
  'node:test',
  'tape',
  'ava',
  'playwright',
  'bun',
  'deno',
  'pytest',
  'unittest',
  'django',
  'go',
  'cargo',
  'maven',
  'gradle',
  'rspec',
  'phpunit',
  'dotnet',
  'ctest',
  EXIT_CODE,
] as const;
export type RunnerName = (typeof RUNNER_NAMES)[number];
