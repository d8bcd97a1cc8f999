import { badInput, type FableError } from '../model/errors.js';
import { type JsonEditor, type JsonPath, jsonEditor } from './json-editor.js';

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

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const has = (value: unknown, mark: string): boolean => JSON.stringify(value)?.includes(mark) ?? false;

/** An entry of our name which starts something else is the user's own. */
const OUR_SERVER = '"fable","mcp"';

/** The user may have put a hook of their own into our group. */
const isShared = (item: unknown, mark: string): boolean =>
  isObject(item) && Array.isArray(item.hooks) && item.hooks.some((hook) => !has(hook, mark));

const refusal = (path: string, problem: string): FableError =>
  badInput(`${path} ${problem}, so nothing was changed.`, `fix ${path}`);

async function editorFor(path: string, source: string, entries: readonly JsonEntry[]): Promise<JsonEditor> {
  const json = await jsonEditor(source);
  if (!json) throw refusal(path, 'is not a JSON object');
  const repeated = entries.flatMap(({ at }) => at.map((_, depth) => at.slice(0, depth + 1))).find(json.isRepeated);
  if (repeated) throw refusal(path, `has the key "${repeated.join('.')}" more than once`);
  return json;
}

const EVERY_TOOL = ['*', '.*', ''];
const toolsOf = (item: unknown): string[] => Object(item).matcher?.split?.('|') ?? [];

/** Our hook must see every tool that we name. It keeps those that the user has added. */
function addToList(json: JsonEditor, { at, value }: JsonEntry, mark: string): void {
  const items = (json.valueAt(at) ?? []) as unknown[];
  const ours = items.filter((item) => has(item, mark));
  const seen = ours.flatMap(toolsOf);
  const missing = toolsOf(value).filter((tool) => !seen.includes(tool));
  if (ours.length > 0 && (missing.length === 0 || seen.some((tool) => EVERY_TOOL.includes(tool)))) return;
  const index = items.findIndex((item) => ours.includes(item) && !isShared(item, mark));
  const tools = toolsOf(items[index]);
  if (index < 0) json.add([...at, -1], value);
  else (tools.length > 0 ? json.replace : json.add)([...at, index, 'matcher'], [...tools, ...missing].join('|'));
}

function addWhatIsMissing(json: JsonEditor, at: JsonPath, value: unknown): void {
  const own = json.valueAt(at);
  if (own === undefined) json.add(at, value);
  else if (isObject(own) && isObject(value))
    for (const [key, inner] of Object.entries(value)) addWhatIsMissing(json, [...at, key], inner);
}

function removeFromList(json: JsonEditor, at: JsonPath, mark: string): void {
  const items = json.valueAt(at);
  for (const [index, item] of [...(Array.isArray(items) ? items : []).entries()].reverse()) {
    if (isShared(item, mark)) removeFromList(json, [...at, index, 'hooks'], mark);
    else if (has(item, mark)) json.remove([...at, index]);
  }
}

/** A value that the user has since tuned, such as a timeout, is left as it is. */
export function jsonEntries(path: string, what: string, entries: readonly JsonEntry[]): FileEdit {
  return {
    path,
    what,
    async add(source = '') {
      const json = await editorFor(path, source, entries);
      for (const entry of entries) {
        const { at, value, mark } = entry;
        const found = at.map((_, depth) => json.valueAt(at.slice(0, depth + 1)));
        const own = found.pop();
        if (
          found.some((part) => part !== undefined && !isObject(part)) ||
          (mark && !Array.isArray(own ?? [])) ||
          own === null
        )
          throw refusal(path, `has something unexpected at "${at.join('.')}"`);
        if (mark) addToList(json, entry, mark);
        else if (own === undefined || has(own, OUR_SERVER)) addWhatIsMissing(json, at, value);
      }
      return json.text();
    },
    async remove(source) {
      const json = await editorFor(path, source, entries);
      for (const { at, mark } of entries.filter(({ isScaffold }) => !isScaffold)) {
        const before = json.text();
        if (mark) removeFromList(json, at, mark);
        else if (has(json.valueAt(at), OUR_SERVER)) json.remove(at);
        for (let depth = at.length; depth > 0 && json.text() !== before; depth--)
          if (json.isBlank(at.slice(0, depth))) json.remove(at.slice(0, depth));
      }
      const isBare = Object.keys(Object(json.valueAt([]))).every((key) =>
        entries.some(({ at, isScaffold }) => isScaffold && at[0] === key),
      );
      return json.text() !== source && isBare && !json.hasComments() ? undefined : json.text();
    },
  };
}
