import type { Node } from 'web-tree-sitter';
import type { Layout } from '../syntax/language.js';

const ERASED =
  /^(?:type_annotation|type_predicate_annotation|asserts_annotation|type_alias_declaration|interface_declaration|type_parameters|type_arguments|function_signature|method_signature|abstract_method_signature|index_signature|ambient_declaration|implements_clause|override_modifier)$/;
const CASTS = /^(?:as_expression|satisfies_expression|non_null_expression)$/;
const ENDS_IN_SEMICOLON = /_(?:statement|declaration)$|^class_body$/;
/** With decorators, a compiler may write the types into the program. */
const hasDecorators = (root: Node): boolean => root.descendantsOfType('decorator').length > 0;

function isErased(node: Node, text: string): boolean {
  const { type, startIndex } = node;
  // The compiler copies such values into the code that uses them.
  if (/^(?:export_statement|ambient_declaration)$/.test(type) && /\bconst\s+enum\b/.test(node.text)) return false;
  if (type === 'export_statement' && ERASED.test(node.childForFieldName('declaration')?.type ?? '')) return true;
  if (/^(?:im|ex)port_(?:statement|specifier)$/.test(type))
    return /^(?:(?:im|ex)port\s+)?type\s+(?!from\b|as\b|,)[\w{*]/.test(text.slice(startIndex, startIndex + 100));
  // On a parameter, a modifier makes a property.
  if (type === 'accessibility_modifier' || type === 'readonly') return !node.parent?.type.endsWith('_parameter');
  if (type === '?') return /^(?:optional_parameter|public_field_definition)$/.test(node.parent?.type ?? '');
  return ERASED.test(type);
}

const isOptionalSemicolon = ({ type, parent }: Node): boolean =>
  type === ';' && ENDS_IN_SEMICOLON.test(parent?.type ?? '') && !/^(?:empty|for)_statement$/.test(parent?.type ?? '');

export const layout: Layout = {
  idleIn(text, root) {
    const erases = !hasDecorators(root);
    // A comma of an import list goes with the type beside it.
    return (node) =>
      isOptionalSemicolon(node) ||
      (erases && isErased(node, text)) ||
      (node.type === ',' && /^(?:named_imports|export_clause)$/.test(node.parent?.type ?? ''));
  },
  inside(node) {
    const { type } = node;
    if (CASTS.test(type)) return node.firstNamedChild;
    // Brackets end an optional chain, and keep a string from being a directive.
    const isPlain =
      type === 'parenthesized_expression' && node.namedChildCount === 1 && !/\?\.|^\(\s*["']use /.test(node.text);
    return isPlain ? node.firstNamedChild : undefined;
  },
  plainString: (literal) => (/^(["'])[^"'\\]*\1$/.test(literal) ? `"${literal.slice(1, -1)}"` : literal),
};
