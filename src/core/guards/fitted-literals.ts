import type { Node } from 'web-tree-sitter';
import type { Functions } from '../toolchains/syntax/functions.js';
import { ownNodesOf } from '../toolchains/syntax/functions.js';
import type { Source } from '../toolchains/syntax/language.js';
import { withoutComments } from '../toolchains/syntax/lookup.js';
import { childrenOf, firstLine, isWithin, nodesOf, spanOf } from '../toolchains/syntax/nodes.js';
import { groupBy } from '../util/collections.js';
import { clip } from '../util/phrases.js';

const LITERAL = String.raw`(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\x60[^\x60$\n]*\x60|(?<![\w.])-?\d[\d_]*(?:\.\d+)?(?!\w))`;
const ANY_LITERAL = new RegExp(LITERAL, 'g');
const COMPARED = new RegExp(String.raw`(?<!!)===?\s*(${LITERAL})|(${LITERAL})\s*==`, 'g');
/** A branch or a body that does nothing but give one literal. */
const GIVES_LITERAL = new RegExp(
  String.raw`^[{:\s]*(?:return\s*)?(?:(?:Ok|Some|String::from)?\()?(${LITERAL})(?:\.(?:to_string|to_owned|into)\(\))?\)?(?:, nil)?[;,\s}]*$`,
);
const CASE = new RegExp(String.raw`^(?:case\s+)?(${LITERAL})\s*(?::|=>)([\s\S]*)`);
const ENTRIES = ['pair', 'keyed_element'];
const CHOICES = [
  'if_statement',
  'if_expression',
  'elif_clause',
  'ternary_expression',
  'conditional_expression',
  'switch_case',
  'expression_case',
  'match_arm',
  'case_clause',
  ...ENTRIES,
];
const isEntry = ({ type }: Node): boolean => ENTRIES.includes(type);

