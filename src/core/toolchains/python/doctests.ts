import type { Node } from 'web-tree-sitter';
import type { DeclaredTest } from '../syntax/language.js';
import { codeIn, fieldText, spanOf, withReplaced } from '../syntax/nodes.js';
import type { TestParts } from '../toolchain.js';
import { isDocstring } from './code.js';

/** The docstrings with examples that doctest finds: a module's, and those of its classes, functions and methods. */
function docstringsIn(body: Node | null, owner: string[] = []): { owner: string[]; node: Node }[] {
  const [first] = codeIn(body);
  const own = first && isDocstring(first) && first.text.includes('>>> ') ? [{ owner, node: first }] : [];
  const isFunction = body?.parent?.type === 'function_definition';
  const inner = (isFunction ? [] : codeIn(body))
    .map((each) => each.childForFieldName('definition') ?? each)
    .filter(({ type }) => /^(?:function|class)_definition$/.test(type))
    .flatMap((each) => docstringsIn(each.childForFieldName('body'), [...owner, fieldText(each, 'name')]));
  return [...own, ...inner];
}

/** A report names each after its module, with that one's packages before it. */
export function doctestsIn(root: Node, path: string): DeclaredTest[] {
  const module = /([^/]*?)(?:\/__init__)?\.py$/.exec(path)?.[1] ?? '';
  return docstringsIn(root).map(({ owner, node }) => ({ name: [module, ...owner].join('.'), span: spanOf(node) }));
}

/** doctest also runs the texts of a module's `__test__`. So one side's examples need no code of that side. */
export const testParts: TestParts = {
  file: /\.py$/,
  areInsideFunctions: true,
  layOver: ({ path, base = '', target }, { reader }) =>
    reader.withTree(path, target, (targetRoot) =>
      reader.withTree(path, base, (baseRoot) => {
        const [old, now] = [docstringsIn(baseRoot), docstringsIn(targetRoot)];
        const entriesOf = (all: typeof old): string =>
          all.map(({ owner, node }) => `'${owner.join('.') || '__doc__'}': ${node.text},\n`).join('');
        if (entriesOf(old) === entriesOf(now)) return undefined;
        const code = withReplaced(
          base,
          old.map(({ node }) => [spanOf(node), node.text.replaceAll('>>>', '>> ')]),
        );
        return `${code}\n__test__ = {**globals().get('__test__', {}),\n${entriesOf(now)}}\n`;
      }),
    ),
};
