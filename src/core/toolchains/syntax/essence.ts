import type { Node } from 'web-tree-sitter';
import { languageOf } from '../table.js';
import { isWithin, type Span } from './language.js';
import type { SourceReader } from './reader.js';

/** A comment that a compiler, a bundler, a runner or a linter obeys. */
const DIRECTIVE =
  /^#!|^\/\/(?:go:|export |line |extern |nolint|lint:)|\+build |<reference |<amd-|sourceMappingURL|[@#]__[A-Z_]+__|webpack[A-Z]\w*:|@(?:jsx\w*|flow|ts-\w+|vite-ignore|(?:vitest|jest)-environment|refresh|license|preserve)\b|-\*- ?coding|^# ?(?:type|pyright|mypy|pylint|ruff|flake8|fmt|isort|cython|pragma|coding): ?|\bno(?:qa|sec|semgrep)\b|NOSONAR|(?:es|ox|ts)lint[- :]|-ignore\b|\b(?:istanbul|c8|v8) ignore|^# \/\/\/ /;
/** In these, a last comma changes the meaning. */
const COMMA_COUNTS = /^(?:subscript|token_tree\w*|tuple_type|tuple_pattern|tuple_struct_pattern)$/;

function isTrailingComma(node: Node, parent: string, text: string): boolean {
  if (node.type !== ',' || COMMA_COUNTS.test(parent)) return false;
  let next = node.nextSibling;
  while (next?.isExtra) next = next.nextSibling;
  // After another comma or a bracket, it makes a hole in an array.
  return (
    next !== null && ')]}>'.includes(text[next.startIndex] ?? '') && !/^[,[]$/.test(node.previousSibling?.type ?? '')
  );
}

/**
 * A source file without its comments, its layout and its inline tests. Two versions with the same
 * essence are the same program. Undefined if the file does not parse, because then nothing is certain.
 */
export function essenceOf(reader: SourceReader, path: string, text: string): string | undefined {
  const parsing = languageOf(path)?.parsing;
  if (!parsing || !('grammarOf' in parsing)) return undefined;
  const { layout, comments, literals } = parsing;
  const keepsComments = layout.readsComments?.test(text) === true;
  return reader.withTree(path, text, (root) => {
    if (root.hasError) return undefined;
    const tests: Span[] =
      parsing.testSpans?.(root, text).filter(([start]) => !/^(?:```|~~~)/.test(text.slice(start, start + 3))) ?? [];
    const isIdle = layout.idleIn?.(text, root);
    const words: string[] = [];
    const stack: ([Node, string] | string)[] = [[root, '']];
    for (let item = stack.pop(); item !== undefined; item = stack.pop()) {
      if (typeof item === 'string') {
        words.push(item);
        continue;
      }
      const [node, parent] = item;
      const { type, startIndex } = node;
      if (parent !== '' && tests.some((span) => isWithin(startIndex, span) && node.endIndex <= span[1])) continue;
      const inner = layout.inside?.(node, text);
      if (inner) stack.push([inner, parent]);
      else if (comments.includes(type)) {
        if (keepsComments || DIRECTIVE.test(node.text)) words.push(node.text.trim());
      } else if (isIdle?.(node) || isTrailingComma(node, parent, text)) continue;
      else if (literals.includes(type)) words.push(layout.plainString?.(node.text) ?? node.text);
      else if (node.childCount === 0 && parent !== '') words.push(node.text);
      else {
        words.push(`${type.replace('optional_parameter', 'required_parameter')}(`);
        stack.push(')');
        for (const child of node.children.toReversed()) if (child) stack.push([child, type]);
      }
    }
    return words.join('\0');
  });
}
