import type { Node } from 'web-tree-sitter';
import type { Alterations, Mark } from '../syntax/functions.js';
import { ownNodesOf } from '../syntax/functions.js';
import { codeIn, fieldsOf, fieldText, insertion, wrapped } from '../syntax/nodes.js';
import { before, callOfProbe, statementsAfterDocs } from './probes.js';

/** A function that gives a value like the one that it gets, and not equal to it. The file may have its own `type` or `list`. */
function falsifier(mark: Mark): string {
  const kind = 'v.__class__.__name__';
  const wrong = `(not v) if ${kind} == 'bool' else v + 1 if ${kind} in ('int', 'float', 'Decimal') else v + '?' if ${kind} == 'str' else v + b'?' if ${kind} == 'bytes' else (v[1:] if v else ['?']) if ${kind} == 'list' else v ^ {'?'} if ${kind} == 'set' else v`;
  const marked = `(lambda v, w: v if w is v else (${callOfProbe(mark)} or w))`;
  const each = `m(v, '?') if v is None else ({k: f(x) for k, x in v.items()} or m(v, {'?': '?'})) if ${kind} == 'dict' else (*[f(x) for x in v],) if ${kind} == 'tuple' else f(v)`;
  return `(lambda v, m=${marked}, f=(lambda v, m=${marked}: m(v, ${wrong})): ${each})`;
}

/** Python refuses any other result from these. */
const EMPTY_RESULTS: [names: RegExp, value: string][] = [
  [/^__(?:str|repr|format|fspath)__$/, "''"],
  [/^__(?:len|hash|int|index)__$/, '0'],
  [/^__bool__$/, 'False'],
  [/^__iter__$/, '().__iter__()'],
];

const yieldsOf = (node: Node): Node[] => ownNodesOf(node, { types: ['function_definition', 'lambda'] }, 'yield');

/** Such a generator must yield exactly once. */
const yieldsOnce = (node: Node): boolean =>
  yieldsOf(node).length > 0 &&
  codeIn(node.parent).some(({ type, text }) => type === 'decorator' && /contextmanager|fixture/.test(text));

export const alterations: Alterations = {
  empty(node, value, _, { text }) {
    const [body, name] = [node.childForFieldName('body'), fieldText(node, 'name')];
    if (body && node.type === 'lambda') return wrapped(body, `((${value ?? 'None'}) if True else (`, '))');
    const statements = statementsAfterDocs(body);
    const call =
      name === '__init__'
        ? statements.find((each) => /^(?:super\(.*?\)|[\w.]+)\.__init__\(/.test(each.text))
        : undefined;
    if (call) return [insertion(call.endIndex, '; return')];
    const result =
      yieldsOf(node).length > 0 ? '' : (EMPTY_RESULTS.find(([names]) => names.test(name))?.[1] ?? value ?? '');
    return statements[0] ? before(statements[0], `${yieldsOnce(node) ? 'yield; ' : ''}return ${result}`, text) : [];
  },
  values: { nothing: () => 'None', identity: () => 'lambda f: f' },
  standIns(_, returned) {
    const mock = "__import__('unittest.mock').mock.MagicMock()";
    // A caller that unpacks a tuple crashes on any other length.
    const tuple = returned.find(({ type }) => type === 'expression_list' || type === 'tuple');
    return tuple ? [`(${mock},) * ${codeIn(tuple).length}`] : [mock, '[]'];
  },
  falsify(node, returned, mark, { text }) {
    const [wrong, yields] = [falsifier(mark), yieldsOf(node)];
    const statements = node.type === 'lambda' ? [] : statementsAfterDocs(node.childForFieldName('body'));
    const [first, last] = [statements[0], statements.at(-1)];
    const handedUp = statements
      .filter((each) => /^super\(.*?\)\.__init__\(/.test(each.text))
      .flatMap((each) => codeIn(each.firstNamedChild?.childForFieldName('arguments')))
      .flatMap((each) =>
        each.type === 'keyword_argument' ? fieldsOf(each, 'value') : each.type.endsWith('splat') ? [] : [each],
      );
    const values = yields.length > 0 ? yields.flatMap(codeIn) : [...returned, ...handedUp];
    const indent = first ? text.slice(text.lastIndexOf('\n', first.startIndex) + 1, first.startIndex) : '';
    // With no value of its own to return or to yield, it gives one all the same.
    const isOpen =
      returned.length > 0 &&
      yields.length === 0 &&
      indent.trim() === '' &&
      !/^(?:return|raise)_/.test(last?.type ?? '');
    return [
      ...(first && yields.length > 0 && !yieldsOnce(node) ? before(first, `yield ${wrong}(None)`, text) : []),
      ...values.flatMap((value) => wrapped(value, ` ${wrong}((`, '))')),
      ...(isOpen && last ? [insertion(last.endIndex, `\n${indent}return ${wrong}(None)`)] : []),
    ];
  },
  nodes: {
    operations: /^(?:(?:binary|boolean|comparison)_operator|augmented_assignment)$/,
    numbers: /^integer$/,
    strings: /^string$/,
    choices: /^(?:if_statement|elif_clause)$/,
    effects: /^(?:expression|raise)_statement$/,
  },
  takesPattern: /\bre\.(?:compile|(?:full)?match|search|subn?|split|find\w+)\(\s*$/,
  wording: /^(?:raise\b|assert\b|\w*Error\(|(?:if )?__\w+__\b|[\w.]*(?:TypeVar|NewType|getLogger|namedtuple|cast)\()/,
  opposites: [
    ['startswith', 'endswith'],
    ['lower', 'upper'],
    ['lstrip', 'rstrip'],
    ['any', 'all'],
    ['min', 'max'],
    ['floor', 'ceil'],
    ['find', 'rfind'],
  ],
  logging: /^(?:await )?(?:[\w.]*\b(?:console|_?log|_?logger|_?LOG|_?LOGGER|logging|warnings)\.|(?:e?print|debug)\()/,
  declaration: /^\w+ = /,
  negated: (condition) => `not (${condition})`,
  disabled: () => 'pass',
};
