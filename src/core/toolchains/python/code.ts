import type { Node } from 'web-tree-sitter';
import type { Layout } from '../syntax/language.js';

export function isDocstring(node: Node): boolean {
  if (node.type !== 'expression_statement' || node.namedChildCount !== 1) return false;
  return node.firstNamedChild?.type === 'string' && /^[ru]?["']/i.test(node.text);
}

/** Decorators of the standard library, which do nothing with a docstring. Others can make it a command's help. */
const PLAIN_DECORATORS =
  /^(?:@(?:\w+\.)?(?:property|setter|cached_property|classmethod|staticmethod|abstractmethod|contextmanager|dataclass|overload|override|final|wraps|lru_cache|cache)\b.*\s*)+(?:def|async|class)\b/;

/** A parser generator takes its rules from docstrings, and other code can ask for them. */
const READS_DOCSTRINGS =
  /__doc__|\bgetdoc\b|^\s*(?:import|from) [\w.]*\b(?:ply|lex|yacc|spark_parser)\b|^\s*def [tp]_\w+\(/m;

const COPIES_DOCSTRING = /^[ \t]*[\w.]+\.__doc__ = [\w.]+\.__doc__\r?$/gm;

/** The grammar can group operators otherwise than Python does. Brackets go only where that cannot matter. */
const HAS_NO_OPERATOR =
  /^(?:identifier|integer|string|concatenated_string|true|false|none|list|dictionary|attribute|subscript|call)$/;
const HOLDS_WHOLE_VALUE =
  /^(?:argument_list|keyword_argument|list|set|tuple|pair|elif_clause|(?:return|assert|if|while)_statement)$/;

export const layout: Layout = {
  idleIn({ text }) {
    const keepsDocstrings = READS_DOCSTRINGS.test(text.replace(COPIES_DOCSTRING, ''));
    return (node) => {
      if (node.type === 'line_continuation') return true;
      // docopt reads options and their defaults from a docstring, perhaps in another file.
      if (keepsDocstrings || !isDocstring(node) || /\[default: /i.test(node.text)) return false;
      const owner = node.parent?.parent?.parent;
      return owner?.type !== 'decorated_definition' || PLAIN_DECORATORS.test(owner.text.slice(0, 1000));
    };
  },
  inside(node, holder) {
    const inner = node.type === 'parenthesized_expression' && node.namedChildCount === 1 ? node.firstNamedChild : null;
    if (holder.endsWith('assignment')) return node.previousSibling ? inner : undefined;
    return inner && (HOLDS_WHOLE_VALUE.test(holder) || HAS_NO_OPERATOR.test(inner.type)) ? inner : undefined;
  },
  plainString: (literal) => literal.replace(/^(\w*)'([^"'\\]*)'$/, '$1"$2"'),
  commaCounts: /^(?:subscript|tuple_pattern)$/,
  directive: /coding[:=]|^# ?(?:type|pyright|mypy|pylint|ruff|flake8|fmt|isort|cython|pragma): ?/,
  // Such a block lists what a script depends on.
  readsComments: /^# \/\/\/ \w/m,
  docReaders: {
    words: ['.__doc__', 'getdoc('],
    pattern: /(?:\bgetdoc\((?:\w+\.)*(?=\w+\))|\b(?<!__doc__ = [\w.]{0,100})(?=\w+\.__doc__(?! = )))(\w+)/g,
    texts: /("""|''')[\s\S]*?\1|^\s*["'].*/gm,
    owners: /(?<=\b(?:def|class) )\w+/g,
  },
};
