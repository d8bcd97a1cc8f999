// Test code that does not compile or load with the other side's code, and the tests that it holds.

import { hasTestName } from '../analysis/test-paths.js';
import { isInFile } from '../test-reports/naming.js';
import type { TestResult } from '../test-reports/report.js';
import { tokensIn } from '../test-reports/tokens.js';
import { pruned } from '../toolchains/pruning.js';
import type { Source } from '../toolchains/syntax/language.js';
import { withoutComments } from '../toolchains/syntax/lookup.js';
import { isCode, languageOf, runnerOf, TOOLCHAINS } from '../toolchains/table.js';
import { fileNameOf, folderOf } from '../util/source-text.js';
import { escapeRegExp } from '../util/text.js';
import type { Experiment, FileText, Planning, RunResult, Suite } from './experiment.js';
import { run } from './experiment.js';
import { idsOf } from './outcomes.js';

/** Each round takes some test code out, so only a very large change gets near this. */
const MOST_ROUNDS = 40;

/** A whole file that did not load, or what was taken out of one. `text` has no comments. */
export interface UnbuiltCode {
  path: string;
  text: string;
  isWhole: boolean;
}

export const withCuts = (cuts: readonly FileText[], more: readonly FileText[]): FileText[] => [
  ...new Map([...cuts, ...more].map((cut) => [cut.path, cut])).values(),
];

/** Runs an experiment, and again without the test code that its compiler refuses, until the rest can run. */
export function* runPruned(
  suite: Suite,
  experiment: Omit<Experiment, 'kind' | 'check'>,
): Planning<{ result: RunResult; cuts: FileText[]; unbuilt: UnbuiltCode[] }> {
  const unbuilt: UnbuiltCode[] = [];
  for (let [cuts, round] = [[...(experiment.cuts ?? [])], 1]; ; round++) {
    const result = yield* run(suite, { ...experiment, cuts });
    const files = (round < MOST_ROUNDS ? result.refused : []).flatMap((file) => {
      const rest = pruned(suite.analysis.reader, file, file.errors);
      if (rest?.unbuilt) unbuilt.push({ path: file.path, text: rest.unbuilt, isWhole: false });
      return rest ? [{ path: file.path, encoding: file.encoding, text: rest.text }] : [];
    });
    if (files.length === 0) return { result, cuts, unbuilt };
    cuts = withCuts(cuts, files);
  }
}

/** Whether an error points into a file: `a.test.js:3:1`, `FooTest.java:[5,9]`, `imported from …/a.test.js`. */
function pointsInto(text: string, path: string): boolean {
  const literal = (name: string): string => escapeRegExp(name).replaceAll('/', '[/\\\\]');
  const file = `(?<![\\w.-])${literal(languageOf(path)?.pathInErrors?.(path) ?? path)}`;
  // A linker names a file by its name alone, and a C compiler points into one for a warning too.
  const unlinked = `(?<![\\w.-])${literal(fileNameOf(path))}(?::\\(\\.text|\\.o(?:bj)?\\b.*(?:in function|unresolved))`;
  return new RegExp(
    `${unlinked}|${file}(?![:\\d]+ (?:warning|note):)(?::\\[?\\d|\\(\\d|", line \\d)|imported from .*${file}(?![\\w.])`,
  ).test(text);
}

function didNotLoad({ check }: Suite, result: RunResult, path: string): boolean {
  if (result.tests)
    return result.tests.some(
      (test) => test.loadFailure && (isInFile(test, path) ?? pointsInto(test.message ?? '', path)),
    );
  // A run that gave up after a failed test has no report either, and points into that test's file.
  const isAboutLoading = runnerOf(check)?.diesOnLoad || (languageOf(path)?.loadError?.test(result.output()) ?? true);
  return (
    result.ending === 'exited' && result.outcome === 'failed' && isAboutLoading && pointsInto(result.output(), path)
  );
}

