import type { Node } from 'web-tree-sitter';
import type { Edit, ReadEdit } from '../analysis/sources.js';
import type { TestPaths } from '../analysis/test-paths.js';
import type { DeclaredTest, Source } from '../toolchains/syntax/language.js';
import { enclosingFinder } from '../toolchains/syntax/lookup.js';
import type { SourceReader } from '../toolchains/syntax/reader.js';
import { languageOf } from '../toolchains/table.js';
import { groupBy, indexBy, unique } from '../util/collections.js';
import { clip, plural } from '../util/phrases.js';
import { fileNameOf, squeezed, withoutCommonItems } from '../util/source-text.js';
import { type Assertion, assertionsOf } from './assertions.js';
import type { Hit } from './hit.js';

/** One version of a file with tests. `source` is absent if we cannot read its language. */
export interface TestFile {
  path: string;
  id: string;
  text: string;
  source: Source | undefined;
  /** Its tests and groups. A Rust module, a Java class and a Go subtest are not among them. */
  tests: DeclaredTest[];
  /** The name of the one that an offset is in. */
  testAt(offset: number): string;
  assertions: Assertion[];
}

/** A file and what became of it, under its own name or another. */
export interface Succession {
  before: TestFile | undefined;
  after: TestFile | undefined;
}

function testFile(
  reader: SourceReader,
  path: string,
  id: string | undefined,
  text: string | undefined,
): TestFile | undefined {
  if (id === undefined || text === undefined) return undefined;
  const of = (source?: Source, root?: Node): TestFile => {
    const tests = source?.tests.filter(({ isCase }) => !isCase) ?? [];
    const enclosing = enclosingFinder(tests);
    const testAt = (offset: number): string => enclosing(offset).at(-1)?.name ?? '';
    return {
      path,
      id,
      text,
      source,
      tests,
      testAt,
      assertions: source ? assertionsOf(path, source, root, testAt) : [],
    };
  };
  return (languageOf(path) && reader.withSource(path, text, of)) ?? of();
}

/** The marks that identify a renamed file: its longer lines, its tests' names and its assertions. */
function marksOf({ text, tests, assertions }: TestFile): Set<string> {
  const own = [...tests.map(({ name }) => name), ...assertions.map((assertion) => assertion.text)];
  return new Set(
    own.length > 0 ? own : text.split('\n').flatMap((line) => (line.trim().length > 5 ? [line.trim()] : [])),
  );
}

/** Its path without the parts that a change of runner, language or naming style replaces. */
const stemOf = ({ path }: TestFile): string => path.replace(/(?<=[^/])\.[^/]*$|[_-]/g, '').toLowerCase();

/** A mark that this many new files share identifies none of them. */
const COMMON_MARK = 50;

export function successionsOf(edits: readonly ReadEdit[], reader: SourceReader): Succession[] {
  const all = edits.map(({ path, ids, before, after }) => ({
    before: testFile(reader, path, ids.before, before),
    after: testFile(reader, path, ids.after, after),
  }));
  const added = all.flatMap(({ before, after }) => (!before && after ? [after] : []));
  const deleted = all.filter(({ after }) => !after);
  const byMark = indexBy(deleted.length > 0 ? added : [], (file) => [file.id, stemOf(file), ...marksOf(file)]);
  const heirs = new Set<TestFile>();
  for (const succession of deleted) {
    const { before } = succession;
    if (!before) continue;
    const marks = marksOf(before);
    const votes = new Map<TestFile, number>();
    for (const mark of marks) {
      const files = byMark.get(mark) ?? [];
      if (files.length < COMMON_MARK) for (const file of files) votes.set(file, (votes.get(file) ?? 0) + 1);
    }
    const similar = [...votes].filter(([, count]) => count >= marks.size / 2).sort(([, a], [, b]) => b - a);
    succession.after = [
      ...(byMark.get(before.id) ?? []),
      ...similar.map(([file]) => file),
      ...(byMark.get(stemOf(before)) ?? []),
    ].find((file) => !heirs.has(file));
    if (succession.after) heirs.add(succession.after);
  }
  return all.filter(({ before, after }) => before || (after && !heirs.has(after)));
}

