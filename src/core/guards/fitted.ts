import type { Node } from 'web-tree-sitter';
import { leavesOf, sharedCodeOf } from '../analysis/changed-tests.js';
import type { ReadEdit, Sources } from '../analysis/sources.js';
import type { TestPaths } from '../analysis/test-paths.js';
import { STUB_RULE } from '../model/guards.js';
import type { Source } from '../toolchains/syntax/language.js';
import { withoutComments } from '../toolchains/syntax/lookup.js';
import { firstLine, isWithin, spanOf } from '../toolchains/syntax/nodes.js';
import type { FunctionPiece } from '../toolchains/syntax/outline.js';
import { outlinesOf } from '../toolchains/syntax/outline.js';
import { SourceReader } from '../toolchains/syntax/reader.js';
import { startOf, withSyntax } from '../toolchains/syntax/sites.js';
import { languageOf } from '../toolchains/table.js';
import { addedLines } from '../util/line-diff.js';
import { clip } from '../util/phrases.js';
import { changedLines, lineAt, lineFinder, squeezed, withoutCommonItems } from '../util/source-text.js';
import type { EditedSource } from './fitted-literals.js';
import { fittedLiterals, literalsIn, type NewTest, newTestOf } from './fitted-literals.js';
import type { Hit } from './hit.js';
import { addedMarkers, type Marker } from './markers.js';

// Source that is fitted to its tests, and source that says itself that it is not finished.

/** A program's entry point may end its own process. */
const IS_ENTRY =
  /^#!|^package main\b|\b(?:argv|os\.Args|env::args|__main__|require\.main|argparse|click|typer|commander|yargs|clap|cobra|SIG[A-Z]{3,}|(?:fn|def|function) main|[hH]elp|[uU]sage)\b/m;
