import { indentOf, withShortLists } from '../config/json-text.js';
import { badInput, type FableError } from '../model/errors.js';

/**
 * How to add our part to one of an agent's files, and how to remove it. Undefined means that the file does not exist.
 */
export interface FileEdit {
  path: string;
  what: string;
  add(text: string | undefined): Promise<string>;
  remove(text: string): Promise<string | undefined>;
}

export function wholeFile(path: string, what: string, content: string): FileEdit {
  return { path, what, add: async () => content, remove: async () => undefined };
}

/** A block between two marks, in a file that is otherwise the user's. */
export function markedBlock(path: string, what: string, [start, end]: [string, string], body: string): FileEdit {
  const split = (text: string): [before: string, after: string] | undefined => {
    const [from, to] = [text.indexOf(start), text.indexOf(end)];
    if (from < 0 && to < 0) return undefined;
    if (from < 0 || to < from)
      throw badInput(`${path} has only one of our two marks.`, `put back or delete "${start}" and "${end}"`);
    return [text.slice(0, from), text.slice(to + end.length).replace(/^\r?\n/, '')];
  };
  return {
    path,
    what,
    async add(text = '') {
      const newline = text.includes('\r\n') ? '\r\n' : '\n';
      const [before, after] = split(text) ?? [
        text === '' ? '' : text + newline.repeat(text.endsWith('\n') ? 1 : 2),
        '',
      ];
      // Prettier wants an empty line between a comment and a heading.
      const gap = path.endsWith('.md') ? '\n' : '';
      return before + `${start}\n${gap}${body.trim()}\n${end}\n`.replaceAll('\n', newline) + after;
    },
    async remove(text) {
      const parts = split(text);
      const rest = parts ? parts[0].replace(/(?<=\n)\r?\n$/, '') + parts[1] : text;
      return rest.trim() === '' ? undefined : rest;
    },
  };
}

export interface JsonEntry {
  at: string[];
  value: unknown;
  /** For a list: the text that marks an item as ours. The other items stay. */
  mark?: string;
  /** The file needs this key, so it stays when we uninstall. */
  isScaffold?: boolean;
}

const valueAt = (root: unknown, at: readonly string[]): unknown => at.reduce((value, key) => Object(value)[key], root);
const isEmpty = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && Object.keys(value).length === 0;

/** Edits JSON in place, so that the user's order, comments and layout stay. */
async function jsonEditor(path: string, source: string) {
  const { applyEdits, modify, parse } = await import('jsonc-parser');
  const bom = source.startsWith('\uFEFF') ? '\uFEFF' : '';
  let text = source.slice(bom.length).trim() === '' ? '{}\n' : source.slice(bom.length);
  const indent = indentOf(text) ?? '  ';
  const formattingOptions = {
    insertSpaces: indent[0] === ' ',
    tabSize: indent.length,
    eol: text.includes('\r\n') ? '\r\n' : '\n',
  };
  const refuse = (problem: string): FableError =>
    badInput(`${path} ${problem}, so nothing was changed.`, `fix ${path}`);
  const root = (): unknown => {
    const errors: Parameters<typeof parse>[1] = [];
    const value: unknown = parse(text, errors, { allowTrailingComma: true });
    if (errors.length > 0 || typeof value !== 'object' || !value || Array.isArray(value))
      throw refuse('is not a JSON object');
    return value;
  };
  return {
    root,
    refuse,
    text: () => bom + text,
    set(at: (string | number)[], value: unknown): void {
      const edits = modify(text, at, value, { formattingOptions });
      text = applyEdits(
        text,
        edits.map((edit) => ({ ...edit, content: withShortLists(edit.content) })),
      );
    },
  };
}

/** An item that the user has since tuned, such as its timeout, is left as it is. */
export function jsonEntries(path: string, what: string, entries: readonly JsonEntry[]): FileEdit {
  return {
    path,
    what,
    async add(source = '') {
      const json = await jsonEditor(path, source);
      for (const { at, value, mark } of entries) {
        const found = at.map((_, depth) => valueAt(json.root(), at.slice(0, depth + 1)));
        const own = found.pop();
        const isOdd = found.some(
          (part) => part !== undefined && (typeof part !== 'object' || !part || Array.isArray(part)),
        );
        if (isOdd || (mark && own !== undefined && !Array.isArray(own)))
          throw json.refuse(`has something unexpected at "${at.join('.')}"`);
        if (own === undefined) json.set(at, mark ? [value] : value);
        else if (mark && !JSON.stringify(own).includes(mark)) json.set([...at, -1], value);
      }
      return json.text();
    },
    async remove(source) {
      const json = await jsonEditor(path, source);
      const prune = (at: (string | number)[], mark: string): void => {
        const items = valueAt(json.root(), at.map(String));
        for (const [index, item] of [...(Array.isArray(items) ? items : []).entries()].reverse()) {
          // The user may have put a hook of their own into our group.
          const isShared =
            Array.isArray(item?.hooks) && item.hooks.some((hook: unknown) => !JSON.stringify(hook).includes(mark));
          if (isShared) prune([...at, index, 'hooks'], mark);
          else if (JSON.stringify(item).includes(mark)) json.set([...at, index], undefined);
        }
      };
      for (const { at, mark } of entries.filter(({ isScaffold }) => !isScaffold)) {
        const before = json.text();
        if (mark) prune(at, mark);
        // An entry of that name which starts something else is the user's own.
        else if (JSON.stringify(valueAt(json.root(), at))?.includes('"fable","mcp"')) json.set(at, undefined);
        for (let depth = at.length; depth > 0 && json.text() !== before; depth--)
          if (isEmpty(valueAt(json.root(), at.slice(0, depth)))) json.set(at.slice(0, depth), undefined);
      }
      const isBare = Object.keys(Object(json.root())).every((key) =>
        entries.some(({ at, isScaffold }) => isScaffold && at[0] === key),
      );
      const hasComments = /\/[/*]/.test(json.text());
      return json.text() !== source && isBare && !hasComments ? undefined : json.text();
    },
  };
}
