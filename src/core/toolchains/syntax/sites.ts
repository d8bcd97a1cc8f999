// The places at which a run can show that it got to some changed code.

import type { Node } from 'web-tree-sitter';
import { countUpTo } from '../../util/source-text.js';
import { grammarParsingOf } from '../table.js';
import type { Functions } from './functions.js';
import type { SourceFile, Span } from './nodes.js';
import { childrenOf } from './nodes.js';
import type { SourceReader } from './reader.js';

/** The changed code of one part. */
export interface ChangedCode extends SourceFile {
  /** Of its function. Undefined for the code outside the file's functions. */
  node: Span | undefined;
  /** Where it differs from the base's, in their order. */
  offsets: readonly number[];
}

export interface Site {
  /** `start` is the function or the file itself. */
  kind: 'start' | 'statement' | 'arm';
  node: Node;
  /** Those of the changed offsets that are in no inner site. */
  offsets: number[];
}

/** The trees live only for as long as `use` runs. Undefined if the file cannot be parsed. */
export function withSyntax<T>(
  reader: SourceReader,
  { path, text }: SourceFile,
  use: (root: Node, functions: Functions) => T,
): T | undefined {
  const functions = grammarParsingOf(path)?.functions;
  return functions && reader.withTree(path, text, (root) => use(root, functions));
}

export function startOf(root: Node, { types }: Functions, { node: span }: Pick<ChangedCode, 'node'>): Node {
  let node = span ? root.descendantForIndex(...span) : null;
  while (node && !(node.isNamed && types.includes(node.type))) node = node.parent;
  return node ?? root;
}

/** The sites that hold some changed code, each before those inside it. */
export function sitesOf(start: Node, { probing }: Functions, offsets: readonly number[]): Site[] {
  const sites: Site[] = [{ kind: 'start', node: start, offsets: [] }];
  const owners = new Map(offsets.map((offset) => [offset, sites[0]]));
  const stack = [{ node: start, inside: offsets }];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { node, inside } = next;
    if (probing.compiled?.test(node.type)) continue;
    const [statements, arms] = [probing.statementsIn?.(node), probing.armsOf?.(node)].map(
      (nodes = []) => new Set(nodes.map(({ id }) => id)),
    );
    for (const child of childrenOf(node)) {
      const own = inside.slice(countUpTo(inside, child.startIndex - 1), countUpTo(inside, child.endIndex - 1));
      if (own.length === 0) continue;
      const kind = statements?.has(child.id) ? 'statement' : arms?.has(child.id) ? 'arm' : undefined;
      if (kind) sites.push({ kind, node: child, offsets: [] });
      if (kind) for (const offset of own) owners.set(offset, sites.at(-1));
      stack.push({ node: child, inside: own });
    }
  }
  for (const [offset, site] of owners) site?.offsets.push(offset);
  return sites
    .filter((site) => site.offsets.length > 0 || offsets.length === 0)
    .sort((a, b) => a.node.startIndex - b.node.startIndex);
}
