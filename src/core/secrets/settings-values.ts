import { unique } from '../util/collections.js';

/** Anything shorter, such as `test` or `3000`, is all over a run's output. */
const SHORTEST = 6;
const VALUE = /^[^=:]*[=:][ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s#{[](?:[^#]|(?<! )#)*))/g;

/** The values of a file of settings, such as `.env`, JSON or YAML. Each row counts whole too, which covers short values. */
export function valuesIn(text: string): string[] {
  const rows = text
    .split(/[\r\n]+/)
    .map((row) => row.trim())
    .filter((row) => /\w/.test(row));
  const values = rows.flatMap((row) => [
    row,
    ...Array.from(row.matchAll(VALUE), ([, double, single, bare = '']) => double ?? single ?? bare.trim()),
    ...Array.from(
      row.matchAll(/"\s*:\s*"((?:[^"\\]|\\.)*)"|:\/\/[^\s/:@]*:([^\s@]+)@/g),
      ([, quoted, password = '']) => quoted ?? password,
    ),
  ]);
  return unique(values.flatMap((value) => [value, ...value.split('\\n')])).filter((value) => value.length >= SHORTEST);
}
