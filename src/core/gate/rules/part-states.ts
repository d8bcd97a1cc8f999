// The state of each part, from what the challenges of all test checks have recorded.

import type { ChallengeName, PartResult } from '../../model/challenges.js';
import type { ComparedPart, JudgedPart, Part } from '../../model/parts.js';
import { isNewFunction } from '../../model/parts.js';
import type { Details } from '../../model/records.js';
import { groupBy, unique, weaklyMemoised } from '../../util/collections.js';
import { bestOfChecks } from '../facts/challenge-records.js';
import { type Facts, provingChecks } from '../facts/facts.js';
import {
  asksFor,
  checksToChallenge,
  criteriaToChallenge,
  currentChallenges,
  recordsOf,
} from './challenged-criteria.js';
import { passOfCheck } from './checks.js';

type Recorded = PartResult & { check: string; details: Details };

function resultsOf(facts: Facts, name: ChallengeName): Map<string, Recorded[]> {
  const records = asksFor(facts, name) ? recordsOf(facts, name) : [];
  return groupBy(
    records.flatMap(({ record: { parts = [], check }, details }) =>
      parts.map((result) => ({ ...result, check, details })),
    ),
    ({ key }) => key,
  );
}

const titlesIn = (results: readonly Recorded[]): string[] =>
  unique(results.flatMap(({ tests, details }) => tests.flatMap((key) => details.tests?.[key] ?? [])));
const NOTICE_ORDER = ['missed', undefined, 'noticed', 'proven'] as const;

function stateOf(
  part: Part,
  reach: readonly Recorded[],
  hollow: readonly Recorded[],
): Pick<JudgedPart, 'state' | 'missed' | 'isExcused'> {
  if (part.change === 'harmless') return { state: 'harmless' };
  if (part.change === 'removed') return { state: part.isStillNamed ? 'unmeasured' : 'removed' };
  const ran = bestOfChecks(reach.length > 0 ? reach : hollow, [false, undefined, true], (result) => result.ran);
  const undone = bestOfChecks(hollow, NOTICE_ORDER, (result) => result.undone);
  const wrongValue = bestOfChecks(hollow, NOTICE_ORDER, (result) => result.wrongValue);
  if (undone === 'proven' ? wrongValue !== 'missed' : undone === undefined && wrongValue === 'proven')
    return { state: 'proven' };
  // Code that only moved has no changed line for a test to execute.
  if (ran === false && reach.length > 0) return { state: part.change === 'moved' ? 'unmeasured' : 'unreached' };
  if (!isNewFunction(part) || hollow.length === 0)
    return { state: ran || undone === 'noticed' ? 'covered' : 'unmeasured' };
  if (hollow.some(({ isExcused }) => isExcused)) return { state: 'covered', isExcused: true };
  if (undone === 'missed' && (wrongValue ?? 'missed') === 'missed') return { state: 'hollow' };
  if (undone === undefined && wrongValue === undefined) return { state: 'unmeasured' };
  return {
    state: 'covered',
    missed: undone === 'missed' ? 'emptied' : wrongValue === 'missed' ? 'wrong-value' : undefined,
  };
}

/** One difference counts, whichever check has found it and however often it was not found. */
function comparedOf(facts: Facts, { key }: Part, results: readonly Recorded[]): ComparedPart | undefined {
  if (results.length === 0) return undefined;
  const differences = recordsOf(facts, 'compare').flatMap(({ record, details }) =>
    (record.differences ?? [])
      .filter(({ part }) => part === key)
      .map((each) => {
        const [call = '?', before = '?', after = '?', test = '', testFile = '?'] = (
          ['messages', 'before', 'now', 'fixes', 'files'] as const
        ).map((field) => details[field]?.[each.key]);
        return { ...each, call, before, after, test, testFile };
      }),
  );
  const reached = results.filter(({ inputs }) => inputs);
  return {
    inputs: Math.max(0, ...reached.map(({ inputs = 0 }) => inputs)),
    isAlike: differences.length === 0 && reached.length > 0 && reached.every(({ isAlike }) => isAlike),
    limit: (reached.length > 0 ? reached : results).map(({ details }) => details.limits?.[key]).find(Boolean),
    differences: [...new Map(differences.map((each) => [each.key, each])).values()],
  };
}

/** Why the challenges did not try a part. */
function untried(facts: Facts, { change }: Part): string {
  if (facts.kind === 'revert') return 'It takes back landed work';
  if (change === 'moved') return 'It only moved or follows a new name, and no test executes it';
  if (!asksFor(facts, 'reach')) return 'Policy leaves out the challenge reach';
  return 'No test check that reports its tests has run';
}

/** Whether `verify` has yet to show anything of the parts. */
function isPending(facts: Facts): boolean {
  const lacksRecord = (name: ChallengeName): boolean =>
    asksFor(facts, name) &&
    checksToChallenge(facts, name).some((check) => currentChallenges(facts, name, check).length === 0);
  return (
    facts.checks.some((check) => check.type === 'test' && !passOfCheck(facts, check)) ||
    lacksRecord('reach') ||
    lacksRecord('hollow')
  );
}

/** Undefined until the tests have passed and the challenges have run. None where there is no test check. */
export const judgedPartsOf = weaklyMemoised((facts: Facts): JudgedPart[] | undefined => {
  const parts =
    facts.hasWork && facts.kind && facts.checks.some(({ type }) => type === 'test') ? (facts.summary?.parts ?? []) : [];
  if (parts.length === 0) return [];
  if (isPending(facts)) return undefined;
  const [reached, undone, called] = [
    resultsOf(facts, 'reach'),
    resultsOf(facts, 'hollow'),
    resultsOf(facts, 'compare'),
  ];
  const hasRedTests = provingChecks(facts, 'test').some((check) => criteriaToChallenge(facts, check).length > 0);
  return parts.map((part) => {
    const [reach = [], hollow = []] = [reached.get(part.key), undone.get(part.key)];
    const [found, compared] = [stateOf(part, reach, hollow), comparedOf(facts, part, called.get(part.key) ?? [])];
    // Where undoing it gave no result, a test that is red before may well show the difference, and no further test could prove it.
    const mayBeShown = hasRedTests && hollow.every(({ undone }) => undone === undefined);
    const mayDiffer = !mayBeShown && (found.state === 'covered' || found.state === 'unmeasured');
    if (mayDiffer && compared?.differences.some(({ isPlausible }) => isPlausible)) found.state = 'differs';
    const recorded = [...reach, ...hollow].map(({ details }) => details.limits?.[part.key]).find(Boolean);
    const tests =
      found.state === 'proven'
        ? titlesIn(hollow.filter((each) => [each.undone, each.wrongValue].includes('proven')))
        : titlesIn([...hollow, ...reach]);
    return {
      part,
      ...found,
      compared,
      tests,
      limit:
        found.state === 'unmeasured'
          ? (facts.kind !== 'revert' && (part.limit ?? recorded)) || untried(facts, part)
          : undefined,
    };
  });
});
