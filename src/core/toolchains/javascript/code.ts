import type { Node } from 'web-tree-sitter';
import type { Compared, Layout } from '../syntax/language.js';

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
  // Without a call after it, `new a<T> - 1` compares.
  if (type === 'type_arguments' && node.parent?.type.endsWith('_expression')) return node.nextSibling !== null;
  if (type === '?') return /^(?:optional_parameter|public_field_definition)$/.test(node.parent?.type ?? '');
  return ERASED.test(type);
}

function isOptionalSemicolon(node: Node, text: string): boolean {
  const { type, parent } = node;
  if (type !== ';' || !parent || !ENDS_IN_SEMICOLON.test(parent.type) || /^(?:empty|for)_statement$/.test(parent.type))
    return false;
  let next = node.nextSibling ?? parent.nextSibling;
  while (next?.isExtra) next = next.nextSibling;
  // Before these signs, a line break alone does not end a statement.
  return !next || !'([`+-*/<'.includes(text[next.startIndex] ?? ' ');
}

/** The grammar can group operators otherwise than the compiler does. Brackets and casts go only where that cannot matter. */
const HAS_NO_OPERATOR =
  /^(?:identifier|this|number|string|template_string|true|false|null|undefined|array|jsx_\w*element|(?:member|subscript|call|parenthesized)_expression)$/;
const HOLDS_WHOLE_VALUE =
  /^(?:arguments|array|pair|variable_declarator|(?:public_)?field_definition|(?:return|throw|expression)_statement|(?:jsx|parenthesized)_expression|arrow_function)$/;

function inside(node: Node, holder: string, { erasesTypes }: Compared): Node | undefined {
  const isCast = erasesTypes && CASTS.test(node.type);
  // Brackets end an optional chain, and keep a string from being a directive.
  const isBrackets =
    node.type === 'parenthesized_expression' && node.namedChildCount === 1 && !/\?\.|^\(\s*["']use /.test(node.text);
  const inner = isCast || isBrackets ? node.firstNamedChild : null;
  if (!inner || holder === 'yield_expression') return undefined;
  // What follows a type can belong to the type.
  const parent = node.parent?.type ?? '';
  const endsInType = isCast && node.type !== 'non_null_expression';
  if (endsInType && !HOLDS_WHOLE_VALUE.test(parent) && !/^(?:as|satisfies)_|assignment_/.test(parent)) return undefined;
  if (holder.endsWith('assignment_expression')) return node.previousSibling ? inner : undefined;
  let core = inner;
  while (erasesTypes && CASTS.test(core.type) && core.firstNamedChild) core = core.firstNamedChild;
  return HOLDS_WHOLE_VALUE.test(holder) || HAS_NO_OPERATOR.test(core.type) ? inner : undefined;
}

export const layout: Layout = {
  idleIn({ text, root, erasesTypes }) {
    const erases = erasesTypes && !hasDecorators(root);
    return (node) => isOptionalSemicolon(node, text) || (erases && isErased(node, text));
  },
  inside,
  gapCounts({ type, parent, nextSibling }, gap) {
    const hasBreak = /[\r\n\u2028\u2029]/.test(gap);
    if (/^(?:return|throw|yield|break|continue|async)$/.test(type)) return hasBreak && nextSibling?.type !== ';';
    if (hasBreak) return parent?.type === 'update_expression';
    // Between the children of an element, spaces are text.
    return parent?.type === 'jsx_element';
  },
  plainString: (literal) => (/^(["'])[^"'\\]*\1$/.test(literal) ? `"${literal.slice(1, -1)}"` : literal),
  unordered: ['named_imports', 'export_clause'],
  directive:
    /<reference |<amd-|[@#]__[A-Z_]+__|(?:webpack|turbopack)[A-Z]\w*:|@(?:jsx\w*|flow|ts-\w+|vite-ignore|(?:vitest|jest)-environment|refresh|ngInject)\b|eslint |\b(?:istanbul|c8|v8) ignore|^\/\* *(?:GraphQL|HTML|css) *\*\/$/,
  typeReaders: {
    files: /\.vue$/,
    packages: ['"vue"', '"typia"', '"@deepkit/', '"ts-runtime-checks"', '"tsoa"', '"codegenConfig"', '"encore.dev"'],
  },
};
