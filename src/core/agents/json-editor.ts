// Adds to a JSON file and removes from it, and leaves every other byte as it was.

import type { Node, ParseError } from 'jsonc-parser';
import { indentOf, withShortLists } from '../config/json-text.js';

export type JsonPath = readonly (string | number)[];

export interface JsonEditor {
  text(): string;
  valueAt(path: JsonPath): unknown;
  /** Whether it is an object or a list with nothing in it, not even a comment. */
  isBlank(path: JsonPath): boolean;
  /** Whether its object has this key more than once. Programs differ in which they read. */
  isRepeated(path: JsonPath): boolean;
  hasComments(): boolean;
  /** Adds a key that is absent, with the objects above it. The key -1 appends to a list. */
  add(path: JsonPath, value: unknown): void;
  replace(path: JsonPath, value: string): void;
  remove(path: JsonPath): void;
}

const endOf = ({ offset, length }: Node): number => offset + length;
const inOneLine = (value: unknown): string =>
  JSON.stringify(value, null, 1)
    .replace(/(?<=\[)\n *|\n *(?=\])/g, '')
    .replace(/\n */g, ' ');

/** Undefined unless the source is a JSON object, or empty. It may have comments. */
export async function jsonEditor(source: string): Promise<JsonEditor | undefined> {
  const { createScanner, findNodeAtLocation, getNodeValue, parseTree, stripComments } = await import('jsonc-parser');
  const bom = source.startsWith('\uFEFF') ? '\uFEFF' : '';
  let text = source.slice(bom.length).trim() === '' ? '{}\n' : source.slice(bom.length);
  const [unit, newline] = [indentOf(text) ?? '  ', text.includes('\r\n') ? '\r\n' : '\n'];
  const tree = (errors: ParseError[] = []): Node => parseTree(text, errors, { allowTrailingComma: true }) as Node;
  const errors: ParseError[] = [];
  if (tree(errors)?.type !== 'object' || errors.length > 0) return undefined;

  const nodeAt = (path: JsonPath): Node | undefined => findNodeAtLocation(tree(), [...path]);
  const splice = (from: number, to: number, put = ''): void => {
    text = text.slice(0, from) + put + text.slice(to);
  };
  const indentAt = (offset: number): string =>
    /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
  const beforeSpace = (offset: number): number => text.slice(0, offset).trimEnd().length;
  const endsWithComment = (offset: number): boolean => {
    const scanner = createScanner(text);
    while (scanner.getPosition() < offset) scanner.scan();
    return text.startsWith('//', scanner.getTokenOffset());
  };
  const commaAfter = (node: Node): number | undefined => {
    const scanner = createScanner(text, true);
    scanner.setPosition(endOf(node));
    scanner.scan();
    return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
  };

  /** The new item follows the layout of its neighbours: on their line, or on lines of its own. */
  function append(parent: Node, key: string | number, value: unknown): void {
    const [last, close] = [parent.children?.at(-1), endOf(parent) - 1];
    const label = typeof key === 'string' ? `${JSON.stringify(key)}: ` : '';
    const isOneLine = !text.slice(parent.offset, close).includes('\n');
    const hasTrailingComma = last && commaAfter(last) !== undefined;
    const outer = indentAt(parent.offset);
    const lines = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll('\n', `\n${outer}${unit}`);
    const item = last && isOneLine ? ` ${label}${inOneLine(value)}` : withShortLists(lines).replaceAll('\n', newline);
    const at = beforeSpace(close);
    splice(at, at, item + (hasTrailingComma ? ',' : '') + (!last && isOneLine ? newline + outer : ''));
    if (last && !hasTrailingComma) splice(endOf(last), endOf(last), ',');
  }

  function add(path: JsonPath, value: unknown): void {
    const [above, key = ''] = [path.slice(0, -1), path.at(-1)];
    if (!nodeAt(above)) add(above, key === -1 ? [] : {});
    append(nodeAt(above) as Node, key, value);
  }

  return {
    text: () => bom + text,
    valueAt: (path) => [nodeAt(path)].map((node) => node && getNodeValue(node))[0],
    isBlank: (path) =>
      [nodeAt(path)].some((node) => node && /^[{[]\s*[}\]]$/.test(text.slice(node.offset, endOf(node)))),
    isRepeated: (path) =>
      [nodeAt(path.slice(0, -1))].some(
        (parent) =>
          parent?.type === 'object' &&
          (parent.children ?? []).filter(({ children }) => children?.[0]?.value === path.at(-1)).length > 1,
      ),
    hasComments: () => stripComments(text) !== text,
    add,
    replace(path, value) {
      const node = nodeAt(path) as Node;
      splice(node.offset, endOf(node), JSON.stringify(value));
    },
    remove(path) {
      const value = nodeAt(path) as Node;
      const item = value.parent?.type === 'property' ? value.parent : value;
      const siblings = item.parent?.children ?? [];
      const [previous, own] = [siblings[siblings.indexOf(item) - 1], commaAfter(item)];
      const earlier = previous && own === undefined ? commaAfter(previous) : undefined;
      if (own !== undefined) splice(own, own + 1);
      const start = beforeSpace(item.offset);
      const rest = /^[ \t]*(?=\S)/.exec(text.slice(endOf(item)))?.[0];
      // Without the line break before the item, the rest of its line would become part of a comment.
      if (rest !== undefined && endsWithComment(start)) splice(item.offset, endOf(item) + rest.length);
      else splice(start, endOf(item));
      if (earlier !== undefined) splice(earlier, earlier + 1);
    },
  };
}
