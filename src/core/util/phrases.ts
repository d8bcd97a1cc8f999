import { MIB } from './limits.js';

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** `a, b, c and 4 more` */
export function listSome(items: readonly string[], most = 3): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function shortOid(oid: string): string {
  return oid.slice(0, 7);
}

export function byteSize(bytes: number): string {
  return bytes >= MIB ? `${Number((bytes / MIB).toFixed(1))} MiB` : plural(bytes, 'byte');
}

export function clip(text: string, most: number): string {
  const characters = [...text.slice(0, 2 * most + 1)];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : text;
}

/** For titles, which often differ only at their ends. */
export function clipMiddle(text: string, most: number): string {
  const characters = [...text];
  return characters.length > most ? clip(text, most / 2) + characters.slice(-most / 2).join('') : text;
}

/** Cuts a text to a limit in bytes of UTF-8: between lines if it can, and never inside a character. */
export function clipBytes(text: string, most: number): string {
  if (Buffer.byteLength(text) <= most) return text;
  const kept = Buffer.from(text)
    .toString('utf8', 0, most - 5)
    .replace(/\uFFFD+$/, '');
  return kept.includes('\n') ? `${kept.slice(0, kept.lastIndexOf('\n'))}\n\n…` : `${kept}…`;
}

/** One word of a suggested command, safe to paste into a POSIX shell. */
export function shellWord(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", `'\\''`)}'` : `"${word}"`;
}
