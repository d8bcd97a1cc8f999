import { oneLine } from './plain-text.js';

/** A forge notifies whom `@name` mentions, and links `#123` both ways. Only a zero-width space stops that. */
const FORGE_REFERENCE = /(?<![a-z\d])(?:@(?=\w)|(?:!|GH-)(?=\d))|#(?=\d)/giu;

/** Somebody's text as Markdown that renders as that text, in a paragraph or a table cell, and as nothing else. */
export function escapeMarkdown(text: string): string {
  return oneLine(text)
    .replace(/[\\`*[\]|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replace(FORGE_REFERENCE, '$&&#8203;')
    .trim()
    .replace(/^([#+=/-])/, '\\$1')
    .replace(/^(\d+)([.)] )/, '$1\\$2');
}

/** Cells are text, never markup. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const row = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  return [row(header), row(header.map(() => '---')), ...rows.map((cells) => row(cells.map(escapeMarkdown)))].join('\n');
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${escapeMarkdown(item)}`).join('\n');
}

/** Code, in a fence that nothing inside can close. */
export function codeBlock(lines: readonly string[], language = ''): string {
  const longest = (lines.join().match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  // A forge takes a line that starts with a slash for a command.
  return [fence + language, ...lines.map((line) => oneLine(line).replace(/^\//, ' /')), fence].join('\n');
}

export const blocks = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');

/** A section that a reader has to open. The title is our own text. */
export function folded(title: string, ...parts: (string | false)[]): string | false {
  return parts.some(Boolean) && blocks(`<details><summary>${title}</summary>`, ...parts, '</details>');
}
