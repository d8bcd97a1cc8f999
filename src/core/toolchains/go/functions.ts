import type { Node } from 'web-tree-sitter';
import {
  type Alterations,
  atStartOfBody,
  childrenOf,
  type Functions,
  fieldText,
  insertion,
  type Mark,
  spanOf,
  statementsOf,
  type TextEdit,
  wrapped,
} from '../syntax/language.js';

const probeText = ({ path, number }: Mark): string =>
  `fableProbe${number}.Do(func() { _ = fableOs.Mkdir(${path}, 0777) });`;

/** The type of each result, and whether the results have names. */
function resultsOf(node: Node): { types: string[]; areNamed: boolean } {
  const result = node.childForFieldName('result');
  if (result?.type !== 'parameter_list') return { types: result ? [result.text] : [], areNamed: false };
  const declared = childrenOf(result).filter(({ type }) => type !== 'comment');
  const namesOf = (each: Node): number => each.childrenForFieldName('name').length;
  return {
    types: declared.flatMap((each) => Array<string>(namesOf(each) || 1).fill(fieldText(each, 'type'))),
    areNamed: declared.some(namesOf),
  };
}

function wrongOf(type: string): string | undefined {
  if (/^(?:u?int\d*|float\d+|byte|rune|time\.Duration)$/.test(type)) return 'v + 1';
  return type === 'string' ? 'v + "?"' : type === 'bool' ? '!v' : undefined;
}

const alterations: Alterations = {
  statementsIn: (node) =>
    statementsOf(
      node,
      /^(?:block|statement_list|expression_case|default_case|type_case)$/,
      /^(?!empty_|labeled_)\w+_statement$|^(?:short_)?var_declaration$/,
    ),
  probeStatement: (node, mark) => [insertion(node.startIndex, probeText(mark))],
  empty(node) {
    const { types, areNamed } = resultsOf(node);
    // A parameter can hide the name of a type or of its package, so the results get names in place of values.
    const result = node.childForFieldName('result');
    const named: TextEdit[] =
      result && !areNamed ? [[spanOf(result), ` (${types.map((type) => `_ ${type}`).join(', ')})`]] : [];
    const start = atStartOfBody(node, 'if true { return };');
    return start.length > 0 ? [...named, ...start] : [];
  },
  falsify(node, returns, mark) {
    const { types } = resultsOf(node);
    return returns.flatMap((each) => {
      const values = childrenOf(each.firstNamedChild).filter(({ type }) => type !== 'comment');
      return (values.length === types.length ? values : []).flatMap((value, at) => {
        const [type, wrong] = [types[at], wrongOf(types[at] ?? '')];
        return wrong ? wrapped(value, ` func(v ${type}) ${type} { ${probeText(mark)} return ${wrong} }(`, ')') : [];
      });
    });
  },
  negated: (condition) => `!(${condition})`,
  disabled: (statement) => `if false { ${statement} }`,
};

export const functions: Functions = {
  types: ['function_declaration', 'method_declaration', 'func_literal'],
  nameOf(node) {
    const variable = node.parent?.parent;
    return fieldText(node, 'name') || (variable?.type === 'var_spec' ? fieldText(variable, 'name') : undefined);
  },
  probe: (node, mark) => atStartOfBody(node, probeText(mark)),
  support: (root, numbers) => [
    insertion(
      childrenOf(root).find(({ type }) => type === 'package_clause')?.endIndex ?? 0,
      '; import (fableOs "os"; fableSync "sync")',
    ),
    insertion(root.endIndex, `\nvar ${numbers.map((number) => `fableProbe${number}`).join()} fableSync.Once\n`),
  ],
  alterations,
};