/** The change's test files, as the target has them. */
function changedTestCode({ analysis, registered }: Suite): (Pick<UnbuiltCode, 'path'> & { code(): string })[] {
  const { files, others } = analysis.tests();
  const names = (path: string): string => (registered.get(path) ?? []).map((name) => `\n"${name}"`).join('');
  const plain = (source: Source | undefined): string => (source ? withoutComments(source) : '');
  return [
    ...files.flatMap(({ path, after }) =>
      after && analysis.roleOf(path) === 'test' ? [{ path, code: () => plain(after) + names(path) }] : [],
    ),
    ...others.flatMap(({ path, after }) =>
      after && isCode(path) ? [{ path, code: () => plain(analysis.reader.read(path, after)) + names(path) }] : [],
    ),
  ];
}

export function unloadedFiles(suite: Suite, result: RunResult): UnbuiltCode[] {
  if (result.outcome === 'passed') return [];
  return changedTestCode(suite).flatMap(({ path, code }) =>
    didNotLoad(suite, result, path) ? [{ path, text: code(), isWhole: true }] : [],
  );
}

/** Whether some code has a test's name, or an id that the test carries. */
function names(text: string, test: TestResult): boolean {
  const own = test.isAssertion ? (test.groups.at(-1) ?? '') : test.name.replace(/^([\w$]+)[[(].*/s, '$1');
  // In Go a test's first group is its package, and a subtest's name has underscores for spaces.
  const patterns = test.isGo
    ? [own, test.groups[1] ?? own].map((name) => escapeRegExp(name).replaceAll('_', '[_\\s]'))
    : [escapeRegExp(own)];
  const ids = idsOf(test);
  return (
    new RegExp(`(?<![\\p{L}\\p{N}_])(?:${patterns.join('|')})(?![\\p{L}\\p{N}_])`, 'u').test(text) ||
    (ids.length > 0 && tokensIn(text).some(({ id }) => ids.includes(id)))
  );
}

/** Whether a test that gave no result is in some of that code. */
export function isUnbuiltIn(suite: Suite, unbuilt: readonly UnbuiltCode[], test: TestResult): boolean {
  const declaredIn = suite.analysis.tests().editOf(test)?.file;
  // A file may only speak of another file's test.
  const isElsewhere = (): boolean =>
    changedTestCode(suite).some(({ path, code }) => !unbuilt.some((each) => each.path === path) && names(code(), test));
  // Had that been this test, the source would have said where it is declared.
  const hasNamesake = (path: string): boolean =>
    suite.analysis.tests().written.some(({ file, name }) => file === path && name === test.name);
  return unbuilt.some(({ path, text, isWhole }) => {
    // A runner loads such a file for each test below it.
    const isLoadedFor =
      isWhole && languageOf(path)?.loadedForFolder?.test(path) && declaredIn?.startsWith(folderOf(path));
    if (isLoadedFor) return suite.analysis.tests().editOf(test)?.origin !== 'affected';
    const isThere = isInFile(test, path) ?? (declaredIn === undefined ? undefined : declaredIn === path);
    if (isThere === false || (isThere && isWhole)) return isThere;
    return names(text, test) && (isThere || !(isElsewhere() || hasNamesake(path)));
  });
}

/** One file that does not load can stop a whole run or build. A helper stays, because tests would fail for its lack. */
export function withoutFiles({ analysis }: Suite, unloaded: readonly UnbuiltCode[]): FileText[] {
  const { files, others } = analysis.tests();
  return unloaded
    .filter(({ path, text }) => hasTestName(path) || tokensIn(text).length > 0)
    .map(({ path }) => {
      const old =
        files.find((file) => file.path === path)?.before?.text ?? others.find((file) => file.path === path)?.before;
      const standIn = TOOLCHAINS.find(({ testParts }) => testParts?.standIn?.file.test(path))?.testParts?.standIn;
      return { path, text: old ?? standIn?.text, encoding: analysis.encodingOf(path) };
    });
}
