import { diffArrays } from 'diff';
import { sourceLines } from './source-text.js';

/** A line of a diff. `line` counts in the old text for a removed one, and else in the new text. */
export interface DiffLine {
  kind: 'same' | 'added' | 'removed';
  line: number;
  text: string;
}

/** The time of a diff grows with the square of its edits. Past this, all lines between the common ends differ. */
const MOST_EDITS = 2000;

export function diffLines(before: string, after: string): DiffLine[] {
  const [old = [], now = []] = [before, after].map((whole) => sourceLines(whole).map(({ text }) => text));
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (tail < shorter - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const [gone, fresh] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  const parts: { value: string[]; added?: boolean; removed?: boolean }[] = [
    { value: now.slice(0, head) },
    ...(diffArrays(gone, fresh, { maxEditLength: MOST_EDITS }) ?? [
      { value: gone, removed: true },
      { value: fresh, added: true },
    ]),
    { value: now.slice(now.length - tail) },
  ];
  let [oldLine, newLine] = [0, 0];
  return parts.flatMap(({ value, added, removed }) =>
    value.map((text): DiffLine => {
      if (!added) oldLine++;
      return removed
        ? { kind: 'removed', line: oldLine, text }
        : { kind: added ? 'added' : 'same', line: ++newLine, text };
    }),
  );
}

/** The numbers of the lines of `after` that are new, whatever their indentation. */
export function addedLines(before: string, after: string): Set<number> {
  const flush = (text: string): string => text.replace(/^[ \t]+/gm, '');
  return new Set(diffLines(flush(before), flush(after)).flatMap(({ kind, line }) => (kind === 'added' ? [line] : [])));
}

/** A stretch in which two lists differ. `at` is where it starts in the new one. */
export interface Hunk<T> {
  gone: T[];
  fresh: T[];
  at: number;
}

export function hunksOf<T>(old: readonly T[], now: readonly T[], keyOf: (item: T) => string): Hunk<T>[] {
  const changes = diffArrays(old.map(keyOf), now.map(keyOf), { maxEditLength: MOST_EDITS });
  if (!changes) return [{ gone: [...old], fresh: [...now], at: 0 }];
  const hunks: Hunk<T>[] = [];
  let [from, at, open] = [0, 0, undefined as Hunk<T> | undefined];
  for (const {
    added,
    removed,
    value: { length },
  } of changes) {
    if (!added && !removed) open = undefined;
    else if (!open) {
      open = { gone: [], fresh: [], at };
      hunks.push(open);
    }
    if (open && removed) open.gone = old.slice(from, from + length);
    if (open && added) open.fresh = now.slice(at, at + length);
    if (!added) from += length;
    if (!removed) at += length;
  }
  return hunks;
}
