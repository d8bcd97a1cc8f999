import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  // As in the build.
  resolve: { alias: { '@secretlint/profiler': resolve('src/core/secrets/no-profiler.ts') } },
  test: {
    server: { deps: { inline: ['@secretlint/core'] } },
    include: ['tests/**/*.test.ts'],
    setupFiles: ['tests/support/setup.ts'],
    // The tests wait on child processes, so every core can have a worker.
    maxWorkers: availableParallelism(),
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
