// Where one test that does not compile stops its neighbours, it is taken out, so that they run and stand on their own.

import type { Node } from 'web-tree-sitter';
import { blanked } from '../util/source-text.js';
import type { CompileError } from './syntax/language.js';
import { enclosingFinder, withoutComments } from './syntax/lookup.js';
import type { Span } from './syntax/nodes.js';
import { isWithin, withReplaced } from './syntax/nodes.js';
import type { SourceReader } from './syntax/reader.js';

export interface Pruned {
  /** Every line keeps its number. */
  text: string;
  /** The code that needs what the base lacks, with the names of the tests around it. */
  unbuilt: string;
}

/** A file without the test code that some errors are in. Undefined if none of them is in code that can go. */
export function pruned(
  reader: SourceReader,
  file: { path: string; text: string; isAllTests: boolean },
  errors: readonly CompileError[],
): Pruned | undefined {
  const { path, text, isAllTests } = file;
  const source = reader.read(path, text);
  const compiling = source?.language.compiling;
  if (!source || !compiling) return undefined;
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1), text.length + 1];
  const spanAt = (root: Node, { line, column }: CompileError): Span | undefined => {
    // A column may count bytes, so it can lie past the end of its line.
    const [start = text.length, next = 0] = lineStarts.slice(line - 1, line + 1);
    const offset = Math.min(start + (column ? column - 1 : text.slice(start, next).search(/\S/)), next - 2);
    if (offset < 0 || !(isAllTests || source.testSpans?.some((span) => isWithin(offset, span)))) return undefined;
    // A doctest is compiled by itself, and stops no other.
    if (source.comments.some(({ at, text: comment }) => isWithin(offset, [at, at + comment.length + 1])))
      return undefined;
    for (let node = root.descendantForIndex(offset); node; node = node.parent) {
      const span = compiling.removable(node, text);
      if (span) return span;
    }
    return undefined;
  };
  const removals = reader.withTree(path, text, (root) =>
    errors.flatMap((error) => {
      const span = spanAt(root, error);
      return span ? [{ span, isBlamed: !error.isAboutUnused }] : [];
    }),
  );
  // What is left unused may be used again once the real errors are gone, or may go with them.
  const chosen = removals?.some(({ isBlamed }) => isBlamed) ? removals.filter(({ isBlamed }) => isBlamed) : removals;
  if (!chosen?.length) return undefined;
  const [code, testsAround] = [withoutComments(source), enclosingFinder(source.tests)];
  const unbuilt = chosen
    .filter(({ isBlamed }) => isBlamed)
    .flatMap(({ span }) => [...testsAround(span[0]).map(({ name }) => `"${name}"`), code.slice(...span)]);
  return {
    text: withReplaced(
      text,
      chosen.map(({ span }) => [span, blanked(text.slice(...span))]),
    ),
    unbuilt: unbuilt.join('\n'),
  };
}
