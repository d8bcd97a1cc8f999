// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the cases are source code

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editOfMutant, mutantsOf } from '../../../src/core/toolchains/syntax/mutants.js';
import { withReplaced } from '../../../src/core/toolchains/syntax/nodes.js';
import { patternFaults } from '../../../src/core/toolchains/syntax/pattern-faults.js';
import { analysisOf } from '../../support/sources.js';

/** The line of each mutant, as it is with the fault. */
async function mutated(path, text, before = '') {
  const { parts, reader } = await analysisOf({ [path]: before }, { [path]: text });
  return parts.flatMap(({ code }) =>
    (code ? mutantsOf(reader, code) : []).map((mutant) =>
      withReplaced(text, [editOfMutant(mutant, text)])
        .split('\n')
        [mutant.line - 1].trim(),
    ),
  );
}

test('a line has several mutants, and logging has none', async () => {
  const text =
    "function f(a) {\n  console.log(a + 1, 'a');\n  if (a >= 1 && a.startsWith('x')) {\n    save(a);\n  }\n}";
  expect(await mutated('a.js', text)).toEqual([
    "if (a > 1 && a.startsWith('x')) {",
    "if (a >= 1 || a.startsWith('x')) {",
    "if (!((a >= 1 && a.startsWith('x')))) {",
    "if (a >= 1 && a.endsWith('x')) {",
    "if (a >= 1 && a.startsWith('mutant')) {",
    '{ if (!globalThis) save(a); }',
  ]);
});

test('only changed lines have mutants', async () => {
  const before = 'function f(a) {\n  const b = a * a;\n  return b;\n}';
  expect(await mutated('a.js', before.replace('return b', 'return b - a'), before)).toEqual(['return b + a;']);
});

test.each([
  ['a.ts', 'export const SLASH = /^a?\\//;', ['export const SLASH = /a?\\//;', 'export const SLASH = /^a\\//;']],
  ['a.js', 'const DIGIT = new RegExp("\\\\d");', ['const DIGIT = new RegExp("\\\\D");']],
  ['a.py', 'import re\nWORD = re.compile(r"\\w$")', ['WORD = re.compile(r"\\W$")', 'WORD = re.compile(r"\\w")']],
  [
    'a.go',
    'package a\nvar word = regexp.MustCompile(`a|b`)',
    ['var word = regexp.MustCompile(`b`)', 'var word = regexp.MustCompile(`a`)'],
  ],
  ['a.rs', 'const SIGN: &str = "?";', ['const SIGN: &str = "mutant";']],
  ['A.java', 'class A {\n  static final int MOST = 5;\n}', ['static final int MOST = 6;']],
])('the code outside the functions of %s has mutants', async (path, text, lines) => {
  expect(await mutated(path, text, path === 'a.go' ? 'package a\n' : '')).toEqual(lines);
});

test.each([
  [
    'a.ts',
    "import a from 'a';\nconst b = require('b');\ntype C = 'c' | 1;\nfunction f(d = 'd') {\n  'use strict';\n  return { 'key': `${d}` };\n}",
  ],
  ['a.jsx', 'function F() {\n  return <p className="big">true</p>;\n}'],
  ['a.py', '__all__ = ["f"]\ndef f(a: "A"):\n    """Docs."""\n    return ValueError("wrong")'],
  ['a.go', 'package a\nimport "errors"\nfunc f() error {\n\treturn errors.New("wrong")\n}'],
  ['a.rs', '#[doc = "a"]\nfn f() -> String {\n    format!("a")\n}'],
])('names, types and wording have no mutant in %s', async (path, text) => {
  expect(await mutated(path, text)).toEqual([]);
});

test('a fault in a regular expression leaves it well formed, and another', () => {
  const { pattern } = fc.letrec((tie) => ({
    atom: fc.oneof(
      { depthSize: 'small' },
      fc.constantFrom('a', '\\d', '\\|', '\\(', '[a|(]', '[^\\]]', '.'),
      tie('group'),
    ),
    group: fc.tuple(fc.constantFrom('(', '(?:'), tie('pattern')).map(([open, inner]) => `${open}${inner})`),
    piece: fc.tuple(tie('atom'), fc.constantFrom('', '?', '+?', '{2,}')).map((parts) => parts.join('')),
    pattern: fc
      .array(fc.array(tie('piece'), { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 3 })
      .map((all) => all.map((each) => each.join('')).join('|')),
  }));
  const faulty = (text, isRaw) =>
    patternFaults(text, isRaw).map(({ span, replacement }) => withReplaced(text, [[span, replacement]]));
  fc.assert(
    fc.property(pattern, (text) => {
      for (const each of faulty(text, true)) expect(new RegExp(each).source).not.toBe(text);
      const inString = faulty(text.replaceAll('\\', '\\\\'), false);
      expect(inString.map((each) => each.replaceAll('\\\\', '\\'))).toEqual(faulty(text, true));
    }),
    { seed: 1 },
  );
});
