// The edits that put the base's version of one part back into the target's file.

import type { Span, TextEdit } from '../toolchains/syntax/nodes.js';
import { insertion, namesIn, withReplaced } from '../toolchains/syntax/nodes.js';
import type { CodeOutline, FunctionPiece, Piece, StatementPiece } from '../toolchains/syntax/outline.js';
import { grammarParsingOf } from '../toolchains/table.js';
import { blanked, squeezed } from '../util/source-text.js';
import type { ComparedFile, Moves, Placed } from './moves.js';

const isInside = ([start, end]: Span, [from, to]: Span): boolean =>
  from <= start && end <= to && end - start < to - from;

/** Some code at its own offsets, without the functions inside it. */
export function ownCode({ code, functions }: CodeOutline, span: Span): string {
  const inner = functions.filter((each) => isInside(each.span, span));
  return withReplaced(
    code.slice(...span),
    inner.map(({ span: [start, end] }) => [[start - span[0], end - span[0]], blanked(code.slice(start, end))]),
  );
}

/** The base's text of a span, with the target's names, and the target's version of each function inside it. */
function restored({ file: { old } }: Placed, span: Span, { file: { now }, piece }: Placed, { renames }: Moves): string {
  const current = new Map(
    now.functions.filter((each) => isInside(each.span, piece.span)).map((each) => [each.name, each]),
  );
  const text = old.text.slice(...span);
  const inner = old.functions.flatMap(({ name, span: [start, end] }): TextEdit[] => {
    const kept = isInside([start, end], span) ? current.get(name) : undefined;
    return kept ? [[[start - span[0], end - span[0]], now.text.slice(...kept.span)]] : [];
  });
  const renamed = Array.from(renames.size > 0 ? text.matchAll(/[\p{L}\p{N}_$]+/gu) : []).flatMap(
    ({ 0: name, index }): TextEdit[] => {
      const now = renames.get(name);
      return now ? [[[index, index + name.length], now]] : [];
    },
  );
  return withReplaced(text, [...inner, ...renamed]);
}

const endOf = ({ edit, now }: ComparedFile): number =>
  grammarParsingOf(edit.path)?.functions?.endOf?.(now.text) ?? now.text.length;

/** Brings back the imports and the declarations that the base's code needs, and that the change took out of its file. */
function whatItNeeds(file: ComparedFile, code: string): TextEdit[] {
  const { edit, old, now } = file;
  const topLevel = ({
    statements,
    functions,
    text,
  }: CodeOutline): { name: string; text: string; isImport?: boolean }[] => [
    ...functions.flatMap(({ name, owner, span }) => (owner ? [] : [{ name, text: text.slice(...span) }])),
    ...statements.flatMap(({ name, links, span, isMember }) =>
      links
        ? links.flatMap((link) => (link.isExport ? [] : [{ name: link.name, text: link.statement, isImport: true }]))
        : name && !isMember
          ? [{ name, text: text.slice(...span) }]
          : [],
    ),
  ];
  const present = new Set(topLevel(now).map(({ name }) => name));
  const absent = topLevel(old).filter(({ name }) => !present.has(name));
  const wanted = new Set(namesIn(code));
  for (const name of wanted)
    for (const each of absent)
      if (each.name === name && !each.isImport) for (const more of namesIn(each.text)) wanted.add(more);
  const importsAt = grammarParsingOf(edit.path)?.functions?.importsFirst
    ? now.statements.find(({ links }) => links)?.span[1]
    : undefined;
  return absent
    .filter(({ name }) => wanted.has(name))
    .sort((a, b) => Number(b.isImport ?? false) - Number(a.isImport ?? false))
    .map(({ text, isImport }) => insertion((isImport ? importsAt : undefined) ?? endOf(file), `\n${text}\n`));
}

/** The ways to undo an edited function. Its callers may need its new signature, so its old body is tried under that first. */
export function undosOfFunction(was: Placed<FunctionPiece>, is: Placed<FunctionPiece>, moves: Moves): TextEdit[][] {
  const { edit, now } = is.file;
  const headOf = ({ code }: CodeOutline, { span, body = span }: FunctionPiece): string =>
    squeezed(code.slice(span[0], body[0]));
  const isInPlace = was.file === is.file;
  const hasSameHead = isInPlace && headOf(was.file.old, was.piece) === headOf(now, is.piece);
  const ways: [Span | undefined, Span | undefined][] = [
    hasSameHead ? [undefined, undefined] : [was.piece.body, is.piece.body],
    isInPlace ? [was.piece.span, is.piece.span] : [undefined, undefined],
  ];
  const copy = grammarParsingOf(edit.path)?.functions?.unusedCopy?.(now.text.slice(...is.piece.span), is.piece.name);
  return ways.flatMap(([from, to]) => {
    const text = from && restored(was, from, is, moves);
    if (!to || text === undefined || text === now.text.slice(...to)) return [];
    const [kept, used] = [text, now.text.slice(...to)].map((code) => new Set(namesIn(code)));
    const dropsImport = now.statements.some(({ links }) =>
      links?.some(({ name }) => used?.has(name) && !kept?.has(name)),
    );
    return [
      [
        [to, text],
        ...whatItNeeds(is.file, text),
        ...(copy && dropsImport ? [insertion(now.text.length, `\n${copy}\n`)] : []),
      ],
    ];
  });
}

/** Undoes the code outside a file's functions. A new name stays, with no value. `kept` are those that keep theirs. */
export function undoOfStatements(
  file: ComparedFile,
  fresh: readonly [is: Placed<StatementPiece>, was: Placed | undefined][],
  gone: readonly Placed<StatementPiece>[],
  moves: Moves,
): { edits: TextEdit[]; kept: string[] } {
  const { edit, old, now } = file;
  const nothing = grammarParsingOf(edit.path)?.functions?.alterations?.values?.nothing(edit.path);
  const [edits, kept]: [TextEdit[], string[]] = [[], []];
  for (const [is, was] of fresh) {
    const { name, span, value } = is.piece;
    if (was) edits.push([span, restored(was, was.piece.span, is, moves)]);
    else if (name === undefined) edits.push([span, '']);
    else if (value && nothing && !now.functions.some((each) => isInside(each.span, span))) edits.push([value, nothing]);
    else kept.push(name);
  }
  const others = now.statements.filter(({ links }) => !links);
  for (const { piece, hunk } of gone.filter((each) => each.piece.name === undefined)) {
    // It goes before what its old successor has become, or else after all that is new there.
    const later = new Set<Piece | undefined>(hunk?.gone.slice(hunk.gone.indexOf(piece)));
    const successor = fresh.find(([, was]) => later.has(was?.piece))?.[0].piece;
    const next = [successor, ...(hunk ? others.slice(hunk.at + hunk.fresh.length) : [])].find(
      (each) => each && !each.isMember,
    );
    edits.push(insertion(next?.span[0] ?? endOf(file), `\n${old.text.slice(...piece.span)}\n`));
  }
  return { edits: [...edits, ...whatItNeeds(file, edits.map(([, text]) => text).join('\n'))], kept };
}
