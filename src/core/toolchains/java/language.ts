import type { Node } from 'web-tree-sitter';
import type { CompileError, DeclaredTest, Language } from '../syntax/language.js';
import type { Span } from '../syntax/nodes.js';
import { childrenOf, fieldText, nodesOf, spanOf } from '../syntax/nodes.js';
import { functions } from './functions.js';

const TEST_ANNOTATION = /@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b/;

function declaredTests(root: Node): DeclaredTest[] {
  return nodesOf(root, 'method_declaration', 'class_declaration').flatMap((node) => {
    const modifiers = childrenOf(node).find(({ type }) => type === 'modifiers')?.text ?? '';
    const isClass = node.type === 'class_declaration';
    if (!TEST_ANNOTATION.test(isClass ? node.text : modifiers)) return [];
    const title = /@DisplayName\(\s*"(.*)"/.exec(modifiers)?.[1];
    return [{ name: fieldText(node, 'name'), span: spanOf(node), title, isCase: isClass }];
  });
}

/** As Maven prints them, or as javac does. */
function errorsIn(output: string): CompileError[] {
  return Array.from(
    output.matchAll(/^(?:\[ERROR\] )?(\S.*?\.java):(?:\[(\d+),(\d+)\]|(\d+): error)/gm),
    ([, file = '', line, column, plainLine]) => ({
      file,
      line: Number(line ?? plainLine),
      column: column === undefined ? undefined : Number(column),
      isAboutUnused: false,
    }),
  );
}

function removable(node: Node): Span | undefined {
  const isMember =
    node.isNamed && node.parent?.type === 'class_body' && node.parent.parent?.type === 'class_declaration';
  return isMember || node.type === 'import_declaration' ? spanOf(node) : undefined;
}

const markers = {
  skips:
    /@(?:[\w.]+\.)?(?:Disabled\w*|Ignore|Enabled(?:If|On|For)\w*)\b|\b(?:assume(?:True|False|That)|Assumptions\.abort)(?=\()|\benabled *= *false(?<=@Test\([^)]{0,200})/g,
  assertions: /(?<!void )\b(?:assert[A-Z]\w*|verify|andExpect)\(|(?<![\w.])assert\b/g,
  weakAssertion: /^assert(?:NotNull|NotEquals)\(|\.isNotNull\(|Throws\((?:Runtime)?(?:Exception|Throwable)\b/,
  truthAssertion: /^assertTrue\(/,
  outcomeAssertion: /^assertThrows/,
  catchesAssertion: /Throwable|Error\b/,
  suppressions: {
    comment: /NOPMD|CHECKSTYLE[:.]OFF/,
    code: /@Suppress(?:FB)?Warnings\([^)]{0,2000}\)/g,
    forOneLine: /^NOPMD/,
  },
  conditionalSkip: /^@(?:[\w.]+\.)?(?:Dis|En)abled(?:If|On|For)|^assume\w+\(\s*(?!true\b|false\b)/,
};

export const javaLanguage: Language = {
  files: /\.java$/,
  parsing: {
    grammars: { java: /./ },
    comments: ['line_comment', 'block_comment'],
    literals: ['string_literal', 'character_literal'],
    tests: declaredTests,
    layout: {},
    functions,
  },
  ...markers,
  marksTestsBy: 'attribute',
  staysInReach(from, to) {
    const loses = (pattern: RegExp): boolean => pattern.test(from) && !pattern.test(to);
    return !loses(/(?:^|\/)tests?\//) && !loses(/(?:Tests?|IT)\.java$|(?:^|\/)Test[A-Z][^/]*$/);
  },
  importsOf: (code) =>
    Array.from(code.matchAll(/^import (?:static )?([\w.]+?)(?:\.\*)?;/gm), ([, name = '']) =>
      name.replaceAll('.', '/'),
    ),
  onlyForTests: /(?:^|\/)src\/(?!main\/)\w+\/.*(?:\/Test[A-Z]\w*|Tests?|IT)\.java$/,
  importStatements: /^import .*/gm,
  missingValue: /\bNullPointerException\b|Cannot (?:invoke|read|load|assign) .* because .* is null/,
  loadError: /COMPILATION ERROR|\.java:(?:\[\d+,\d+\]|\d+: error)/,
  compiling: { errorsIn, removable },
};

export const kotlin: Language = {
  files: /\.kt$/,
  parsing: {
    declaration:
      /(?:@\w+(?:\([^)\n]{0,200}\))?\s+){0,5}@Test\s+(?:@\w+(?:\([^)\n]{0,200}\))?\s+){0,5}fun (`[^`\n]+`|\w+)/dg,
  },
  ...markers,
};
