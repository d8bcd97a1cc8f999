import type { Node } from 'web-tree-sitter';
import type { Functions } from '../syntax/functions.js';
import { codeIn, fieldText } from '../syntax/nodes.js';
import { alterations } from './alterations.js';
import { comparing } from './comparing.js';
import { declared, linksOf, membersOf } from './links.js';
import { FUNCTION_TYPES, probing } from './probes.js';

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
    codeIn(node.parent).filter(({ type }) => FUNCTION_TYPES.includes(type)).length === 1 &&
    !CALLS_AT_ONCE.test(fieldText(call, 'function')) &&
    call.firstChild?.type !== 'parenthesized_expression'
    ? call
    : node;
}

function isInFunction(node: Node): boolean {
  let outer = node.parent;
  while (outer && !FUNCTION_TYPES.includes(outer.type)) outer = outer.parent;
  return outer !== null;
}

/** Such as `onError` in `save({ onError: () => … })`, inside another function. */
const isOption = (node: Node): boolean =>
  node.parent?.type === 'pair' &&
  /^(?:arguments|jsx_expression)$/.test(node.parent.parent?.parent?.type ?? '') &&
  isInFunction(node);

/** A statement that hands a function to a framework: any at the top of a file, and a route anywhere. */
function registrationOf(node: Node): { call: Node; name: string } | undefined {
  const call = node.parent?.type === 'arguments' ? node.parent.parent : undefined;
  const [callee, all] = [call?.childForFieldName('function'), call ? codeIn(node.parent) : []];
  if (
    call?.parent?.type !== 'expression_statement' ||
    !callee ||
    !/^[\w$.]+$/.test(callee.text) ||
    CALLS_AT_ONCE.test(callee.text)
  )
    return undefined;
  const topic = all[0]?.type === 'string' ? all[0].text.slice(1, -1) : undefined;
  const isOnlyOne = all.filter(({ type }) => FUNCTION_TYPES.includes(type)).length === 1;
  return isOnlyOne && (topic?.startsWith('/') || !isInFunction(node))
    ? { call, name: `${callee.text}(${topic ?? ''})` }
    : undefined;
}

function nameOf(node: Node): string | undefined {
  if (isOption(node)) return undefined;
  const { parent } = wrapperOf(node);
  const field = NAME_FIELDS[parent?.type ?? ''];
  return (
    registrationOf(node)?.name ||
    fieldText(node, 'name') ||
    (parent && field ? fieldText(parent, field) : parent?.type === 'export_statement' ? 'default' : undefined)
  );
}

function declarationOf(node: Node): Node {
  const holdsOnly = (outer: Node): boolean =>
    Object.hasOwn(NAME_FIELDS, outer.type) ||
    /^(?:export|expression)_statement$/.test(outer.type) ||
    (/^(?:lexical|variable)_declaration$/.test(outer.type) && codeIn(outer).length === 1);
  let whole = registrationOf(node)?.call ?? wrapperOf(node);
  while (whole.parent && holdsOnly(whole.parent)) whole = whole.parent;
  return whole.type === 'call_expression' ? node : whole;
}

export const functions: Functions = {
  types: FUNCTION_TYPES,
  nameOf,
  declarationOf,
  mayOverride: ({ parent }) => parent?.type === 'class_body' && parent.previousNamedSibling?.type === 'class_heritage',
  calledUnnamed: /^(?:constructor|toJSON|toString|valueOf|then)$|^\[|\((?!\/)/,
  leading: /^decorator$/,
  membersOf,
  linksOf,
  declared,
  probing,
  alterations,
  comparing,
};
