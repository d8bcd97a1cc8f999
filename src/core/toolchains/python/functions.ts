import type { Node } from 'web-tree-sitter';
import {
  type Alterations,
  childrenOf,
  type Functions,
  fieldText,
  insertion,
  type Mark,
  statementsOf,
  type TextEdit,
  wrapped,
} from '../syntax/language.js';
import { isDocstring } from './code.js';

/** A package can have a module that is called `globals`. */
const GLOBALS = '(lambda: 0).__globals__';

/** It keeps to calls that tests seldom mock. */
const probeText = ({ path, number }: Mark): string =>
  `'_fable_probe${number}' in ${GLOBALS} or ${GLOBALS}.update(_fable_probe${number}=__import__('_io').FileIO(${path}, 'w').close())`;

function before(node: Node, statement: string, text: string): TextEdit[] {
  const indent = text.slice(text.lastIndexOf('\n', node.startIndex) + 1, node.startIndex);
  return [insertion(node.startIndex, statement + (indent.trim() === '' ? `\n${indent}` : '; '))];
}

function startingWith(node: Node, statement: string, text: string): TextEdit[] {
  const first = childrenOf(node.childForFieldName('body')).find(
    (child) => child.type !== 'comment' && !isDocstring(child),
  );
  return first ? before(first, statement, text) : [];
}

/** A function that gives a value like the one that it gets, and not equal to it. The file may have its own `type` or `list`. */
function falsifier(mark: Mark): string {
  const kind = 'v.__class__.__name__';
  const wrong = `(not v) if ${kind} == 'bool' else v + 1 if ${kind} in ('int', 'float', 'Decimal') else v + '?' if ${kind} == 'str' else v[1:] if ${kind} == 'list' and v else v`;
  const marked = `(lambda v: (lambda w: v if w is v else [${probeText(mark)}, w][1])(${wrong}))`;
  const each = `{k: f(x) for k, x in v.items()} if ${kind} == 'dict' else (*[f(x) for x in v],) if ${kind} == 'tuple' else f(v)`;
  return `(lambda v, f=${marked}: ${each})`;
}

const alterations: Alterations = {
  statementsIn: (node) =>
    statementsOf(node, /^block$/, /^(?!global_|nonlocal_|pass_)\w+_statement$/).filter(
      (statement) => !isDocstring(statement),
    ),
  probeStatement: (node, mark, { text }) => before(node, probeText(mark), text),
  empty: (node, { text }) => startingWith(node, 'return', text),
  falsify: (_, returns, mark) =>
    returns
      .flatMap((each) => childrenOf(each).filter(({ type }) => type !== 'comment'))
      .flatMap((value) => wrapped(value, ` ${falsifier(mark)}((`, '))')),
  negated: (condition) => `not (${condition})`,
  disabled: () => 'pass',
};

export const functions: Functions = {
  types: ['function_definition'],
  // An overload or a protocol's method has no code.
  nameOf: (node) => (fieldText(node, 'body') === '...' ? undefined : fieldText(node, 'name')),
  probe: (node, mark, { text }) => startingWith(node, probeText(mark), text),
  probeOfFile: probeText,
  alterations,
};
