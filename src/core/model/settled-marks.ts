import type { Change } from './change.js';
import { hasFailingTest } from './criterion-tests.js';
import type { CriterionTests, RunRecord } from './records.js';

/** What a run found for a landed undefined that no map entry names. */
export const MARK = {
  /** A test passed, and none failed. */
  green: 'g',
  /** It is known to have had a test, and this check ran none. Another check may have. */
  absent: 'a',
  /** Nothing, or what the run's `landed` says. */
  other: '-',
} as const;

/** Stands for the keys of passed tests that a record does not list. */
export const UNLISTED_TEST = '';

export function hasAbsentMark({ check }: RunRecord): boolean {
  return check?.settled?.marks.includes(MARK.absent) === true;
}

/** A run's marks for each settled plan. It has none if it was made with other plans. */
export function marksOf({ check }: RunRecord, { settled }: Change): string[] {
  return check?.settled && check.settled.digest === settled?.digest ? check.settled.marks.split(' ') : [];
}

export function markOf(tests: CriterionTests): string {
  if (tests.rowsRun || hasFailingTest(tests)) return MARK.other;
  if (tests.passed.length > 0) return MARK.green;
  return tests.expected && tests.skipped === 0 && !tests.ambiguous ? MARK.absent : MARK.other;
}

export function testsOfMark(mark: string | undefined, mapping: string): CriterionTests | undefined {
  if (mark === MARK.green) return { mapping, passed: [UNLISTED_TEST], failed: [], flaky: [], skipped: 0 };
  return mark === MARK.absent ? { mapping, passed: [], failed: [], flaky: [], skipped: 0, expected: true } : undefined;
}

/** What two runs say of one plan together: a criterion that is green in either is green. */
export function bestMarks(word: string, other = ''): string {
  return Array.from(word, (mark, at) =>
    mark === MARK.other || other[at] === MARK.green ? (other[at] ?? mark) : mark,
  ).join('');
}
