import type { LineTests } from './records.js';

export const hasRun = ({ passed, failed, flaky }: LineTests): boolean =>
  passed.length + failed.length + flaky.length > 0;

export function failingKeys({ failed, flaky }: LineTests): string[] {
  return [...failed, ...flaky];
}

/** Whether a run at the base showed anything of a line. */
export function isDecided(tests: LineTests): boolean {
  return tests.loadFailure === true || hasRun(tests);
}

export function passingKeys({ passed, flaky }: LineTests): string[] {
  return [...passed, ...flaky];
}

export function hasFailingTest({ failed, flaky }: LineTests): boolean {
  return failed.length + flaky.length > 0;
}
