import { describe, expect, test } from 'vitest';
import { DEFAULT_POLICY } from '../../../src/core/model/policy.js';
import { withReplaced } from '../../../src/core/toolchains/syntax/nodes.js';
import { analysisOf } from '../../support/sources.js';

const partsOf = async (...args) =>
  (await analysisOf(...args)).parts.map(({ path, kind, name, change }) => `${change} ${path} ${name ?? kind}`);
const ofFile = (path, before, after) => partsOf({ [path]: before }, { [path]: after });

test('the parts are each changed function, the code outside functions, and each other file whole', async () => {
  const before = {
    'a.js': 'const n = 1;\nfunction f() { return 1 }\nfunction g() { return 1 }\nfunction old() { go() }',
    'a.css': 'a {}',
    'b.js': '1;',
  };
  const text =
    'const n = 2;\nfunction f() {\n  return 1; // One.\n}\nfunction g() { return 2 }\nexports.h = () => 3;\n';
  expect(
    await partsOf(before, { 'a.js': text, 'a.css': 'b {}', 'b.js': '1; // One.', 'a.test.js': "test('a', () => {})" }),
  ).toEqual([
    'removed a.js old',
    'edited a.js outside',
    'edited a.js g',
    'added a.js h',
    'edited a.css file',
    'harmless b.js file',
  ]);
});

test.each([
  ['a.py', 'def f(a):\n  for b in a:\n    g()\n  return 1\n', 'def f(a):\n  for b in a:\n    g()\n    return 1\n', 4],
  ['a.js', "\nfunction f() { return 'a  b' }", "\nfunction f() { return 'a b' }", 2],
  ['a.js', 'function f(a) {\n  check(a);\n  return a;\n}', 'function f(a) {\n  return a;\n}', 2],
  ['a.py', 'def f(a):\n  if a:\n    g()\n    h()\n  return 1\n', 'def f(a):\n  if a:\n    g()\n  return 1\n', 3],
  ['a.py', '@login_required\ndef f():\n  return 1\n', 'def f():\n  return 1\n', 1],
])('in %s, spaces or a line that is gone change a function at one line', async (path, before, after, line) => {
  expect((await analysisOf({ [path]: before }, { [path]: after })).parts).toMatchObject([
    { name: 'f', change: 'edited', rows: [line] },
  ]);
});

describe('imports and exports follow the parts that they name', () => {
  test.each([
    [
      'a.js',
      'module.exports = { n: 1 };',
      "const { x } = require('./x');\nfunction f() { return x }\nmodule.exports = { f, n: 1 };",
    ],
    ['a.ts', "import { a } from './a';", "import { a, x } from './a';\nexport const f = () => x;"],
    [
      'a.py',
      '__all__ = []\n',
      'import os\n__all__ = ["f"]\nclass A:\n  """An A."""\n  def f(self):\n    return os.sep\n',
    ],
    ['a.go', 'package a\n', 'package a\nimport "os"\nfunc f() { os.Exit(1) }\n'],
    ['a.rs', 'struct A;\n', 'use std::io::Write;\nstruct A;\nimpl A {\n  #[inline]\n  fn f() {}\n}\n'],
  ])('in %s', async (path, before, after) => {
    expect(await ofFile(path, before, after)).toEqual([`added ${path} f`]);
  });

  test.each([
    ['another source', "import { check } from './strict';", "import { check } from './lax';"],
    ['a name that the file used already', 'go(clone);', "import { clone } from './mine';\ngo(clone);"],
    ['an import for its effects', '', "import './patch';"],
    ['the loss of one', "import './guard';", ''],
  ])('but not %s', async (_, before, after) => {
    expect(
      await ofFile('a.js', `${before}\nfunction f() { return 1 }`, `${after}\nfunction f() { return 2 }`),
    ).toContain('edited a.js outside');
  });
});

