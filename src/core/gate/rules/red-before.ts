import { failingKeys, passingKeys } from '../../model/criterion-tests.js';
import { isIntact, newest } from '../../model/records.js';
import { flatMap, unique } from '../../util/collections.js';
import { preferring } from '../facts/approvals.js';
import type { CriterionFacts, TestResults } from '../facts/criteria.js';
import type { Mention } from '../facts/criterion-identity.js';
import type { Facts } from '../facts/facts.js';
import type { Run } from '../facts/runs.js';
import { damagedAmong } from './passes.js';
import { holds, met, metBy, type Problem, type Result, unmet } from './result.js';

interface ResultsAtBase extends TestResults {
  /** It is intact, and of this very wording and mapping. Any other run can only show that a test passed there. */
  canProve: boolean;
}

export function needsRed({ change }: Facts, { criterion }: CriterionFacts): boolean {
  return !criterion.unchanged && change.base.commit !== null && !change.borrowed;
}

/** A run with the target's test parts outranks one without: there, a test of the same name was the base's own. */
function mentionsAtBase({ baseMentions }: CriterionFacts, { record: green }: Run): readonly Mention[] {
  const alike = baseMentions.filter(
    ({ run: { record } }) => record.check?.digest === green.check?.digest && record.ignored?.key === green.ignored?.key,
  );
  return preferring(alike, ({ run }) => run.record.testParts === true);
}

/** What the check of a green run found for a criterion on this base, with these test files. */
function resultsAtBase(about: CriterionFacts, green: Run): ResultsAtBase[] {
  const results: ResultsAtBase[] = [];
  for (const { run, entry } of mentionsAtBase(about, green)) {
    const { hash, tests } = entry;
    if (!tests || run.excuses.length > 0) continue;
    const isSame = hash === about.criterion.hash && tests.mapping === about.mappingDigest;
    results.push({ run, tests, canProve: isSame && isIntact(run) && !run.wasNotRunByThisJob });
  }
  return results;
}

function notRed(about: CriterionFacts, green: readonly TestResults[]): Result {
  const attempts = green
    .flatMap(({ run }) => mentionsAtBase(about, run))
    .filter(
      ({ run, entry }) => entry.hash === about.criterion.hash && !run.wasNotRunByThisJob && run.excuses.length === 0,
    )
    .map(({ run }) => run)
    .filter(({ record }) => record.outcome !== 'interrupted');
  const attempt = newest(attempts.filter(isIntact)) ?? damagedAmong(attempts);
  const code = attempt && !isIntact(attempt) && !attempt.purged ? 'tampered' : 'no-red';
  return unmet(about, { code, kind: 'not-red', attempt }, { runs: attempt ? [attempt] : [] });
}

/** A test that passes now passed at the base too: every time, or beside a failure. */
function passedAtBase(about: CriterionFacts, { run, tests: { passed: keys } }: TestResults): Result[] {
  const pool = resultsAtBase(about, run);
  const passedThere = new Set(pool.flatMap(({ tests }) => passingKeys(tests)).filter((key) => keys.includes(key)));
  const pass = pool.find(({ tests }) => passingKeys(tests).some((key) => passedThere.has(key)));
  if (!pass) return [];
  const failure = pool.find(({ tests }) => failingKeys(tests).some((key) => passedThere.has(key)))?.run;
  const tests = pass.tests.passed.filter((key) => passedThere.has(key));
  const problem: Problem = failure
    ? { code: 'flaky', kind: 'flaky-at-base', failure, pass: pass.run }
    : { code: 'already-passing', kind: 'passed-at-base', pass: pass.run, tests };
  return [unmet(about, problem, { runs: unique([pass.run, failure ?? pass.run]) })];
}

/** Rule 5: one of the tests that pass now must fail at the base, every time that it ran there. */
export function redBefore(facts: Facts, about: CriterionFacts, green: readonly TestResults[]): Result[] {
  if (!needsRed(facts, about)) return [met(about, { red: about.criterion.unchanged ? 'exempt' : 'waived' })];
  const reds: Result[] = [];
  for (const { run: greenRun, tests: now } of green) {
    const pool = resultsAtBase(about, greenRun);
    const passed = new Set(flatMap(pool, ({ tests }) => passingKeys(tests)));
    if (now.passed.every((key) => passed.has(key))) continue;

    for (const { run, tests, canProve } of pool) {
      // What fails there may have another name: a parent that never got to its subtests, a hook, or a computed title.
      const failure = tests.missingName ? 'missing-name' : 'assertion';
      const red = tests.failed.some((key) => !passed.has(key)) ? failure : tests.loadFailure && 'load-failure';
      const otherwise = { code: 'no-red', kind: 'not-red', attempt: undefined } as const;
      if (canProve && red) reds.push(metBy(facts, about, [run], otherwise, { runs: [run], red }));
    }
  }
  const [best] = preferring(preferring(reds, holds), ({ red }) => red === 'assertion');
  const passes = best ? [] : flatMap(green, (results) => passedAtBase(about, results));
  // The runs that approvals set aside were left out above, so the result needs those approvals to be signed.
  const excuses = flatMap(green, ({ run }) => flatMap(mentionsAtBase(about, run), (atBase) => atBase.run.excuses));
  return [
    best ?? preferring(passes, ({ problem }) => problem?.code === 'flaky')[0] ?? notRed(about, green),
    metBy(facts, about, excuses, { code: 'untrusted', kind: 'not-red', attempt: undefined }),
  ];
}
