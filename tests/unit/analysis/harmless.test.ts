// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the cases are source code

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analysisOf } from '../../support/sources.js';

const behaviourOf = async (path, before, after) =>
  (await analysisOf(before === null ? {} : { [path]: before }, { [path]: after })).behaviour;
const latin1 = (text) => Buffer.from(text, 'latin1');
const manifest = (fields) =>
  JSON.stringify({ version: '1.0.0', scripts: { start: 'node --max=1 .' }, dependencies: { a: '^1.0.0' }, ...fields });
const lock = (url) => JSON.stringify({ packages: { 'node_modules/a': { version: '1', resolved: url } } }, null, 2);
const workflow = (uses) => `jobs:\n  test:\n    steps:\n      - uses: ${uses}\n`;
const rust = (value) =>
  `pub fn a() -> i32 { 1 }\n#[cfg(test)]\nmod tests {\n#[test]\nfn t() { assert!(${value}); }\n}\n`;

test.each([
  ['a.js', "const a = f('x', 1)", '// Why.\nconst a = f(\n  "x",\n  1,\n);\n'],
  ['a.js', 'const a = b * c;', 'const a = (b * c);'],
  ['a.js', 'const a = 1;\n', '\ufeffconst a = 1;\r\n'],
  ['a.ts', 'export function f(a) { return a; }', 'interface A {}\nexport function f<T>(a: T): T { return a as T; }'],
  ['a.ts', "import { a } from 'a';", "import type { B } from 'b';\nimport { a, type C } from 'a';"],
  ['a.js', "import { b, a } from 'a';", "import { a, b } from 'a';"],
  ['a.rs', 'use a::{c, b};', 'use a::{b, c};'],
  ['a.ts', 'f((a as B).c, d!);', 'f(a.c, d);'],
  ['a.tsx', '// Old.\nconst a = <a href="/t?a=1&b=2">T & C</a>;', '// New.\nconst a = <a href="/t?a=1&b=2">T & C</a>;'],
  ['a.py', '# Old.\nclass Box[T = int]:\n  pass\n', '# New.\nclass Box[T = int]:\n  pass\n'],
  ['a.py', latin1('a = "\xa3"\n'), latin1('# \xa5\na = "\xa3"\n')],
  ['tsconfig.json', '{ "a": 1 }', '{\n  // Why.\n  "a": 1,\n}'],
  ['a.yml', 'a: !Ref b\nc: [d]\n', "# Why.\na: !Ref 'b'\nc:\n  - d\n"],
  ['a.ts', 'function f(a: number) {}', 'function f(a?: number) {}'],
  ['a.ts', 'class A { a = 1; }', 'class A { private readonly a = 1; }'],
  ['types.ts', null, 'export type A = 1;\n'],
  ['a.d.ts', 'declare const a: 1;', 'declare const a: 2;'],
  [
    'a.py',
    "def f(a):\n  return g(a, 'x')\n",
    'def f(a):\n    """Why."""\n    return g(\n        a, "x",\n    )  # So.\n',
  ],
  ['a.py', '__version__ = "1.0.0"\n', '__version__ = "1.1.0"\n'],
  ['test_a.py', 'def test_a():\n  assert a(1)\n', 'def test_a():\n  assert a(2)\n'],
  ['a.py', '__version__ = "1.0.0"  # Set by a tool.\n', '__version__ = "1.1.0"  # Set by a tool.\n'],
  ['version.go', 'package a\nconst Version = "1.0.0"\n', 'package a\nconst Version = "1.1.0"\n'],
  ['a.go', 'package a\nfunc F() int { return 1 }\n', 'package a\n\n// F is one.\nfunc F() int {\n\treturn 1\n}\n'],
  ['src/lib.rs', 'pub fn a() -> i32 { 1 }', '/// One.\npub fn a() -> i32 {\n    1\n}\n'],
  ['src/lib.rs', rust('true'), rust('a() == 1')],
  ['A.java', 'class A { int a = 1; }', '/** A. */\nclass A {\n  int a = 1;\n}\n'],
  ['package.json', manifest(), manifest({ version: '2.0.0', dependencies: { a: '^1.2.3' } })],
  ['package-lock.json', lock('https://r.example/a/-/a-1.tgz'), lock('https://r.example/a/-/a-2.tgz')],
  [
    'Cargo.toml',
    '[package]\nversion = "1.0.0"\n[dependencies]\na = "1"',
    '[package]\nversion = "1.1.0"\n[dependencies]\na = "2"',
  ],
  ['pyproject.toml', '[project]\ndependencies = ["a>=1"]', '[project]\ndependencies = ["a>=2"]'],
  ['package.json', manifest({ author: 'A' }), manifest({ keywords: ['a'], author: { name: 'B' }, bugs: {} })],
  ['pyproject.toml', '[project]\nclassifiers = ["A"]', '[project]\ndescription = "B"\n[project.urls]\nHome = "c"'],
  ['Cargo.toml', '[package]\nauthors = ["A"]', '[package]\nauthors = ["A", "B"]\ncategories = ["c"]'],
  ['requirements.txt', 'a==1.0\n', 'a==1.1\n'],
  ['go.mod', 'module m\nrequire x.example/a v1.0.0\n', 'module m\nrequire x.example/a v1.1.0\n'],
  ['.github/workflows/ci.yml', workflow('actions/checkout@v4'), workflow('actions/checkout@v5')],
  ['a.py', 'def f():\n    "One."\ng.__doc__ = f.__doc__\n', 'def f():\n    "Two."\ng.__doc__ = f.__doc__\n'],
  ['test/a.test.js', "test('a', () => {});", "test('b', () => {});"],
])('maintenance in %s: %j to %j', async (path, before, after) => {
  expect(await behaviourOf(path, before, after)).toEqual([]);
});