describe('a function that moved or was renamed is the same part', () => {
  const f = 'function f(a) { return a * 2 }';

  test('and so is one that only calls it', async () => {
    const user = (name, file) => `const { ${name} } = require('./${file}');\nexports.use = () => ${name}(1);`;
    const before = { 'a.js': `${f}\nmodule.exports = { f };`, 'use.js': user('f', 'a') };
    const after = {
      'a.js': null,
      'b.js': `${f.replace('f(', 'g(')}\nmodule.exports = { g };`,
      'use.js': user('g', 'b'),
    };
    expect(await partsOf(before, after)).toEqual(['moved b.js g', 'moved use.js use']);
  });

  test('also with an edit', async () => {
    expect(await partsOf({ 'a.js': f }, { 'a.js': null, 'b.js': f.replace('2', '3') })).toEqual(['edited b.js f']);
  });

  test('two that swap their names are edited', async () => {
    const both = (a, b) => `function ${a}() { return true }\nfunction ${b}() { return false }`;
    expect(await ofFile('a.js', both('yes', 'no'), both('no', 'yes'))).toEqual(['edited a.js no', 'edited a.js yes']);
  });
});

describe('what is gone', () => {
  const stillNamed = async (before, after) =>
    (await analysisOf(before, after)).parts.map(({ change, limit }) => limit ?? change);
  const a = 'exports.limit = 5;\nexports.f = () => 1;\n';

  test('is removed, unless code that remains names it', async () => {
    const users = (text) => ({ 'a.js': a, 'b.js': text, 'c.js': 'const limit = 2; // f' });
    expect(await stillNamed(users("require('./a');"), { 'a.js': 'exports.f = () => 1;' })).toEqual(['removed']);
    expect(await stillNamed(users("go(require('./a').limit);"), { 'a.js': 'exports.f = () => 1;' })).toEqual([
      'It is gone, but b.js still names it',
    ]);
    expect(await stillNamed(users(''), { 'a.js': null })).toEqual(['removed']);
    expect(await stillNamed(users("require('./a');"), { 'a.js': null })).toEqual([
      'It is gone, but the program still names it',
    ]);
  });

  test.each([
    [
      'a.js',
      'class A extends B { may() { return false } go() { this.may() } }',
      'class A extends B { go() { this.may() } }',
      true,
    ],
    ['a.js', 'class A { may() { return false } go() { this.may() } }', 'class A { go() { this.may() } }', true],
    ['a.js', 'class A { may() { return false } go() {} }', 'class A { go() {} }', false],
    ['a.js', 'class A extends B { may() { return false } go() {} }', 'class A extends B { go() {} }', true],
    ['a.ts', 'class A extends B { may = () => false; go() {} }', 'class A extends B { go() {} }', true],
    ['a.py', 'class A(View):\n  @cached\n  def may(self): no()\n  n = 1\n', 'class A(View):\n  n = 1\n', true],
    ['a.py', 'class A(View):\n  def may(self): no()\n  n = 1\n', 'class A(View):\n  n = 1\n', true],
    ['a.py', 'class A(object):\n  def may(self): no()\n  n = 1\n', 'class A(object):\n  n = 1\n', false],
    ['a.rs', 'impl T for A { fn may() { no() } fn go() {} }', 'impl T for A { fn go() {} }', true],
    ['a.rs', 'impl A { fn may() { no() } fn go() {} }', 'impl A { fn go() {} }', false],
    ['a.js', 'app.use((request) => check(request));', '', true],
    ['a.js', "app.get('/old', (request) => check(request));", '', false],
    ['a.go', 'package a\nfunc init() { start() }', 'package a', true],
  ])('in %s, %j may have been in use', async (path, before, after, isInUse) => {
    expect(
      (await analysisOf({ [path]: before }, { [path]: after })).parts.map(({ isStillNamed = false }) => isStillNamed),
    ).toEqual([isInUse]);
  });

  test('is an edit if its name is still bound', async () => {
    expect(await ofFile('a.py', 'A = 1\nA = A * 5\n', 'A = 1\n')).toEqual(['edited a.py outside']);
  });

  test('is an edit if it was there for its effects', async () => {
    expect(await ofFile('a.js', `app.use(auth);\n${a}`, a)).toEqual(['edited a.js outside']);
  });
});

