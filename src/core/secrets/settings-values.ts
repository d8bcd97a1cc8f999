import { unique } from '../util/collections.js';

/** Anything shorter, such as `test` or `3000`, is all over a run's output. */
const SHORTEST = 6;
/** A quoted text that is not a key. */
const QUOTED = /(["'`])((?:(?!\1)[^\\]|\\.)*)\1(\s*:)?/g;

/** A line's value, whole and in every part that a program might take from it. */
function valuesOfLine(line: string): string[] {
  const value = line.replace(/^- +|^[^=:]*[=:]\s*/, '');
  const quoted = Array.from(line.matchAll(QUOTED), ([, , text = '', isKey]) => (isKey ? '' : text));
  const bare = value.replace(QUOTED, ' ');
  const wholes = [...quoted, bare.replace(/\s+#.*/, ''), bare.replace(/#.*/, '')];
  return [
    value,
    ...wholes,
    ...wholes.flatMap((text) => [...text.split(/\\n|[,;&]/), ...text.split(/\\n|[\s,;&=:@#?]/)]),
    ...bare.split('=').map((_, at, parts) => parts.slice(at).join('=')),
  ];
}

/** The values of a file of settings, such as `.env`, JSON or YAML. Each line counts whole too, which covers short values. */
export function valuesIn(text: string): string[] {
  const lines = text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => /\w/.test(line));
  const values = lines
    .flatMap((line) => (line.startsWith('#') ? [line] : [line, ...valuesOfLine(line)]))
    .map((value) => value.trim());
  // A runner escapes a backslash, and its report escapes that again.
  const spellings = values.flatMap((value) => [value, value.replaceAll('\\\\', '\\'), value.replaceAll('\\', '\\\\')]);
  return unique(spellings).filter((value) => value.length >= SHORTEST && /\w/.test(value));
}
