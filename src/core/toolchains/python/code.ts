import type { Node } from 'web-tree-sitter';
import { childrenOf, type Functions, fieldText, insertion, type Layout } from '../syntax/language.js';

function isDocstring(node: Node): boolean {
  if (node.type !== 'expression_statement' || node.namedChildCount !== 1) return false;
  return node.firstNamedChild?.type === 'string' && /^[ru]?["']/i.test(node.text);
}

/** Decorators of the standard library, which do nothing with a docstring. Others can make it a command's help. */
const PLAIN_DECORATORS =
  /^(?:@(?:\w+\.)?(?:property|setter|cached_property|classmethod|staticmethod|abstractmethod|contextmanager|dataclass|overload|override|final|wraps|lru_cache|cache)\b.*\s*)+(?:def|async|class)\b/;

export const layout: Layout = {
  idleIn: (text) => (node) => {
    if (node.type === 'line_continuation') return true;
    // docopt reads options and their defaults from a docstring, perhaps in another file.
    if (!isDocstring(node) || /__doc__|\bgetdoc\b/.test(text) || /\[default: /i.test(node.text)) return false;
    const owner = node.parent?.parent?.parent;
    return owner?.type !== 'decorated_definition' || PLAIN_DECORATORS.test(owner.text.slice(0, 1000));
  },
  inside: (node) =>
    node.type === 'parenthesized_expression' && node.namedChildCount === 1 ? node.firstNamedChild : undefined,
  plainString: (literal) => literal.replace(/^(\w*)'([^"'\\]*)'$/, '$1"$2"'),
};

const statement = ({ path, number }: { path: string; number: number }): string =>
  `'_fable_probe${number}' in globals() or globals().update(_fable_probe${number}=__import__('os').makedirs(${path}, exist_ok=True))`;

export const functions: Functions = {
  types: ['function_definition'],
  nameOf: (node) => fieldText(node, 'name'),
  probe(node, mark, { text }) {
    const first = childrenOf(node.childForFieldName('body')).find(
      (child) => child.type !== 'comment' && !isDocstring(child),
    );
    if (!first) return [];
    const indent = text.slice(text.lastIndexOf('\n', first.startIndex) + 1, first.startIndex);
    return [insertion(first.startIndex, statement(mark) + (indent.trim() === '' ? `\n${indent}` : '; '))];
  },
  probeOfFile: statement,
};
