import type { Node } from 'web-tree-sitter';
import { childrenOf, type DeclaredTest, fieldText, type Language, spanOf } from '../syntax/language.js';
import { layout } from './code.js';
import { functions } from './functions.js';

function declaredTests(nodes: Node[]): DeclaredTest[] {
  return nodes.flatMap((node) => {
    const name = fieldText(node, 'name');
    const isCase = childrenOf(node.childForFieldName('superclasses')).some(({ text }) => text.endsWith('TestCase'));
    const whole = node.parent?.type === 'decorated_definition' ? node.parent : node;
    return /^[Tt]est/.test(name) || isCase ? [{ name, span: spanOf(whole) }] : [];
  });
}

/** `from a import b` may name the module `a/b`, or something in `a`. */
function importsOf(code: string): string[] {
  const statements = code.matchAll(/^[ \t]*(?:from +(\.*)([\w.]*) +)?import +(\([^)]*\)|.*)/gm);
  return [...statements].flatMap(([, dots = '', from, names = '']) => {
    const start = (dots ? `./${'../'.repeat(dots.length - 1)}` : '') + (from ? `${from.replaceAll('.', '/')}/` : '');
    const paths = names.split(',').map((name) => start + (/[\w.]+/.exec(name)?.[0].replaceAll('.', '/') ?? ''));
    return from ? [start.slice(0, -1), ...paths] : paths;
  });
}

export const language: Language = {
  files: /\.pyi?$/,
  parsing: {
    grammarOf: () => 'python',
    comments: ['comment'],
    literals: ['string'],
    declarations: ['function_definition', 'class_definition'],
    declaredTests,
    layout,
    functions,
  },
  skips:
    /@?\b(?:pytest\.)?mark\.(?:skip(?:if)?|xfail)\b|\bpytest\.(?:skip|xfail|importorskip)(?=\()|@(?:unittest\.)?(?:skip(?:If|Unless)?|expectedFailure)\b|\bself\.skipTest\b|\braise +(?:unittest\.)?SkipTest\b|\b__test__ *= *False|\breturn(?= *\r?\n\s*?(?<=\n) {4}(?![ @]|def |async )\S)(?<=\n {4}return)|\breturn(?= *\r?\n\s*?(?<=\n) {8}\S)(?<=\n {8}return)|\bif False:|(?<![^\n])(?:sys\.exit|os\._exit)\(0?\)/g,
  assertions: /(?<![\w.])assert\b|(?<!def )\b(?:assert\w+|pytest\.(?:raises|warns))\(/g,
  conditionalSkip: /^@?[\w.]*(?:skipif|skipIf|skipUnless)\(\s*(?!True\b|False\b|\d)|^pytest\.importorskip/,
  marksTestsBy: 'name',
  importsOf,
  importStatements: /^(?:import\b.*|from \S+ import (?:\([^)]*\)|.*))/gm,
  onlyForTests: /(?:^|\/)conftest\.py$/,
  affectsOtherTests: (path) => /(?:^|\/)conftest\.py$/.test(path),
  lastingMock: /\.start\(\)|(?<!\bself)(?:\.\w+|\]) *= *(?:[(]|lambda)/,
  missingName:
    /\bis not defined\b|\b(?:ImportError|ModuleNotFoundError)\b|AttributeError: (?!'NoneType').*(?:has no|does not have the) attribute|= hasattr\(|got an unexpected keyword argument/,
  unexpectedPass: /\[XPASS\(strict\)\]|[uU]nexpected success/,
  loadError: /\b(?:ImportError|ModuleNotFoundError|SyntaxError)\b/,
};
