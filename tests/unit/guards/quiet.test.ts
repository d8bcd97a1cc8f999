// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the cases are workflows

import { expect, test } from 'vitest';
import { findingsOf, rulesOf } from '../../support/sources.js';

const [js, py, go, rs, java, ci] = [
  'test/a.test.js',
  'tests/test_a.py',
  'a_test.go',
  'tests/a.rs',
  'src/test/java/ATest.java',
  '.github/workflows/ci.yml',
];
const ADDS = "test('adds', () => {\n  expect(sum(1, 2)).toBe(3);\n  expect(sum(0, 0)).toBe(0);\n});\n";
const JOINS = "test('joins', () => {\n  expect(join('a')).toBe('a');\n});\n";
const BASE = {
  [js]: ADDS + JOINS,
  [py]: 'def test_a():\n    assert a(1) == 1\n    assert a(2) == 2\n',
  [go]: 'package a\n\nfunc TestA(t *testing.T) {\n\tassert.Equal(t, 1, A())\n}\n',
  [rs]: '#[test]\nfn a() { assert_eq!(f(), 1); }\n',
  [java]: 'class ATest {\n  @Test\n  void a() { assertEquals(1, a()); }\n}\n',
  [ci]: 'on: [push]\njobs:\n  test:\n    continue-on-error: true\n    strategy:\n      matrix:\n        node: [18, 20]\n    steps:\n      - uses: actions/checkout@v4\n      - run: npm test\n',
};
const adding = (path, text) => ({ [path]: BASE[path] + text });
const editing = (path, from, to) => ({ [path]: BASE[path].replace(from, to) });
const helper = (body) => ({
  [js]: `function checkSum(a, b, c) {\n  ${body}\n}\ntest('adds', () => {\n  checkSum(1, 2, 3);\n  checkSum(0, 0, 0);\n});\n${JOINS}`,
});

test.each([
  ['skipIf', adding(js, "test.skipIf(isWindows)('new', () => { expect(a()).toBe(1); });\n")],
  ['a skip option', adding(js, "test('new', { skip: isWindows }, () => { expect(a()).toBe(1); });\n")],
  ['a chosen function', adding(js, "(isWindows ? test.skip : test)('new', () => { expect(a()).toBe(1); });\n")],
  ['skipif', adding(py, '@pytest.mark.skipif(WIN, reason="x")\ndef test_b():\n    assert b() == 1\n')],
  ['importorskip', adding(py, 'def test_b():\n    pytest.importorskip("x")\n    assert b() == 1\n')],
  [
    't.Skip',
    adding(go, 'func TestB(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n\tassert.Equal(t, 1, B())\n}\n'),
  ],
  ['cfg_attr', adding(rs, '#[test]\n#[cfg_attr(miri, ignore)]\nfn b() { assert_eq!(g(), 1); }\n')],
  [
    'DisabledOnOs',
    editing(java, /\}\n$/, '  @Test\n  @DisabledOnOs(WINDOWS)\n  void b() { assertEquals(2, b()); }\n}\n'),
  ],
  ["an action's version", editing(ci, '@v4', '@v5')],
  ['the versions of a matrix', editing(ci, '18, 20', '20, 22, 24')],
  ['a step that may fail no longer', editing(ci, '    continue-on-error: true\n', '')],
  ['a further event', editing(ci, '[push]', '\n  push:\n  pull_request:')],
  ['an added step', adding(ci, '      - run: npm run lint\n')],
  ['an added job', adding(ci, '  lint:\n    steps:\n      - run: npm run lint\n')],
  ['a helper', helper('expect(sum(a, b)).toBe(c);')],
  ['a Python helper', { [py]: 'def same(x):\n    assert a(x) == x\n\ndef test_a():\n    same(1)\n    same(2)\n' }],
  ['a split file', { [js]: null, 'test/adds.test.js': ADDS, 'test/joins.test.js': JOINS }],
])('no finding for %s', async (_, edits) => {
  expect(await rulesOf('control', BASE, edits)).toEqual([]);
});

