import { groupBy } from '../util/collections.js';
import { sha256 } from '../util/digest.js';
import { clip } from '../util/phrases.js';
import type { TestResult } from './report.js';
import { titleOf } from './report.js';

/** The same for one test at the base and at the target, with nothing of its name in it. */
export function keyOf(test: TestResult): string {
  return test.key ?? sha256(`${test.file ?? ''}\0${titleOf(test)}`).slice(0, 12);
}

/** The keys that several tests of one report have, as namesakes do where it gives no files. */
export function sharedKeys(tests: readonly TestResult[]): Set<string> {
  return new Set([...groupBy(tests, keyOf)].flatMap(([key, same]) => (same.length > 1 ? [key] : [])));
}

const MOST_NAMED = 200;

/** The titles of the first of some tests, by their keys. */
export const titlesByKey = (tests: readonly TestResult[]): Record<string, string> =>
  Object.fromEntries(tests.slice(0, MOST_NAMED).map((test) => [keyOf(test), clip(titleOf(test), 300)]));