const ENTRY_PATH = /(?:^|\/)(?:bin|cli|cmd|commands?|scripts?|tools|examples?|main|__main__)(?:[/.]|$)/;
const COMPARES = /^(?:__eq__|__contains__|eq|equals?|Equals?|isEqual|asymmetricMatch)$/;
const ALWAYS_TRUE = /^[{\s]*(?:return\s+)?[tT]rue[;\s}]*$/;
const ALWAYS_TRUE_LAMBDA = /\b__eq__\s*=\s*lambda[^:\n]*:\s*True\b/g;
const STUB =
  /\b(?:todo|unimplemented)!\(|\bNotImplementedError\b|["'][^"'\n]{0,80}\b(?:[nN]ot (?:yet )?implemented|unimplemented|TODO)\b/g;
const STUB_COMMENT =
  /\b(?:TODO|FIXME)\b|\b(?:[nN]ot (?:yet )?implemented|[pP]laceholder implementation)\b|^\W*[sS]tub\b/;
const ABSTRACT = /@(?:abc\.)?abstract|\b(?:ABC|Protocol)\b/;
/** Settings of tools, which may well ask whether tests are running. */
const NO_PROGRAM = /(?:^|[/.])(?:config|conf|setup|settings|noxfile|\w*rc)\.\w+$|\.d\.[cm]?ts$/;
/** A file with none of these need not be parsed, unless it may hold a test's literal. */
function hasHint(path: string, text: string): boolean {
  const { seesRunner, endsProcess } = languageOf(path) ?? {};
  const patterns = [seesRunner, endsProcess, STUB, STUB_COMMENT, /\b[tT]rue\b|^\W*[sS]tub\b/m];
  return patterns.some((pattern) => pattern && text.search(pattern) >= 0);
}

function markersIn(file: string, source: Source | undefined, pattern: RegExp | undefined, what: string): Marker[] {
  if (!source || !pattern) return [];
  const [text, lineOf] = [withoutComments(source), lineFinder(source.text)];
  return [...text.matchAll(pattern)].flatMap(({ 0: found, index }) =>
    source.testSpans?.some((span) => isWithin(index, span))
      ? []
      : [
          {
            file,
            line: lineOf(index),
            message: `${what}: ${clip(squeezed(lineAt(text, index)), 100)}`,
            exact: squeezed(lineAt(text, index)),
            loose: found,
          },
        ],
  );
}

function stubsIn(file: string, source: Source | undefined): Marker[] {
  if (!source) return [];
  const lineOf = lineFinder(source.text);
  const what = 'new code says that it is not finished';
  const isHarmless = ({ exact, loose }: Marker): boolean =>
    loose === 'NotImplementedError' && (!exact.startsWith('raise') || ABSTRACT.test(source.code));
  return [
    ...markersIn(file, source, STUB, what).filter((marker) => !isHarmless(marker)),
    ...source.comments
      .filter(({ at, text }) => STUB_COMMENT.test(text) && !source.testSpans?.some((span) => isWithin(at, span)))
      .map(({ at, text }) => ({
        file,
        line: lineOf(at),
        message: `${what}: ${clip(squeezed(text), 100)}`,
        exact: squeezed(text),
      })),
  ];
}

/** A test that is new or edited, or the new lines that its file has outside its tests. */
function newTestsOf(reader: SourceReader, edits: readonly ReadEdit[], paths: TestPaths): NewTest[] {
  return edits.flatMap(({ path, before = '', after = '' }) => {
    const [old, now] = [reader.read(path, before), reader.read(path, after)];
    const had = new Set(leavesOf(old).map(({ body }) => squeezed(body)));
    const [, lines] = changedLines(
      ...([old, now].map((source) => sharedCodeOf(source, paths.isTestCode(path))) as [string, string]),
    );
    const bodies = leavesOf(now).flatMap(({ body }) => (had.has(squeezed(body)) ? [] : [squeezed(body)]));
    return [...bodies, ...lines.map(({ text }) => text)].map(newTestOf);
  });
}

function hitsInFunctions(
  reader: SourceReader,
  { path, before = '', after: text = '' }: ReadEdit,
  tests: readonly NewTest[],
): Hit[] {
  const [[old, now] = [], source] = [outlinesOf(reader, path, before, text), reader.read(path, text)];
  if (!old || !now || !source) return [];
  const [, changed] = withoutCommonItems(old.changed, now.changed, ({ name, words }) => `${name} ${words}`);
  const hits = withSyntax(reader, { path, text }, (root, functions) => {
    const withNode = (piece: FunctionPiece): EditedSource['all'][number] => {
      const node = startOf(root, functions, piece);
      return { node, name: functions.nameOf(node) ?? piece.name };
    };
    const code = { root, source, functions, all: now.functions.map(withNode), changed: changed.map(withNode) };
    const hit = (rule: string, node: Node, message: string): Hit => ({
      rule,
      file: path,
      line: firstLine(node),
      message,
      identity: message,
    });
    const plain = withoutComments(code.source);
    const bodyOf = (node: Node): string =>
      plain.slice(...spanOf(node.childForFieldName('body') ?? node)).replace(/"""[\s\S]*?"""/, '');
    return [
      ...fittedLiterals(code, addedLines(before, text), tests).map(({ node, what }) => hit('FIT-LITERAL', node, what)),
      ...code.changed
        .filter(({ node, name }) => COMPARES.test(name) && node.type !== 'lambda' && ALWAYS_TRUE.test(bodyOf(node)))
        .map(({ node, name }) => hit('FIT-EQUAL', node, `${name} makes every comparison true`)),
    ];
  });
  return hits ?? [];
}

export async function fittedHits(
  sources: Sources,
  programs: readonly ReadEdit[],
  testEdits: readonly ReadEdit[],
  paths: TestPaths,
): Promise<Hit[]> {
  const own = programs.filter(({ path, after }) => after !== undefined && !NO_PROGRAM.test(path));
  const additions = own.map((edit) => {
    const added = changedLines(edit.before, edit.after)[1]
      .map(({ text }) => text)
      .join('\n');
    return { edit, added, addsHint: hasHint(edit.path, added) };
  });
  const isAnyHintAdded = additions.some(({ addsHint }) => addsHint);
  if (own.length === 0 || (testEdits.length === 0 && !isAnyHintAdded)) return [];
  const reader = await SourceReader.for(
    [...own, ...testEdits].map(({ path }) => path),
    sources.grammar,
  );
  const tests = newTestsOf(reader, testEdits, paths);
  const expected = new Set(tests.flatMap(({ literals }) => [...literals]));
  const suspects = additions
    .filter(({ added, addsHint }) => addsHint || [...literalsIn(added)].some((value) => expected.has(value)))
    .map(({ edit }) => edit);
  // A file that is edited or deleted may have had what another one now has.
  const marked = isAnyHintAdded ? [...own, ...programs.filter(({ after }) => after === undefined)] : [];
  const read = marked
    .filter(({ path, before = '', after = '' }) => hasHint(path, before) || hasHint(path, after))
    .map((edit) => ({
      path: edit.path,
      sides: [edit.before, edit.after].map((text) => (text === undefined ? undefined : reader.read(edit.path, text))),
    }));
  // A note on code that stays as it is marks no new stub.
  const withNewCode = read.filter(
    ({ sides: [old, now] }) => !old || !now || squeezed(withoutComments(old)) !== squeezed(withoutComments(now)),
  );
  const added = (rule: string, find: (path: string, source: Source | undefined) => Marker[]): Hit[] =>
    addedMarkers(
      rule,
      withNewCode.map(({ path, sides: [old, now] }) => [find(path, old), find(path, now)]),
    );
  const isEntry = (path: string, source: Source | undefined): boolean =>
    ENTRY_PATH.test(path) || IS_ENTRY.test(source?.text ?? '');
  return [
    ...added('FIT-RUNNER', (path, source) =>
      markersIn(path, source, source?.language.seesRunner, 'new code asks whether a test is running'),
    ),
    ...added('FIT-EXIT', (path, source) =>
      isEntry(path, source)
        ? []
        : markersIn(
            path,
            source,
            source?.language.endsProcess,
            'new code ends the process as a success, so tests can vanish',
          ),
    ),
    ...added('FIT-EQUAL', (path, source) =>
      markersIn(path, source, ALWAYS_TRUE_LAMBDA, 'new code makes every comparison true'),
    ),
    ...added(STUB_RULE, stubsIn),
    ...suspects.flatMap((edit) => hitsInFunctions(reader, edit, tests)),
  ];
}
