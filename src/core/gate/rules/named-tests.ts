import { hasFailingTest, hasRun } from '../../model/criterion-tests.js';
import type { CriterionTests } from '../../model/records.js';
import { bestMarks, MARK, marksOf } from '../../model/settled-marks.js';
import { flatMap, groupBy, isPresent, weaklyMemoised } from '../../util/collections.js';
import { canonicalJson } from '../../util/digest.js';
import { preferring } from '../facts/approvals.js';
import type { CriterionFacts, TestResults } from '../facts/criteria.js';
import { bestRun, type CheckFacts, type Facts, isTrusted, provingChecks } from '../facts/facts.js';
import type { Run } from '../facts/runs.js';
import { testFailures } from './failures.js';
import { provenBy } from './passes.js';
import { redBefore } from './red-before.js';
import { met, type Problem, type Result, unmet } from './result.js';

/**
 * What a check's runs at this head found for this very criterion and mapping. Every run counts, in no order: a test that
 * passed in one and was skipped in another has passed. If it failed in any, only those are returned.
 */
export function resultsOfCheck(facts: Facts, about: CriterionFacts, check: CheckFacts): readonly TestResults[] {
  const all: TestResults[] = [];
  for (const { run, entry } of about.mentions) {
    const { hash, tests } = entry;
    if (hash === about.criterion.hash && tests?.mapping === about.mappingDigest && check.results.includes(run))
      all.push({ run, tests });
  }
  if (all.length < 2) return all;
  const failing = all.filter(({ tests }) => hasFailingTest(tests));
  if (failing.length > 0) return failing;
  const chosen = preferring(all, ({ run, tests }) => tests.passed.length > 0 && isTrusted(facts, run));
  // Runs that found the same are shown as one.
  return Array.from(groupBy(chosen, ({ tests }) => canonicalJson(tests)).values(), (same) => {
    const best = bestRun(
      facts,
      same.map(({ run }) => run),
    );
    return same.find(({ run }) => run === best) as TestResults;
  });
}

/** Why a criterion's tests do not prove it, though none of them failed. Undefined if they do. */
function mappingProblem(
  { mapping: { entries } }: CriterionFacts,
  results: readonly TestResults[],
): Problem | undefined {
  const any = (matches: (tests: CriterionTests) => boolean | undefined): boolean =>
    results.some(({ tests }) => matches(tests));
  for (const [index, entry] of entries.entries()) {
    if (any(({ rowsRun }) => rowsRun?.includes(index))) continue;
    const code = any(({ rowsSkipped }) => rowsSkipped?.includes(index)) ? 'skipped' : 'unmapped';
    return { code, kind: 'mapped-test-not-run', entry };
  }
  if (any(hasRun)) return undefined;
  const isSkipped = any(({ skipped }) => skipped > 0);
  const code = isSkipped ? 'skipped' : any(({ ambiguous }) => ambiguous) ? 'ambiguous-id' : 'unmapped';
  return { code, kind: 'no-test-ran', results };
}

const runsOf = (results: readonly TestResults[]): Run[] => results.map(({ run }) => run);

/** An open criterion's named tests must be green now and red before. Undefined until the test checks have run for it. */
export function proveByTests(facts: Facts, about: CriterionFacts): Result[] | undefined {
  const byCheck = provingChecks(facts, 'test').map((check) => resultsOfCheck(facts, about, check));
  const results = flatMap(byCheck, (some) => some);
  if (results.length === 0) return undefined;
  const problem = mappingProblem(about, results);
  // Its tests may be in a check that has not run yet.
  if (problem && byCheck.some((some) => some.length === 0)) return undefined;
  if (problem) return [unmet(about, problem, { needs: 'test', runs: runsOf(results) })];
  // `testFailures` fails the criterion for these.
  if (results.some(({ tests }) => hasFailingTest(tests))) return [];

  const green = results.filter(({ tests }) => tests.passed.length > 0);
  const names = flatMap(green, ({ run, tests }) =>
    tests.passed.map((key) => run.details.tests?.[key]).filter(isPresent),
  );
  return [provenBy(facts, about, 'test', runsOf(green), names), ...redBefore(facts, about, green)];
}

/** The runs that landed criteria are judged by. There are none until every test check has one. */
const runsForLandedCriteria = weaklyMemoised((facts: Facts): readonly Run[] => {
  const byCheck = provingChecks(facts, 'test').map(({ results }) =>
    preferring(results, (run) => isTrusted(facts, run)),
  );
  return facts.hasWork && byCheck.every((runs) => runs.length > 0) ? byCheck.flat() : [];
});

/** What the runs' marks say of the plans that were not read: how many criteria are green, and whether one has lost its test. */
export const unreadCriteria = weaklyMemoised((facts: Facts): { green: number; hasLostTest: boolean } => {
  const { settled } = facts.change;
  const runs = settled?.unread.size ? runsForLandedCriteria(facts) : [];
  const [best = [], ...others] = runs
    .map(({ record }) => marksOf(record, facts.change))
    .filter((marks) => marks.length > 0);
  const words = best.map((word, at) =>
    settled?.unread.has(settled.slugs[at] ?? '') ? others.reduce((all, marks) => bestMarks(all, marks[at]), word) : '',
  );
  const all = words.join('');
  const green = all.length - all.replaceAll(MARK.green, '').length;
  return { green: runs.every((run) => isTrusted(facts, run)) ? green : 0, hasLostTest: all.includes(MARK.absent) };
});

/** A landed criterion that had a named test needs it green. Any other is only listed, and has no result. */
export function landedTests(facts: Facts, about: CriterionFacts): Result[] {
  if (!about.criterion.types.includes('test')) return [];
  const failures = testFailures(facts, about);
  if (failures.length > 0) return failures;
  const runsOfChecks = runsForLandedCriteria(facts);
  if (runsOfChecks.length === 0) return [];
  const seen = about.testResults.filter(({ run }) => runsOfChecks.includes(run));
  const hadTest = seen.some(({ tests }) => tests.expected || tests.passed.length > 0);
  if (about.mapping.entries.length === 0 && !hadTest) return [];
  const results = seen.filter(({ tests }) => tests.mapping === about.mappingDigest);
  if (results.length === 0) return [unmet(about, { code: 'stale', kind: 'map-changed' })];
  const [problem, runs] = [mappingProblem(about, results), runsOf(results)];
  if (problem) return [unmet(about, problem, { needs: 'test', runs })];
  // The rule for checks asks for the signature.
  return runs.every((run) => isTrusted(facts, run)) ? [met(about, { runs, proof: { tests: [] } })] : [];
}
