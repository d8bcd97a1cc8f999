import type { Node } from 'web-tree-sitter';
import type { Functions } from '../syntax/functions.js';
import { codeIn, fieldText, namesIn } from '../syntax/nodes.js';
import { alterations } from './alterations.js';
import { probing } from './probes.js';

function signatureOf(node: Node): string {
  const types = codeIn(node.childForFieldName('parameters')).map((parameter) =>
    parameter.type === 'spread_parameter'
      ? `${codeIn(parameter).find(({ type }) => type !== 'modifiers')?.text}...`
      : fieldText(parameter, 'type') + fieldText(parameter, 'dimensions'),
  );
  return `(${types.map((type) => type.replace(/<.*>|\s/gs, '')).join(', ')})`;
}

export const functions: Functions = {
  types: ['method_declaration', 'constructor_declaration', 'compact_constructor_declaration'],
  // An abstract method only declares something.
  nameOf: (node) => (node.childForFieldName('body') ? fieldText(node, 'name') : undefined),
  signatureOf,
  closures: ['lambda_expression'],
  calledUnnamed: /^(?:main|toString|equals|hashCode|(?:read|write)(?:Object|Resolve|Replace))$/,
  // A framework calls a method for its annotation, and no compiler misses it when it goes.
  mayOverride: (declaration) =>
    codeIn(declaration).some(
      ({ type, text }) => type === 'modifiers' && /@(?!Deprecated|SuppressWarnings|Nullable)/.test(text),
    ) || declaration.parent?.parent?.childForFieldName('superclass') != null,
  linksOf(node) {
    if (node.type === 'package_declaration') return [];
    return node.type === 'import_declaration'
      ? [{ name: namesIn(node.text).at(-1) ?? '', statement: node.text }]
      : undefined;
  },
  importsFirst: true,
  probing,
  alterations,
};
