import { DEFAULT_CHALLENGES, REPEATS } from '../../model/challenges.js';
import type { ChallengeRecord, Stored } from '../../model/records.js';
import type { Warning } from '../../model/verdict.js';
import { valuesAt } from '../../plan/stated-values.js';
import { groupBy, unique } from '../../util/collections.js';
import { clip, listSome } from '../../util/phrases.js';
import type { CriterionFacts } from '../facts/criteria.js';
import { type Facts, provingChecks } from '../facts/facts.js';
import { asksFor, criteriaInCheck, recordsOf } from '../rules/challenged-criteria.js';
import { changedOldTests, repeatsOf } from '../rules/challenges.js';
import { oldTestName } from './challenge-problems.js';
import { warning, warningOfCriteria } from './wording.js';

function flakeWarnings(facts: Facts): Warning[] {
  const passed = repeatsOf(facts).filter(({ record }) => record.outcome === 'passed');
  const names = unique(
    passed.flatMap(
      ({ record, details }) => record.flaky?.map((key) => `"${clip(details.tests?.[key] ?? '?', 100)}"`) ?? [],
    ),
  );
  return names.length > 0
    ? [
        warning(
          'flaky',
          `Flaky earlier in this change, and passed ${REPEATS} more runs on this content: ${listSome(names)}`,
        ),
      ]
    : [];
}

/** A plan's criterion asks for the change of a test that it has. Nothing does where there is no plan, or the test was renamed. */
function changedTestWarnings(facts: Facts): Warning[] {
  const unasked = changedOldTests(facts).filter(
    ({ claimedBy, test }) => claimedBy && (claimedBy.criterion.test || test.isGuess),
  );
  const described = unique(unasked.map(oldTestName));
  return described.length > 0
    ? [warning('test-changed', `The change edits old tests that would otherwise fail: ${listSome(described)}`)]
    : [];
}

/** The runs that showed nothing and get a warning: one for each challenge. */
export function voidChallenges(facts: Facts): Stored<ChallengeRecord>[] {
  return DEFAULT_CHALLENGES.filter((name) => asksFor(facts, name)).flatMap(
    (name) => recordsOf(facts, name).find(({ record }) => record.outcome === 'void') ?? [],
  );
}

function voidWarnings(facts: Facts): Warning[] {
  return voidChallenges(facts).map(({ record, details }) =>
    warning('unchallenged', `The challenge ${record.challenge} showed nothing: ${details.explanation}`),
  );
}

/** Whether two open criteria may have a test in common. One with no test of its own may be given another's. */
function sharesATest({ openCriteria }: Facts): boolean {
  const owners = new Map<string, CriterionFacts>();
  for (const about of openCriteria) {
    let count = 0;
    for (const { tests } of about.testResults)
      for (const key of tests.passed) {
        if ((owners.get(key) ?? about) !== about) return true;
        owners.set(key, about);
        count++;
      }
    if (count === 0 && about.testResults.length > 0) return true;
  }
  return false;
}

/** What the names and the text of a plan's tests show. */
function testWarnings(facts: Facts): Warning[] {
  const { kind, openCriteria, summary } = facts;
  if (kind !== 'planned' || (openCriteria.length < 2 && !summary?.unmentioned)) return [];
  // Finding each criterion's tests anew is slow for thousands of criteria, and most plans give no cause.
  if (!summary?.unmentioned && !sharesATest(facts)) return [];
  const criteria = provingChecks(facts, 'test')
    .flatMap((check) => criteriaInCheck(facts, check))
    .filter(({ about }) => !about.criterion.test);
  const byCriterion = [
    ...groupBy(criteria, ({ about }) => (about.criterion.unchanged ? undefined : about.criterion.hash)).values(),
  ];
  const twins = [...groupBy(byCriterion, (own) => own.flatMap(({ keys }) => keys).join()).values()].filter(
    (same) => same.length > 1,
  );
  const unmentioned = byCriterion.flatMap((own) => {
    const values = own.map(({ subject }) => summary?.unmentioned?.[subject]).find(Boolean);
    return values && own[0] ? [{ about: own[0].about, values: valuesAt(own[0].about.criterion.text, values) }] : [];
  });
  return [
    ...twins.flatMap((same) =>
      warningOfCriteria('same-tests', 'Proven by the very same tests', unique(same.flat().map(({ about }) => about))),
    ),
    ...unmentioned.map(({ about: { ref }, values }) =>
      warning('unmentioned', `${ref} says ${values}, which its tests never mention`, ref),
    ),
  ];
}

export function challengeWarnings(facts: Facts): Warning[] {
  return [flakeWarnings, changedTestWarnings, voidWarnings, testWarnings].flatMap((find) => find(facts));
}
