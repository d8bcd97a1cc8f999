// The parts of the files that a grammar reads: each changed function, and the code outside functions.

import type { Part } from '../model/parts.js';
import { changedOffsets } from '../toolchains/syntax/changed-tokens.js';
import type { TextEdit } from '../toolchains/syntax/nodes.js';
import { namesIn, withReplaced } from '../toolchains/syntax/nodes.js';
import type { CodeOutline, FunctionPiece, Piece, StatementPiece } from '../toolchains/syntax/outline.js';
import { fullNameOf } from '../toolchains/syntax/outline.js';
import type { ChangedCode } from '../toolchains/syntax/sites.js';
import { grammarParsingOf } from '../toolchains/table.js';
import { groupBy, unique, weaklyMemoised } from '../util/collections.js';
import { digestOf } from '../util/digest.js';
import { changedLines, lineFinder } from '../util/source-text.js';
import type { ExactEncoding } from '../util/text.js';
import type { LinkEdits } from './links.js';
import { linkEditsOf } from './links.js';
import type { ComparedFile, Placed } from './moves.js';
import { isFunction, type Moves, stemsOf } from './moves.js';
import { ownCode, undoOfStatements, undosOfFunction } from './undo.js';

/** A way to undo a part: edits of the target's file, or the base's version of all of it. */
export type Undo = TextEdit[] | 'whole';

export interface AnalysedPart extends Part {
  /** Absent where no grammar reads it, or it is gone. */
  code?: (ChangedCode & { encoding: ExactEncoding }) | undefined;
  /** The likeliest first. A new function is emptied, and has none. */
  undos(): Undo[];
  /** The same as edits of its file. */
  undoingEdits?(): TextEdit[][];
  /** The names that it adds, which a test needs in order to load. */
  addedNames?: string[];
  /** Those of them that no undo takes the value from. */
  keptNames?: string[];
  /** For a part that is gone: the names by which other code may still use it. */
  goneNames?: string[];
  /** Its class remains, so a method of the same name may take its place. */
  wasMethod?: boolean;
}

type Origins<P extends Piece> = [is: Placed<P>, was: Placed<P> | undefined][];

function partIn(
  file: ComparedFile,
  identity: unknown,
  fields: Pick<AnalysedPart, 'kind' | 'change'> & Partial<AnalysedPart>,
  place?: Pick<ChangedCode, 'node' | 'offsets'>,
): AnalysedPart {
  const [{ path, encoding }, { text }] = [file.edit, file.now];
  return {
    key: digestOf([path, fields.kind, identity]),
    path,
    isCode: true,
    rows: place ? unique(place.offsets.map(linesIn(file))) : [],
    code: place && { path, text, encoding, ...place },
    ...fields,
    undoingEdits: () => (fields.undos?.() ?? []).filter((undo) => undo !== 'whole'),
    // Where it is the file's only edit, undoing it gives the base's file.
    undos: () =>
      (fields.undos?.() ?? []).map((undo) =>
        undo !== 'whole' && withReplaced(text, undo) === file.edit.before ? 'whole' : undo,
      ),
  };
}

const linesIn = weaklyMemoised(({ now }: ComparedFile) => lineFinder(now.text));

function offsetsOf(is: Placed, was: Placed | undefined): number[] {
  const before = was ? ownCode(was.file.old, was.piece.span) : '';
  return changedOffsets(before, ownCode(is.file.now, is.piece.span)).map((offset) => offset + is.piece.span[0]);
}

/** Its name, with its parameters if another function of its class has that name too. */
function labelOf({ owner, name, signature }: FunctionPiece, { old, now }: ComparedFile): string {
  const isOverload = (other: FunctionPiece): boolean => other.owner === owner && other.name === name;
  return signature && [old, now].some(({ functions }) => functions.filter(isOverload).length > 1)
    ? name + signature
    : name;
}

function functionPart([is, was]: Origins<FunctionPiece>[number], moves: Moves): AnalysedPart {
  const { name, node, words, span } = is.piece;
  const change = !was ? 'added' : moves.onlyMoved(was, is) ? 'moved' : 'edited';
  const offsets = change === 'moved' ? [] : offsetsOf(is, was);
  const part = partIn(
    is.file,
    [fullNameOf(is.piece), was?.piece.words, words],
    {
      kind: 'function',
      change,
      name: labelOf(is.piece, is.file),
      addedNames: was ? [] : [name],
      undos: () => (was && change === 'edited' ? undosOfFunction(was, is, moves) : []),
    },
    { node, offsets },
  );
  return part.rows.length > 0 ? part : { ...part, rows: [linesIn(is.file)(span[0])] };
}

function removedFunction(file: ComparedFile, piece: FunctionPiece): AnalysedPart {
  const { name, owner } = piece;
  const ownerNames = namesIn(owner);
  // A method that goes with its class was only ever reached through that.
  const hasOwner = new Set(namesIn(file.now.code)).has(ownerNames.at(-1) ?? '');
  const isCalledUnnamed =
    (hasOwner || !owner) && grammarParsingOf(file.edit.path)?.functions?.calledUnnamed?.test(name);
  const limit = isCalledUnnamed
    ? 'It is gone, and such a function runs though no code names it'
    : hasOwner && piece.mayOverride && 'It is gone, and an inherited method may now answer in its place';
  return partIn(file, [fullNameOf(piece), piece.words], {
    kind: 'function',
    change: 'removed',
    name: labelOf(piece, file),
    goneNames: owner && !hasOwner ? ownerNames.slice(0, 1) : [name],
    wasMethod: hasOwner,
    ...(limit && { isStillNamed: true, limit }),
  });
}

