import type { ReadEdit } from '../analysis/sources.js';
import type { TestPaths } from '../analysis/test-paths.js';
import type { GuardSettings } from '../model/guards.js';
import type { Language } from '../toolchains/syntax/language.js';
import type { SourceReader } from '../toolchains/syntax/reader.js';
import { languageOf } from '../toolchains/table.js';
import { groupBy, memoised } from '../util/collections.js';
import { clip } from '../util/phrases.js';
import { lineAt, lineFinder, squeezed } from '../util/source-text.js';
import type { Hit } from './hit.js';
import { addedMarkers, type Marker } from './markers.js';

/** Tools of every language obey these, each for one line. */
const COMMON = /no(?:sec|semgrep)\b|NOSONAR/i;

/** A tool obeys its directive at the start of a comment. Further in, the comment is only talking about one. */
const directiveIn = memoised(({ suppressions }: Language) => {
  const directives = [suppressions?.comment?.source, COMMON.source].filter(Boolean).join('|');
  return {
    comment: new RegExp(`(?:^[/*\\s]+|# *|\\s\\/\\/ *)((?:${directives}).*)|\\b(NOSONAR)\\b`, 'i'),
    anywhere: new RegExp([directives, suppressions?.code?.source].filter(Boolean).join('|'), 'i'),
  };
});

/** Most files have none, and need not be taken apart. */
export function maySuppress(path: string, text: string | undefined): boolean {
  const language = languageOf(path);
  return text !== undefined && language !== undefined && directiveIn(language).anywhere.test(text);
}

function suppressionsOf(
  reader: SourceReader,
  file: string,
  text: string | undefined,
  isTest: boolean,
  splitsByReach: boolean,
): Marker[] {
  const source = text !== undefined && maySuppress(file, text) ? reader.read(file, text) : undefined;
  if (!source) return [];
  const [lineOf, { suppressions }] = [lineFinder(source.text), source.language];
  const inComments = source.comments.flatMap(({ at, text: comment }) => {
    const [, directive, sonar] = directiveIn(source.language).comment.exec(comment.slice(0, 1000)) ?? [];
    return (directive ?? sonar) ? [{ at, what: directive ?? sonar ?? '' }] : [];
  });
  const inCode = Array.from(source.code.matchAll(suppressions?.code ?? /$^/g), ({ 0: all, index }) => ({
    at: index,
    what: source.text.slice(index, index + all.length),
  }));
  return (
    [...inComments, ...inCode]
      // In a test this one asserts that the types refuse something.
      .filter(({ what }) => !(isTest && what.startsWith('@ts-expect-error')))
      .map(({ at, what }) => {
        const directive = squeezed(what.replace(/\*\/.*| -- .*/, '').replace(/^((?:biome-ignore|@ts-)[^:]*):.*/, '$1'));
        const exact = squeezed(lineAt(source.text, at));
        return {
          file,
          line: lineOf(at),
          message: `a suppression was added: ${clip(directive, 100)}`,
          exact,
          loose: directive,
          rule:
            splitsByReach && (suppressions?.forOneLine.test(directive) || COMMON.test(directive))
              ? 'R6-line'
              : undefined,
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
  const splitsByReach = warn?.includes('R6-line') === true && !warn.includes('R6');
  const hits = addedMarkers(
    'R6',
    edits.map(({ path, before, after }) => {
      const find = (text: string | undefined): Marker[] =>
        suppressionsOf(reader, path, text, paths.isAmongTests(path), splitsByReach);
      return [find(before), find(after)];
    }),
  );
  // These only warn. One for a file is enough, and a test often breaks a rule on purpose.
  const mild = groupBy(hits, ({ rule, file }) => (rule === 'R6-line' && !paths.isAmongTests(file) ? file : ''));
  return hits.flatMap((hit) => {
    if (hit.rule !== 'R6-line') return [hit];
    const [first, ...more] = mild.get(hit.file) ?? [];
    return hit === first
      ? [{ ...hit, message: hit.message + (more[0] ? `, and ${more.length} more in the file` : '') }]
      : [];
  });
}
