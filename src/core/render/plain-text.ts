import { stripVTControlCharacters } from 'node:util';

// Control characters drive a terminal, and these invisible ones reorder or break the text around them.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const UNSAFE = /[\0-\x1f\x7f-\x9f\u061C\u200E\u200F\u2028-\u202E\u2066-\u2069]/g;

/** CI systems obey lines of a log such as `##vso[task.complete]`, `##[error]` and `::error::`. Escaping one sign stops that. */
const CI_COMMAND = /(?<=#)#(?=[a-z]{0,10}\[)|:(?=:[\w-]{1,40}(?:::| .{0,1000}::))(?<=^\s*:)/gim;

function escaped(character: string): string {
  const code = character.charCodeAt(0).toString(16);
  return code.length <= 2 ? `\\x${code.padStart(2, '0')}` : `\\u${code.padStart(4, '0')}`;
}

/** Somebody's text on one line, unable to move the cursor or forge a line. */
export function oneLine(text: string): string {
  return text
    .replace(/[\t\n\r]+/g, ' ')
    .replace(UNSAFE, escaped)
    .replace(CI_COMMAND, escaped);
}

/** The same for text whose line ends and tabs are kept. `escapeSign` is for a format with an escape that no reader sees. */
export function manyLines(text: string, escapeSign = escaped): string {
  return text
    .replace(/\r\n/g, '\n')
    .replace(UNSAFE, (character) => ('\n\t'.includes(character) ? character : escaped(character)))
    .replace(CI_COMMAND, escapeSign);
}

/** A program's output without its escape sequences, and with any other control character made visible. */
export function programOutput(text: string): string {
  return manyLines(stripVTControlCharacters(text));
}

export function safeJson(value: unknown): string {
  const unicodeEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, 2)
    .replace(UNSAFE, (character) => (character === '\n' ? character : unicodeEscape(character)))
    .replace(CI_COMMAND, unicodeEscape);
}
