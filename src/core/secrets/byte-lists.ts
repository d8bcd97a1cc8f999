// A runner prints a buffer as numbers, as in <Buffer 5a 6b 33> or one to a line in a diff.
import type { Pieces, Range } from './pieces.js';

const NUMBER = /(?<![\w.])(?:0x)?(1\d\d|[\da-f]{2})(?![\w.:])/gi;
/** Commas, the marks of a diff, the index of each line, and line ends as JSON and XML spell them. */
const BETWEEN = /^(?:[\s,+#|-]|\d+:|\\n|&#10;)*$/;
const MOST_BETWEEN = 60;
const SHORTEST = 8;

/** Where a text lists the bytes of a piece of a secret. */
export function listedBytesIn(text: string, pieces: Pieces): Range[] {
  const found: Range[] = [];
  let list: { start: number; end: number; digits: string }[] = [];
  const endList = (): void => {
    for (const radix of list.length >= SHORTEST ? [10, 16] : []) {
      const decoded = list.map(({ digits }) => String.fromCharCode(Number.parseInt(digits, radix))).join('');
      for (const [from, to] of pieces.in(decoded)) found.push([list[from]?.start ?? 0, list[to - 1]?.end ?? 0]);
    }
    list = [];
  };
  for (const { 0: whole, 1: digits = '', index: start } of pieces.isEmpty ? [] : text.matchAll(NUMBER)) {
    const last = list.at(-1);
    if (last && (start - last.end > MOST_BETWEEN || !BETWEEN.test(text.slice(last.end, start)))) endList();
    list.push({ start, end: start + whole.length, digits });
  }
  endList();
  return found;
}
