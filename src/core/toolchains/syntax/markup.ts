// Files that have their code in blocks, among markup.

import { blanked } from '../../util/source-text.js';
import { grammarParsingOf } from '../table.js';
import type { Span } from './nodes.js';
import { withReplaced } from './nodes.js';

/** What lies around the blocks. There is none in a file that is all code. */
export function markupIn(path: string, text: string): Span[] {
  const blocks = grammarParsingOf(path)?.codeIn?.(text);
  const edges = blocks ? [0, ...blocks.flat(), text.length] : [];
  return edges.flatMap((start, at): Span[] => (at % 2 === 0 ? [[start, edges[at + 1] ?? start]] : []));
}

export const markupOf = (path: string, text: string): string[] =>
  markupIn(path, text).map((span) => text.slice(...span));

/** The code at its own offsets. */
export const withoutMarkup = (path: string, text: string): string =>
  withReplaced(
    text,
    markupIn(path, text).map((span) => [span, blanked(text.slice(...span))]),
  );