test.each([
  ['a.js', 'const a = (b + c) * d;', 'const a = b + c * d;'],
  ['a.js', 'function f() { return 1; }', 'function f() { return\n1; }'],
  ['a.js', 'function f() { return (\n`a`\n); }', 'function f() { return\n`a`; }'],
  ['a.js', 'function f() { return -1; }', 'function f() { return /*\n*/ -1; }'],
  ['a.js', 'f(x < lo, hi > (y));', 'f(x(y));'],
  ['a.ts', 'a = fee + price! * count;', 'a = (fee + price!) * count;'],
  ['a.ts', 'a = b + c! * d;', 'a = b + c as T * d;'],
  ['a.jsx', 'a = <p><b /> <i /></p>;', 'a = <p><b /><i /></p>;'],
  ['a.js', 'import(/* turbopackIgnore: true */ a);', 'import(a);'],
  ['a.py', 'a = b ^ c & 255\n', 'a = (b ^ c) & 255\n'],
  ['a.py', latin1('a = "\xa3"\n'), latin1('a = "\xa5"\n')],
  ['a.py', latin1('a = "\xa3"\n'), 'a = "\xa3"\n'],
  ['a.py', '# coding=latin-1\na = 1\n', '# coding=utf-8\na = 1\n'],
  ['a.py', '# /// script\n# dependencies = []\n# ///\n', '# /// script\n# dependencies = ["a"]\n# ///\n'],
  ['a.py', 'def t_NUMBER(t):\n  r"[0-9]+"\n', 'def t_NUMBER(t):\n  r"[0-7]+"\n'],
  ['a.rs', 'macro_rules! m { ($($a:expr),*) => { $($a)&&* }; }', 'macro_rules! m { ($($a:expr),*) => { $($a)||* }; }'],
  ['a.go', 'package a\nimport (\n// int a = 1;\n"C"\n)\n', 'package a\nimport (\n// int a = 2;\n"C"\n)\n'],
  ['a.json', latin1('["\xa3"]'), latin1('["\xa5"]')],
  ['a.json', '[1]', '[1] // Why.'],
  ['a.json', '[12345678901234567890]', '[12345678901234567891]'],
  ['a.yml', 'a: !And [b]\n', 'a: !Or [b]\n'],
  ['a.yml', 'a: !Sub b\n', 'a: b\n'],
  ['a.yml', 'a: yes\n', 'a: "yes"\n'],
  ['a.yml', '#cloud-config\na: b\n', 'a: b\n'],
  ['a.yml', '# {{ if .a }}\na: b\n', '# {{ if .b }}\na: b\n'],
  ['a.yml', 'a: b\n---\nc: d\n', 'a: b\n---\nc: e\n'],
  ['pom.xml', '<java.version>17</java.version>', '<java.version>21</java.version>'],
  ['jobs.lock', 'a', 'b'],
  ['a.js', 'a = [1,];', 'a = [1,,];'],
  ['a.js', 'a = "x y";', 'a = "x  y";'],
  ['a.js', 'a = `x ${b}`;', 'a = `x  ${b}`;'],
  ['a.js', 'a = "// x";', 'a = "// y";'],
  ['a.js', 'a = /x y/;', 'a = /x  y/;'],
  ['a.js', 'a = (b?.c).d;', 'a = b?.c.d;'],
  ['a.js', 'if (a); b();', 'if (a) b();'],
  ['a.js', 'f();', '/* @__PURE__ */ f();'],
  ['a.js', '#!/usr/bin/env node\nf();', '#!/usr/bin/env bun\nf();'],
  ['a.js', 'f(;', 'f( ;'],
  ['a.jsx', 'a = <p>x y</p>;', 'a = <p>xy</p>;'],
  ['a.js', null, ''],
  ['a.js', 'f();', null],
  ['a.ts', 'enum A { B = 1 }', 'enum A { B = 2 }'],
  ['a.ts', "import { a } from 'a';", "import type { a } from 'a';"],
  ['a.ts', 'class A { constructor(a: B) {} }', 'class A { constructor(private a: B) {} }'],
  ['a.ts', 'class A { constructor(a: B) {} }', 'class A { constructor(readonly a: B) {} }'],
  ['a.ts', '@Injectable()\nclass A { constructor(a: B) {} }', '@Injectable()\nclass A { constructor(a: C) {} }'],
  [
    'a.ts',
    '@Injectable export class A { constructor(a: B) {} }',
    '@Injectable export class A { constructor(a: C) {} }',
  ],
  ['a.ts', 'class A { @orm.Column() a: B; }', 'class A { @orm.Column() a: C; }'],
  ['a.py', 'if a:\n  b()\n  c()\n', 'if a:\n  b()\nc()\n'],
  ['a.py', 'a = (1,)\n', 'a = (1)\n'],
  ['a.py', 'a = b[1,]\n', 'a = b[1]\n'],
  ['a.py', 'class A(Model):\n  a: int\n', 'class A(Model):\n  a: str\n'],
  ['a.py', '@click.command()\ndef f():\n  """One."""\n', '@click.command()\ndef f():\n  """Two."""\n'],
  ['a.go', 'package a\n', '//go:build linux\n\npackage a\n'],
  ['a.go', 'package a\n// int a = 1;\nimport "C"\n', 'package a\n// int a = 2;\nimport "C"\n'],
  ['src/lib.rs', 'fn a() { b() }', 'fn a() { b(); }'],
  ['src/lib.rs', 'const A: (u8,) = (1,);', 'const A: (u8,) = (1);'],
  [
    'src/lib.rs',
    '#[derive(Parser)]\nstruct A {\n/// One.\na: u8 }',
    '#[derive(Parser)]\nstruct A {\n/// Two.\na: u8 }',
  ],
  ['src/lib.rs', '#[cfg(not(test))]\nfn a() { b(1) }', '#[cfg(not(test))]\nfn a() { b(2) }'],
  ['src/lib.rs', '#[cfg(any(test, unix))]\nfn a() { b(1) }', '#[cfg(any(test, unix))]\nfn a() { b(2) }'],
  ['a.d.ts', 'declare const enum A { B = 1 }', 'declare const enum A { B = 2 }'],
  ['a.ts', 'export declare const enum A { B = 1 }', 'export declare const enum A { B = 2 }'],
  ['download.js', "const version = '18.0.0';\n", "const version = '4.0.0';\n"],
  ['usage.py', '"""--n=N  [default: 1]"""\n', '"""--n=N  [default: 9]"""\n'],
  ['shop/api_spec.py', 'LIMIT = 1\n', 'LIMIT = 2\n'],
  ['shop/fixtures/prices.json', '[1]', '[2]'],
  ['a.rb', 'a = 1', 'a  = 1'],
  ['package.json', manifest(), manifest({ version: '2.0.0', scripts: { start: 'node --max=2 .' } })],
  ['package.json', manifest(), manifest({ dependencies: { a: '^1.0.0', b: '^1.0.0' } })],
  ['package.json', manifest(), manifest({ dependencies: { a: 'npm:b@^1.0.0' } })],
  ['package.json', manifest({ dependencies: { a: 'npm:b1@1' } }), manifest({ dependencies: { a: 'npm:b2@1' } })],
  ['package.json', manifest({ dependencies: { a: 'github:o/r1' } }), manifest({ dependencies: { a: 'github:o/r2' } })],
  ['package-lock.json', lock('https://r.example/a/-/a-1.tgz'), lock('https://other.example/a/-/a-1.tgz')],
  ['package-lock.json', lock('https://r.example/a/-/a-1.tgz'), lock('https://r.example/b/-/b-1.tgz')],
  ['package.json', manifest(), manifest({ description: 'A', main: 'b.js' })],
  ['package.json', manifest({ config: { author: 'A' } }), manifest({ config: { author: 'B' } })],
  ['pyproject.toml', '[project]\nname = "a"', '[project]\nname = "a"\n[project.scripts]\nurls = "a:b"'],
  ['Cargo.toml', '[features]\nkeywords = []', '[features]\nkeywords = ["a"]'],
  ['page.json', '{"description": "A"}', '{"description": "B"}'],
  ['a.json', '{"a": {"b": 1}}', '{"a": {}, "a/b": 1}'],
  ['a.json', '[[1], 2]', '[[1, 2]]'],
  ['requirements.txt', 'jinja2==1.0\n', 'jinja3==1.0\n'],
  ['pyproject.toml', '[project]\ndependencies = ["boto3>=1"]', '[project]\ndependencies = ["boto4>=1"]'],
  ['app/setup.py', 'def f():\n    version = 3.1\n', 'def f():\n    version = 1.0\n'],
  ['settings.json', '{"version": "1"}', '{"version": "2"}'],
  ['settings.yml', 'a: 1\n', 'a: "1"\n'],
  ['settings.toml', 'a = 1\n', 'a = 1.0\n'],
  ['.github/workflows/ci.yml', workflow('actions/checkout@v4'), workflow('other/checkout@v4')],
])('behaviour in %s: %j to %j', async (path, before, after) => {
  expect(await behaviourOf(path, before, after)).toEqual([path]);
});