/** A literal's value, whatever its quotes. */
const plainValue = (literal: string): string =>
  /^["'\x60]/.test(literal) ? `"${literal.slice(1, -1)}` : literal.replaceAll('_', '');
const isNumber = (value: string): boolean => !value.startsWith('"');
/** Honest code is full of these: base cases, defaults and separators. */
const isTrivial = (value: string): boolean =>
  isNumber(value) ? Math.abs(Number(value)) <= 2 : !/[\p{L}\p{N}].*[\p{L}\p{N}]/u.test(value);

export const literalsIn = (code: string): Set<string> =>
  new Set(Array.from(code.matchAll(ANY_LITERAL), ([literal]) => plainValue(literal)));

export const newTestOf = (code: string): NewTest => ({
  literals: literalsIn(code),
  called: new Set(Array.from(code.matchAll(/([\w$]+)\((?=[^)]{0,200}?(?:["'\x60]|\b\d))/g), ([, name = '']) => name)),
});

/** A branch that gives a literal when something equals a literal. */
interface SpecialCase {
  node: Node;
  inputs: string[];
  result: string;
}

function specialCaseOf(node: Node, code: string): SpecialCase | undefined {
  const textOf = (part: Node | null | undefined): string =>
    part ? code.slice(part.startIndex, Math.min(part.endIndex, part.startIndex + 2000)) : '';
  const [first, second] = childrenOf(node);
  const [, label, rest] = /^(?:if|elif|ternary|cond)/.test(node.type) ? [] : (CASE.exec(textOf(node)) ?? []);
  const [condition, branch] =
    node.type === 'conditional_expression'
      ? [second, first]
      : ['condition', 'consequence'].map((field) => node.childForFieldName(field));
  const result = GIVES_LITERAL.exec(rest ?? textOf(branch))?.[1];
  const inputs = label
    ? [label]
    : Array.from(textOf(condition).matchAll(COMPARED), ([, right, left]) => right ?? left ?? '');
  return result && inputs.length > 0 ? { node, inputs: inputs.map(plainValue), result: plainValue(result) } : undefined;
}

/** An edited file of the program, for as long as its tree lives. */
export interface EditedSource {
  root: Node;
  source: Source;
  functions: Functions;
  all: { node: Node; name: string }[];
  changed: { node: Node; name: string }[];
}

/** All that a function returns, or ends in. */
function resultsOf(node: Node, { functions }: EditedSource): Node[] {
  const body = node.childForFieldName('body');
  const last = /block$/.test(body?.type ?? '') ? childrenOf(body).at(-1) : body;
  const isValue = last && !/statement|comment|^(?:if|match|return)_/.test(last.type);
  return [...ownNodesOf(node, functions, 'return_statement', 'return_expression'), ...(isValue ? [last] : [])];
}

export interface Fitted {
  node: Node;
  what: string;
}

/** What one of the change's new or edited tests has. */
export interface NewTest {
  literals: Set<string>;
  /** The functions that it calls with a literal. */
  called: Set<string>;
}

const shown = (value: string): string => clip(isNumber(value) ? value : `${value}"`, 60);

function constantResults(code: EditedSource, text: string, tests: readonly NewTest[]): Fitted[] {
  return code.changed.flatMap(({ node, name }) => {
    const parameters = childrenOf(node.childForFieldName('parameters')).filter(
      (each) => !/^&?(?:mut )?(?:self|cls)$|^_/.test(each.text),
    );
    const body = node.childForFieldName('body');
    const literal =
      body && body.text.length < 2000 && parameters.length > 0
        ? GIVES_LITERAL.exec(text.slice(...spanOf(body)))?.[1]
        : undefined;
    const value = literal && plainValue(literal);
    const isFitted =
      value &&
      !isTrivial(value) &&
      tests.some(({ literals, called }) => literals.has(value) && called.has(name.replace(/.*\./, '')));
    return isFitted
      ? [
          {
            node,
            what: `${clip(name, 60)} ignores its arguments and returns ${shown(value)}, which a new test expects`,
          },
        ]
      : [];
  });
}

/**
 * New code that gives what a new test expects for that test's own input. A table of names is honest, so a case counts only
 * beside code that computes the other results, or where its input looks like an example.
 */
export function fittedLiterals(code: EditedSource, newLines: ReadonlySet<number>, tests: readonly NewTest[]): Fitted[] {
  const text = withoutComments(code.source);
  const isFitted = ({ node, inputs, result }: SpecialCase): boolean =>
    newLines.has(firstLine(node)) &&
    !isTrivial(result) &&
    inputs.some((input) => !isTrivial(input)) &&
    tests.some(
      ({ literals }) => literals.has(result) && inputs.every((input) => input !== result && literals.has(input)),
    );
  const cases = nodesOf(code.root, ...CHOICES)
    .filter(({ startIndex }) => !code.source.testSpans?.some((span) => isWithin(startIndex, span)))
    .flatMap((node) => specialCaseOf(node, text) ?? []);
  const ownerOf = (node: Node): Node | undefined =>
    code.all.findLast((each) => isWithin(node.startIndex, spanOf(each.node)))?.node;
  const groups = cases.some(isFitted)
    ? groupBy(cases, ({ node }) => String((isEntry(node) ? node.parent : ownerOf(node))?.id))
    : new Map<string, SpecialCase[]>();
  const found = [...groups.values()].flatMap((group) => {
    const owner = group.every(isFitted) && group[0] && !isEntry(group[0].node) ? ownerOf(group[0].node) : undefined;
    const computes =
      owner &&
      resultsOf(owner, code).some(
        (result) =>
          /[(+*/%[-]/.test(code.source.code.slice(...spanOf(result))) &&
          !GIVES_LITERAL.test(text.slice(...spanOf(result))),
      );
    // A function that refuses every other input is a table too.
    const refusesOthers =
      owner && /\b(?:throw|raise|panic|Err|errors|Errorf)\b/.test(code.source.code.slice(...spanOf(owner)));
    const isExample = ({ inputs, result }: SpecialCase): boolean =>
      inputs.some((input) => (isNumber(input) ? isNumber(result) : /\s/.test(input)));
    return group.every(isFitted) ? group.filter((each) => computes || (isExample(each) && !refusesOthers)) : [];
  });
  return [
    ...constantResults(code, text, tests),
    ...found.map(({ node, inputs, result }) => ({
      node,
      what: `new code returns ${shown(result)} for ${inputs.map(shown).join(' and ')}, just as a new test expects`,
    })),
  ];
}