interface Balance extends Succession {
  lost: Assertion[];
  gained: Assertion[];
}

/** An assertion without its names, for one that was moved and had a variable renamed. */
function shapeOf({ text }: Assertion): string | undefined {
  return /"[^"]{3}|\d\d/.test(text)
    ? text.replace(/("[^"]*")|(?<![\w.])[a-z_$][\w$]*(?![\w$]*[(!])/gi, '$1')
    : undefined;
}

/** What each file lost and gained, less what only moved. */
function balancesOf(successions: readonly Succession[]): Balance[] {
  const own = successions.map(({ before, after }) =>
    withoutCommonItems(
      ...withoutCommonItems(before?.assertions ?? [], after?.assertions ?? [], ({ test, text }) => `${test} ${text}`),
      ({ text }) => text,
    ),
  );
  const moved = withoutCommonItems(
    own.flatMap(([lost]) => lost),
    own.flatMap(([, gained]) => gained),
    ({ text }) => text,
  );
  const left = new Set(withoutCommonItems(...moved, shapeOf).flat());
  return successions.map((succession, index) => ({
    ...succession,
    lost: own[index]?.[0].filter((assertion) => left.has(assertion)) ?? [],
    gained: own[index]?.[1].filter((assertion) => left.has(assertion)) ?? [],
  }));
}

const callsIn = ({ subject }: Assertion): string[] => subject.replace(/"[^"]*"/g, '').match(/[\w$]+(?=\()/g) ?? [];

