import type { Node } from 'web-tree-sitter';
import { squeezed } from '../../util/source-text.js';
import type { Alterations } from './functions.js';
import type { Span } from './nodes.js';
import { firstLine, lastLine, spanOf } from './nodes.js';
import type { SourceReader } from './reader.js';
import type { ChangedCode } from './sites.js';
import { sitesOf, startOf, withSyntax } from './sites.js';

/** One small fault, put into one line. */
export interface Mutant {
  line: number;
  span: Span;
  original: string;
  replacement: string;
  /** What it does, in words. */
  change: string;
  /** The assertion that would notice it. */
  fix: string;
  /** The lowest is tried first. */
  rank: number;
}

const BOUNDARY = 'the result for a value exactly at the boundary';
const BOTH_WAYS = 'the result when this condition holds, and when it does not';
const ONE_SIDE = 'the result when only one side of this condition holds';
const EXACT = 'the exact value that is computed here';

const OPERATORS: [swaps: Record<string, string>, fix: string][] = [
  [{ '<': '<=', '<=': '<', '>': '>=', '>=': '>' }, BOUNDARY],
  [{ '&&': '||', '||': '&&', and: 'or', or: 'and' }, ONE_SIDE],
  [{ '===': '!==', '!==': '===', '==': '!=', '!=': '==' }, BOTH_WAYS],
  [{ '+': '-', '-': '+', '*': '/', '/': '*', '%': '*', '+=': '-=', '-=': '+=' }, EXACT],
];
const BOOLEANS: Record<string, string> = { true: 'false', false: 'true', True: 'False', False: 'True' };
type Candidate = Pick<Mutant, 'replacement' | 'fix' | 'rank'> & { change?: string };

function candidateOf(node: Node, isStatement: boolean, alterations: Alterations): Candidate | undefined {
  const { type, parent } = node;
  const { operations, numbers, choices, effects } = alterations.nodes;
  if (!node.isNamed && operations.test(parent?.type ?? '')) {
    const rank = OPERATORS.findIndex(([swaps]) => Object.hasOwn(swaps, type));
    const [swaps, fix = ''] = OPERATORS[rank] ?? [];
    // Joined texts cannot be subtracted.
    const joinsText = type.startsWith('+') && /["'`]/.test(parent?.text ?? '');
    return swaps && !joinsText ? { replacement: swaps[type] ?? '', fix, rank } : undefined;
  }
  if (Object.hasOwn(BOOLEANS, node.childCount === 0 ? node.text : '') && !/string/.test(type))
    return { replacement: BOOLEANS[node.text] ?? '', fix: 'what depends on this value', rank: 5 };
  if (numbers.test(type) && /^(?:0|[1-9]\d{0,14})$/.test(node.text))
    return { replacement: String(Number(node.text) + 1), fix: 'a result that depends on this exact number', rank: 6 };
  if (choices.test(parent?.type ?? '') && parent?.childForFieldName('condition')?.id === node.id && !/^let_/.test(type))
    return { replacement: alterations.negated(node.text), change: 'the condition is negated', fix: BOTH_WAYS, rank: 4 };
  return isStatement && effects.test(type) && firstLine(node) === lastLine(node)
    ? {
        replacement: alterations.disabled(node.text),
        change: 'the statement is left out',
        fix: 'the effect of this statement',
        rank: 7,
      }
    : undefined;
}

/** At most one mutant for each of some changed lines, and none in logging. */
export function mutantsOf(reader: SourceReader, code: ChangedCode, lines: ReadonlySet<number>): Mutant[] {
  const byLine = new Map<number, Mutant>();
  withSyntax(reader, code, (root, functions) => {
    const { alterations, probing } = functions;
    const sites = sitesOf(startOf(root, functions, code), functions, code.offsets);
    for (const site of sites.filter(({ kind }) => kind !== 'start')) {
      const stack = [site.node];
      for (let node = stack.pop(); node && alterations; node = stack.pop()) {
        if (
          alterations.logging.test(code.text.slice(node.startIndex, Math.min(node.endIndex, node.startIndex + 100))) ||
          /type/.test(node.type)
        )
          continue;
        const inner = new Set(probing.statementsIn?.(node).map(({ id }) => id));
        for (const child of node.children.toReversed()) if (child && !inner.has(child.id)) stack.push(child);
        const line = firstLine(node);
        const isStatement = site.kind === 'statement' && node.id === site.node.id;
        const candidate = lines.has(line) ? candidateOf(node, isStatement, alterations) : undefined;
        if (!candidate || candidate.rank >= (byLine.get(line)?.rank ?? Number.POSITIVE_INFINITY)) continue;
        const original = squeezed(node.text);
        byLine.set(line, {
          change: `${original} becomes ${candidate.replacement}`,
          ...candidate,
          line,
          span: spanOf(node),
          original,
        });
      }
    }
  });
  return [...byLine.values()].sort((a, b) => a.line - b.line);
}
