import type { CriterionTests } from './records.js';

/** A record keeps the names of this many of a criterion's tests, for messages. */
export const NAMES_PER_CRITERION = 5;

export const hasRun = ({ passed, failed, flaky }: CriterionTests): boolean =>
  passed.length + failed.length + flaky.length > 0;

export function failingKeys({ failed, flaky }: CriterionTests): string[] {
  return [...failed, ...flaky];
}

/** Whether a run at the base showed anything of a criterion. */
export function isDecided(tests: CriterionTests): boolean {
  return tests.loadFailure === true || hasRun(tests);
}

export function passingKeys({ passed, flaky }: CriterionTests): string[] {
  return [...passed, ...flaky];
}

export function hasFailingTest({ failed, flaky }: CriterionTests): boolean {
  return failed.length + flaky.length > 0;
}
