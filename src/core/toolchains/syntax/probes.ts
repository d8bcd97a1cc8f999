import type { Node } from 'web-tree-sitter';
import { squeezed } from '../../util/source-text.js';
import { languageOf } from '../table.js';
import {
  type Functions,
  insertion,
  isWithin,
  nodesOf,
  type Source,
  type Span,
  spanOf,
  withReplaced,
} from './language.js';
import { ownTexts, withoutComments } from './lookup.js';
import type { SourceReader } from './reader.js';

/** Some changed code, and the number of the folder that it makes when it runs. */
export interface Probe {
  number: number;
  /** Undefined for the code outside the file's functions. */
  functionName: string | undefined;
}

function functionsOf(
  root: Node,
  source: Source,
  { types, nameOf }: Functions,
): { node: Node; name: string; text: string }[] {
  const named = nodesOf(root, ...types).flatMap((node) => {
    const name = nameOf(node);
    const isTest = source.testSpans?.some((span) => isWithin(node.startIndex, span));
    return name === undefined || isTest ? [] : [{ node, name, span: spanOf(node) }];
  });
  const texts = ownTexts(
    withoutComments(source),
    named.map(({ span }) => span),
  );
  return named.map(({ node, name }, at) => ({ node, name, text: squeezed(`${name} ${texts[at]}`) }));
}

/**
 * A file in which each function that differs from `before` reports that it ran. If none differs, the file itself does.
 * Undefined if its language has no probes.
 */
export function withProbes(
  reader: SourceReader,
  file: { path: string; before: string; text: string },
  marks: { first: number; pathOf(number: number): string },
): { text: string; probes: Probe[] } | undefined {
  const { path, before, text } = file;
  const parsing = languageOf(path)?.parsing;
  const [old, source] = [reader.read(path, before), reader.read(path, text)];
  if (!parsing || !('grammarOf' in parsing) || !old || !source) return undefined;
  const { functions } = parsing;
  const had = new Set(
    reader.withTree(path, before, (root) => functionsOf(root, old, functions).map((each) => each.text)),
  );
  return reader.withTree(path, text, (root) => {
    const all = functionsOf(root, source, functions);
    const changed = all.filter((each) => !had.has(each.text));
    const markOf = (number: number): { path: string; number: number } => ({
      number,
      path: JSON.stringify(marks.pathOf(number)),
    });
    const edits: [Span, string][] = [];
    const probes: Probe[] = [];
    for (const { node, name } of changed) {
      const number = marks.first + probes.length;
      const own = functions.probe(node, markOf(number), file);
      if (own.length > 0) probes.push({ number, functionName: name });
      edits.push(...own);
    }
    if (probes.length === 0) {
      const mark = markOf(marks.first);
      const last = functions.probeOfFile?.(mark, path);
      edits.push(
        ...(last
          ? [insertion(text.length, `\n${last}\n`)]
          : all.flatMap(({ node }) => functions.probe(node, mark, file))),
      );
      if (edits.length === 0) return undefined;
      probes.push({ number: marks.first, functionName: undefined });
    }
    edits.push(
      ...(functions.support?.(
        root,
        probes.map(({ number }) => number),
      ) ?? []),
    );
    return { text: withReplaced(text, edits), probes };
  });
}
