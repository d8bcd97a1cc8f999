import type { Node } from 'web-tree-sitter';
import { DOCTEST_HOLDER } from '../../test-reports/formats/libtest.js';
import { groupBy } from '../../util/collections.js';
import { squeezed } from '../../util/source-text.js';
import { escapeRegExp } from '../../util/text.js';
import type { Span } from '../syntax/nodes.js';
import { spanOf, withReplaced } from '../syntax/nodes.js';
import type { TestParts } from '../toolchain.js';
import {
  bodyOf,
  type Examples,
  examplesIn,
  type Item,
  importsOf,
  isForTests,
  itemsOf,
  nameOf,
  testItemsIn,
} from './items.js';

const IN_ANY_TEST = '#[cfg(any(test, doctest))]';

const modulesOf = (items: readonly Item[]): Item[] =>
  items.filter((item) => item.node.type === 'mod_item' && !isForTests(item));

/** What the base lacks for the target's tests in one module: those tests, the imports that they inherit, and new modules. */
function additionsFor(
  target: Node | null,
  base: Node | null,
  texts: { base: string; target: string },
  edits: [Span, string][],
): string {
  const items = itemsOf(target);
  const known = new Map(modulesOf(itemsOf(base)).map((item) => [nameOf(item), item]));
  const tests = items.filter(isForTests).map(({ span }) => texts.target.slice(...span));
  const ownCode = itemsOf(base)
    .filter((item) => !isForTests(item))
    .map(({ node }) => node.text)
    .join('\n');
  const words = new Set(ownCode.replace(/\/\/.*/g, '').match(/\w+/g));
  const imports = items
    .filter((item) => tests.length > 0 && item.node.type === 'use_declaration' && item.attributes === '')
    .flatMap(({ node }) => importsOf(node.childForFieldName('argument')))
    .filter(([name, path]) => !words.has(name) && !ownCode.includes(path))
    .map(([, path]) => `#[cfg(test)]\n#[allow(unused_imports)]\nuse ${path};`);
  const modules = modulesOf(items).flatMap((item) => {
    const [body, old] = [bodyOf(item), known.get(nameOf(item))];
    const oldBody = old ? bodyOf(old) : null;
    const inner = body && (oldBody || !old) ? additionsFor(body, oldBody, texts, edits) : '';
    if (oldBody) edits.push([[oldBody.endIndex - 1, oldBody.endIndex - 1], `\n${inner}\n`]);
    if (old || (body && inner === '')) return [];
    return [`${IN_ANY_TEST}\n${item.attributes}\nmod ${nameOf(item)}${body ? ` {\n${inner}\n}` : ';'}`];
  });
  const methods = items.flatMap((item) => {
    const body = item.node.type === 'impl_item' && !isForTests(item) ? bodyOf(item) : null;
    const own = itemsOf(body)
      .filter(isForTests)
      .map(({ span }) => texts.target.slice(...span));
    return body && own.length > 0
      ? [`#[cfg(test)]\n${texts.target.slice(item.node.startIndex, body.startIndex)}{\n${own.join('\n')}\n}`]
      : [];
  });
  return [...imports, ...tests, ...methods, ...modules].join('\n');
}

/** Empty modules that carry the examples under their items' names, so that one of a new item runs too. */
function holderOf(examples: readonly Examples[], name: string, depth = 0): string {
  const docs = examples.filter(({ path }) => path.length === depth).flatMap(({ comments }) => comments);
  const inner = groupBy(examples, ({ path }) => path[depth] || undefined);
  const lines = docs.map(({ text }) => text.trimEnd().replace(/^(\/[/*])[/*]/, '$1!'));
  const modules = Array.from(inner, ([part, group]) => holderOf(group, part, depth + 1));
  return `mod ${name} {\n${[...lines, ...modules].join('\n')}\n}`;
}

const testsAsText = (root: Node, text: string): string =>
  [
    ...testItemsIn(root).map(({ span }) => text.slice(...span)),
    ...examplesIn(root).flatMap(({ path, comments }) => [path.join(), ...comments.map((each) => each.text)]),
  ].join('\n');

const isOfTests = (table: string): boolean => /^\[(?:target\..*\.)?dev-dependencies\b|^\[\[test\]\]/.test(table);

/** The base's manifest, with what the target's tests depend on. */
function withDevDependencies(base: string | undefined, target: string): string | undefined {
  const [olds, news] = [base ?? '', target].map((text) => text.split(/^(?=\[)/m)) as [string[], string[]];
  const wanted = news.filter(isOfTests).join('\n');
  if (base === undefined || squeezed(olds.filter(isOfTests).join('\n')) === squeezed(wanted)) return undefined;
  return `${olds.filter((table) => !isOfTests(table)).join('')}\n${wanted}`;
}

export const testParts: TestParts = {
  file: /(?<!(?:^|\/)(?:build|(?:examples|benches)\/.*))\.rs$|(?:^|\/)Cargo\.toml$/,
  async isForTestsAlone(path, read) {
    const parts = path.replace(/(?:\/mod)?\.rs$/, '').split('/');
    for (let depth = parts.length - 1; depth >= 0; depth--) {
      const folder = parts.slice(0, depth).join('/');
      const declared = new RegExp(
        String.raw`#\[cfg\(test\)\]\s*(?:#\[[^\]]*\]\s*)*(?:pub(?:\(\w+\))? )?mod ${escapeRegExp(parts[depth] ?? '')};`,
      );
      for (const declarer of ['.rs', '/lib.rs', '/main.rs', '/mod.rs'])
        if (declared.test((await read((folder + declarer).replace(/^\//, ''))) ?? '')) return true;
    }
    return false;
  },
  layOver: ({ path, base: baseText, target: targetText }, { reader }) =>
    path.endsWith('.toml')
      ? withDevDependencies(baseText, targetText)
      : reader.withTree(path, targetText, (target) =>
          reader.withTree(path, baseText ?? '', (base) => {
            const texts = { base: baseText ?? '', target: targetText };
            const declared = (root: Node): string => modulesOf(itemsOf(root)).map(nameOf).join();
            const isSame =
              testsAsText(base, texts.base) === testsAsText(target, texts.target) &&
              declared(base) === declared(target);
            if (isSame && baseText !== undefined) return undefined;
            const edits: [Span, string][] = [
              ...testItemsIn(base).map(({ span }): [Span, string] => [span, '']),
              // Each item keeps a doc comment, because the crate may deny one that has none.
              ...examplesIn(base).flatMap(({ comments }) =>
                comments.map((node): [Span, string] => [spanOf(node), node.text[2] === '!' ? '//! .\n' : '/// .\n']),
              ),
            ];
            const added = additionsFor(target, base, texts, edits);
            const examples = examplesIn(target);
            const holder =
              examples.length > 0 ? `#[cfg(doctest)]\n#[allow(warnings)]\n${holderOf(examples, DOCTEST_HOLDER)}` : '';
            return `${withReplaced(texts.base, edits)}\n${added}\n${holder}\n`;
          }),
        ),
};
