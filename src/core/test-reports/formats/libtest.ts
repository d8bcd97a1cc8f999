import { type Report, ReportProblem, type TestResult } from '../report.js';

const STATUSES = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' } as const;

/** The plain output of `cargo test`: stable Rust writes no other. */
export function readLibtest(source: string): Report {
  const tests: TestResult[] = [];
  let expected = 0;
  let isRunning = false;
  let inFailures = false;
  for (const row of source.split(/\r?\n/)) {
    const announced = /^running (\d+) tests?$/.exec(row)?.[1];
    const [, path, word] = /^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b/.exec(row) ?? [];
    if (announced !== undefined && !inFailures) {
      if (isRunning) break;
      expected += Number(announced);
      isRunning = true;
    } else if (row.startsWith('test result: ')) [isRunning, inFailures] = [false, false];
    // What follows is the failed tests' own output.
    else if (row === 'failures:') inFailures = true;
    else if (path && isRunning && !inFailures) {
      const groups = path.split('::');
      tests.push({ name: groups.pop() ?? '', groups, status: STATUSES[word as keyof typeof STATUSES] });
    }
  }
  if (isRunning || tests.length !== expected)
    throw new ReportProblem(`is cut off or garbled: it announces ${expected} tests and has ${tests.length}`);
  return { format: 'libtest', tests, showsRetries: true };
}