describe('undoing a part', () => {
  const undone = async (path, before, after, name) => {
    const part = (await analysisOf({ [path]: before }, { [path]: after })).parts.find(
      (each) => each.name === name && each.code,
    );
    return part.undos().map((edits) => withReplaced(after, edits).replace(/\s+/g, ' ').trim());
  };

  test('brings back what it needs, and leaves the other parts alone', async () => {
    const before =
      "import { a, b } from './x';\nconst n = 1;\nfunction f() { return a + n }\nfunction g() { return b }";
    const after = "import { b } from './x';\nfunction f() { return 2 }\nfunction g() { return -b }";
    expect(await undone('a.js', before, after, 'f')).toEqual([
      `import { b } from './x'; function f() { return a + n } function g() { return -b } import { a } from "./x"; const n = 1;`,
    ]);
  });

  test('tries the old body under the new signature first, and keeps the imports of Go in use', async () => {
    const after = 'package a\nimport "os"\nfunc F(n int) int { return len(os.Args) + n }';
    expect((await undone('a.go', 'package a\nfunc F() int { return 1 }', after, 'F'))[0]).toBe(
      'package a import "os" func F(n int) int { return 1 } func _(n int) int { return len(os.Args) + n }',
    );
  });

  test('outside functions keeps a new name, without its value', async () => {
    expect(await undone('a.py', 'A = 1\nstart()\n', 'A = 2\nB = 3\n', undefined)).toEqual(['A = 1 B = None start()']);
  });
});

test("a part's key is the same on another base, and not after another edit", async () => {
  const keyOf = async (other, value) => {
    const text = (result) => `function g() { return ${other} }\n\nfunction f() { return ${result} }`;
    return (await analysisOf({ 'a.js': text(0) }, { 'a.js': text(value) })).parts[0].key;
  };
  expect(await keyOf(1, 5)).toBe(await keyOf('2\n', 5));
  expect(await keyOf(1, 5)).not.toBe(await keyOf(1, 6));
});

test.each([
  ['bundle.min.js', 'function a() {}', false],
  ['bundle.js', 'function a(){return 1}'.repeat(200), false],
  ['a.pb.go', '// Code generated by protoc. DO NOT EDIT.\npackage a\nfunc A() {}\n', false],
  ['vite.config.ts', 'export default () => ({});', false],
  ['shop/settings.py', 'DEBUG = True\n', false],
  ['lib.rb', 'def a; end', true],
  ['bin/tool', '#!/bin/sh\n', true],
])('%s is one part', async (path, text, isCode) => {
  expect((await analysisOf({}, { [path]: text })).parts).toMatchObject([{ kind: 'file', change: 'added', isCode }]);
});

test('a mark does not make code generated, nor a name settings where the program imports it', async () => {
  expect(await ofFile('a.js', '1;', '// @generated\n1;\nfunction f() {}')).toEqual(['added a.js f']);
  expect(await partsOf({ 'a.js': "import './auth.config.js';" }, { 'auth.config.js': 'function f() {}' })).toEqual([
    'added auth.config.js f',
  ]);
});

test.each([
  ["read('prompts/system.md')", true],
  ["readdir(join(root, 'prompts'))", true],
  ['read(`./prompts/$' + '{name}.md`)', true],
  ["// See 'prompts/system.md'.", false],
  ["link('https://example.com/prompts/system.md')", false],
])('beside the code %s, a document is a part: %s', async (code, isPart) => {
  const policy = { ...DEFAULT_POLICY, exempt: ['**/*.md'] };
  expect(await partsOf({ 'a.js': code }, { 'prompts/system.md': 'Hello.' }, policy)).toHaveLength(Number(isPart));
});

test.each([
  [
    'a.py',
    'class A(ABC):\n  @abstractmethod\n  def f(self):\n    raise NotImplementedError\n  def g(self):\n    """Docs."""\n    ...\n',
  ],
  ['a.go', 'package a\nfunc (Lit) isNode() {}\n'],
])('in %s, a function that only declares is no part of its own', async (path, text) => {
  expect(await partsOf({}, { [path]: text })).toEqual([`added ${path} outside`]);
});

test('in Rust, a comment that speaks of clap does not make comments count', async () => {
  expect(await ofFile('a.rs', '//! Unlike clap.\nfn f() {}', '//! Not like clap.\nfn f() {}')).toEqual([
    'harmless a.rs file',
  ]);
});