function outsidePart(
  file: ComparedFile,
  fresh: Origins<StatementPiece>,
  gone: readonly Placed<StatementPiece>[],
  links: LinkEdits,
  moves: Moves,
): AnalysedPart[] {
  const edited = fresh.filter(([is, was]) => !was || !moves.onlyMoved(was, is));
  const identity = [
    fresh.map((pair) => pair.map((each) => each?.piece.words)),
    gone.map(({ piece }) => piece.words),
    links.stray.map(({ words }) => words),
    links.before,
    links.dropped,
  ];
  const bound = new Set(file.now.statements.flatMap(({ name, links }) => (links ? [] : [name])));
  const hasLinkEdits = links.stray.length + links.before.length > 0;
  if (
    edited.length === 0 &&
    !hasLinkEdits &&
    gone.every(({ piece }) => piece.name !== undefined && !bound.has(piece.name))
  ) {
    const goneNames = [...gone.flatMap(({ piece }) => piece.name ?? []), ...links.dropped];
    if (goneNames.length > 0) return [partIn(file, identity, { kind: 'outside', change: 'removed', goneNames })];
    const part = partIn(file, identity, { kind: 'outside', change: 'moved' }, { node: undefined, offsets: [] });
    return fresh.length > 0 ? [{ ...part, rows: unique(fresh.map(([is]) => linesIn(file)(is.piece.span[0]))) }] : [];
  }
  const offsets = [
    ...edited.flatMap(([is, was]) => offsetsOf(is, was)),
    ...links.stray.map(({ span }) => span[0]),
  ].sort((a, b) => a - b);
  const { edits, kept } = undoOfStatements(file, edited, gone, moves);
  const addedNames = edited.flatMap(([{ piece }, was]) => (was ? [] : (piece.name ?? [])));
  const fields = {
    kind: 'outside',
    change: file.edit.before === undefined ? 'added' : 'edited',
    addedNames,
    keptNames: kept,
  } as const;
  // A framework may find a new file by itself, as it does a migration, and not start with its values gone.
  const isAllOfFile = file.edit.before === undefined && file.now.functions.length === 0;
  const undos = (): Undo[] => [
    ...(hasLinkEdits || edits.length === 0 ? [] : [edits]),
    ...(isAllOfFile ? (['whole'] as const) : []),
  ];
  return [partIn(file, identity, { ...fields, undos }, { node: undefined, offsets })];
}

/** What is left to account for in a file whose edit is in no function or statement, such as their order. */
function restOf(file: ComparedFile): AnalysedPart {
  const { edit, old, now } = file;
  const offsets = changedOffsets(old.code, now.code);
  const fields = { kind: 'outside', change: 'edited', undos: (): Undo[] => ['whole'] } as const;
  return partIn(
    file,
    changedLines(edit.before, edit.after).map((lines) => lines.map(({ text }) => text)),
    fields,
    { node: undefined, offsets },
  );
}

export function codePartsOf(
  files: readonly ComparedFile[],
  otherPaths: readonly string[],
  moves: Moves,
): AnalysedPart[] {
  const origins = groupBy(moves.origins, ([is]) => is.file.edit.path);
  const losses = groupBy(moves.gone, ({ file }) => file.edit.path);
  const left = new Set([...moves.origins.values()].map((was) => was?.file));
  const changedNames = new Set(
    [
      ...[...moves.origins.keys(), ...moves.gone].flatMap(({ piece }) => [
        piece.name ?? '',
        isFunction(piece) ? piece.owner : '',
      ]),
      ...[
        ...otherPaths,
        ...files.flatMap(({ edit }) => (edit.before === undefined || edit.after === undefined ? [edit.path] : [])),
      ].flatMap(stemsOf),
      ...moves.names,
    ].flatMap(namesIn),
  );

  return files.flatMap((file) => {
    const { path, before, after } = file.edit;
    const [fresh, gone] = [origins.get(path) ?? [], losses.get(path) ?? []];
    if (after === undefined)
      return gone.length > 0 || !left.has(file) ? [partIn(file, before, { kind: 'file', change: 'removed' })] : [];
    const goneFunctions = gone.flatMap(({ piece }) => (isFunction(piece) ? [piece] : []));
    // A class that holds nothing but functions comes and goes with them.
    const isStatement = ({ piece }: Placed, was?: Placed): boolean =>
      !isFunction(piece) && (was !== undefined || !piece.isShell);
    const statements = fresh.filter(([is, was]) => isStatement(is, was)) as Origins<StatementPiece>;
    const goneStatements = gone.filter((each) => isStatement(each)) as Placed<StatementPiece>[];
    const links = linkEditsOf(file, fresh.length + gone.length > 0 || left.has(file), changedNames, moves);
    const parts = [
      ...(fresh.filter(([{ piece }]) => isFunction(piece)) as Origins<FunctionPiece>).map((pair) =>
        functionPart(pair, moves),
      ),
      ...goneFunctions
        .filter(({ span }) => !goneFunctions.some((outer) => outer.span[0] < span[0] && span[1] <= outer.span[1]))
        .map((piece) => removedFunction(file, piece)),
      ...outsidePart(file, statements, goneStatements, links, moves),
    ];
    const linksOf = ({ statements: all }: CodeOutline): string =>
      all
        .flatMap((each) => each.links?.map(({ statement }) => statement) ?? [])
        .sort()
        .join();
    const isExplained = parts.length > 0 || left.has(file) || linksOf(file.old) !== linksOf(file.now);
    return isExplained ? parts.sort((a, b) => (a.rows[0] ?? 0) - (b.rows[0] ?? 0)) : [restOf(file)];
  });
}