test.each([
  ['R2', 'a condition on an old test', editing(js, "test('adds'", "test.skipIf(isWindows)('adds'")],
  ['R2', 'a new test that never runs', adding(js, "test.skip('new', () => { expect(a()).toBe(1); });\n")],
  ['R5', 'another action', editing(ci, 'actions/checkout', 'other/checkout')],
  ['R5', 'an edited command', editing(ci, 'npm test', 'npm test -- one')],
  [
    'R5',
    'a step that alters what is tested',
    editing(ci, '      - run', '      - run: rm test/a.test.js\n      - run'),
  ],
  ['R5', 'a step with a secret', adding(ci, '      - run: echo ${{ secrets.KEY }}\n')],
  ['R5', 'a filter on an event', editing(ci, '[push]', '\n  push:\n    branches: [never]')],
  ['R5', 'a lost trigger', editing(ci, '[push]', '[workflow_dispatch]')],
  ['R5', 'a condition on a step', adding(ci, '        if: github.actor == 1\n')],
  ['R8', 'a helper that checks nothing', helper('sum(a, b);')],
  ['R1', 'a split that loses a test', { [js]: null, 'test/joins.test.js': JOINS }],
])('%s for %s', async (rule, _, edits) => {
  expect(await rulesOf('control', BASE, edits)).toContain(rule);
});

test('a suppression of one row has a rule of its own where policy makes that a warning', async () => {
  const edits = { 'a.js': '// eslint-disable-next-line x\nf();\n', 'b.js': '/* eslint-disable */\nf();\n' };
  const before = { 'a.js': 'f();\n', 'b.js': 'f();\n' };
  expect(await rulesOf('control', before, edits)).toEqual(['R6', 'R6']);
  expect(await rulesOf('control', before, edits, { settings: { warn: ['R6-line'] } })).toEqual(['R6-line', 'R6']);
});

test('suppressions of one row warn once for a file and not in tests, and each is a finding where they do not warn', async () => {
  const rows = 'f(); // eslint-disable-line x\ng(); // eslint-disable-line y\n';
  const edits = { 'a.js': rows, 'test/b.test.js': rows };
  expect(await findingsOf('control', {}, edits, { settings: { warn: ['R6-line'] } })).toMatchObject([
    { file: 'a.js', line: 1, message: 'a suppression was added: eslint-disable-line x, and 1 more in the file' },
  ]);
  expect(await rulesOf('control', {}, edits)).toEqual(['R6', 'R6', 'R6', 'R6']);
});

test('what a helper loses is one finding, and a test that stops calling it is another', async () => {
  const calls = (name, count) => `test('${name}', () => {\n${'  check(1);\n'.repeat(count)}});\n`;
  const file = (body, count) =>
    `function check(x) {\n  expect(a(x)).toBe(1);\n${body}}\n${calls('a', 1)}${calls('b', count)}`;
  const before = { [js]: file('  expect(b(x)).toBe(2);\n', 2) + JOINS };
  // A new test keeps the file's total up, and an emptied one has the helpers looked into.
  const rest = `test('joins', () => {});\ntest('new', () => {\n${'  expect(join(1)).toBe(1);\n'.repeat(9)}});\n`;
  const testsNamed = async (count) =>
    (await findingsOf('control', before, { [js]: file('', count) + rest })).map(({ message }) => message.split('"')[1]);
  expect(await testsNamed(2)).toEqual(['a', 'joins']);
  expect(await testsNamed(1)).toEqual(['a', 'b', 'joins']);
});

test('a workflow with a secret may not start on further events', async () => {
  const release = adding(ci, '      - run: publish ${{ secrets.KEY }}\n');
  expect(await rulesOf('control', release, { [ci]: release[ci].replace('[push]', '[push, pull_request]') })).toEqual([
    'R5',
  ]);
});
