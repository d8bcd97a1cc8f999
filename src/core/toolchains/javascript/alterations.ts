import type { Node } from 'web-tree-sitter';
import type { Alterations, Mark } from '../syntax/functions.js';
import { ownNodesOf } from '../syntax/functions.js';
import { codeIn, fieldText, insertion, wrapped } from '../syntax/nodes.js';
import { callOfProbe, callsSuper, FUNCTION_TYPES, isTyped, startingWith } from './probes.js';

/** A function that gives a value like the one that it gets, and not equal to it. It leaves an instance of a class alone. */
function falsifier(mark: Mark, path: string): string {
  const any = isTyped(path) ? ': any' : '';
  return [
    `(function wrong(v${any}, depth = 0)${any} {`,
    'if (v instanceof Promise) return v.then((x) => wrong(x));',
    'const isPlain = v && depth < 3 && Object.getPrototypeOf(v) === Object.prototype;',
    `if (isPlain && Object.keys(v).length > 0) return Object.fromEntries(Object.entries(v).map(([k, x]) => [k, wrong(x, depth + 1)]));`,
    `const w${any} = typeof v === 'number' ? (v + 1 === v || v !== v ? 0 : v + 1) : typeof v === 'string' ? v + '?' : typeof v === 'boolean' ? !v`,
    ": Array.isArray(v) ? (v.length > 0 ? v.slice(1) : ['?']) : depth > 0 ? v : isPlain ? { wrong: '?' } : v == null ? '?' : v;",
    `if (!Object.is(w, v)) { try { ${callOfProbe(mark)}; } catch {} } return w; })`,
  ].join(' ');
}

/** A value that has every property, and that can be called, awaited and taken apart. */
function absorber(path: string): string {
  const any = isTyped(path) ? ': any' : '';
  return [
    `(function make(waits${any})${any} { return new Proxy(function () {}, { apply: () => make(true), construct: () => make(true), get: (_, key) =>`,
    `key === 'then' ? waits && ((next${any}) => Promise.resolve(make(false)).then(next)) : key === Symbol.toPrimitive ? () => ''`,
    ': key === Symbol.iterator ? () => [make(true), make(true), make(true)].values() : make(true) }); })(true)',
  ].join(' ');
}

const untyped = (value: string, path: string): string => (isTyped(path) ? `(${value}) as never` : value);
const isConstructor = (node: Node): boolean => fieldText(node, 'name') === 'constructor';
const superCallOf = (node: Node): Node | undefined => codeIn(node.childForFieldName('body')).find(callsSuper);

export const alterations: Alterations = {
  empty(node, value = 'undefined', _, { path }) {
    const call = isConstructor(node) ? superCallOf(node) : undefined;
    // Its call of `super` is inside another statement, so there is no place after it.
    if (isConstructor(node) && !call && /\bsuper\(/.test(node.text)) return [];
    const hasNoResult = isConstructor(node) || node.children.some((child) => child?.type === 'set');
    return startingWith(node, `;if (globalThis) return${hasNoResult ? '' : ` ${untyped(value, path)}`};`, call);
  },
  values: {
    nothing: (path) => untyped('undefined', path),
    identity: (path) => (isTyped(path) ? '(f: any) => f' : '(f) => f'),
  },
  standIns: (_node, _returned, path) => [absorber(path), '[]'],
  falsify(node, returned, mark, { path }) {
    const [wrong, body] = [falsifier(mark, path), node.childForFieldName('body')];
    const handedUp = codeIn(superCallOf(node)?.firstNamedChild?.childForFieldName('arguments'));
    const yielded = ownNodesOf(node, { types: FUNCTION_TYPES }, 'yield_expression').flatMap(codeIn);
    const isGenerator = node.children.some((child) => child?.type === '*');
    const values = [...(isGenerator ? yielded : returned), ...handedUp.filter(({ type }) => type !== 'spread_element')];
    // With no value of its own to return or to yield, it gives one all the same.
    const isOpen =
      values.length > 0 &&
      body?.type === 'statement_block' &&
      !isConstructor(node) &&
      !/^(?:return|throw)_/.test(codeIn(body).at(-1)?.type ?? '');
    return [
      ...values.flatMap((value) => wrapped(value, ` ${wrong}((`, '))')),
      ...(isOpen && !isGenerator ? [insertion(body.endIndex - 1, `;return ${wrong}(undefined);`)] : []),
      ...(isGenerator && body ? startingWith(node, `;yield ${wrong}(undefined);`) : []),
    ];
  },
  nodes: {
    operations: /^(?:binary|augmented_assignment)_expression$/,
    numbers: /^number$/,
    strings: /^(?:template_)?string$/,
    choices: /^(?:if_statement|ternary_expression)$/,
    effects: /^(?:expression|throw)_statement$/,
  },
  takesPattern: /\bRegExp\(\s*$/,
  wording: /^(?:throw\b|(?:new )?\w*Error\(|(?:require|import)\()/,
  opposites: [
    ['startsWith', 'endsWith'],
    ['toLowerCase', 'toUpperCase'],
    ['trimStart', 'trimEnd'],
    ['some', 'every'],
    ['min', 'max'],
    ['floor', 'ceil'],
    ['indexOf', 'lastIndexOf'],
  ],
  logging: /^(?:await )?(?:[\w.]*\b(?:console|_?log|_?logger|_?LOG|_?LOGGER|logging)\.|debug\()/,
  declaration: /^(?:(?:const|let|var) |\w+ = )/,
  negated: (condition) => `(!(${condition}))`,
  disabled: (statement) => `{ if (!globalThis) ${statement} }`,
};
