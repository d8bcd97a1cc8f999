import { indexBy } from './collections.js';

export const fileNameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);
export const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();
export const blanked = (text: string): string =>
  text.includes('\n') ? text.replace(/[^\n]+/g, (line) => ' '.repeat(line.length)) : ' '.repeat(text.length);

/** How many of some ascending offsets are at or before one. */
export function countUpTo(offsets: readonly number[], offset: number): number {
  let [low, high] = [0, offsets.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((offsets[middle] ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function lineFinder(text: string): (offset: number) => number {
  let starts: number[] | undefined;
  return (offset) => {
    starts ??= [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
    return countUpTo(starts, offset);
  };
}

/** The line around an offset, cut to a limit, because a generated file can be a single line. */
export function lineAt(text: string, offset: number): string {
  const head = text.slice(Math.max(0, offset - 500), offset);
  return head.slice(head.lastIndexOf('\n') + 1) + text.slice(offset, offset + 500).split('\n', 1)[0];
}

const LONGEST_GROUP = 20_000;

let lastMatched = { code: '', ends: new Map<number, number>() };

/** Where each bracket's group ends. Callers ask about one text many times in a row. */
function groupEnds(code: string): Map<number, number> {
  if (lastMatched.code === code) return lastMatched.ends;
  const ends = new Map<number, number>();
  const open: number[] = [];
  for (let at = 0; at < code.length; at++) {
    const character = code[at];
    if (character === '(' || character === '[' || character === '{') open.push(at);
    else if (character === ')' || character === ']' || character === '}') ends.set(open.pop() ?? -1, at + 1);
  }
  lastMatched = { code, ends };
  return ends;
}

/** The offset just past the bracket that closes the one at `open`. It is for settings and build files, which have no grammar here. */
export function groupEnd(code: string, open: number): number {
  return Math.min(groupEnds(code).get(open) ?? code.length, open + LONGEST_GROUP, code.length);
}

/** The two lists without their common items. Each item cancels one other at most. */
export function withoutCommonItems<T>(
  left: readonly T[],
  right: readonly T[],
  keyOf: (item: T) => string | undefined,
): [T[], T[]] {
  if (left.length === 0 || right.length === 0) return [[...left], [...right]];
  const pool = indexBy(right.toReversed(), (item) => [keyOf(item) ?? []].flat());
  const taken = new Set<T>();
  const rest = left.filter((item) => {
    const key = keyOf(item);
    const twin = key === undefined ? undefined : pool.get(key)?.pop();
    if (twin !== undefined) taken.add(twin);
    return twin === undefined;
  });
  return [rest, right.filter((item) => !taken.has(item))];
}

export interface SourceLine {
  text: string;
  line: number;
}

export function sourceLines(text: string | undefined): SourceLine[] {
  const lines = text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : [];
  return lines.map((line, index) => ({ text: line, line: index + 1 }));
}

/** The lines that were deleted and added. A line that only moved within its file is in neither list. */
export function changedLines(before: string | undefined, after: string | undefined): [SourceLine[], SourceLine[]] {
  const [old, now] = [sourceLines(before), sourceLines(after)];
  // Most lines have not moved, and need no lookup.
  const moved = (lines: SourceLine[], others: SourceLine[]): SourceLine[] =>
    lines.filter(({ text }, index) => text !== others[index]?.text);
  return withoutCommonItems(moved(old, now), moved(now, old), ({ text }) => text);
}

/** A config file or script without its comments, at the same offsets. */
export function uncommented(path: string, text: string): string {
  const comment = /\.xml$/.test(path)
    ? /()<!--[\s\S]*?(?:-->|$)/g
    : /\.(?:[cm]?[jt]s|json[c5]?|gradle|kts)$|Jenkinsfile$/.test(path)
      ? /("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g
      : /("(?:[^"\\\n]|\\.)*"|'[^'\n]*')|(?<!\S)#.*/g;
  return text.replace(comment, (all, quoted: string | undefined) => quoted || blanked(all));
}

/** The folder that a relative path leads to. Like `folder`, it is empty or ends in a slash. */
export function entered(folder: string, path: string): string {
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  return parts.reduce((at, part) => (part === '..' ? at.replace(/[^/]+\/$/, '') : `${at}${part}/`), folder);
}

/** The folders that a path is in, the outermost first, without the root. */
export const foldersAbove = (path: string): string[] =>
  Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
