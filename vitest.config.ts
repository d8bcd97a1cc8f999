import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

const ofBuiltProgram = {
  globalSetup: ['tests/support/build-first.ts'],
  setupFiles: ['tests/support/isolate.ts'],
};

/** `npm test` has four minutes, so these run with the tests of real toolchains. */
const LONGER_FLOWS = [
  'tests/{toolchains,trust,across,agents,guards,repos,share,record}/*.test.ts',
  'tests/{gate/promises,package/install}.test.ts',
  'tests/everyday/!(kinds|challenges).test.ts',
  'tests/verify/!(proof|false-pass|sandbox).test.ts',
];

export default defineConfig({
  // As in the build.
  resolve: { alias: { '@secretlint/profiler': resolve('src/core/secrets/no-profiler.ts') } },
  test: {
    server: { deps: { inline: ['@secretlint/core'] } },
    setupFiles: ['tests/support/setup.ts'],
    // The tests wait on child processes, so every core can have a worker.
    maxWorkers: availableParallelism(),
    // A new process for each file would load the same modules a hundred times.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      { extends: true, test: { name: 'unit', include: ['tests/unit/**/*.test.ts'] } },
      {
        extends: true,
        test: {
          name: 'program',
          include: ['tests/*/*.test.ts'],
          exclude: ['tests/unit/**', ...LONGER_FLOWS],
          ...ofBuiltProgram,
        },
      },
      {
        extends: true,
        test: { name: 'toolchains', include: LONGER_FLOWS, ...ofBuiltProgram },
      },
    ],
  },
});
