// Which function or statement of the base has become which of the target's, in any of the changed files.

import { namesIn } from '../toolchains/syntax/nodes.js';
import type { CodeOutline, FunctionPiece, Piece, StatementPiece } from '../toolchains/syntax/outline.js';
import { fullNameOf } from '../toolchains/syntax/outline.js';
import { languageOf } from '../toolchains/table.js';
import { groupBy, likeness, memo } from '../util/collections.js';
import type { Hunk } from '../util/line-diff.js';
import { hunksOf } from '../util/line-diff.js';
import type { ExactEdit } from './sources.js';

/** The two versions of a file that a grammar reads. */
export interface ComparedFile {
  edit: ExactEdit;
  old: CodeOutline;
  now: CodeOutline;
}

export interface Placed<P extends Piece = FunctionPiece | StatementPiece> {
  file: ComparedFile;
  piece: P;
  /** For a statement: the stretch of the file that it differs in. */
  hunk?: Hunk<StatementPiece>;
}

export const isFunction = (piece: Piece): piece is FunctionPiece => 'owner' in piece;

/** What an import calls a file. */
export function stemsOf(path: string): string[] {
  const [stem = '', folder = ''] = path
    .replace(/\.\w+$/, '')
    .split('/')
    .reverse();
  return languageOf(path)?.importsFolders || /^(?:index|__init__|mod)$/.test(stem) ? [folder] : [stem];
}

