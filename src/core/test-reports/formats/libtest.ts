import { groupBy } from '../../util/collections.js';
import { type Report, ReportProblem, type TestResult } from '../report.js';

const STATUSES = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' } as const;

/** At the base, the target's doctests stand in a module of this name, which is no part of theirs. */
export const DOCTEST_HOLDER = 'git_fable_doctests';

/** The item that a doctest documents. Undefined for any other test. */
export const doctestItemOf = (name: string): string | undefined => /^(.*) \(doctest(?: \d+)?\)$/.exec(name)?.[1];

/** cargo names a doctest by its row, which any edit above it changes. Here it has its item's name, and its place among that item's. */
function withDoctestNames(tests: readonly TestResult[]): TestResult[] {
  const parsed = tests.map((test) => {
    const reported = [...test.groups, test.name]
      .join('::')
      .replace(new RegExp(`(?:::)?${DOCTEST_HOLDER}(?:(?<=- \\w+)::|(?<=- \\w+) )?`), '');
    const [, file, item = '', row] = /^(.+?\.(?:rs|md)) - (.*?) ?\(line (\d+)\)/.exec(reported) ?? [];
    const path = item
      .replace(/<.*>/, '')
      .split('::')
      .filter((part) => part !== '');
    return { test, reported, file, path, row: Number(row) };
  });
  const byItem = groupBy(
    parsed.toSorted((a, b) => (a.row || 0) - (b.row || 0)),
    ({ file, path }) => file && `${file} ${path}`,
  );
  for (const group of byItem.values())
    for (const [at, { test, reported, file = '', path }] of group.entries()) {
      const item = path.at(-1) ?? /([^/\\]*)\.\w+$/.exec(file)?.[1] ?? '';
      const aliases = [reported, reported.split('::').at(-1) ?? '', item, path.join('::'), path.slice(-2).join('::')];
      Object.assign(test, {
        name: `${item} (doctest${at > 0 ? ` ${at + 1}` : ''})`,
        groups: path.slice(0, -1),
        file,
        aliases,
      });
    }
  return [...tests];
}

/** What each failed test printed, by its whole name. */
function failureTexts(source: string): Map<string, string> {
  const parts = source.split(/^(?:---- (.+) stdout ----|failures:)\r?$/m);
  return new Map(parts.flatMap((name, at) => (at % 2 === 1 && name ? [[name, parts[at + 1] ?? '']] : [])));
}

/** The plain output of `cargo test`: stable Rust writes no other. */
export function readLibtest(source: string): Report {
  const tests: TestResult[] = [];
  const texts = failureTexts(source);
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
      const message = word === 'FAILED' ? texts.get(path.replace(/ - compile(?: fail)?$/, '')) : undefined;
      const isUnbuilt = message?.includes("\nCouldn't compile the test.") || undefined;
      tests.push({
        name: groups.pop() ?? '',
        groups,
        status: STATUSES[word as keyof typeof STATUSES],
        message,
        isUnbuilt,
      });
    }
  }
  if (isRunning || tests.length !== expected)
    throw new ReportProblem(`is cut off or garbled: it announces ${expected} tests and has ${tests.length}`);
  return { format: 'libtest', tests: withDoctestNames(tests), showsRetries: true };
}
