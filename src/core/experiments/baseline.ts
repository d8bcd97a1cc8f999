import { keyOf } from '../test-reports/keys.js';
import type { TestResult } from '../test-reports/report.js';
import { commandsFor } from './commands.js';
import type { Planning, RunResult, Suite } from './experiment.js';
import { failedIn, run } from './experiment.js';
import { notPassing } from './outcomes.js';
import { namesOfTests, stoppedBySandbox } from './stopped-tests.js';

/** A command whose tests pass on the target's own files, in the sandbox. */
export interface Baseline {
  command: string;
  result: RunResult;
}

/**
 * A test can fail merely for the sandbox, or for running without its neighbours. So an experiment uses the narrowest
 * command in which its tests first pass unaltered. It throws if the sandbox stops them even in the whole suite.
 */
export function* baselineFor(
  suite: Suite,
  tests: readonly TestResult[],
  commands: readonly string[] = commandsFor(suite, tests),
): Planning<Baseline> {
  for (const [at, command] of commands.entries()) {
    const result = yield* run(suite, { code: 'target', tests: 'target', command, label: 'trial', isTrial: true });
    const stopped = notPassing(suite, result, tests);
    if (result.tests && stopped.length === 0) return { command, result };
    if (at === commands.length - 1)
      throw stoppedBySandbox(result.tests ? namesOfTests(stopped) : `the check ${suite.check.name}`, result);
  }
  throw new Error('There is no command to try');
}

/** Throws if tests that failed in an experiment pass on the target, but only outside the sandbox. */
export function* assertSandboxAllows(suite: Suite, result: RunResult): Planning {
  const failed = new Set(failedIn(result).map(keyOf));
  const passed = suite.tests.filter((test) => test.status === 'passed' && (!result.tests || failed.has(keyOf(test))));
  if (passed.length > 0) yield* baselineFor(suite, passed);
}