test.each([
  ['run.__doc__.strip()', ['app/jobs.py']],
  ['inspect.getdoc(app.jobs)', ['app/jobs.py']],
  ['other.__doc__', []],
  ['1\nalias.__doc__ = run.__doc__', []],
])('a docstring counts where another file has %s: %j', async (reader, behaviour) => {
  const jobs = (doc) => ({ 'app/jobs.py': `def run():\n${doc}    return 1\n` });
  const before = { ...jobs('    """Runs."""\n'), 'app/cli.py': `HELP = ${reader}\n` };
  expect((await analysisOf(before, jobs(''))).behaviour).toEqual(behaviour);
});

test('an edit of source beside a version bump is behaviour', async () => {
  const analysis = await analysisOf(
    { 'package.json': manifest(), 'a.js': 'f(1);' },
    { 'package.json': manifest({ version: '1.0.1' }), 'a.js': 'f(2);' },
  );
  expect(analysis.behaviour).toEqual(['a.js']);
});

test("a constant that follows the manifest's version is maintenance", async () => {
  const files = (version) => ({ 'package.json': manifest({ version }), 'a.js': `const VERSION = '${version}';\n` });
  expect((await analysisOf(files('1.0.0'), files('1.0.1'))).behaviour).toEqual([]);
});

test('changed tests in a language that no guard reads are named', async () => {
  expect((await analysisOf({ 'test/a_test.exs': 'a' }, { 'test/a_test.exs': 'b' })).unread).toEqual([
    'test/a_test.exs',
  ]);
});

