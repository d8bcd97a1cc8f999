import { groupBy } from '../../util/collections.js';
import { type Report, ReportProblem, type TestResult, totalsOf } from '../report.js';

/** At the base, the target's doctests stand in a module of this name, which is no part of theirs. */
export const DOCTEST_HOLDER = 'git_fable_doctests';

/** The item that a doctest documents. Undefined for any other test. */
export const doctestItemOf = (name: string): string | undefined => /^(.*) \(doctest(?: \d+)?\)$/.exec(name)?.[1];

/** cargo names a doctest by its line, which any edit above it changes. Here it has its item's name, and its place among that item's. */
function withDoctestNames(tests: readonly TestResult[]): TestResult[] {
  const parsed = tests.map((test) => {
    const reported = [...test.groups, test.name]
      .join('::')
      .replace(new RegExp(`(?:::)?${DOCTEST_HOLDER}(?:(?<=- \\w+)::|(?<=- \\w+) )?`), '');
    const [, file, item = '', line] = /^(.+?\.(?:rs|md)) - (.*?) ?\(line (\d+)\)/.exec(reported) ?? [];
    const path = item
      .replace(/<.*>/, '')
      .split('::')
      .filter((part) => part !== '');
    return { test, reported, file, path, row: Number(line) };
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

/** One test program's output, from `running N tests` to its summary. */
const PROGRAM = /^running (\d+) tests?\r?\n([\s\S]*?)(?:^test result: (.*)|(?![\s\S]))/gm;
/** What a test or its child process prints can come before a name, and between a name and its result. */
const NAMED = /test (\S+|\S+ - .{0,1000}?\(line \d+\).{0,100}?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)?/g;

function testsOf([, announced, body = '', summary]: RegExpExecArray): TestResult[] {
  // What follows is the failed tests' own output, and then their names.
  const [listing = '', ...failures] = body.split(/^failures:\r?$/m);
  const [failed, texts] = [new Set(failures.at(-1)?.match(/(?<=^ {4})\S.*?(?=\r?$)/gm)), failureTexts(body)];
  const found = [...listing.matchAll(NAMED)];
  const named =
    found.length > Number(announced) ? found.filter(({ index }) => !index || listing[index - 1] === '\n') : found;
  const tests = named.map(([, path = '', word]): TestResult => {
    const [groups, listed] = [path.split('::'), path.replace(/ - compile(?: fail)?$/, '')];
    const hasFailed = failed.size > 0 ? failed.has(listed) : word === 'FAILED' && summary?.startsWith('FAILED');
    const message = hasFailed ? texts.get(listed) : undefined;
    const isUnbuilt = message?.includes("\nCouldn't compile the test.") || undefined;
    const status = hasFailed ? 'failed' : word === 'ignored' ? 'skipped' : 'passed';
    return { name: groups.pop() ?? '', groups, status, message, isUnbuilt };
  });
  // A result that other output has displaced is taken for a pass, so the summary must agree.
  if (tests.length !== Number(announced) || !summary?.includes(`. ${totalsOf(tests).passed} passed`))
    throw new ReportProblem(`is cut off or garbled: it announces ${announced} tests and has ${tests.length}`);
  return tests;
}

/** The plain output of `cargo test`: stable Rust writes no other. */
export function readLibtest(source: string): Report {
  const tests = [...source.matchAll(PROGRAM)].flatMap(testsOf);
  return { format: 'libtest', tests: withDoctestNames(tests), showsRetries: true };
}
