import type { Node } from 'web-tree-sitter';
import { fileNameOf } from '../../util/source-text.js';
import type { CompileError, DeclaredTest, Language, Source } from '../syntax/language.js';
import type { Span } from '../syntax/nodes.js';
import { functions } from './functions.js';
import { bodyOf, examplesIn, isTestFunction, itemsOf, nameOf, testItemsIn } from './items.js';

const DOCTEST = ' (doctest)';
/** The body of a macro is only tokens to the grammar. */
const TEST_IN_MACRO = /#\[(?:\w+::)*(?:test|rstest)\b[^{;]{0,1000}?\bfn +(\w+)/g;

function testsIn(body: Node | null, code: string): DeclaredTest[] {
  return itemsOf(body).flatMap((item): DeclaredTest[] => {
    const { node, span } = item;
    if (isTestFunction(item)) return [{ name: nameOf(item), span }];
    if (node.type !== 'mod_item') {
      const found = /^macro|^expression_st/.test(node.type) ? [...code.slice(...span).matchAll(TEST_IN_MACRO)] : [];
      return found.map(({ 1: name = '', index }, at) => ({
        name,
        span: [span[0] + index, found[at + 1] ? span[0] + (found[at + 1]?.index ?? 0) : span[1]],
      }));
    }
    const inner = testsIn(bodyOf(item), code);
    return inner.length > 0 ? [{ name: nameOf(item), span, isCase: true }, ...inner] : [];
  });
}

/** The blocks of some doc comments that rustdoc takes for Rust, each from its first fence to its last. */
function exampleSpans(comments: readonly Node[], text: string): Span[] {
  const start = comments[0]?.startIndex ?? 0;
  const blocks = text.slice(start, comments.at(-1)?.endIndex).matchAll(/(```|~~~)(.*)[\s\S]*?\1/g);
  return [...blocks]
    .filter(([, , tags = '']) =>
      /^(?:[\s,]|rust|ignore\S*|no_run|should_panic|compile_fail|edition\d+|E\d+)*$/.test(tags),
    )
    .map(({ 0: all, index }) => [start + index, start + index + all.length]);
}

const doctestsOf = (root: Node, text: string): DeclaredTest[] =>
  examplesIn(root).flatMap(({ path, comments }) =>
    exampleSpans(comments, text).map((span) => ({ name: `${path.join('::')}${DOCTEST}`.trim(), span })),
  );

function errorsIn(output: string): CompileError[] {
  return Array.from(
    output.matchAll(/^error(?:\[\w+\])?: (.*)(?:\r?\n(?!error|warning).*){0,3}?\r?\n *--> (.+):(\d+):(\d+)/gm),
    ([, message = '', file = '', line, column]) => ({
      file,
      line: Number(line),
      column: Number(column),
      isAboutUnused: /^unused|never (?:used|constructed|read)|defined multiple times/.test(message),
    }),
  );
}

function removable(node: Node, text: string): Span | undefined {
  const { parent, startIndex, endIndex } = node;
  if (parent?.type === 'use_list' && node.isNamed)
    return [startIndex, endIndex + (/^\s*,/.exec(text.slice(endIndex, endIndex + 200))?.[0].length ?? 0)];
  const holdsItems =
    parent?.type === 'source_file' || (parent?.type === 'declaration_list' && parent.parent?.type === 'mod_item');
  return holdsItems
    ? itemsOf(parent).find(({ span }) => span[0] <= startIndex && endIndex <= span[1])?.span
    : undefined;
}

export const language: Language = {
  files: /\.rs$/,
  parsing: {
    grammars: { rust: /./ },
    comments: ['line_comment', 'block_comment'],
    literals: ['string_literal', 'raw_string_literal', 'char_literal'],
    tests: (root, { text, code }) => [...testsIn(root, code), ...doctestsOf(root, text)],
    // These crates turn doc comments into a command's help, or into messages.
    layout: {
      unordered: ['use_list'],
      commaCounts: /^(?:token_\w+|tuple_type|tuple_pattern|tuple_struct_pattern)$/,
      readsComments:
        /^(?![ \t]*\/\/).*(?:\b(?:clap|structopt|argh|bpaf|displaydoc|schemars|utoipa|JsonSchema|ToSchema)\b|derive\([^)]*\b(?:Parser|Args|Subcommand|ValueEnum)\b)/m,
    },
    functions,
    testSpans: (root, text) => [...testItemsIn(root), ...doctestsOf(root, text)].map(({ span }) => span),
    liveComments: ({ tests }: Pick<Source, 'tests'>) =>
      tests.filter(({ name }) => name.endsWith(DOCTEST.trim())).map(({ span }) => span),
  },
  skips:
    /#\[(?:ignore\b|cfg_attr\([^\]]{0,200}\bignore\b)|#!?\[cfg\((?:any\(\)|FALSE|false|never|all\(test,[^\]]{0,200}\))\)\]|#\[should_panic\b|```[\w, ]{0,40}\b(?:ignore|no_run|compile_fail|should_panic)\b/g,
  assertions: /\b(?:debug_|prop_)?assert\w*!\s*[({]|#\[should_panic\b/g,
  weakAssertion: /^assert_ne!\(|\.is_(?:some|ok)\(\)\)$/,
  truthAssertion: /^assert!\(/,
  outcomeAssertion: /^#\[should_panic/,
  suppressions: {
    code: /#!?\[(?:cfg_attr\([^\]]{0,200})?(?:allow|expect)\([^\]]{0,2000}\]/g,
    forOneLine: /^#\[(?:allow|expect)\(/,
  },
  seesRunner: /\b(?:RUST_TEST_\w+|NEXTEST)\b|\bcfg!\((?:not\()?test\)|#\[cfg\(not\(test\)\)\]/g,
  endsProcess: /\bprocess::exit\(0\)/g,
  conditionalSkip: /^#\[cfg_attr\(\s*(?!all\(\)|test\b)/,
  partOfNewTest: /^(?:#\[should_panic|#\[cfg\(all|```)/,
  marksTestsBy: 'attribute',
  inlineTests: /#\[(?:\w+::)*(?:test|rstest)\b|\/\/[/!] *```/,
  staysInReach: (from, to) => {
    const isBuilt = (path: string): boolean => /(?:^|\/)tests\/(?:[^/]+|[^/]+\/main)\.rs$/.test(path);
    return isBuilt(to) || !isBuilt(from);
  },
  importsOf: (code) =>
    Array.from(code.matchAll(/((?:#\[[^\]]{0,200}\]\s*){0,5})(?:pub(?:\(\w+\))? )?\bmod (\w+);/g)).flatMap(
      ([, attributes = '', name]) => (/\btest\b/.test(attributes) ? [] : [`./${name}`]),
    ),
  importStatements: /^[ \t]*use [^;]*;/gm,
  // A doctest of a file's own docs is reported under that file's name.
  reportedName: (name, path) => (name === DOCTEST.trim() ? fileNameOf(path).replace(/\.rs$/, DOCTEST) : undefined),
  loadError: /^error(?:\[E\d+\]|: could not compile)/m,
  compiling: { errorsIn, removable },
};
