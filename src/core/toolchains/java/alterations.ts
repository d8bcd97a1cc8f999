import type { Node } from 'web-tree-sitter';
import type { Alterations } from '../syntax/functions.js';
import type { TextEdit } from '../syntax/nodes.js';
import { codeIn, fieldText, nodesOf, spanOf, wrapped } from '../syntax/nodes.js';
import { helperOf, startingWith } from './probes.js';

const BOXES: Record<string, string> = {
  boolean: 'Boolean',
  byte: 'Byte',
  char: 'Character',
  short: 'Short',
  int: 'Integer',
  long: 'Long',
  float: 'Float',
  double: 'Double',
};

const STAND_INS: [RegExp, string][] = [
  [/^(?:String|CharSequence)$/, '""'],
  [/^(?:List|Collection|Iterable)$/, 'new java.util.ArrayList<>()'],
  [/^Set$/, 'new java.util.HashSet<>()'],
  [/^Map$/, 'new java.util.HashMap<>()'],
  [/^Optional$/, 'java.util.Optional.empty()'],
  [/^Stream$/, 'java.util.stream.Stream.empty()'],
  [/^BigDecimal$/, 'java.math.BigDecimal.ZERO'],
];

const typeOf = (node: Node): string => fieldText(node, 'type') + fieldText(node, 'dimensions');
const withoutArguments = (type: string): string => type.replace(/<.*>/s, '');
const kindOf = (type: string): string => withoutArguments(type).replace(/^(?:java\.[a-z.]+)\./, '');
const zeroOf = (type: string): string => (type === 'boolean' ? 'false' : Object.hasOwn(BOXES, type) ? '0' : 'null');

/** A final field must get a value, so such a constructor cannot return early. It gives its fields nothing, and does no more. */
function emptyConstructor(node: Node): TextEdit[] {
  const fields = new Map(
    [
      ...codeIn(node.parent).filter(({ type }) => type === 'field_declaration'),
      ...codeIn(node.parent?.parent?.childForFieldName('parameters')),
    ].flatMap((field) => {
      const declarators = field.childrenForFieldName('declarator').flatMap((each) => each ?? []);
      return (declarators.length > 0 ? declarators : [field]).map((each) => [fieldText(each, 'name'), typeOf(field)]);
    }),
  );
  const statements = nodesOf(node, 'expression_statement', 'throw_statement');
  return statements.flatMap((statement): TextEdit[] => {
    const [work] = codeIn(statement);
    const target = work?.type === 'assignment_expression' ? fieldText(work, 'left') : undefined;
    if (target === undefined) return [[spanOf(statement), alterations.disabled(statement.text)]];
    const type = fields.get(target.replace(/^this\./, ''));
    return type ? [[spanOf(statement), `${target} = ${zeroOf(type)};`]] : [];
  });
}

export const alterations: Alterations = {
  empty(node, value) {
    const type = typeOf(node);
    if (node.type !== 'method_declaration') return emptyConstructor(node);
    const isBuilder = codeIn(node.childForFieldName('body')).at(-1)?.text === 'return this;';
    return startingWith(
      node,
      `if (true) return ${type === 'void' ? '' : (value ?? (isBuilder ? 'this' : zeroOf(type)))};`,
    );
  },
  standIns(node, returned) {
    const type = typeOf(node);
    const box = Object.keys(BOXES).find((each) => BOXES[each] === type);
    if (box) return [`(new ${box}[1])[0]`];
    if (type.endsWith('[]')) return [`new ${withoutArguments(type).replace('[]', '[0]')}`];
    // A stand-in would be the very value that it returns.
    const isBlank = ({ text }: Node): boolean =>
      /^(?:""|[\w. <>]+\(\))$/.test(text) && /""|new |empty|\.of\(/.test(text);
    return STAND_INS.flatMap(([kind, value]) => (kind.test(kindOf(type)) && !returned.every(isBlank) ? [value] : []));
  },
  falsify(node, returned, mark) {
    const type = typeOf(node);
    const box = Object.hasOwn(BOXES, type) ? BOXES[type] : undefined;
    const start = ` ${helperOf(mark)}.<${box ?? type}>wrong(${mark.number}, "${kindOf(type).replace(/\W/g, '')}", `;
    // An array converts a number as `return` does. A cast could be called redundant, and fail the build.
    const [open, close] = box ? [`new ${type}[] {`, '}[0]'] : ['(', ')'];
    return returned.flatMap((value) => wrapped(value, start + open, `${close})`));
  },
  nodes: {
    operations: /^(?:binary|assignment)_expression$/,
    numbers: /^decimal_integer_literal$/,
    strings: /^string_literal$/,
    choices: /^if_statement$/,
    effects: /^(?:expression|throw)_statement$/,
  },
  takesPattern: /(?:\bPattern\.compile|\.(?:matches|replaceAll|replaceFirst))\(\s*$/,
  wording: /^(?:throw\b|assert\b|new \w*(?:Exception|Error)\(|[\w.]*requireNonNull\()/,
  opposites: [
    ['startsWith', 'endsWith'],
    ['toLowerCase', 'toUpperCase'],
    ['anyMatch', 'allMatch'],
    ['min', 'max'],
    ['floor', 'ceil'],
    ['indexOf', 'lastIndexOf'],
  ],
  logging: /^[\w.]*\b(?:log|logger|LOG|LOGGER|System\.(?:out|err))\./,
  declaration: /^(?:final )?(?:[\w.]+(?:<[^=]*>)?(?:\[\])* )?\w+ = /,
  negated: (condition) => `(!(${condition}))`,
  disabled: (statement) => `{ if (false) ${statement} }`,
};
