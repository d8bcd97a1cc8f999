import { challengesOf } from '../../core/gate/index.js';
import type { TestResult } from '../../core/test-reports/report.js';
import { withProbes } from '../../core/toolchains/syntax/probes.js';
import { unique } from '../../core/util/collections.js';
import { globMatcher } from '../../core/util/globs.js';
import type { Execution } from '../checks/execute-check.js';
import { keyOf } from '../checks/line-tests.js';
import { type Challenger, type Finding, failedIn, namesByKey, probeFindings } from './challenger.js';
import { alteredTree, withOldTests } from './trees.js';

async function tryOldTests(challenger: Challenger, paths: readonly string[]): Promise<Finding> {
  const { check, journal } = challenger;
  const { current, facts } = journal;
  const { command } = check;
  const plain = await withOldTests(current, globMatcher(facts.policy.tests));
  const probed = await alteredTree(current, plain, paths, withProbes({ ofStatements: false }));
  const known = new Set(check.results.flatMap(({ record }) => record.check?.failed ?? []));
  const newFailures = (execution: Execution): TestResult[] =>
    failedIn(execution).filter((test) => !known.has(keyOf(test)));
  const hasPassed = (execution: Execution): boolean =>
    execution.tests !== undefined && newFailures(execution).length === 0;
  const first = await challenger.execute({
    how: "with the base's tests",
    tree: probed.tree,
    probes: probed.folder,
    command,
  });
  if (!hasPassed(first)) await challenger.assertSandboxAllows(first.tests ? newFailures(first) : challenger.tests);
  const fired = probed.takeFired();
  const { probes, details } = probeFindings(probed.probes, (probe) => ({ ran: fired.has(probe) }));
  const ofFirst = first.tests ? 'passed' : 'void';
  // With the same tests, the run on the target has shown that they pass.
  if (hasPassed(first) || plain === facts.change.target.tree)
    return { fields: { outcome: ofFirst, probes }, details, execution: first };
  // A probe can fail a test that reads source text, so the verdict comes from a run with none.
  const execution = await challenger.execute({ how: "with the base's tests and no probes", tree: plain, command });
  const outcome = hasPassed(execution) ? ofFirst : execution.outcome === 'failed' ? 'failed' : 'void';
  const failed = newFailures(execution);
  return {
    fields: { outcome, probes, failed: unique(failed.map(keyOf)) },
    details: { ...details, tests: namesByKey(failed) },
    execution,
  };
}

/** Runs the base's own tests on the new code, and notes what they execute of it. */
export async function challengeRefactor(challenger: Challenger, paths: readonly string[]): Promise<void> {
  if (!challenger.isSettledBy(challengesOf(challenger.journal.facts, 'refactor', challenger.check.digest)))
    await challenger.attempt('refactor', () => tryOldTests(challenger, paths));
}
