import type { Node } from 'web-tree-sitter';
import type { MutantKind } from '../../model/challenges.js';
import { filledIn, MUTANT_KINDS, ORIGINAL } from '../../model/challenges.js';
import { unique } from '../../util/collections.js';
import { countUpTo, lineFinder } from '../../util/source-text.js';
import type { Alterations } from './functions.js';
import { holdsStatements } from './functions.js';
import type { Span, TextEdit } from './nodes.js';
import { childrenOf, fieldsOf, firstLine, lastLine, spanOf } from './nodes.js';
import { patternFaults } from './pattern-faults.js';
import type { SourceReader } from './reader.js';
import type { ChangedCode } from './sites.js';
import { startOf, withSyntax } from './sites.js';
/** One small fault in a changed line. */
export interface Mutant {
  line: number;
  span: Span;
  /** `ORIGINAL` in it stands for the code that it replaces, so that it holds none of the user's text. */
  template: string;
  kind: MutantKind;
  /** What it does, in words. */
  change: string;
}

/** For each kind, the assertion that would notice it. The first are tried first. */
export const MUTANT_FIXES: Record<MutantKind, string> = {
  boundary: 'the result for a value exactly at the boundary',
  logic: 'the result when only one side of this condition holds',
  equality: 'the result when this condition holds, and when it does not',
  arithmetic: 'the exact value that is computed here',
  condition: 'the result when this condition holds, and when it does not',
  pattern: 'the result for a text that only one of the two patterns matches',
  call: 'a result that differs between the two calls',
  boolean: 'what depends on this value',
  number: 'a result that depends on this exact number',
  string: 'a result that depends on this exact string',
  statement: 'the effect of this statement',
};

