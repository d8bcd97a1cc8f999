import { expect, test } from 'vitest';
import { valuesIn } from '../../../src/core/secrets/settings-values.js';
import { readUnittest } from '../../../src/core/test-reports/formats/unittest.js';
import { cmake } from '../../../src/core/toolchains/cmake.js';
import { pruned } from '../../../src/core/toolchains/pruning.js';
import { testParts } from '../../../src/core/toolchains/rust/test-parts.js';
import { declaredIds } from '../../../src/core/toolchains/syntax/lookup.js';
import { readerFor } from '../../support/sources.js';

test.each([
  [
    'a.test.tsx',
    "// it('AC-2', f)\nconst a = <p>it('AC-3', f)</p>;\nit.skip('AC-4', f);\nit.each([1])(\n  'AC-1 %s', f);",
  ],
  [
    'test_a.py',
    '"""\ndef test_ac_2(): pass\n"""\ndef helper_ac_3(): pass\nclass TestA:\n    async def test_ac_1(self): pass\n',
  ],
  [
    'a_test.go',
    'package a\n// func TestAC2(t *testing.T) {}\nfunc TestA(t *testing.T) { t.Run("AC-1", f); log("AC-3") }',
  ],
  ['a.test.js', "require('tape')('AC-1', () => require('fs').readFileSync('AC-2', 'utf8'));"],
  ['a_spec.rb', "# it 'AC-2'\nRSpec.describe A do\n  it 'AC-1 works' do\n    log 'AC-3'\n  end\nend\n"],
  ['ATest.php', '<?php class ATest { function ac_2() {}\n #[Test] function ac_1() {} }'],
  ['ATests.cs', 'class ATests { void AC2() {}\n [Fact] public void AC1_works() {} }'],
  ['a.rs', 'fn ac_2() {}\n#[tokio::test]\nasync fn ac_1() {}'],
  ['ATest.java', 'class ATest { void ac2() {}\n @Test @DisplayName("AC-1 works") void works() {} }'],
])('%s declares AC-1, and no other id', async (path, text) => {
  expect([...declaredIds((await readerFor(path)).read(path, text))]).toEqual(['AC-1']);
});

test("Rust's test parts bring none of the change's code to the base", async () => {
  const target =
    'use std::fmt;\nfn a() -> i32 { 222 }\nfn b() {}\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn new_one() {}\n}\n';
  const base = 'fn a() -> i32 { 111 }\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn old_one() {}\n}\n';
  const tools = { reader: await readerFor('a.rs') };
  const text = testParts.layOver({ path: 'a.rs', base, target }, tools);
  expect(text.match(/111|222|fn b|old_one|new_one|std::fmt/g)).toEqual(['111', 'std::fmt', 'new_one']);
  expect(testParts.layOver({ path: 'a.rs', base, target: base.replace('111', '222') }, tools)).toBeUndefined();
});

test.each([
  ['ATest.java', 'class ATest {\n  @Test void a() { gone(); }\n  @Test void b() {}\n}', true, /void a/, /void b/],
  ['a.rs', '#[test]\nfn a() { gone() }\n#[test]\nfn b() {}', false, /fn a/, /fn b/],
])('in %s, an error with no column takes out one test', async (path, text, isAllTests, gone, stays) => {
  const rest = pruned(await readerFor(path), { path, text, isAllTests }, [{ line: 2 }]);
  expect([gone.test(rest.text), stays.test(rest.text), gone.test(rest.unbuilt), stays.test(rest.unbuilt)]).toEqual([
    false,
    true,
    true,
    false,
  ]);
});

test("an error in the base's own code takes nothing out", async () => {
  const file = { path: 'a.rs', text: 'fn a() { gone() }\n#[test]\nfn b() {}', isAllTests: false };
  expect(pruned(await readerFor('a.rs'), file, [{ line: 1, column: 10 }])).toBeUndefined();
});

test.each([
  ['export NAME="two words" # why\r\nB=1', 'two words'],
  ['NAME=bare-value # why', 'bare-value'],
  ['{"a": 1, "b": {"c": "in-one-row"}}', 'in-one-row'],
  ["db:\n  name: 'in-yaml'", 'in-yaml'],
  ['URL=postgres://me:in-a-url@host/db', 'in-a-url'],
  ['PIN=1234', 'PIN=1234'],
])('the ignored file %j has the value %s', (text, value) => {
  expect(valuesIn(text)).toContain(value);
});

test("Rust's test-only methods and dev-dependencies go to the base, and other dependencies do not", async () => {
  const tools = { reader: await readerFor('a.rs') };
  const base = 'impl A {\n  fn a() -> i32 { 111 }\n}\n';
  const target = 'impl A {\n  fn a() -> i32 { 222 }\n  #[cfg(test)]\n  fn sample() {}\n}\n';
  expect(testParts.layOver({ path: 'a.rs', base, target }, tools).match(/111|222|sample/g)).toEqual(['111', 'sample']);
  const manifests = {
    base: '[dependencies]\na = "1"\n',
    target: '[dependencies]\na = "2"\n[dev-dependencies]\nb = "3"\n',
  };
  expect(testParts.layOver({ path: 'Cargo.toml', ...manifests }, tools).match(/"\d"/g)).toEqual(['"1"', '"3"']);
});

test.each([
  'CONN=Server=db;User=sa;Pwd=the-value;',
  'A=`the-value`',
  'A=the-value#why',
  'KEYS=the-first,the-value',
  '//registry.example.com/:_authToken=the-value',
  'keys:\n  - the-value',
  '{"keys":["the-value"]}',
])('a part of %j is redacted by itself', (text) => {
  expect(valuesIn(text)).toContain('the-value');
});

test("a variable that only CMake's tests use goes to the base with them", async () => {
  const base = 'add_executable(cli main.c)\nenable_testing()\n';
  const target = `set(FLAGS -O2)\n${base}set(DATA data)\nadd_test(NAME opens COMMAND cli \${DATA})\n`;
  const text = cmake.testParts.layOver({ path: 'CMakeLists.txt', base, target }, { isTestFile: () => false });
  expect(text.match(/set\(\w+|add_test/g)).toEqual(['set(DATA', 'add_test']);
});

test("unittest's output gives doctests and tests with signs their whole names", () => {
  const lines = [
    'test_a-1.2 (m.T.test_a-1.2) ... ok',
    'calc ()',
    'Doctest: calc ... ok',
    'add (calc.__test__)',
    'Doctest: calc.__test__.add ... ok',
  ];
  const { tests } = readUnittest(`${lines.join('\n')}\n\n${'-'.repeat(70)}\nRan 3 tests in 0.1s\n\nOK\n`);
  expect(tests.map(({ groups, name }) => [...groups, name].join(' > '))).toEqual([
    'm.T > test_a-1.2',
    'calc',
    'calc.add',
  ]);
});
