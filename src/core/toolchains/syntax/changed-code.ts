import type { Node } from 'web-tree-sitter';
import { memo } from '../../util/collections.js';
import { addedLines } from '../../util/line-diff.js';
import { countUpTo, withoutCommonItems } from '../../util/source-text.js';
import { grammarParsingOf } from '../table.js';
import type { Span } from './language.js';
import { childrenOf, type Functions, isWithin, nodesOf, type Source, spanOf } from './language.js';
import { ownTexts, withoutComments } from './lookup.js';
import { normalisedNode } from './normalised.js';
import type { SourceReader } from './reader.js';

/** A function whose code differs from the base's. */
export interface ChangedFunction {
  name: string;
  span: Span;
  line: number;
  /** The base had no function of this name in this file. */
  isAdded: boolean;
  /** Its code without its name, to recognise it elsewhere. */
  code: string;
}

export interface ChangedSource {
  path: string;
  before: string;
  text: string;
  functions: readonly ChangedFunction[];
}

export interface NamedFunction {
  node: Node;
  name: string;
}

/** The part of a statement that is outside its inner statements, such as the condition of an `if`. */
export interface Statement {
  node: Node;
  /** Its changed lines. */
  lines: number[];
}

/** A changed file of the program, without its tests. Its nodes live only for as long as `withChangedCode` runs. */
export interface ChangedCode {
  root: Node;
  source: Source;
  functions: Functions;
  all: NamedFunction[];
  changed: NamedFunction[];
  added: NamedFunction[];
  /** The changed statements inside functions. */
  statements(): Statement[];
}

export const firstLine = (node: Node): number => node.startPosition.row + 1;
export const lastLine = (node: Node): number => node.endPosition.row + 1;

const isTest = ({ testSpans }: Source, node: Node): boolean =>
  testSpans?.some((span) => isWithin(node.startIndex, span)) === true;

function functionsOf(root: Node, source: Source, { types, nameOf }: Functions): NamedFunction[] {
  return nodesOf(root, ...types).flatMap((node) => {
    const name = node.isNamed ? nameOf(node) : undefined;
    return name === undefined || isTest(source, node) ? [] : [{ node, name }];
  });
}

/** What became of a file's functions. `gone` has the code of those that it lost. Undefined if no grammar reads it. */
export function compareFunctions(
  reader: SourceReader,
  { path, before, text }: Omit<ChangedSource, 'functions'>,
): { changed: ChangedFunction[]; gone: string[]; differsOutside: boolean } | undefined {
  const parsing = grammarParsingOf(path);
  const [old, source] = [reader.read(path, before), reader.read(path, text)];
  const functions = parsing?.functions;
  if (!functions || !old || !source) return undefined;
  const sideOf = (root: Node, whole: string, read: Source) => {
    const named = functionsOf(root, read, functions);
    const ids = new Set(named.map(({ node }) => node.id));
    const texts = ownTexts(
      whole,
      named.map(({ node }) => spanOf(node)),
    );
    const codeOf = (start: Node): string =>
      normalisedNode(
        start,
        { text: whole, root, erasesTypes: true },
        parsing,
        (node) => ids.has(node.id) || isTest(read, node) || node.id === start.childForFieldName('name')?.id,
      );
    return { all: named.map((each, at) => ({ ...each, text: `${each.name} ${texts[at]}` })), codeOf };
  };
  return reader.withTree(path, before, (oldRoot) =>
    reader.withTree(path, text, (root) => {
      const sides = [sideOf(oldRoot, before, old), sideOf(root, text, source)] as const;
      // Most functions have the same text, and need no closer look.
      const [had = [], has = []] = withoutCommonItems(sides[0].all, sides[1].all, (each) => each.text).map((some, at) =>
        some.map((each) => ({ ...each, code: sides[at]?.codeOf(each.node) ?? '' })),
      );
      const [edited, changed] = withoutCommonItems(had, has, ({ name, code }) => `${name} ${code}`);
      const [gone, added] = withoutCommonItems(edited, changed, ({ name }) => name);
      const isAdded = new Set(added);
      return {
        changed: changed.map((each) => ({
          name: each.name,
          span: spanOf(each.node),
          line: firstLine(each.node),
          isAdded: isAdded.has(each),
          code: each.code,
        })),
        gone: gone.map(({ code }) => code),
        differsOutside: sides[0].codeOf(oldRoot) !== sides[1].codeOf(root),
      };
    }),
  );
}

function changedStatements(root: Node, source: Source, functions: Functions, file: ChangedSource): Statement[] {
  const { alterations, types, probe } = functions;
  const codeLines = withoutComments(source).split('\n');
  // A line of nothing but brackets does nothing by itself.
  const changed = [...addedLines(file.before, file.text)].filter((line) =>
    /[^\s{}()[\];,]/.test(codeLines[line - 1] ?? ''),
  );
  const found = new Map<number, Statement>();
  const stack = [{ node: root, rows: changed, owner: undefined as Node | undefined, canRun: false }];
  const innerLines = new Map<number, Set<number>>();
  for (let next = stack.pop(); next && alterations; next = stack.pop()) {
    const { node, rows } = next;
    const canRun = types.includes(node.type) ? probe(node, { path: '""', number: 0 }, file).length > 0 : next.canRun;
    const inner = new Set(canRun ? alterations.statementsIn(node).map(({ id }) => id) : []);
    for (const child of childrenOf(node)) {
      const [first, last] = [firstLine(child), lastLine(child)];
      const own = rows.slice(countUpTo(rows, first - 1), countUpTo(rows, last));
      if (own.length === 0 || isTest(source, child)) continue;
      if (inner.has(child.id)) {
        found.set(child.id, { node: child, lines: own });
        const taken = next.owner && memo(innerLines, next.owner.id, () => new Set());
        for (const line of own) taken?.add(line);
      }
      stack.push({ node: child, rows: own, owner: inner.has(child.id) ? child : next.owner, canRun });
    }
  }
  return [...found.values()]
    .map(({ node, lines }) => ({
      node,
      lines: lines.filter((line) => line === firstLine(node) || !innerLines.get(node.id)?.has(line)),
    }))
    .filter(({ lines }) => lines.length > 0)
    .sort((a, b) => a.node.startIndex - b.node.startIndex);
}

/** Undefined if the file's language has no grammar, or the file cannot be parsed. */
export function withChangedCode<T>(
  reader: SourceReader,
  file: ChangedSource,
  use: (code: ChangedCode) => T,
): T | undefined {
  const { path, text } = file;
  const [functions, source] = [grammarParsingOf(path)?.functions, reader.read(path, text)];
  if (!functions || !source) return undefined;
  const parts = new Map(file.functions.map((each) => [String(each.span), each]));
  return reader.withTree(path, text, (root) => {
    const all = functionsOf(root, source, functions);
    const changed = all.filter(({ node }) => parts.has(String(spanOf(node))));
    const added = changed.filter(({ node }) => parts.get(String(spanOf(node)))?.isAdded);
    const statements = (): Statement[] => changedStatements(root, source, functions, file);
    return use({ root, source, functions, all, changed, added, statements });
  });
}

/** A function's own `return` statements, without those of the functions inside it. */
export function returnsOf(node: Node, { types, closures = [] }: Functions): Node[] {
  const inner = nodesOf(node, ...types, ...closures).filter(({ id, isNamed }) => isNamed && id !== node.id);
  return nodesOf(node, 'return_statement', 'return_expression').filter(
    ({ startIndex }) => !inner.some((other) => isWithin(startIndex, spanOf(other))),
  );
}
