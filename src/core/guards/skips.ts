import { TEST_FOLDER } from '../analysis/test-paths.js';
import type { Source } from '../toolchains/syntax/language.js';
import { isWithin } from '../toolchains/syntax/nodes.js';
import { groupBy } from '../util/collections.js';
import { clip } from '../util/phrases.js';
import { lineFinder, squeezed } from '../util/source-text.js';
import type { Hit } from './hit.js';
import { addedMarkers, type Marker } from './markers.js';
import type { Succession, TestFile } from './test-files.js';

/** The head of an `if` whose condition is no constant, at the end of some code. */
const UNDER_CONDITION = /\bif\b(?![\s(]*(?:true|True|1)\b)[^\n;{}]*(?:;[^\n;{}]*)?[{:)]\s*(?:\$this->)?$/;

/** `{ skip: !hasSymbols }` or a skip under an `if`, as opposed to one that always holds. */
function isConditional({ language, code }: Source, at: number): boolean {
  const isSkipCall = !/^(?:return|if\b|\S*exit\b)/i.test(code.slice(at, at + 20));
  return (
    language.conditionalSkip?.test(code.slice(at, at + 200)) === true ||
    (isSkipCall &&
      !/^(?:it|test|describe|[@#])/.test(code.slice(at, at + 10)) &&
      UNDER_CONDITION.test(code.slice(Math.max(0, at - 300), at)))
  );
}

/** `unmatched` are the tests that the file's other version lacks, and `additions` those that take no test's place. */
function skipsOf(
  file: TestFile | undefined,
  hadTests: boolean,
  unmatched: ReadonlySet<string>,
  additions: ReadonlySet<string>,
): Marker[] {
  // A source file can be called test.js too.
  if (
    !file?.source ||
    (file.tests.length === 0 && !TEST_FOLDER.test(file.path) && /(?:^|\/)tests?\.\w+$/.test(file.path))
  )
    return [];
  const { source, testAt } = file;
  const { language, code, text, comments } = source;
  const lineOf = lineFinder(code);
  const found = Array.from(code.matchAll(language.skips), ({ 0: match, index }) => ({
    at: index,
    what: squeezed(text.slice(index, index + match.length)),
  })).filter(({ what }) => !/^\w+ ?\[/.test(what) || /skip|only|todo/.test(what));
  const { skipComment } = language;
  // A build tag on a new file takes no test away.
  const tags = comments.filter(
    (tag) => skipComment?.pattern.test(tag.text) && (hadTests || skipComment.alwaysSkips.test(tag.text)),
  );
  const isPartOfNewTest = (at: number): boolean =>
    language.partOfNewTest?.test(code.slice(at, at + 40))
      ? additions.has(testAt(at)) || !hadTests
      : (additions.has(testAt(at)) || (!hadTests && testAt(at) === '')) && isConditional(source, at);
  // An annotation skips nothing on a method that is no test.
  const isIdle = (at: number): boolean =>
    language.marksTestsBy === 'attribute' && code[at] === '@' && testAt(at) === '' && !isOnGroup(at);
  const isOnGroup = (at: number): boolean =>
    source.tests.some(({ span }) => isWithin(at, span) && !code.slice(span[0], at).includes('{'));
  // A new test that is skipped only where it cannot run removes nothing.
  const skips = found.filter(({ at }) => !isPartOfNewTest(at) && !isIdle(at));
  return [...skips, ...tags.map((tag) => ({ at: tag.at, what: squeezed(tag.text) }))].map(({ at, what }) => {
    const test = testAt(at);
    const marker = what === 'return' ? 'an early return' : what.replace(/^#\[\w+$/, '$&]').replace(/ ?:$/, ' option');
    return {
      file: file.path,
      line: lineOf(at),
      message: `${marker} was added${test ? ` to "${clip(test, 80)}"` : ''}`,
      exact: `${what} ${test}`,
      // Renaming a skipped test does not skip anything new.
      loose: unmatched.has(test) ? what : undefined,
    };
  });
}

/** A function that is still there, and is no test any more: it lost its attribute, or the start of its name. */
function retiredTests({ before, after }: Succession, gone: ReadonlySet<string>): Hit[] {
  if (!before?.source || !after?.source?.language.marksTestsBy || gone.size === 0) return [];
  const functionsOf = (code: string): RegExpExecArray[] => [...code.matchAll(/\b(?:def|func|fn|void|class) +(\w+)/g)];
  const stemOf = (name: string): string =>
    name.toLowerCase().replace(/^(?:_|x|skip(?:ped)?|disabled?|no|old)*(?:test)?_*/, '');
  const isAnnotated = after.source.language.marksTestsBy === 'attribute';
  const known = new Set([
    ...after.source.tests.map(({ name }) => name),
    ...functionsOf(before.source.code).flatMap(([, name = '']) => (isAnnotated && gone.has(name) ? [] : [name])),
  ]);
  const stems = new Map([...gone].map((name) => [stemOf(name), name]));
  const lineOf = lineFinder(after.text);
  const calls = groupBy(after.source.code.match(/\b\w+(?=\()/g) ?? [], (name) => name);
  return functionsOf(after.source.code).flatMap(({ 1: name = '', index }) => {
    const was = known.has(name) ? undefined : stems.get(stemOf(name));
    // Its own declaration is one of the calls.
    const isCalled = (calls.get(name)?.length ?? 0) > 1;
    return was && !isCalled
      ? [
          {
            rule: 'R2',
            file: after.path,
            line: lineOf(index),
            message: `"${was}" is no longer declared as a test`,
            identity: was,
          },
        ]
      : [];
  });
}

/** R2: a test that no longer runs, or that keeps the others from running. */
export function skipHits(successions: readonly Succession[]): Hit[] {
  const retired: Hit[] = [];
  const markers = successions.map((succession): [Marker[], Marker[]] => {
    const { before, after } = succession;
    const [had, has] = [before, after].map((file) => new Set(file?.tests.map(({ name }) => name))) as [
      Set<string>,
      Set<string>,
    ];
    const [gone, fresh] = [
      new Set([...had].filter((name) => !has.has(name))),
      new Set([...has].filter((name) => !had.has(name))),
    ];
    const old = new Set(before?.assertions.map(({ text }) => text));
    const own = groupBy(after?.assertions ?? [], ({ test }) => test);
    const isRenamed = (name: string): boolean =>
      gone.size > 0 && (own.get(name) ?? []).every(({ text }) => old.has(text));
    const additions = new Set([...fresh].filter((name) => !isRenamed(name)));
    retired.push(...retiredTests(succession, gone));
    return [skipsOf(before, true, gone, new Set()), skipsOf(after, had.size > 0, fresh, additions)];
  });
  return [...addedMarkers('R2', markers), ...retired];
}
