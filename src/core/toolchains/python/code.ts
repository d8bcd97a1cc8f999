import type { Node } from 'web-tree-sitter';
import type { Layout } from '../syntax/language.js';

export function isDocstring(node: Node): boolean {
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
