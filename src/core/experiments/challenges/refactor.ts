import { keyOf, titlesByKey } from '../../test-reports/keys.js';
import type { TestResult } from '../../test-reports/report.js';
import { withProbes } from '../../toolchains/syntax/probes.js';
import { unique } from '../../util/collections.js';
import { assertSandboxAllows } from '../baseline.js';
import { wholeCommand } from '../commands.js';
import type { Found, Planning, RunResult, Suite } from '../experiment.js';
import { failedIn, run } from '../experiment.js';
import { alter, probeFindings } from './altered.js';

/** Runs the base's own tests on the new code, and notes what they execute of it. */
export function* refactor(suite: Suite): Planning<Found> {
  const probed = alter(suite, withProbes({ ofStatements: false }));
  const known = new Set(suite.check.results.flatMap(({ record }) => record.check?.failed ?? []));
  const newFailures = (result: RunResult): TestResult[] => failedIn(result).filter((test) => !known.has(keyOf(test)));
  const hasPassed = (result: RunResult): boolean => result.tests !== undefined && newFailures(result).length === 0;
  const oldTests = { code: 'target', tests: 'base', command: wholeCommand(suite) } as const;
  const first = yield* run(suite, { ...oldTests, edits: probed.edits, label: "with the base's tests" });
  if (!hasPassed(first)) yield* assertSandboxAllows(suite, first);
  const { probes, details } = probeFindings(probed.probes, ({ number }) => ({ ran: first.fired.has(number) }));
  // A probe can fail a test that reads source text, so only a run with none can refuse. The target's own run is one.
  const needsPlainRun = !hasPassed(first) && suite.analysis.hasTestEdits;
  const result = needsPlainRun
    ? yield* run(suite, { ...oldTests, label: "with the base's tests and no probes" })
    : first;
  const hasFailed = needsPlainRun && !hasPassed(result);
  const failed = hasFailed ? newFailures(result) : [];
  const outcome = hasFailed ? (result.outcome === 'failed' ? 'failed' : 'void') : first.tests ? 'passed' : 'void';
  return {
    fields: { outcome, probes, failed: unique(failed.map(keyOf)) },
    details: { ...details, tests: titlesByKey(failed) },
    result,
  };
}
