import type { Node } from 'web-tree-sitter';
import { grammarParsingOf } from '../table.js';
import type { Compared, Layout, Parsing } from './language.js';
import { markupOf, withoutMarkup } from './markup.js';
import type { SourceFile } from './nodes.js';
import { isWithin } from './nodes.js';
import type { SourceReader } from './reader.js';

/** A comment that tools of several languages obey. */
const DIRECTIVE =
  /^#!|@(?:license|preserve|openapi|swagger)\b|\bno(?:qa|sec|semgrep|lint)\b|NOSONAR|lint[-:]|-ignore\b|sourceMappingURL/;

function isTrailingComma(node: Node, text: string): boolean {
  let next = node.nextSibling;
  while (next?.isExtra) next = next.nextSibling;
  // After another comma or a bracket, it makes a hole in an array.
  return (
    next !== null && ')]}>'.includes(text[next.startIndex] ?? '') && !/^[,[]$/.test(node.previousSibling?.type ?? '')
  );
}

/** A node's children, with whatever else its text holds. A grammar makes no node of some signs. */
function piecesOf(node: Node, text: string, { layout = {} }: Parsing): (Node | string)[] {
  const children = node.children.filter((child) => child !== null);
  if (layout.unordered?.includes(node.type))
    return children.filter(({ isNamed }) => isNamed).sort((a, b) => (a.text < b.text ? -1 : 1));
  const pieces: (Node | string)[] = [];
  let [at, last]: [number, Node | undefined] = [node.startIndex, undefined];
  for (const child of children) {
    if (/[^ \t\r\n\uFEFF]/.test(text.slice(at, child.startIndex))) pieces.push(text.slice(at, child.startIndex).trim());
    const gap = last && !child.isExtra ? text.slice(last.endIndex, child.startIndex) : '';
    if (last && gap && layout.gapCounts?.(last, gap)) pieces.push(' ');
    pieces.push(child);
    at = child.endIndex;
    if (!child.isExtra) last = child;
  }
  const rest = text.slice(at, node.endIndex).trim();
  return rest ? [...pieces, rest] : pieces;
}

/** The top-level code from the first error to the last stays as it is written, because nothing is certain there. */
function topLevelOf(root: Node, text: string, parsing: Parsing): (Node | string)[] {
  if (!root.hasError) return piecesOf(root, text, parsing);
  const children = root.children.filter((child) => child !== null);
  const [first, last] = [
    children.findIndex(({ hasError }) => hasError),
    children.findLastIndex(({ hasError }) => hasError),
  ];
  if (root.isError || first < 0) return [text];
  const unparsed = text.slice(children[first]?.startIndex, children[last]?.endIndex);
  return [...children.slice(0, first), unparsed, ...children.slice(last + 1)];
}

const layouts = new WeakMap<Compared, { keepsComments: boolean; isIdle: ((node: Node) => boolean) | undefined }>();

/** These read the whole file, so they are worked out once for all of its functions. */
function layoutIn(file: Compared, layout: Layout): NonNullable<ReturnType<typeof layouts.get>> {
  const known = layouts.get(file) ?? {
    keepsComments: layout.readsComments?.test(file.text) === true,
    isIdle: layout.idleIn?.(file),
  };
  layouts.set(file, known);
  return known;
}

/** The words of some code without its comments and its layout, and without the nodes that `isLeftOut`. */
export function normalisedWords(
  start: Node,
  file: Compared,
  parsing: Parsing,
  isLeftOut: (node: Node) => boolean,
): string[] {
  const { layout = {}, comments, literals } = parsing;
  const { text, root } = file;
  if (start.hasError && start.id !== root.id) return [start.text];
  const { keepsComments, isIdle } = layoutIn(file, layout);
  const words: string[] = [];
  const stack: [piece: Node | string, holder: string][] = [];
  const add = (pieces: (Node | string)[], holder: string): void => {
    for (const piece of pieces.reverse()) stack.push([piece, holder]);
  };
  add(start.id === root.id ? topLevelOf(root, text, parsing) : [start], start.type);
  for (let item = stack.pop(); item; item = stack.pop()) {
    const [node, holder] = item;
    if (typeof node === 'string') {
      words.push(node);
      continue;
    }
    if (isLeftOut(node)) continue;
    const { type } = node;
    const inner = layout.inside?.(node, holder, file);
    if (inner) stack.push([inner, holder]);
    else if (comments.includes(type)) {
      if (keepsComments || DIRECTIVE.test(node.text) || layout.directive?.test(node.text)) words.push(node.text.trim());
    } else if (isIdle?.(node) || (type === ',' && !layout.commaCounts?.test(holder) && isTrailingComma(node, text)))
      continue;
    else if (literals.includes(type)) words.push(layout.plainString?.(node.text) ?? node.text);
    else if (node.childCount === 0) words.push(node.text);
    else {
      words.push(`${type.replace('optional_parameter', 'required_parameter')}(`);
      add([...piecesOf(node, text, parsing), ')'], type);
    }
  }
  return words;
}

/**
 * A source file without its comments, its layout and its inline tests. Two versions for which this is the same are
 * the same program. Undefined if the file has no grammar.
 */
export function normalisedSyntax(
  reader: SourceReader,
  { path, text }: SourceFile,
  erasesTypes: boolean,
): string | undefined {
  const parsing = grammarParsingOf(path);
  return (
    parsing?.layout &&
    reader.withTree(path, text, (root) => {
      const tests = parsing.testSpans?.(root, text) ?? [];
      const isTest = (node: Node): boolean =>
        tests.some((span) => isWithin(node.startIndex, span) && node.endIndex <= span[1] && !node.isExtra);
      const words = normalisedWords(root, { text: withoutMarkup(path, text), root, erasesTypes }, parsing, isTest);
      return JSON.stringify([...markupOf(path, text), ...words]);
    })
  );
}
