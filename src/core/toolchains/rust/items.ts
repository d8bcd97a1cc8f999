import type { Node } from 'web-tree-sitter';
import type { Span } from '../syntax/nodes.js';
import { childrenOf, fieldText } from '../syntax/nodes.js';

/** An item with the attributes and doc comments in front of it, which the grammar has as its siblings. */
export interface Item {
  node: Node;
  span: Span;
  attributes: string;
  docs: Node[];
}

const TEST_ATTRIBUTE = /#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)\b/;
const FOR_TESTS_ONLY = /#\[cfg\((?:(?:doc)?test\)|all\((?:[^()]*, *)?test\b)/;

export const isTestFunction = ({ node, attributes }: Item): boolean =>
  node.type === 'function_item' && TEST_ATTRIBUTE.test(attributes);
export const isForTests = (item: Item): boolean => isTestFunction(item) || FOR_TESTS_ONLY.test(item.attributes);

const isComment = ({ type }: Node): boolean => type.endsWith('_comment');
const innerDocsOf = (body: Node): Node[] =>
  childrenOf(body).filter((node) => isComment(node) && /^\/[/*]!/.test(node.text));

/** The items of a file, or of the body of a module, a trait or an `impl`. */
export function itemsOf(body: Node | null): Item[] {
  const items: Item[] = [];
  let front: Node[] = [];
  for (const node of childrenOf(body)) {
    if (node.type === 'attribute_item' || (isComment(node) && /^\/(?:\/\/(?!\/)|\*\*(?!\*))/.test(node.text)))
      front.push(node);
    if (node.type.endsWith('attribute_item') || isComment(node)) continue;
    const attributes = front
      .filter((each) => !isComment(each))
      .map(({ text }) => text)
      .join('');
    items.push({
      node,
      span: [(front[0] ?? node).startIndex, node.endIndex],
      attributes,
      docs: front.filter(isComment),
    });
    front = [];
  }
  return items;
}

export const bodyOf = ({ node }: Item): Node | null =>
  /^(?:mod|impl|trait|enum|struct)_item$/.test(node.type) ? node.childForFieldName('body') : null;

/** What rustdoc calls an item. An `impl` has the name of its type. */
export function nameOf({ node }: Item): string {
  return node.type === 'impl_item'
    ? (/(\w+)\s*(?:<|$)/.exec(fieldText(node, 'type'))?.[1] ?? '')
    : fieldText(node, 'name');
}

/** The doc comments of one item, where they hold an example. */
export interface Examples {
  /** From the file's module down. It is empty for the file's own docs. */
  path: string[];
  comments: Node[];
}

export function examplesIn(body: Node, path: readonly string[] = []): Examples[] {
  const own = (where: readonly string[], comments: Node[]): Examples[] =>
    comments.some(({ text }) => /```|~~~/.test(text)) ? [{ path: [...where], comments }] : [];
  return [
    ...own(path, innerDocsOf(body)),
    ...itemsOf(body)
      .filter((item) => !isForTests(item))
      .flatMap((item) => {
        const [inner, where] = [bodyOf(item), [...path, nameOf(item)]];
        return [...own(where, item.docs), ...(inner ? examplesIn(inner, where) : [])];
      }),
  ];
}

/** The items that only a test build has, however deep they are. */
export function testItemsIn(body: Node | null): Item[] {
  return itemsOf(body).flatMap((item) =>
    isForTests(item) ? [item] : /^(?:mod|impl)_item$/.test(item.node.type) ? testItemsIn(bodyOf(item)) : [],
  );
}

/** Each name that a `use` brings in, with a path for it alone. */
export function importsOf(tree: Node | null, prefix = ''): [name: string, path: string][] {
  if (tree?.type === 'use_list') return childrenOf(tree).flatMap((child) => importsOf(child, prefix));
  if (tree?.type === 'scoped_use_list')
    return importsOf(tree.childForFieldName('list'), `${prefix}${fieldText(tree, 'path')}::`);
  const path = `${prefix}${tree?.text}`.replace(/::self\b/, '');
  return !tree || tree.type.endsWith('comment') ? [] : [[/\w+$/.exec(path)?.[0] ?? path, path]];
}