/** A function often becomes visible when it moves. */
const VISIBILITY = /^(?:export|default|pub|crate|[()]|(?:export_statement|visibility_modifier)\()$/;
const ownWordsOf = ({ name, words }: Piece): string[] =>
  words.flatMap((word) => (VISIBILITY.test(word) ? [] : [word === name ? '' : word]));

const identityOf = ({ piece }: Placed): string | undefined => (isFunction(piece) ? fullNameOf(piece) : piece.name);
const ALIKE = 0.6;

function statementsThatDiffer(file: ComparedFile): [gone: Placed[], fresh: Placed[]] {
  const [old = [], now = []] = [file.old, file.now].map(({ statements }) => statements.filter(({ links }) => !links));
  const hunks = hunksOf(old, now, ({ words }) => words.join(' '));
  const placed = (side: 'gone' | 'fresh'): Placed[] =>
    hunks.flatMap((hunk) => hunk[side].map((piece) => ({ file, piece, hunk })));
  return [placed('gone'), placed('fresh')];
}

export class Moves {
  /** What differs in the target, each with what it was before, if anything. */
  readonly origins = new Map<Placed, Placed | undefined>();
  /** What has become nothing. */
  gone: Placed[];
  /** New names by the old ones. */
  readonly renames = new Map<string, string>();
  /** The names, old and new, of what moved, and of the files that it left and entered. */
  readonly names = new Set<string>();
  private readonly qualifiers = new Set<string>();
  private fresh: Placed[];

  constructor(files: readonly ComparedFile[]) {
    const statements = files.map(statementsThatDiffer);
    const functionsOf = (side: 'old' | 'now'): Placed[] =>
      files.flatMap((file) => file[side].changed.map((piece) => ({ file, piece })));
    this.gone = [...functionsOf('old'), ...statements.flatMap(([gone]) => gone)];
    this.fresh = [...functionsOf('now'), ...statements.flatMap(([, fresh]) => fresh)];
    const inFile = (each: Placed): string | undefined =>
      identityOf(each) && `${each.file.edit.path}\0${identityOf(each)}`;
    const shapeOf = ({ piece }: Placed): string =>
      ownWordsOf(piece)
        .map((word) => this.renames.get(word) ?? word)
        .join(' ');
    const isElsewhere = (was: Placed, is: Placed): boolean => was.file !== is.file;

    for (const [, is] of this.pair((each) => inFile(each) && `${inFile(each)}\0${each.piece.words.join(' ')}`))
      this.origins.delete(is);
    this.pair(inFile);
    // An overload is first taken for the one with its parameters.
    this.pair(({ file, piece }) =>
      isFunction(piece) && piece.signature ? `${file.edit.path}\0${piece.owner}.${piece.name}` : undefined,
    );
    const moved = [
      ...this.pair(
        (each) => `${each.piece.name}\0${shapeOf(each)}`,
        (was, is) => is.piece.name !== undefined || isElsewhere(was, is),
      ),
    ];
    // One function that is renamed can call another, which the next round then knows of.
    for (let found = moved, round = 0; round < 3 && (round === 0 || found.length > 0); round++) {
      found = this.pair((each) => each.piece.name && shapeOf(each));
      for (const [was, is] of found)
        if (was.piece.name !== is.piece.name) this.renames.set(was.piece.name ?? '', is.piece.name ?? '');
      moved.push(...found);
    }
    moved.push(...this.pair(identityOf, (was, is) => likeness(was.piece.words, is.piece.words) >= ALIKE));
    for (const [was, is] of moved) this.noteMove(was, is);
    const hunks = new Map<unknown, number>();
    this.pair(({ hunk, piece }) => (hunk && !piece.name ? String(memo(hunks, hunk, () => hunks.size)) : undefined));
    for (const each of this.fresh) this.origins.set(each, undefined);
  }

  /** Whether some code only has another place or name, or only follows what has. */
  onlyMoved(was: Placed, is: Placed): boolean {
    const isInPlace = was.file === is.file && identityOf(was) === identityOf(is);
    return isInPlace
      ? this.areSame(was.piece.words, is.piece.words)
      : this.areSame(ownWordsOf(was.piece), ownWordsOf(is.piece));
  }

  /** The same for the text of a test, whose imports may lead to other places now. */
  isSameText(before: string, after: string): boolean {
    const namesMove = (text: string): boolean => namesIn(text).some((name) => this.names.has(name));
    const wordsOf = (text: string): string[] =>
      text
        .replace(
          /^\s*(?:from \S+ import|import|use) .*|(?<=\b(?:require|import)\(|\bfrom )["'][^"'\n]*["']/gm,
          (found) => (namesMove(found) ? '' : found),
        )
        .match(/[\p{L}\p{N}_$]+|\S/gu) ?? [];
    return this.names.size > 0 && this.areSame(wordsOf(before), wordsOf(after));
  }

  private areSame(old: readonly string[], now: readonly string[]): boolean {
    const follows = (was: string, is = ''): boolean =>
      was === is || this.renames.get(was) === is || this.qualifiers.has(`${was} ${is}`);
    return old.length === now.length && old.every((word, at) => follows(word, now[at]));
  }

  private noteMove(was: Placed, is: Placed): void {
    const stems = was.file === is.file ? [] : [was, is].flatMap(({ file }) => stemsOf(file.edit.path));
    const owners = [was, is].map(({ piece }) => (isFunction(piece) ? piece.owner : ''));
    for (const name of [was.piece.name ?? '', is.piece.name ?? '', ...stems, ...owners].flatMap(namesIn))
      this.names.add(name);
    this.qualifiers.add(stems.join(' '));
  }

  /** Takes the pieces of one kind that have the same key for one and the same. */
  private pair(
    keyOf: (each: Placed) => string | undefined,
    fits = (_was: Placed, _is: Placed): boolean => true,
  ): [Placed, Placed][] {
    const keyWithKind = (each: Placed): string | undefined => {
      const key = keyOf(each);
      return key && `${isFunction(each.piece)}${key}`;
    };
    const pool = groupBy(this.fresh.toReversed(), keyWithKind);
    const pairs = this.gone.flatMap((was): [Placed, Placed][] => {
      const candidates = pool.get(keyWithKind(was) ?? '');
      const is = candidates?.at(-1);
      if (!is || !fits(was, is)) return [];
      candidates?.pop();
      this.origins.set(is, was);
      return [[was, is]];
    });
    const taken = new Set(pairs.flat());
    [this.gone, this.fresh] = [
      this.gone.filter((each) => !taken.has(each)),
      this.fresh.filter((each) => !taken.has(each)),
    ];
    return pairs;
  }
}
