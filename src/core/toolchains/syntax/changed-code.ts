import type { Node } from 'web-tree-sitter';
import { memo } from '../../util/collections.js';
import { addedRows } from '../../util/row-diff.js';
import { cancel, countUpTo, squeezed } from '../../util/source-text.js';
import { languageOf } from '../table.js';
import { childrenOf, type Functions, isWithin, nodesOf, type Source, spanOf } from './language.js';
import { ownTexts, withoutComments } from './lookup.js';
import type { SourceReader } from './reader.js';

export interface ChangedSource {
  path: string;
  before: string;
  text: string;
}

export interface NamedFunction {
  node: Node;
  name: string;
  /** Its name and code, without the named functions inside it. */
  text: string;
}

/** The part of a statement that is outside its inner statements, such as the condition of an `if`. */
export interface Statement {
  node: Node;
  /** Its changed rows. */
  rows: number[];
}

/** A changed file of the program, without its tests. Its nodes live only for as long as `withChangedCode` runs. */
export interface ChangedCode {
  root: Node;
  source: Source;
  functions: Functions;
  all: NamedFunction[];
  changed: NamedFunction[];
  /** The changed ones whose names the file did not have. */
  added: NamedFunction[];
  /** The changed statements inside functions. */
  statements(): Statement[];
}

export const firstRow = (node: Node): number => node.startPosition.row + 1;
export const lastRow = (node: Node): number => node.endPosition.row + 1;

const isTest = ({ testSpans }: Source, node: Node): boolean =>
  testSpans?.some((span) => isWithin(node.startIndex, span)) === true;

function functionsOf(root: Node, source: Source, { types, nameOf }: Functions): NamedFunction[] {
  const named = nodesOf(root, ...types).flatMap((node) => {
    const name = node.isNamed ? nameOf(node) : undefined;
    return name === undefined || isTest(source, node) ? [] : [{ node, name, span: spanOf(node) }];
  });
  const texts = ownTexts(
    withoutComments(source),
    named.map(({ span }) => span),
  );
  return named.map(({ node, name }, at) => ({ node, name, text: squeezed(`${name} ${texts[at]}`) }));
}

function changedStatements(root: Node, source: Source, functions: Functions, file: ChangedSource): Statement[] {
  const { alterations, types, probe } = functions;
  const codeRows = withoutComments(source).split('\n');
  // A row of nothing but brackets does nothing by itself.
  const changed = [...addedRows(file.before, file.text)].filter((row) =>
    /[^\s{}()[\];,]/.test(codeRows[row - 1] ?? ''),
  );
  const found = new Map<number, Statement>();
  const stack = [{ node: root, rows: changed, owner: undefined as Node | undefined, canRun: false }];
  const innerRows = new Map<number, Set<number>>();
  for (let next = stack.pop(); next && alterations; next = stack.pop()) {
    const { node, rows } = next;
    const canRun = types.includes(node.type) ? probe(node, { path: '""', number: 0 }, file).length > 0 : next.canRun;
    const inner = new Set(canRun ? alterations.statementsIn(node).map(({ id }) => id) : []);
    for (const child of childrenOf(node)) {
      const [first, last] = [firstRow(child), lastRow(child)];
      const own = rows.slice(countUpTo(rows, first - 1), countUpTo(rows, last));
      if (own.length === 0 || isTest(source, child)) continue;
      if (inner.has(child.id)) {
        found.set(child.id, { node: child, rows: own });
        const taken = next.owner && memo(innerRows, next.owner.id, () => new Set());
        for (const row of own) taken?.add(row);
      }
      stack.push({ node: child, rows: own, owner: inner.has(child.id) ? child : next.owner, canRun });
    }
  }
  return [...found.values()]
    .map(({ node, rows }) => ({
      node,
      rows: rows.filter((row) => row === firstRow(node) || !innerRows.get(node.id)?.has(row)),
    }))
    .filter(({ rows }) => rows.length > 0)
    .sort((a, b) => a.node.startIndex - b.node.startIndex);
}

/** Undefined if the file's language has no grammar, or the file cannot be parsed. */
export function withChangedCode<T>(
  reader: SourceReader,
  file: ChangedSource,
  use: (code: ChangedCode) => T,
): T | undefined {
  const { path, before, text } = file;
  const parsing = languageOf(path)?.parsing;
  const [old, source] = [reader.read(path, before), reader.read(path, text)];
  if (!parsing || !('grammarOf' in parsing) || !old || !source) return undefined;
  const { functions } = parsing;
  const had = reader.withTree(path, before, (root) => functionsOf(root, old, functions)) ?? [];
  return reader.withTree(path, text, (root) => {
    const all = functionsOf(root, source, functions);
    const [gone, changed] = cancel(had, all, (each) => each.text);
    const [, added] = cancel(gone, changed, ({ name }) => name);
    const statements = (): Statement[] => changedStatements(root, source, functions, file);
    return use({ root, source, functions, all, changed, added, statements });
  });
}

/** A function's own `return` statements, without those of the functions inside it. */
export function returnsOf(node: Node, { types }: Functions): Node[] {
  const inner = nodesOf(node, ...types, 'closure_expression').filter(({ id, isNamed }) => isNamed && id !== node.id);
  return nodesOf(node, 'return_statement', 'return_expression').filter(
    ({ startIndex }) => !inner.some((other) => isWithin(startIndex, spanOf(other))),
  );
}
