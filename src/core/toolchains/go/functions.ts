import type { Node } from 'web-tree-sitter';
import { isPresent } from '../../util/collections.js';
import type { Alterations, Functions, Link, Mark, Probing } from '../syntax/functions.js';
import { SAMPLING } from '../syntax/functions.js';
import type { TextEdit } from '../syntax/nodes.js';
import {
  atStartOfBody,
  childrenOf,
  codeIn,
  fieldText,
  insertion,
  namesIn,
  nodesOf,
  shortCircuited,
  spanOf,
  statementsOf,
  wrapped,
} from '../syntax/nodes.js';
import { switching } from './switching.js';

const callOfProbe = ({ first, number }: Mark): string => `fableProbe${first}(${number})`;

/** The stack of a goroutine names the function that started it too. */
const helperFor = ({ first, number, folder }: Mark): string => String.raw`
var fableCounts${first} [${number + 1}]int32

func fableProbe${first}(number int) bool {
	if count := fableAtomic.AddInt32(&fableCounts${first}[number], 1); count > ${SAMPLING.first} && count%${SAMPLING.every} != 0 {
		return true
	}
	line := fableRegexp.MustCompile("\\b(?:Test|Fuzz|Example)\\w*(?:\\(|\\.func)").Find(fableDebug.Stack())
	file, _ := fableOs.OpenFile(${JSON.stringify(`${folder}/`)}+fableStrconv.Itoa(number), fableOs.O_CREATE|fableOs.O_APPEND|fableOs.O_WRONLY, 0666)
	_, _ = file.WriteString(fableRegexp.MustCompile("\\w*").FindString(string(line)) + "\n")
	_ = file.Close()
	return true
}
`;

const IMPORTS =
  '; import (fableOs "os"; fableAtomic "sync/atomic"; fableDebug "runtime/debug"; fableRegexp "regexp"; fableStrconv "strconv")';

const probing: Probing = {
  entry: (node, mark) => atStartOfBody(node, `${callOfProbe(mark)};`),
  statementsIn: (node) =>
    statementsOf(
      node,
      /^(?:block|statement_list|expression_case|default_case|type_case)$/,
      /^(?!empty_|labeled_)\w+_statement$|^(?:short_)?var_declaration$/,
    ),
  armsOf: shortCircuited,
  statement: (node, mark) => [insertion(node.startIndex, `${callOfProbe(mark)};`)],
  arm: (node, mark) => wrapped(node, `(${callOfProbe(mark)} && (`, '))'),
  load: (_, mark, { text }) => [insertion(text.length, `\nfunc init() { ${callOfProbe(mark)} }\n`)],
  compiled: /^const_declaration$/,
  support: (root, last) => ({
    top: [insertion(childrenOf(root).find(({ type }) => type === 'package_clause')?.endIndex ?? 0, IMPORTS)],
    end: helperFor(last),
  }),
};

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

/** Statements that return a wrong value in place of `v`, after `probe`. */
function wrongOf(type: string, probe: string): string | undefined {
  if (/^(?:u?int\d*|float\d+|byte|rune|time\.Duration)$/.test(type)) return `${probe}; return v + 1`;
  if (type === 'string' || type === 'bool') return `${probe}; return ${type === 'bool' ? '!v' : 'v + "?"'}`;
  if (type === 'error') return `${probe}; if v != nil { return nil }; return fableOs.ErrInvalid`;
  if (type.startsWith('[]')) return `${probe}; if len(v) > 0 { return v[1:] }; return make(${type}, 1)`;
  return type.startsWith('*') ? `if v == nil { ${probe}; return new(${type.slice(1)}) }; return v` : undefined;
}

/** A value with nothing in it, such as `&Stack{}` or `make(Set)`. */
function isBlank(node: Node): boolean {
  if (node.type === 'call_expression') return /^(?:new|make)$/.test(fieldText(node, 'function'));
  if (/^(?:composite_literal|keyed_element)$/.test(node.type)) return codeIn(node).slice(1).every(isBlank);
  const holdsOthers = /^(?:expression_list|unary_expression|literal_value|literal_element)$/.test(node.type);
  return holdsOthers ? codeIn(node).every(isBlank) : node.type === 'nil';
}