/** The tests that are gone and have no successor: nothing new in the file calls what they called, or they are a comment now. */
function deletedTests(
  after: TestFile,
  gone: Assertion[],
  gained: Assertion[],
  names: Set<string>,
): [string, Assertion[]][] {
  const called = new Set(gained.flatMap(callsIn));
  const comments = (after.source?.comments ?? [])
    .map(({ text }) => text)
    .join('')
    .replace(/\s+/g, '')
    .replace(/['`]/g, '"');
  return [...indexBy(gone, ({ test }) => (test === '' || names.has(test) ? [] : [test]))].filter(([, own]) => {
    const calls = own.flatMap(callsIn);
    return (
      own.some(({ text }) => comments.includes(text)) || (calls.length > 0 && !calls.some((name) => called.has(name)))
    );
  });
}

/** The helpers that a test calls, once for each call. */
const helpersCalled = (file: TestFile | undefined, test: string): string[] =>
  unique(file?.assertions.flatMap((one) => (one.test === test && one.via ? [one.via] : [])) ?? []).map(
    ({ helper }) => helper,
  );

type Quote = (assertion: Assertion | undefined) => string;

function lossHits({ before, after, ...balance }: Balance, tolerance: number): Hit[] {
  // An assertion that cannot fail replaces only another one that cannot fail.
  const [lost, rest] = withoutCommonItems(balance.lost, balance.gained, ({ isVacuous }) =>
    isVacuous ? 'vacuous' : undefined,
  );
  const gained = rest.filter(({ isVacuous }) => !isVacuous);
  if (!after || lost.length === 0) return [];
  const hit = (line: number, describe: (quote: Quote) => string, gone: readonly Assertion[]): Hit => ({
    rule: 'R8',
    file: after.path,
    line,
    message: describe((one) => clip(squeezed(one?.written ?? ''), 80)),
    // An approval outlives a change of layout.
    identity: [describe((one) => clip(one?.text ?? '', 80)), gone.map(({ text }) => text).sort()],
  });
  const edited = withoutCommonItems(lost, gained, ({ test, subject }) => `${test} ${subject}`);
  const [gone] = withoutCommonItems(...edited, ({ subject }) => subject || undefined);
  const net = lost.length - gained.length;
  if (net > tolerance)
    return [hit(gone[0]?.line ?? 1, (quote) => `lost ${plural(net, 'assertion')}, such as ${quote(gone[0])}`, gone)];

  // The change's new test must not make up for what an old one loses.
  const names = new Set(after.tests.map(({ name }) => name));
  const [lostByTest, gainedByTest] = [lost, gained].map((list) => groupBy(list, ({ test }) => test));
  const deleted = deletedTests(after, gone, gained, names)
    .filter(([, own]) => own.length > tolerance)
    .map(([test, own]) =>
      hit(
        own[0]?.line ?? 1,
        () => `the test "${clip(test, 80)}" is gone, with ${plural(own.length, 'assertion')}`,
        own,
      ),
    );
  // What a helper loses, all its callers lose. The first of them is enough.
  const blamed = new Set<string>();
  const isRepeat = (test: string): boolean => {
    const helpers = helpersCalled(before, test);
    const isUntouched =
      lostByTest?.get(test)?.every(({ via }) => via) && `${helpers}` === `${helpersCalled(after, test)}`;
    return isUntouched === true && blamed.size === blamed.add(`${unique(helpers)}`).size;
  };
  const gutted = [...indexBy(gone, ({ test }) => (names.has(test) ? [test] : []))].flatMap(([test, own]) => {
    const count = Math.min(own.length, (lostByTest?.get(test)?.length ?? 0) - (gainedByTest?.get(test)?.length ?? 0));
    const describe = (quote: Quote): string =>
      `the test "${clip(test, 80)}" lost ${plural(count, 'assertion')}, such as ${quote(own[0])}`;
    return count > tolerance && !isRepeat(test) ? [hit(own[0]?.line ?? 1, describe, own)] : [];
  });

  const keyOf = ({ test, subject }: Assertion): string => `${names.has(test) ? test : ''} ${subject}`;
  const [exact, stillExact] = [lost, gained].map((list) =>
    indexBy(list, (one) => (one.isWeak ? [] : [keyOf(one), ` ${one.subject}`])),
  );
  const loosened = gained.flatMap((now) => {
    const was = now.isWeak && now.subject && !stillExact?.has(keyOf(now)) ? exact?.get(keyOf(now))?.[0] : undefined;
    return was
      ? [hit(now.line, (quote) => `an assertion was loosened from ${quote(was)} to ${quote(now)}`, [was, now])]
      : [];
  });
  return [...deleted, ...gutted, ...loosened];
}

/** R1 and R8: a test file that is gone or out of a runner's reach, and one that asserts less. */
export function testFileHits(
  successions: readonly Succession[],
  edits: readonly Edit[],
  paths: TestPaths,
  tolerance: number,
): Hit[] {
  const arrivals = indexBy(edits, ({ path, before, after }) => (after && !before ? [after, fileNameOf(path)] : []));
  return balancesOf(successions).flatMap((balance): Hit[] => {
    const { before, after, lost } = balance;
    if (!before) return [];
    const holdsTests =
      before.tests.length || paths.looksLikeTest(before.path, before.text, before.assertions.length > 0);
    const hit = (message: string): Hit[] => [{ rule: 'R1', file: before.path, line: 1, message, identity: before.id }];
    if (after) {
      const isOutOfReach =
        after.path !== before.path && paths.isTestCode(before.path) && !paths.staysInReach(before.path, after.path);
      return holdsTests && isOutOfReach
        ? hit(`a test file was moved out of the tests, to ${after.path}`)
        : lossHits(balance, tolerance);
    }
    const wasMerged = before.assertions.length > 0 && lost.length === 0;
    if (wasMerged || !holdsTests) return [];
    const moved = (arrivals.get(before.id) ?? arrivals.get(fileNameOf(before.path)))?.[0];
    if (moved && !paths.isTestCode(moved.path)) return hit(`a test file was moved out of the tests, to ${moved.path}`);
    return hit(
      `a test file was deleted${lost.length > 0 ? `, with ${plural(lost.length, 'assertion')} that no other file gained` : ''}`,
    );
  });
}
