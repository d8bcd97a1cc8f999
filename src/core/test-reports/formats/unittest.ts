import { doctestName } from '../naming.js';
import { type Report, ReportProblem, type TestResult } from '../report.js';

/** A test that is made as the module loads can have any name. */
const TEST = String.raw`(\w[^\s()]*) \((\w[^\s()]*)\)`;
const STARTED = new RegExp(
  String.raw`(?:^|(?<= \.\.\. ))${TEST}(?:\r?\n.*?)? \.\.\. (?:(ok|skipped|expected failure)\b)?`,
  'gm',
);
const PROBLEM = new RegExp(
  String.raw`^={70}\r?\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): ${TEST}([\s\S]*?)(?=^={70}|^-{70}\r?\nRan )`,
  'gm',
);

/** A doctest has its whole name on a second line. Its first has a path, or brackets that can be empty. */
const DOCTEST = /(?<=^|: | \.\.\. )\S+(?: \([\w.]*\))?\r?\nDoctest: ([\w.]+)/gm;

/** Before Python 3.11, the brackets hold only the class. */
function testOf(name: string, path: string): Omit<TestResult, 'status'> {
  if (path.startsWith('unittest.loader'))
    return { name: path.split('_FailedTest.')[1] ?? name, groups: [], loadFailure: true };
  if (path === 'doctest') return { name, groups: [] };
  return { name, groups: [path.endsWith(`.${name}`) ? path.slice(0, -name.length - 1) : path] };
}

/** The verbose output of Python's unittest, and of Django's runner. */
export function readUnittest(printed: string): Report {
  const source = printed.replace(DOCTEST, (_, name: string) => `${doctestName(name)} (doctest)`);
  const [ending, count, verdict] = /^Ran (\d+) tests? in .*\s+(OK|FAILED|NO TESTS RAN)/m.exec(source) ?? [];
  if (!ending) throw new ReportProblem('is cut off: it does not say how many tests ran');
  const tests = new Map<string, TestResult>();
  const progress = source.slice(0, source.search(/^(?:={70}|-{70}\r?\nRan )/m));
  for (const [, name = '', path = '', word] of progress.matchAll(STARTED)) {
    const test = testOf(name, path);
    // What a test prints can push its "ok" away. Each failure is listed at the end.
    const status = word === 'skipped' || word === 'expected failure' ? 'skipped' : 'passed';
    if (!/^(?:setUp|tearDown)(?:Class|Module)$/.test(name))
      tests.set(`${test.groups} ${test.name}`, { ...test, status });
  }
  if (tests.size < Number(count))
    throw new ReportProblem(
      `names ${tests.size} of its ${count} tests: run unittest with -v --buffer, and end the command with 2>&1`,
    );
  for (const [, name = '', path = '', message] of source.matchAll(PROBLEM)) {
    const test = testOf(name, path);
    tests.set(`${test.groups} ${test.name}`, {
      ...test,
      status: 'failed',
      message: message?.replace(/^.*?-{70}/s, '').trim(),
    });
  }
  const all = [...tests.values()];
  if (verdict === 'FAILED' && !all.some(({ status }) => status === 'failed'))
    throw new ReportProblem('says that it failed, and names no test that did');
  return { format: 'unittest', tests: all, showsRetries: true };
}
