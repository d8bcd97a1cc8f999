import { hasFailingTest } from '../../model/criterion-tests.js';
import { oldestFirst } from '../../model/records.js';
import { UNLISTED_TEST } from '../../model/settled-marks.js';
import { groupBy, unique } from '../../util/collections.js';
import { type CriterionFacts, type TestResults, usableCapture } from '../facts/criteria.js';
import { type Facts, hasCheck } from '../facts/facts.js';
import { passOfSameCommand, type Run, runsOfCommand } from '../facts/runs.js';
import { liftedBy, type Result, unmet } from './result.js';

/** Such a run had a command that policy has corrected since, and says nothing against the content. */
const isOfFormerCheck = ({ checks }: Facts, { check }: Run['record']): boolean =>
  check !== undefined && !checks.some(({ digest }) => digest === check.digest);

/** Rule 2: whether a run is a failure that counts against the target's content, unless an approval sets it aside. */
export function countsAsFailure(facts: Facts, { record, isExcused, knownFailures }: Run): boolean {
  const { outcome, check, capture, type } = record;
  if (outcome !== 'failed' || isExcused || knownFailures.length > 0) return false;
  if (capture) return facts.openCriteria.some((about) => usableCapture(about)?.digest === capture);
  if (check) return !isOfFormerCheck(facts, record);
  return facts.policy.adHoc || !hasCheck(facts, type);
}

/** The failed runs of a criterion on this content, and those of any command that has passed for it. */
export function runFailures(facts: Facts, about: CriterionFacts): Result[] {
  const { runs } = facts;
  if (!runs.hasFailure) return [];
  const own = about.mentions.map(({ run }) => run);
  const repeats = own.flatMap(({ record }) => (record.outcome === 'passed' ? runsOfCommand(runs, record.command) : []));
  // If named tests failed, or none was reported, each criterion has a result of its own.
  const failsEveryCriterion = (run: Run): boolean =>
    countsAsFailure(facts, run) && (run.record.check?.cause ?? 'ending') === 'ending';
  return oldestFirst(unique([...own, ...repeats]).filter(failsEveryCriterion)).map((failure) => {
    const pass = passOfSameCommand(runs, failure);
    const problem = { code: pass ? 'flaky' : 'failed', kind: 'run-failed', failure, pass } as const;
    return liftedBy(facts, unmet(about, problem, { runs: pass ? [failure, pass] : [failure] }), failure.excuses);
  });
}

/** One failing test fails its criterion, whichever check ran it. */
export function testFailures(facts: Facts, about: CriterionFacts): Result[] {
  const failing = about.testResults.filter(
    ({ run, tests }) => hasFailingTest(tests) && !run.isExcused && !isOfFormerCheck(facts, run.record),
  );
  if (failing.length === 0) return [];
  const byRun = groupBy(failing, ({ run }) => run.name);
  return oldestFirst(unique(failing.map(({ run }) => run)))
    .reverse()
    .map((failure) => {
      const [{ tests }] = byRun.get(failure.name) as [TestResults];
      const pass = about.testResults.find(
        ({ run, tests: { passed } }) =>
          run !== failure && tests.failed.some((key) => passed.includes(key) || passed.includes(UNLISTED_TEST)),
      )?.run;
      const code = pass || tests.failed.length === 0 ? 'flaky' : 'failed';
      const problem = { code, kind: 'tests-failed', failure, tests, pass } as const;
      return liftedBy(facts, unmet(about, problem, { runs: pass ? [failure, pass] : [failure] }), failure.excuses);
    });
}