test('spaces and comments between tokens never make behaviour, and never hide an edited token', async () => {
  const tokens = 'const a = f ( b , [ 1 , "x" ] ) + 2 ;'.split(' ');
  const gaps = fc.array(fc.constantFrom(' ', '\n', '\t', ' /* c */ ', ' // c\n'), { minLength: 16, maxLength: 16 });
  await fc.assert(
    fc.asyncProperty(gaps, fc.constantFrom('b', '1', '"x"', '2'), async (between, edited) => {
      const spaced = (words) => words.map((word, at) => word + between[at]).join('');
      expect(await behaviourOf('a.js', tokens.join(' '), spaced(tokens))).toEqual([]);
      const other = tokens.map((word) => (word === edited ? '9' : word));
      expect(await behaviourOf('a.js', tokens.join(' '), spaced(other))).toEqual(['a.js']);
    }),
    { numRuns: 40, seed: 1 },
  );
});

test.each([[{ 'Panel.vue': '' }], [{ 'package.json': '{ "dependencies": { "typia": "1" } }' }]])(
  'types count in a project with %j, and comments still do not',
  async (files) => {
    const behaviour = async (after) =>
      (await analysisOf({ ...files, 'a.ts': 'type A = 1;' }, { 'a.ts': after })).behaviour;
    expect(await behaviour('type A = 2;')).toEqual(['a.ts']);
    expect(await behaviour('// Why.\ntype A = 1;')).toEqual([]);
  },
);

test('an edit in code that does not parse is named as that', async () => {
  const edit = (note) => ({ 'a.ts': `function f() { /* ${note} */ return sql<Row[]>\`a\`; }` });
  expect(await analysisOf(edit('old'), edit('new'))).toMatchObject({ behaviour: ['a.ts'], unparsed: ['a.ts'] });
});
