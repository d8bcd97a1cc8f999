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

const isTyped = (path: string): boolean => /\.[cm]?tsx?$/.test(path);

/** It keeps to calls that tests seldom mock. */
function probeText({ path: mark, number }: Mark, path: string): string {
  const owner = isTyped(path) ? '(globalThis as any)' : 'globalThis';
  const make = `const files = own.getBuiltinModule('fs'); files.closeSync(files.openSync(${mark}, 'w'))`;
  return `;try { const own = ${owner}.process; if (!own.fableProbe${number}) { own.fableProbe${number} = 1; ${make}; } } catch {}`;
}

const NAME_FIELDS: Record<string, string> = {
  variable_declarator: 'name',
  pair: 'key',
  assignment_expression: 'left',
  public_field_definition: 'name',
  field_definition: 'property',
};
/** These call their argument at once, so it is a part of the code around it. */
const CALLS_AT_ONCE =
  /\.(?:map|flatMap|filter|forEach|reduce|sort|toSorted|find\w*|some|every|from|replace\w*|then|catch)$/;

/** A function that a file wraps, as in `const total = memo(() => …)`, has the wrapper's name. */
function wrapperOf(node: Node): Node {
  const call = node.parent?.type === 'arguments' ? node.parent.parent : undefined;
  const isTopLevel = /^(?:program|export_statement)$/.test(call?.parent?.parent?.parent?.type ?? '');
  return call?.type === 'call_expression' &&
    isTopLevel &&
    !CALLS_AT_ONCE.test(fieldText(call, 'function')) &&
    call.firstChild?.type !== 'parenthesized_expression'
    ? call
    : node;
}

function nameOf(node: Node): string | undefined {
  const { parent } = wrapperOf(node);
  const field = NAME_FIELDS[parent?.type ?? ''];
  return (
    fieldText(node, 'name') ||
    (parent && field ? fieldText(parent, field) : parent?.type === 'export_statement' ? 'default' : undefined)
  );
}

/** A directive and a call of `super` must stay first. */
const staysFirst = ({ text }: Node): boolean => /^(?:["']use |super\()/.test(text);

function startingWith(node: Node, statement: string): TextEdit[] {
  const body = node.childForFieldName('body');
  if (!body) return [];
  if (body.type !== 'statement_block') return wrapped(body, `{ ${statement} return (`, '); }');
  const first = childrenOf(body).find(({ type }) => type !== 'comment');
  return [insertion(first && staysFirst(first) ? first.endIndex : body.startIndex + 1, statement)];
}

/** A function that gives a value like the one that it gets, and not equal to it. It leaves an instance of a class alone. */
function falsifier(mark: Mark, path: string): string {
  const any = isTyped(path) ? ': any' : '';
  return [
    `(function wrong(v${any}, depth = 0)${any} {`,
    'if (v instanceof Promise) return v.then((x) => wrong(x));',
    `if (Array.isArray(v) && v.length > 0) { ${probeText(mark, path)} return v.slice(1); }`,
    'if (v && depth < 3 && Object.getPrototypeOf(v) === Object.prototype)',
    `return Object.fromEntries(Object.entries(v).map(([k, x]) => [k, wrong(x, depth + 1)]));`,
    "const w = typeof v === 'number' ? v + 1 : typeof v === 'string' ? v + '?' : typeof v === 'boolean' ? !v : v;",
    `if (!Object.is(w, v)) { ${probeText(mark, path)} } return w; })`,
  ].join(' ');
}

const STATEMENT = /^(?!empty_|labeled_)\w+_statement$|^(?:lexical|variable)_declaration$/;

const alterations: Alterations = {
  statementsIn: (node) =>
    statementsOf(
      node,
      /^(?:statement_block|switch_case|switch_default|if_statement|else_clause|while_statement|for_in_statement)$/,
      STATEMENT,
    ).filter((statement) => !staysFirst(statement)),
  probeStatement: (node, mark, { path }) =>
    /^(?:statement_block|switch_)/.test(node.parent?.type ?? '')
      ? [insertion(node.startIndex, probeText(mark, path))]
      : wrapped(node, `{${probeText(mark, path)}`, '}'),
  empty(node, { path }) {
    const hasNoResult =
      fieldText(node, 'name') === 'constructor' || node.children.some((child) => child?.type === 'set');
    return startingWith(node, `;if (globalThis) return${isTyped(path) && !hasNoResult ? ' undefined as never' : ''};`);
  },
  falsify(node, returns, mark, { path }) {
    const body = node.childForFieldName('body');
    const values =
      body && body.type !== 'statement_block'
        ? [body]
        : returns.flatMap((each) => childrenOf(each).filter(({ type }) => type !== 'comment'));
    return values.flatMap((value) => wrapped(value, ` ${falsifier(mark, path)}((`, '))'));
  },
  negated: (condition) => `(!${condition})`,
  disabled: (statement) => `{ if (!globalThis) ${statement} }`,
};

export const functions: Functions = {
  types: [
    'function_declaration',
    'generator_function_declaration',
    'function_expression',
    'generator_function',
    'arrow_function',
    'method_definition',
  ],
  nameOf,
  probe: (node, mark, { path }) => startingWith(node, probeText(mark, path)),
  probeOfFile: probeText,
  alterations,
};
