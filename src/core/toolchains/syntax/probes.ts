import type { Node } from 'web-tree-sitter';
import { unique } from '../../util/collections.js';
import { lineFinder } from '../../util/source-text.js';
import { Edits } from './edits.js';
import type { Mark } from './functions.js';
import { withSupport } from './functions.js';
import type { SourceFile, Span } from './nodes.js';
import { isWithin, nodesOf, spanOf, withReplaced } from './nodes.js';
import type { SourceReader } from './reader.js';
import type { ChangedCode, Site } from './sites.js';
import { sitesOf, startOf, withSyntax } from './sites.js';
export interface Probe<Code> {
  number: number;
  code: Code;
  /** `nearby` is another function of the file, for code in which no probe can run. */
  kind: Site['kind'] | 'nearby';
  lines: number[];
  span: Span;
}

/** Past this many, the start of a function stands for all of its statements. */
const MOST_PROBES = 2000;

/** Whether some changed code is in a node that the compiler expands, such as a macro's braces. */
function isInMacro(root: Node, { offsets }: ChangedCode): boolean {
  const macros = nodesOf(root, 'macro_invocation', 'macro_definition').filter(({ text }) => /\bfn\b|=>/.test(text));
  return offsets.some((offset) => macros.some((node) => isWithin(offset, spanOf(node))));
}

/** One file, with a probe wherever some parts have changed code. */
export function withProbes<Code extends ChangedCode>(
  reader: SourceReader,
  file: SourceFile,
  parts: readonly Code[],
  { folder, first, isInMemory }: Omit<Mark, 'number'>,
): { text: string; probes: Probe<Code>[] } {
  const probes: Probe<Code>[] = [];
  const text = withSyntax(reader, file, (root, functions) => {
    const { probing } = functions;
    const lineOf = lineFinder(file.text);
    const wanted = parts.flatMap((code): (Pick<Probe<Code>, 'code' | 'kind'> & Omit<Site, 'kind'>)[] => {
      const start = startOf(root, functions, code);
      if (!code.node && !probing.load)
        return isInMacro(root, code)
          ? []
          : nodesOf(root, ...functions.types).map((node) => ({ code, kind: 'nearby', node, offsets: [] }));
      // A function that takes no probe at its start takes none at all.
      if (code.node && probing.entry(start, { folder, first, number: 0 }, file).length === 0) return [];
      return sitesOf(start, functions, first < MOST_PROBES ? code.offsets : []).map((site) => ({ ...site, code }));
    });
    const edits = new Edits();
    const isStart = ({ kind }: (typeof wanted)[number]): number => Number(kind === 'start' || kind === 'nearby');
    // The body of a function can be an arm that starts where that function's own probe goes.
    wanted.sort(
      (a, b) => a.node.startIndex - b.node.startIndex || b.node.endIndex - a.node.endIndex || isStart(a) - isStart(b),
    );
    for (const { code, kind, node, offsets } of wanted) {
      const mark = { folder, first, number: first + probes.length };
      const put =
        kind === 'statement' || kind === 'arm' ? probing[kind] : node.id === root.id ? probing.load : probing.entry;
      if (edits.add(put?.(node, mark, file) ?? []))
        probes.push({ number: mark.number, code, kind, lines: unique(offsets.map(lineOf)), span: spanOf(node) });
    }
    const last = { folder, first, isInMemory, number: first + probes.length - 1 };
    return probes.length > 0 ? withReplaced(file.text, withSupport(functions, root, last, file, edits.all)) : file.text;
  });
  return { text: text ?? file.text, probes };
}
