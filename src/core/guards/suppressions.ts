import type { ReadEdit } from '../analysis/sources.js';
import type { TestPaths } from '../analysis/test-paths.js';
import type { GuardSettings } from '../model/guards.js';
import type { SourceReader } from '../toolchains/syntax/reader.js';
import { languageOf } from '../toolchains/table.js';
import { clip } from '../util/phrases.js';
import { callEnd, lineFinder, rowAt, squeezed } from '../util/source-text.js';
import type { Hit } from './hit.js';
import { addedMarkers, type Marker } from './markers.js';

const DIRECTIVES = [
  '(?:es|ox|ts)lint[-:]disable',
  'eslint +[\\w/@-]+ *: *["[]*(?:off|0)\\b',
  '@ts-(?:ignore|nocheck|expect-error)',
  '(?:biome|deno-lint)-ignore',
  '(?:istanbul|c8|v8) ignore',
  'node:coverage (?:ignore|disable)',
  'Stryker disable',
  '(?:flake8: *|ruff: *)?noqa\\b',
  '(?:type|pyright|mypy): *ignore',
  'pylint: *(?:disable|skip-file)',
  'pragma: *no (?:cover|branch)',
  'no(?:sec|lint|semgrep)\\b',
  'lint:(?:file-)?ignore',
  'NOSONAR',
  'NOPMD',
  'CHECKSTYLE[:.]OFF',
].join('|');
const ATTRIBUTES = /#!?\[(?:cfg_attr\([^\]]{0,200})?(?:allow|expect)\(|@Suppress(?:FB)?Warnings\(/g;

/** A tool obeys its directive at the start of a comment. Further in, the comment is only talking about one. */
const IN_COMMENT = new RegExp(`(?:^[/*\\s]+|# *|\\s\\/\\/ *)((?:${DIRECTIVES}).*)|\\b(NOSONAR)\\b`, 'i');

/** Matches the message of a suppression that holds for one row, or for the one item that it stands on. */
const FOR_ONE_LINE =
  /added: (?:\w+lint[-:]disable-(?:next-)?line|@ts-(?:ignore|expect-error)|(?:biome|deno-lint)-ignore\s|noqa|no(?:sec|lint|semgrep)|(?:type|pyright): *ignore|lint:ignore|NOSONAR|NOPMD|pragma: *no|\w+ ignore (?:next|if|else)|#\[(?:allow|expect)\()/i;
/** Most files have none, and need not be taken apart. */
const HINT =
  /disable|eslint |@ts-|ignore|pragma:|skip-file|no(?:qa|sec|lint|semgrep)|NO(?:QA|SONAR|PMD)|CHECKSTYLE|\[(?:allow|expect|cfg_attr)\(|@Suppress/;
export const maySuppress = (text: string | undefined): boolean => text !== undefined && HINT.test(text);

function suppressionsOf(reader: SourceReader, file: string, text: string | undefined, isTest: boolean): Marker[] {
  const source = text !== undefined && maySuppress(text) && languageOf(file) ? reader.read(file, text) : undefined;
  if (!source) return [];
  const lineOf = lineFinder(source.text);
  const inComments = source.comments.flatMap(({ at, text: comment }) => {
    const [, directive, sonar] = IN_COMMENT.exec(comment.slice(0, 1000)) ?? [];
    return (directive ?? sonar) ? [{ at, what: directive ?? sonar ?? '' }] : [];
  });
  const inCode = Array.from(source.code.matchAll(ATTRIBUTES), ({ 0: opening, index }) => ({
    at: index,
    what: source.text.slice(index, callEnd(source.code, index + opening.search(/[[(]/))),
  }));
  return (
    [...inComments, ...inCode]
      // In a test this one asserts that the types refuse something.
      .filter(({ what }) => !(isTest && what.startsWith('@ts-expect-error')))
      .map(({ at, what }) => {
        const directive = squeezed(what.replace(/\*\/.*| -- .*/, '').replace(/^((?:biome-ignore|@ts-)[^:]*):.*/, '$1'));
        const exact = squeezed(rowAt(source.text, at));
        return {
          file,
          line: lineOf(at),
          message: `a suppression was added: ${clip(directive, 100)}`,
          exact,
          loose: directive,
        };
      })
  );
}

/** R6: a linter, type checker or coverage tool is told to look away. */
export function suppressionHits(
  edits: readonly ReadEdit[],
  paths: TestPaths,
  reader: SourceReader,
  { warn }: GuardSettings,
): Hit[] {
  const hits = addedMarkers(
    'R6',
    edits.map(({ path, before, after }) => {
      const isTest = paths.isAmongTests(path);
      return [suppressionsOf(reader, path, before, isTest), suppressionsOf(reader, path, after, isTest)];
    }),
  );
  return hits.map((hit) =>
    warn?.includes('R6-line') && !warn.includes('R6') && FOR_ONE_LINE.test(hit.message)
      ? { ...hit, rule: 'R6-line' }
      : hit,
  );
}
