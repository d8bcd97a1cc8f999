// Several faults in one text, each behind a switch, so that one build serves them all.

import { groupBy } from '../../util/collections.js';
import type { Mark } from './functions.js';
import type { SourceFile, Span, TextEdit } from './nodes.js';
import { atStartOfBody, withReplaced } from './nodes.js';
import type { SourceReader } from './reader.js';
import { startOf, withSyntax } from './sites.js';

/** A fault in one function. Variants are counted from 1. */
export interface Variant {
  number: number;
  node: Span;
  edits: readonly TextEdit[];
  /** What its probe needs outside the function, which is the same for all the faults of a file. */
  support: readonly TextEdit[];
}

export interface Switched {
  text: string;
  /** The variants that it holds. */
  numbers: number[];
  /** The variant that a line of it belongs to. */
  variantAt(line: number): number | undefined;
}

/** Undefined if the language has no switch. A fault that reaches outside its function's body is left out. */
export function switched(
  reader: SourceReader,
  file: SourceFile,
  variants: readonly Variant[],
  mark: Mark,
): Switched | undefined {
  const { text } = file;
  return withSyntax(reader, file, (root, functions) => {
    const switching = functions.alterations?.switching;
    if (!switching) return undefined;
    const [edits, held]: [TextEdit[], Variant[]] = [[], []];
    for (const same of groupBy(variants, ({ node }) => String(node)).values()) {
      const node = startOf(root, functions, same[0] as Variant);
      const [start, after] = [switching.startOf(node), text.slice(node.endIndex)];
      const branches = same.flatMap((variant) => {
        const altered = withReplaced(text, variant.edits);
        if (start === undefined || !altered.startsWith(text.slice(0, start)) || !altered.endsWith(after)) return [];
        held.push(variant);
        const own = altered.slice(start, altered.length - after.length);
        return `\n/*fable ${variant.number}*/${switching.branch(variant.number, own, node, mark)}`;
      });
      if (branches.length > 0)
        edits.push(...atStartOfBody(node, `${switching.prelude(mark)}${branches.join('')}\n/*fable */`));
    }
    const support = [
      ...(held.find((each) => each.support.length > 0)?.support ?? []),
      ...(switching.support?.(root, mark, file) ?? []),
    ];
    const made = withReplaced(text, [...edits, ...support]);
    const lines = made.split('\n');
    return {
      text: made,
      numbers: held.map(({ number }) => number),
      variantAt: (line) =>
        Number(
          lines
            .slice(0, line)
            .findLast((each) => each.startsWith('/*fable '))
            ?.match(/^\/\*fable (\d*)/)?.[1],
        ) || undefined,
    };
  });
}
