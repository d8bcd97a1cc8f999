// Reading a syntax tree, and editing the text that it was made from.
import type { Node } from 'web-tree-sitter';

export type Span = readonly [start: number, end: number];
export type TextEdit = [Span, string];

export interface SourceFile {
  path: string;
  text: string;
}

export const spanOf = (node: Node): Span => [node.startIndex, node.endIndex];
export const isWithin = (offset: number, [start, end]: Span): boolean => start <= offset && offset < end;
export const firstLine = (node: Node): number => node.startPosition.row + 1;
export const lastLine = (node: Node): number => node.endPosition.row + 1;

/** The nodes of some types below a node, in their order. */
export function nodesOf(root: Node, ...types: string[]): Node[] {
  return root.descendantsOfType(types).filter((node) => node !== null);
}

export function childrenOf(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter((child) => child !== null) ?? [];
}

/** The same without comments. */
export const codeIn = (node: Node | null | undefined): Node[] =>
  childrenOf(node).filter(({ type }) => !type.endsWith('comment'));

export const fieldText = (node: Node, field: string): string => node.childForFieldName(field)?.text ?? '';

export const fieldsOf = (node: Node, ...fields: string[]): Node[] =>
  fields.flatMap((field) => node.childForFieldName(field) ?? []);

/** The names and numbers in some code. */
export const namesIn = (code: string): string[] => code.match(/[\p{L}\p{N}_$]+/gu) ?? [];

/** A text with some spans replaced. A span that overlaps an earlier one is left out. */
export function withReplaced(text: string, edits: readonly TextEdit[]): string {
  let at = 0;
  const parts: string[] = [];
  const lengthOf = ([start, end]: Span): number => end - start || text.length + 1;
  // At one place the insertions come first, in their order, and then the longest span.
  const sorted = edits.toSorted(([a], [b]) => a[0] - b[0] || lengthOf(b) - lengthOf(a));
  for (const [[start, end], replacement] of sorted) {
    if (start < at) continue;
    parts.push(text.slice(at, start), replacement);
    at = end;
  }
  return parts.join('') + text.slice(at);
}

export const insertion = (at: number, text: string): TextEdit => [[at, at], text];

export const wrapped = (node: Node, start: string, end: string): TextEdit[] => [
  insertion(node.startIndex, start),
  insertion(node.endIndex, end),
];

/** Puts a statement first in a function whose body is in braces. */
export function atStartOfBody(node: Node, statement: string): TextEdit[] {
  const body = node.childForFieldName('body');
  return body ? [insertion(body.startIndex + 1, statement)] : [];
}

/** The statements of the languages that keep them in blocks. */
export const statementsOf = (node: Node, holders: RegExp, statements: RegExp): Node[] =>
  holders.test(node.type) ? childrenOf(node).filter(({ type }) => statements.test(type)) : [];

/** What `a && b` or `a or b` may never get to. */
export const shortCircuited = (node: Node): Node[] =>
  /^(?:binary_expression|boolean_operator)$/.test(node.type) &&
  /^(?:&&|\|\||\?\?|and|or)$/.test(fieldText(node, 'operator'))
    ? fieldsOf(node, 'right')
    : [];
