import { diffArrays } from 'diff';
import { rowsOf } from './source-text.js';

/** A row of a diff. `row` counts in the old text for a removed one, and else in the new text. */
export interface DiffRow {
  kind: 'same' | 'added' | 'removed';
  row: number;
  text: string;
}

/** The time of a diff grows with the square of its edits. Past this, all rows between the common ends differ. */
const MOST_EDITS = 2000;

export function diffRows(before: string, after: string): DiffRow[] {
  const [old = [], now = []] = [before, after].map((whole) => rowsOf(whole).map(({ text }) => text));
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
  let [oldRow, newRow] = [0, 0];
  return parts.flatMap(({ value, added, removed }) =>
    value.map((text): DiffRow => {
      if (!added) oldRow++;
      return removed ? { kind: 'removed', row: oldRow, text } : { kind: added ? 'added' : 'same', row: ++newRow, text };
    }),
  );
}

/** The numbers of the rows of `after` that are new, whatever their indentation. */
export function addedRows(before: string, after: string): Set<number> {
  const flush = (text: string): string => text.replace(/^[ \t]+/gm, '');
  return new Set(diffRows(flush(before), flush(after)).flatMap(({ kind, row }) => (kind === 'added' ? [row] : [])));
}
