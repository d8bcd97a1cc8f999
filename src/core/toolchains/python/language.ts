import type { Language } from '../syntax/language.js';
import { layout } from './code.js';
import { doctestsIn } from './doctests.js';
import { functions } from './functions.js';

const TESTS = `
  ([(function_definition name: (_) @name) (class_definition name: (_) @name)] @test (#match? @name "^[Tt]est"))
  ((class_definition name: (_) @name superclasses: (argument_list (_) @base)) @test (#match? @base "TestCase$"))`;

const CONFTEST = /(?:^|\/)conftest\.py$/;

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
    grammars: { python: /./ },
    comments: ['comment'],
    literals: ['string'],
    tests: TESTS,
    examples: doctestsIn,
    layout,
    functions,
  },
  skips:
    /@?\b(?:pytest\.)?mark\.(?:skip(?:if)?|xfail)\b|\bpytest\.(?:skip|xfail|importorskip)(?=\()|@(?:unittest\.)?(?:skip(?:If|Unless)?|expectedFailure)\b|\bself\.skipTest\b|\braise +(?:unittest\.)?SkipTest\b|\b__test__ *= *False|\breturn(?= *\r?\n\s*?(?<=\n) {4}(?![ @]|def |async )\S)(?<=\n {4}return)|\breturn(?= *\r?\n\s*?(?<=\n) {8}\S)(?<=\n {8}return)|\bif False:|(?<![^\n])(?:sys\.exit|os\._exit)\(0?\)/g,
  assertions: /(?<![\w.])assert\b|(?<!def )\b(?:assert\w+|pytest\.(?:raises|warns))\(|>>> /g,
  weakAssertion:
    /^assert(?:IsNotNone|IsInstance|Greater\w*|Less\w*|NotEquals?|isinstance)\(|isnotNone|[rR]aises\((?:Base)?Exception\b|^assert_called\(\)/,
  truthAssertion: /^assertTrue\(/,
  outcomeAssertion: /^(?:pytest\.raises|assertRaises|assert_called)/,
  catchesAssertion: /^except(?:\s*:|.*\b(?:AssertionError|(?:Base)?Exception)\b)/,
  suppressions: {
    comment:
      /(?:flake8: *|ruff: *)?noqa\b|(?:type|pyright|mypy): *ignore|pylint: *(?:disable|skip-file)|pragma: *no (?:cover|branch)/,
    forOneLine: /^(?:noqa|(?:type|pyright): *ignore|pragma: *no)/i,
  },
  seesRunner:
    /\bPYTEST_(?:CURRENT_TEST|VERSION)\b|["'](?:pytest|unittest)["'] (?:not )?in sys\.(?:modules|argv)|\bMODE["'\])]*\s*[!=]=\s*["']test(?:ing)?["']/g,
  endsProcess: /\b(?:sys\.exit|os\._exit)\(0?\)|\braise SystemExit\b(?:\(0?\)|(?!\())/g,
  conditionalSkip: /^@?[\w.]*(?:skipif|skipIf|skipUnless)\(\s*(?!True\b|False\b|\d)|^pytest\.importorskip/,
  marksTestsBy: 'name',
  examples: {
    pattern: />>> [\s\S]*?(?=\n\s*\n|"""|''')/g,
    words: ['--doctest-modules', 'DocTestSuite'],
  },
  importsOf,
  importStatements: /^(?:import\b.*|from \S+ import (?:\([^)]*\)|.*))/gm,
  settingsFiles: /(?:^|[/._])(?:setup|noxfile|conf|settings(?:\/\w+)?)\.py$/,
  onlyForTests: CONFTEST,
  loadedForFolder: CONFTEST,
  affectsOtherTests: (path) => CONFTEST.test(path),
  lastingMock: /\.start\(\)|(?<!\bself)(?:\.\w+|\]) *= *(?:[(]|lambda)/,
  missingName:
    /\bis not defined\b|\b(?:ImportError|ModuleNotFoundError)\b|AttributeError: (?!'NoneType').*(?:has no|does not have the) attribute|= hasattr\(|got an unexpected keyword argument|positional arguments? but \d+ (?:was|were) given/,
  missingValue: /(?:Type|Attribute)Error: .*\bNoneType\b/,
  unexpectedPass: /\[XPASS\(strict\)\]|[uU]nexpected success/,
  loadError: /\b(?:ImportError|ModuleNotFoundError|SyntaxError)\b/,
};
