import { DEFAULT_CHALLENGES } from '../../model/challenges.js';
import type { ChallengeRecord, Stored } from '../../model/records.js';
import type { Warning } from '../../model/verdict.js';
import { valuesAt } from '../../plan/stated-values.js';
import { groupBy, unique } from '../../util/collections.js';
import { clip, listSome } from '../../util/phrases.js';
import { squeezed } from '../../util/source-text.js';
import { type Facts, provingChecks } from '../facts/facts.js';
import type { LineFacts } from '../facts/lines.js';
import { asksFor, linesInCheck } from '../rules/challenged-lines.js';
import { areAllGreen, changedOldTests, recordsOf, scrutinyOf, unnoticedFunctions } from '../rules/challenges.js';
import { functionNames, oldTestName } from './challenge-problems.js';
import { warning, warningOfLines } from './wording.js';

function hollowWarnings(facts: Facts): Warning[] {
  const { emptied, wrongValue, unreaching, isHollow, refusals } = scrutinyOf(facts);
  if (refusals.length > 0) return [];
  const green = [...emptied].flatMap(([about, reaction]) => (reaction === 'green' ? [about] : []));
  const names = (name: 'hollow' | 'reach'): string => functionNames(recordsOf(facts, name));
  const unnoticed = unnoticedFunctions(facts);
  const others = green.filter((about) => !unreaching.includes(about));
  return [
    ...warningOfLines(
      'unreached',
      `Proven by tests that execute none of the changed functions (${names('reach')})`,
      unreaching,
    ),
    ...warningOfLines('hollow', `Still green with the new code emptied (${names('hollow')})`, others),
    !isHollow &&
      areAllGreen(wrongValue) &&
      warning('hollow', `The tests still pass when the new code returns wrong values (${names('hollow')})`),
    unnoticed.length > 0 &&
      warning(
        'hollow',
        `The tests execute ${listSome(unnoticed.map(({ name }) => name))}, and still pass with ${unnoticed.length === 1 ? 'it' : 'each'} emptied`,
      ),
  ].filter((each) => each !== false);
}

/** A plan's line asks for the change of a test that it has. Nothing does where there is no plan, or the test was renamed. */
function changedTestWarnings(facts: Facts): Warning[] {
  const unasked = changedOldTests(facts).filter(
    ({ claimedBy, test }) => claimedBy && (claimedBy.line.test || test.isGuess),
  );
  const described = unasked.map((each) => {
    const [before, now] = (['before', 'now'] as const).map((side) =>
      clip(squeezed(each.stored.details[side]?.[each.key] ?? ''), 80),
    );
    return unasked.length === 1 ? `${oldTestName(each)} had \`${before}\`, and now has \`${now}\`` : oldTestName(each);
  });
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

/** Whether two open lines may have a test in common. One with no test of its own may be given another's. */
function sharesATest({ openLines }: Facts): boolean {
  const owners = new Map<string, LineFacts>();
  for (const about of openLines) {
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
  const { kind, openLines, survey } = facts;
  if (kind !== 'planned' || (openLines.length < 2 && !survey?.unmentioned)) return [];
  // Finding each line's tests anew is slow for thousands of lines, and most plans give no cause.
  if (!survey?.unmentioned && !sharesATest(facts)) return [];
  const lines = provingChecks(facts, 'test').flatMap((check) => linesInCheck(facts, check));
  const byLine = [...groupBy(lines, ({ about }) => (about.line.unchanged ? undefined : about.line.hash)).values()];
  const twins = [...groupBy(byLine, (own) => own.flatMap(({ keys }) => keys).join()).values()].filter(
    (same) => same.length > 1,
  );
  const unmentioned = byLine.flatMap((own) => {
    const values = own.map(({ subject }) => survey?.unmentioned?.[subject]).find(Boolean);
    return values && own[0] ? [{ about: own[0].about, values: valuesAt(own[0].about.line.text, values) }] : [];
  });
  return [
    ...twins.flatMap((same) =>
      warningOfLines('same-tests', 'Proven by the very same tests', unique(same.flat().map(({ about }) => about))),
    ),
    ...unmentioned.map(({ about: { ref }, values }) =>
      warning('unmentioned', `${ref} says ${values}, which its tests never mention`, ref),
    ),
  ];
}

export function challengeWarnings(facts: Facts): Warning[] {
  return [hollowWarnings, changedTestWarnings, voidWarnings, testWarnings].flatMap((find) => find(facts));
}
