import type { Node } from 'web-tree-sitter';
import { isPresent } from '../../util/collections.js';
import type { Functions, Link } from '../syntax/functions.js';
import { codeIn, fieldText, namesIn } from '../syntax/nodes.js';
import { alterations } from './alterations.js';
import { comparing } from './comparing.js';
import { probing, statementsAfterDocs } from './probes.js';

const assignmentIn = (node: Node): Node | undefined =>
  node.type === 'expression_statement' ? codeIn(node).find(({ type }) => type === 'assignment') : undefined;

function nameOf(node: Node): string | undefined {
  if (node.type === 'lambda') return node.parent?.type === 'assignment' ? fieldText(node.parent, 'left') : undefined;
  // An overload, an abstract method or a protocol's has no code.
  const code = statementsAfterDocs(node.childForFieldName('body'))
    .map(({ text }) => text)
    .join();
  const isAbstract = codeIn(node.parent).some(({ type, text }) => type === 'decorator' && text.includes('abstract'));
  return code === '...' || (isAbstract && /^(?:pass|raise NotImplementedError.*|)$/.test(code))
    ? undefined
    : fieldText(node, 'name');
}

function declarationOf(node: Node): Node {
  const outer = node.type === 'lambda' ? node.parent?.parent : node.parent;
  return outer && /^(?:decorated_definition|expression_statement)$/.test(outer.type) ? outer : node;
}

function linksOf(node: Node): Link[] | undefined {
  if (node.type === 'future_import_statement') return [];
  const assignment = assignmentIn(node);
  if (assignment && fieldText(assignment, 'left') === '__all__')
    return namesIn(fieldText(assignment, 'right')).map((name) => ({ name, statement: name, isExport: true }));
  // Only a type checker gets in there.
  if (/^if (?:\w+\.)?TYPE_CHECKING:/.test(node.text) && !node.childForFieldName('alternative')) return [];
  if (!/^import_(?:from_)?statement$/.test(node.type)) return undefined;
  const start = node.type === 'import_statement' ? 'import' : `from ${fieldText(node, 'module_name')} import`;
  const names = node.childrenForFieldName('name').filter(isPresent);
  if (names.length === 0) return [{ name: '', statement: `${start} *` }];
  return names.map((each) => ({ name: fieldText(each, 'alias') || each.text, statement: `${start} ${each.text}` }));
}

function declared(node: Node): { name: string; value?: Node | null } | undefined {
  const assignment = assignmentIn(node);
  if (assignment?.childForFieldName('left')?.type === 'identifier')
    return { name: fieldText(assignment, 'left'), value: assignment.childForFieldName('right') };
  const name = fieldText(node.childForFieldName('definition') ?? node, 'name');
  return name ? { name } : undefined;
}

export const functions: Functions = {
  types: ['function_definition', 'lambda'],
  nameOf,
  declarationOf,
  calledUnnamed: /^__\w+__$/,
  mayOverride(declaration) {
    const member = declaration.parent?.type === 'decorated_definition' ? declaration.parent : declaration;
    return codeIn(member.parent?.parent?.childForFieldName('superclasses')).some(({ text }) => text !== 'object');
  },
  linksOf,
  declared,
  probing,
  alterations,
  comparing,
};
