import { hasFailed, type TestResult, type TestStatus } from './report.js';

function combined(a: TestStatus, b: TestStatus): TestStatus {
  if (a === b || b === 'skipped') return a;
  return a === 'skipped' ? b : 'flaky';
}

const pathKey = (file: string | undefined, path: readonly string[]): string => `${file ?? ''}\0${path.join('\0')}`;

/** For formats that write a retry as the same test again. */
export function mergeAttempts(attempts: readonly TestResult[]): TestResult[] {
  const tests = new Map<string, TestResult>();
  for (const attempt of attempts) {
    const key = pathKey(attempt.file, [...attempt.groups, attempt.name]);
    const earlier = tests.get(key);
    if (!earlier) tests.set(key, attempt);
    else
      tests.set(key, {
        ...earlier,
        status: combined(earlier.status, attempt.status),
        message: earlier.message ?? attempt.message,
      });
  }
  return [...tests.values()];
}

/** Go and Deno list a parent beside its subtests. It counts only when it failed and none of them did. */
export function withoutParents(tests: readonly TestResult[]): TestResult[] {
  const hasFailedChild = new Map<string, boolean>();
  for (const test of tests) {
    for (let depth = 1; depth <= test.groups.length; depth++) {
      const key = pathKey(test.file, test.groups.slice(0, depth));
      hasFailedChild.set(key, hasFailedChild.get(key) || hasFailed(test));
    }
  }
  if (hasFailedChild.size === 0) return [...tests];
  return tests.filter((test) => {
    const childFailed = hasFailedChild.get(pathKey(test.file, [...test.groups, test.name]));
    return childFailed === undefined || (!childFailed && hasFailed(test));
  });
}

/** Splits `TestSearch/by_title` in a package. */
export function goTest(packageName: string, test: string, status: TestStatus, message?: string): TestResult {
  const groups = [packageName, ...test.split('/')];
  return { name: groups.pop() ?? '', groups, status, message, isGo: true };
}
