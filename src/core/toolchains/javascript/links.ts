// What the top-level statements of a file import, export and declare.
import type { Node } from 'web-tree-sitter';
import type { Link } from '../syntax/functions.js';
import { codeIn, fieldsOf, fieldText, namesIn } from '../syntax/nodes.js';

const REQUIRE = /^require\((["'])[^"']*\1\)[\w$.]*$/;
const EXPORTED = /^(?:module\.)?exports(?:\.([\w$]+))?$/;

const lastName = ({ text }: Node): string => namesIn(text).at(-1) ?? '';
const isReference = ({ type, text }: Node): boolean => type === 'identifier' || REQUIRE.test(text);

function assignmentOf(node: Node): [left: string, right: Node] | undefined {
  const inner = node.type === 'expression_statement' ? node.firstNamedChild : null;
  const right = inner?.type === 'assignment_expression' ? inner.childForFieldName('right') : null;
  return inner && right ? [fieldText(inner, 'left'), right] : undefined;
}

const onlyDeclaratorOf = (node: Node): Node | undefined =>
  /^(?:lexical|variable)_declaration$/.test(node.type) && codeIn(node).length === 1 ? codeIn(node)[0] : undefined;

function importLinks(node: Node): Link[] {
  const clause = codeIn(node).find(({ type }) => type === 'import_clause');
  if (!clause) return [{ name: '', statement: node.text }];
  const from = ` from "${fieldText(node, 'source').slice(1, -1)}";`;
  return codeIn(clause).flatMap((each) =>
    each.type === 'named_imports'
      ? codeIn(each).map((one) => ({ name: lastName(one), statement: `import { ${one.text} }${from}` }))
      : [{ name: lastName(each), statement: `import ${each.text}${from}` }],
  );
}

function exportLinks(node: Node): Link[] | undefined {
  const [source, [value]] = [fieldText(node, 'source').slice(1, -1), fieldsOf(node, 'value')];
  const clause = codeIn(node).find(({ type }) => type === 'export_clause');
  if (clause)
    return codeIn(clause).map((one) => ({ name: lastName(one), statement: `${one.text} ${source}`, isExport: true }));
  if (source) return [{ name: source, statement: source, isExport: true }];
  return value && isReference(value) ? [{ name: 'default', statement: value.text, isExport: true }] : undefined;
}

function requireLinks(declarator: Node): Link[] | undefined {
  const [pattern, value] = [declarator.childForFieldName('name'), fieldText(declarator, 'value').replaceAll("'", '"')];
  if (!pattern || !REQUIRE.test(value)) return undefined;
  if (pattern.type !== 'object_pattern') return [{ name: pattern.text, statement: `var ${pattern.text} = ${value};` }];
  return codeIn(pattern).map((one) => ({ name: lastName(one), statement: `var { ${one.text} } = ${value};` }));
}

export function declared(node: Node): { name: string; value?: Node | null | undefined } | undefined {
  const inner = node.type === 'export_statement' ? node.childForFieldName('declaration') : node;
  if (!inner) return { name: 'default', value: node.childForFieldName('value') };
  if (inner.type === 'shorthand_property_identifier') return { name: inner.text };
  const [left = '', right] = assignmentOf(inner) ?? [];
  const exported = EXPORTED.exec(left);
  if (exported) return { name: exported[1] ?? 'module.exports', value: right };
  const holder = onlyDeclaratorOf(inner) ?? inner;
  const [name] = fieldsOf(holder, 'name', 'key');
  return name && { name: name.text, value: holder.childForFieldName('value') };
}

export function linksOf(node: Node): Link[] | undefined {
  if (node.type === 'import_statement') return importLinks(node);
  if (node.type === 'export_statement') return exportLinks(node);
  const declarator = onlyDeclaratorOf(node);
  if (declarator) return requireLinks(declarator);
  if (node.type === 'hash_bang_line' || /^["']use strict/.test(node.text)) return [];
  if (REQUIRE.test(node.text.replace(/;$/, ''))) return [{ name: '', statement: node.text }];
  const { name, value } = (/^(?:pair|shorthand_\w+|expression_statement)$/.test(node.type) && declared(node)) || {};
  const isExport = name !== undefined && (!value || isReference(value));
  return isExport ? [{ name, statement: `${name} ${value?.text ?? name}`, isExport }] : undefined;
}

/** The members of `module.exports = { … }`. */
export function membersOf(node: Node): Node[] | undefined {
  const [left, right] = assignmentOf(node) ?? [];
  return left === 'module.exports' && right?.type === 'object' ? codeIn(right) : undefined;
}