const OPERATORS: [MutantKind, Record<string, string>][] = [
  ['boundary', { '<': '<=', '<=': '<', '>': '>=', '>=': '>' }],
  ['logic', { '&&': '||', '||': '&&', and: 'or', or: 'and' }],
  ['equality', { '===': '!==', '!==': '===', '==': '!=', '!=': '==' }],
  ['arithmetic', { '+': '-', '-': '+', '*': '/', '/': '*', '//': '*', '%': '*', '+=': '-=', '-=': '+=' }],
];
const BOOLEANS: Record<string, string> = { true: 'false', false: 'true', True: 'False', False: 'True' };
const STRING = /^([a-zA-Z]*#*)("{3}|'{3}|["'`])(.*)\2(#*)$/;
/** Nothing in these runs, or it only tells a tool or a browser something. */
const INERT =
  /type(?!of|_switch|_case|_conversion|_assertion|_cast)|import|^use_|decorator|annotation|attribute_item|^jsx_attribute|^comment/;
const MOST_OF_PATTERN = 12;

type Candidate = Pick<Mutant, 'template' | 'kind' | 'change'> & { span?: Span };

function ofPattern(pattern: string, start: number, isRaw: boolean): Candidate[] {
  return patternFaults(pattern, isRaw)
    .slice(0, MOST_OF_PATTERN)
    .map(({ span, replacement, change }) => ({
      kind: 'pattern',
      span: [start + span[0], start + span[1]],
      template: replacement,
      change: `the regular expression ${change}`,
    }));
}

function ofString(node: Node, text: string, { takesPattern }: Alterations): Candidate[] {
  const [, prefix = '', quote, content = '', end] = STRING.exec(node.text) ?? [];
  const { parent, startIndex } = node;
  const isValue =
    parent?.type !== 'expression_statement' &&
    !fieldsOf(parent as Node, 'key', 'source', 'tag').some(({ id }) => id === node.id);
  if (!quote || !isValue || childrenOf(node).some(({ type }) => /substitution|interpolation/.test(type))) return [];
  if (takesPattern.test(text.slice(Math.max(0, startIndex - 100), startIndex)))
    return ofPattern(
      content,
      startIndex + prefix.length + quote.length,
      /r/i.test(prefix) || node.type.startsWith('raw'),
    );
  // The empty string is part of every text, so a search for it would often change nothing.
  return [{ kind: 'string', template: `${prefix}${quote}mutant${quote}${end}`, change: 'a string is replaced' }];
}

function ofOperator({ type, parent }: Node): Candidate[] {
  const [kind, swaps] = OPERATORS.find(([, each]) => Object.hasOwn(each, type)) ?? [];
  // Joined or formatted texts cannot be subtracted.
  const isOfText = /^[+%]/.test(type) && /["'`]/.test(parent?.text ?? '');
  return kind && swaps && !isOfText
    ? [{ kind, template: swaps[type] ?? '', change: `${type} becomes ${swaps[type]}` }]
    : [];
}

/** The mutant of the comparison tries that boundary already. Only "more than none" differs from "more than one" in kind. */
const isBoundary = ({ text, previousSibling, nextSibling }: Node): boolean =>
  [previousSibling, nextSibling].some((next) => /^[<>]=?$/.test(next?.type ?? '')) &&
  !(text === '0' && previousSibling?.type === '>');

function ofWord(node: Node, { nodes, opposites }: Alterations): Candidate[] {
  const { text, type } = node;
  const swap = (kind: MutantKind, template = ''): Candidate[] => [
    { kind, template, change: `${text} becomes ${template}` },
  ];
  if (Object.hasOwn(BOOLEANS, text)) return swap('boolean', BOOLEANS[text]);
  if (nodes.numbers.test(type))
    return /^(?:0|[1-9]\d{0,14})$/.test(text) && !isBoundary(node) ? swap('number', String(Number(text) + 1)) : [];
  const opposite = opposites.find((pair) => pair.includes(text))?.find((name) => name !== text);
  const isCalled = [node.nextSibling, node.nextSibling ? null : node.parent?.nextSibling].some((next) =>
    /^argument/.test(next?.type ?? ''),
  );
  return opposite && isCalled ? swap('call', opposite) : [];
}

interface Place {
  node: Node;
  isStatement: boolean;
  /** Its strings are only wording. */
  isWording: boolean;
}

function candidatesOf({ node, isStatement, isWording }: Place, text: string, alterations: Alterations): Candidate[] {
  const { type, parent } = node;
  const { operations, strings, choices, effects } = alterations.nodes;
  if (!node.isNamed && operations.test(parent?.type ?? '')) return ofOperator(node);
  if (type === 'regex_pattern') return ofPattern(node.text, node.startIndex, true);
  if (node.isNamed && strings.test(type)) return isWording ? [] : ofString(node, text, alterations);
  const found = node.childCount === 0 && !/string|jsx_text/.test(type) ? ofWord(node, alterations) : [];
  const isCondition = choices.test(parent?.type ?? '') && parent?.childForFieldName('condition')?.id === node.id;
  // Negating a lone test for equality is the mutant of its operator over again.
  if (
    isCondition &&
    !/^let_/.test(type) &&
    !/^\(?[^&|=!]*[=!]==?[^&|=!]*$/.test(node.text.replace(/ (?:and|or) /, '&'))
  )
    found.push({ kind: 'condition', template: alterations.negated(ORIGINAL), change: 'the condition is negated' });
  if (
    isStatement &&
    effects.test(type) &&
    firstLine(node) === lastLine(node) &&
    !/string|^(?:if|match|for|while|loop)_/.test(node.firstNamedChild?.type ?? '')
  )
    found.push({ kind: 'statement', template: alterations.disabled(ORIGINAL), change: 'the statement is left out' });
  return found;
}

/** The mutants of a part's changed lines, the most telling kinds first. There are none in logging. */
export function mutantsOf(reader: SourceReader, code: ChangedCode): Mutant[] {
  const lines = unique(code.offsets.map(lineFinder(code.text)));
  const hasLine = (first: number, last: number): boolean => countUpTo(lines, last) > countUpTo(lines, first - 1);
  const mutants: Mutant[] = [];
  withSyntax(reader, code, (root, functions) => {
    const { alterations, probing, types, nameOf } = functions;
    const start = startOf(root, functions, code);
    const stack: Place[] = [
      { node: (code.node && start.childForFieldName('body')) || start, isStatement: false, isWording: false },
    ];
    for (let place = stack.pop(); place && alterations; place = stack.pop()) {
      const { node } = place;
      const head =
        node.id === root.id ? '' : code.text.slice(node.startIndex, Math.min(node.endIndex, node.startIndex + 100));
      // A function with a name is a part of its own.
      const isOtherPart = !code.node && node.isNamed && types.includes(node.type) && nameOf(node);
      const holdsOthers = probing.statementsIn?.(node) ?? [];
      const isLogging = holdsOthers.length === 0 && alterations.logging.test(head);
      if (!hasLine(firstLine(node), lastLine(node)) || isOtherPart || isLogging || INERT.test(node.type)) continue;
      const statements = new Set(holdsOthers.map(({ id }) => id));
      const isWording =
        place.isWording || (!holdsStatements(node) && node.type !== 'statement_list' && alterations.wording.test(head));
      for (const child of node.children.toReversed())
        if (child) stack.push({ node: child, isStatement: statements.has(child.id), isWording });
      const line = firstLine(node);
      for (const candidate of hasLine(line, line) ? candidatesOf(place, code.text, alterations) : [])
        mutants.push({ span: spanOf(node), ...candidate, line });
    }
  });
  return mutants.sort((a, b) => MUTANT_KINDS.indexOf(a.kind) - MUTANT_KINDS.indexOf(b.kind));
}

export const editOfMutant = ({ span, template }: Mutant, text: string): TextEdit => [
  span,
  filledIn(template, text.slice(...span)),
];
