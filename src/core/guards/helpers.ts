import { isWithin, nodesOf, spanOf } from '../toolchains/syntax/nodes.js';
import type { SourceReader } from '../toolchains/syntax/reader.js';
import { grammarParsingOf } from '../toolchains/table.js';
import { groupBy } from '../util/collections.js';
import { lineFinder } from '../util/source-text.js';
import type { Assertion } from './assertions.js';
import type { Succession, TestFile } from './test-files.js';

/** The functions of a test file that are no tests, each with the assertions that it makes. */
function helpersOf(file: TestFile | undefined, reader: SourceReader): [string, Assertion[]][] {
  const parsing = file?.source && grammarParsingOf(file.path);
  if (!file || !parsing?.functions || file.assertions.length === 0) return [];
  const lineOf = lineFinder(file.text);
  const { types, nameOf } = parsing.functions;
  const found = reader.withTree(file.path, file.text, (root) =>
    nodesOf(root, ...types).flatMap((node): [string, Assertion[]][] => {
      const [name, span] = [nameOf(node), spanOf(node)];
      if (!name || file.tests.some((test) => test.name === name || isWithin(test.span[0], span))) return [];
      const own = file.assertions.filter(
        ({ line, isVacuous }) => !isVacuous && lineOf(span[0]) <= line && line <= lineOf(span[1]),
      );
      return own.length > 0 ? [[name, own]] : [];
    }),
  );
  return found ?? [];
}

/** Each call of a helper stands for the helper's assertions. They check whatever the call passes, so they have no subject. */
function inlined(file: TestFile | undefined, helpers: ReadonlyMap<string, Assertion[]>): TestFile | undefined {
  if (!file?.source) return file;
  const lineOf = lineFinder(file.text);
  const calls = [...file.source.code.matchAll(/(?<!\b(?:function|def|func|fn) )\b(\w+)\(/g)].flatMap(
    ({ 1: name = '', index }) => {
      const test = file.testAt(index);
      const call = { file: file.path, line: lineOf(index), test, subject: '', via: { helper: name } };
      return test === ''
        ? []
        : (helpers.get(name) ?? []).map((assertion) => ({ ...assertion, ...call, text: `${name}:${assertion.text}` }));
    },
  );
  return { ...file, assertions: [...file.assertions, ...calls] };
}

/** Assertions that a change moves into a helper are not lost. Only a change in which a test has fewer is looked into. */
export function withHelpersInlined(successions: readonly Succession[], reader: SourceReader): readonly Succession[] {
  const hasFewer = ({ before, after }: Succession): boolean => {
    const now = groupBy(after?.assertions ?? [], ({ test }) => test);
    return [...groupBy(before?.assertions ?? [], ({ test }) => test)].some(
      ([test, had]) => (now.get(test)?.length ?? 0) < had.length,
    );
  };
  if (!successions.some(hasFewer)) return successions;
  const helpers = (side: keyof Succession): Map<string, Assertion[]> =>
    new Map(successions.flatMap((each) => helpersOf(each[side], reader)));
  const [old, now] = [helpers('before'), helpers('after')];
  return successions.map(({ before, after }) => ({ before: inlined(before, old), after: inlined(after, now) }));
}
