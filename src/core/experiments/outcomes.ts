// What an experiment shows of each of the target's tests.

import { keyOf } from '../test-reports/keys.js';
import type { TestResult } from '../test-reports/report.js';
import { hasFailed, titleOf } from '../test-reports/report.js';
import { tokensIn } from '../test-reports/tokens.js';
import { isUnexpectedPass } from '../toolchains/table.js';
import { groupBy } from '../util/collections.js';
import type { RunResult, Suite } from './experiment.js';

/**
 * `failed` is a test's own reported failure, and nothing else is. `stopped`: the test or the hook around it failed
 * before it ran. `denied`: it failed only because the sandbox stopped a write. `unbuilt`: it does not compile or load.
 */
export type TestOutcome = 'passed' | 'flaky' | 'failed' | 'stopped' | 'denied' | 'unbuilt' | 'skipped' | 'not-run';

export interface Seen {
  outcome: TestOutcome;
  /** The results that say so. */
  reported: TestResult[];
}

const pathOf = ({ groups, name }: TestResult): string[] => [...groups, name];
const startsWith = (path: readonly string[], start: readonly string[]): boolean =>
  start.every((part, at) => path[at] === part);
const parentOf = ({ file, groups, isAssertion }: TestResult): string =>
  `${file}\0${isAssertion ? groups.slice(0, -1) : groups}`;
export const idsOf = (test: TestResult): string[] => tokensIn(titleOf(test)).map(({ id }) => id);

/** A title without the values that can differ from run to run. The ids of criteria are no such values. */
const shapeOf = (test: TestResult): string =>
  `${parentOf(test)}\0${idsOf(test)}\0${titleOf(test).replace(/\[.*\]$|[\w.:+-]*\d[\w.:+-]*/gs, '#')}`;

/** Finds the results of a test whose name holds a value that is new on each run, or that the code computes. */
function otherNameFinder(
  absent: readonly TestResult[],
  strangers: readonly TestResult[],
): (test: TestResult) => TestResult[] {
  const siblingsOf = (tests: readonly TestResult[]): Map<string, TestResult[][]> =>
    groupBy(groupBy(tests, keyOf).values(), ([first]) => first && `${parentOf(first)}\0${idsOf(first)}`);
  const [ours, theirs, byShape] = [siblingsOf(absent), siblingsOf(strangers), groupBy(strangers, shapeOf)];
  const byPlace = new Map<string, TestResult[]>();
  for (const [parent, siblings] of ours)
    if (theirs.get(parent)?.length === siblings.length)
      for (const [at, [test]] of siblings.entries())
        byPlace.set(keyOf(test as TestResult), theirs.get(parent)?.[at] ?? []);
  return (test) => byPlace.get(keyOf(test)) ?? byShape.get(shapeOf(test)) ?? [];
}

/** `groups` are the tests in question, those of one criterion together. */
export function seenIn(
  suite: Suite,
  { tests: all = [] }: RunResult,
  groups: readonly (readonly TestResult[])[],
): (test: TestResult) => Seen {
  const results = all.filter(({ loadFailure }) => !loadFailure);
  const [byKey, known] = [groupBy(results, keyOf), new Set(suite.tests.map(keyOf))];
  const failures = results.filter(({ status }) => status === 'failed');
  const strangers = results.filter((test) => !known.has(keyOf(test)));
  const isAround = (other: TestResult, test: TestResult): boolean =>
    isInSameFile(other, test) &&
    (startsWith(pathOf(test), pathOf(other)) || (/\bhook\b/.test(other.name) && startsWith(test.groups, other.groups)));
  const absent = groups.flat().filter((test) => !byKey.has(keyOf(test)));
  const outer = strangers.filter(hasFailed);
  const underOtherName = otherNameFinder(
    absent,
    strangers.filter((other) => !/\bhook\b/.test(other.name)),
  );
  const groupOf = new Map(groups.flatMap((group) => group.map((test) => [keyOf(test), group] as const)));

  /** A test that was cut off has failed by itself only if no other can have ended its process. */
  const hasOtherCulprit = (test: TestResult): boolean => {
    const own = groupOf.get(keyOf(test)) ?? [test];
    return failures.some(
      (other) =>
        other.groups[0] === test.groups[0] &&
        !own.some((each) => keyOf(each) === keyOf(other) || isAround(other, each)),
    );
  };
  const outcomeOf = (test: TestResult, result: TestResult): TestOutcome => {
    if (result.status !== 'failed') return result.doubt ? 'skipped' : result.status;
    if (result.isUnbuilt) return 'unbuilt';
    if (result.deniedPath) return 'denied';
    if (isUnexpectedPass(result.message)) return 'skipped';
    return result.isCutOff && hasOtherCulprit(test) ? 'not-run' : 'failed';
  };
  return (test) => {
    const reported = byKey.get(keyOf(test)) ?? underOtherName(test);
    // Results that cannot be told apart are one test, which has failed if any of them did.
    const outcomes = reported.map((result) => outcomeOf(test, result));
    const outcome = WORST_FIRST.find((each) => outcomes.includes(each)) ?? 'not-run';
    const around = outcome === 'not-run' || outcome === 'skipped' ? outer.filter((other) => isAround(other, test)) : [];
    const stoppers = around.filter((other) => outcomeOf(test, other) === 'failed');
    return stoppers.length > 0 ? { outcome: 'stopped', reported: stoppers } : { outcome, reported };
  };
}

const WORST_FIRST: TestOutcome[] = ['failed', 'unbuilt', 'denied', 'not-run', 'flaky', 'passed', 'skipped'];

const isInSameFile = (a: TestResult, b: TestResult): boolean => !a.file || !b.file || a.file === b.file;

export const isGreen = ({ outcome }: Seen): boolean => outcome === 'passed' || outcome === 'flaky';

/** Those of some tests that do not pass in an experiment. */
export function notPassing(suite: Suite, result: RunResult, tests: readonly TestResult[]): TestResult[] {
  const seen = seenIn(suite, result, [tests]);
  return tests.filter((test) => !isGreen(seen(test)));
}