const alterations: Alterations = {
  standIns(node, returned) {
    // A stand-in would be the very value that such a constructor returns.
    if (returned.every(isBlank)) return [];
    const { types } = resultsOf(node);
    const values = types.map((type) =>
      type.startsWith('*') ? `new(${type.slice(1)})` : /^(?:\[\]|map\[)/.test(type) ? `make(${type}, 1)` : undefined,
    );
    return values.some(isPresent) ? [values.map((value, at) => value ?? `*new(${types[at]})`).join(', ')] : [];
  },
  empty(node, value) {
    if (value) return atStartOfBody(node, `if true { return ${value} };`);
    const { types, areNamed } = resultsOf(node);
    // A parameter can hide the name of a type or of its package, so the results get names in place of values.
    const result = node.childForFieldName('result');
    const named: TextEdit[] =
      result && !areNamed ? [[spanOf(result), ` (${types.map((type) => `_ ${type}`).join(', ')})`]] : [];
    const start = atStartOfBody(node, 'if true { return };');
    return start.length > 0 ? [...named, ...start] : [];
  },
  falsify(node, returned, mark) {
    const { types } = resultsOf(node);
    // Nearly every test looks at an error, and that says nothing about the value beside it.
    const isWanted = (type: string): boolean => type !== 'error' || types.length === 1;
    return returned.flatMap((list) => {
      const values = codeIn(list);
      return (values.length === types.length ? values : []).flatMap((value, at) => {
        const type = types[at] ?? '';
        const wrong = isWanted(type) && wrongOf(type, callOfProbe(mark));
        return wrong ? wrapped(value, ` func(v ${type}) ${type} { ${wrong} }(`, ')') : [];
      });
    });
  },
  nodes: {
    operations: /^(?:binary_expression|assignment_statement)$/,
    numbers: /^int_literal$/,
    strings: /^(?:interpreted|raw)_string_literal$/,
    choices: /^if_statement$/,
    effects: /^(?:expression|assignment)_statement$/,
  },
  takesPattern: /\bregexp\.\w*(?:Compile|Match)\w*\(\s*$/,
  wording: /^(?:errors\.New|fmt\.Errorf|panic)\(/,
  opposites: [
    ['HasPrefix', 'HasSuffix'],
    ['ToLower', 'ToUpper'],
    ['TrimPrefix', 'TrimSuffix'],
    ['min', 'max'],
    ['Floor', 'Ceil'],
    ['Index', 'LastIndex'],
  ],
  switching,
  logging: /^(?:defer |go )?(?:[\w.]*\b(?:_?log|_?logger|logging|slog)\.|(?:fmt\.F?Print\w*|print(?:ln)?|debug)\()/,
  declaration: /^(?:(?:const|var) |\w+ :?= )/,
  negated: (condition) => `!(${condition})`,
  disabled: (statement) => `if false { ${statement} }`,
};

function linksOf(node: Node): Link[] | undefined {
  if (node.type === 'package_clause') return [];
  if (node.type !== 'import_declaration') return undefined;
  return nodesOf(node, 'import_spec').map((each) => {
    const name = fieldText(each, 'name') || (namesIn(fieldText(each, 'path').replace(/[/.]v\d+"/, '')).at(-1) ?? '');
    return { name: name === '_' ? '' : name, statement: `import ${each.text}` };
  });
}

export const functions: Functions = {
  types: ['function_declaration', 'method_declaration', 'func_literal'],
  nameOf(node) {
    // Such a method only marks its type as one of a kind.
    if (/^func \(\*?\w+\) [a-z]\w*\(\) *\{\}$/.test(node.text)) return undefined;
    const variable = node.parent?.parent;
    return fieldText(node, 'name') || (variable?.type === 'var_spec' ? fieldText(variable, 'name') : undefined);
  },
  declarationOf(node) {
    const outer = node.type === 'func_literal' ? node.parent?.parent?.parent : undefined;
    return outer?.type === 'var_declaration' && codeIn(node.parent).length === 1 ? outer : node;
  },
  calledUnnamed: /^(?:init|(?:Go)?String|Format|Is|As|Unwrap|(?:Unm|M)arshal\w+|Scan|Value)$/,
  linksOf,
  importsFirst: true,
  unusedCopy: (declaration, name) =>
    declaration
      .replace(new RegExp(String.raw`^((?:func|var) (?:\(.*?\) )?)${name}\b`), '$1_')
      .replace(/^func\(/, 'var _ = func('),
  probing,
  alterations,
};
