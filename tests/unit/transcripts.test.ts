import { expect, test } from 'vitest';
import { PLAIN } from '../../src/core/render/style.js';
import { renderCheck } from '../../src/core/render/verdict.js';
import { planned } from '../support/lab.js';
import { Scene, UNIT_CHECK } from '../support/scene.js';

const textOf = (verdict) => renderCheck(verdict, PLAIN).replace(/\b[0-9a-f]{7,10}\b/g, (id) => 'x'.repeat(id.length));
const shown = (scene) => textOf(scene.check());

test('a change that passes', () => {
  const scene = Scene.change(undefined, { config: UNIT_CHECK });
  scene.runSuite({ 'AC-1 works': 'failed' }, { atBase: true });
  scene.runSuite({ 'AC-1 works': 'passed' });
  expect(shown(scene)).toMatchInlineSnapshot(`
    "PASS
    Change: Work
      ✓ AC-1  verified  It works.
          tests: AC-1 works
          before: EV-xxxxxxxxxx failed; after: EV-xxxxxxxxxx passed
    Planned, 1/1 verified at xxxxxxx, against xxxxxxx (main)
    Completion allowed: yes"
  `);
});

test('a change with something wrong on each criterion', () => {
  const scene = Scene.change(['AC-1: One.', 'AC-2: Two.', 'AC-3: Three.', 'AC-4: Four. {log}'], { config: UNIT_CHECK });
  scene.runSuite({ 'AC-2 is old': 'passed' }, { atBase: true });
  scene.runSuite({ 'AC-1 breaks': 'failed', 'AC-2 is old': 'passed' });
  scene.approve('AC-4', 'There is no log');
  scene.block('Waiting for keys');
  expect(shown(scene)).toMatchInlineSnapshot(`
    "FAIL
    Change: Work
      ✗ AC-1  failed           One.
          "AC-1 breaks" failed (EV-xxxxxxxxxx). Change the code. Only if it was not the cause, approve that attempt and run again.
      ○ AC-2  already-passing  Two.
          "AC-2 is old" passed at the base too (EV-xxxxxxxxxx). Does the product already do this? Then approve the criterion: git fable approve AC-2 --reason "<why>".
          tests: AC-2 is old
      ○ AC-3  unmapped         Three.
          no test that ran has AC-3 in its name. Its file may not have loaded; if it has no such test, put the id in one, or name the test in the map.
      ! AC-4  waived           Four.
      ✗ blocked  Blocker BL-xxxxxxxxxx is open: "Waiting for keys".
          next: git fable blocker resolve BL-xxxxxxxxxx
    Planned, 0/4 verified, 1 waived, 1 approval at xxxxxxx, against xxxxxxx (main)
    Approved: AC-4 passes though it is missing. Reason: There is no log (AP-xxxxxxxxxx, by Test, self-attested)
    Completion allowed: no
    Next: git fable show EV-xxxxxxxxxx"
  `);
});

const tests = (body) => `const maths = require('../maths.js');\n${body}\n`;
const BASE = {
  'maths.js': 'exports.add = (a, b) => a + b;\n',
  'test/add.test.js': tests("test('adds', () => equal(maths.add(2, 3), 5));"),
};
const HALF = { 'maths.js': `${BASE['maths.js']}exports.half = (a) => a / 2;\n` };
const afterVerify = async (edits) => textOf((await planned(BASE, edits)).verdict);

test('a change with no plan that its test proves', async () => {
  const edits = { ...HALF, 'test/half.test.js': tests("test('halves', () => equal(maths.half(4), 2));") };
  expect(await afterVerify(edits)).toMatchInlineSnapshot(`
    "PASS
      ✓ halves (lacked a name before, passes now)
    Tested, 1/1 verified at xxxxxxx, against xxxxxxx (main)
    Parts: 1 proven
    Completion allowed: yes"
  `);
});

test('a change with no plan and no test', async () => {
  expect(await afterVerify(HALF)).toMatchInlineSnapshot(`
    "FAIL
      ✗ unreached  half (maths.js:2): no test executes it. Add a test that gets there, and assert what it returns or does.
    Not proven at xxxxxxx, against xxxxxxx (main)
    Parts: 1 refused
    Completion allowed: no
    Next: add the missing tests, then: git fable verify
    If it is right as it is, a person can accept it: git fable approve untested --reason "<why>""
  `);
});

test('a test that asserts nothing', async () => {
  const edits = { ...HALF, 'test/half.test.js': tests("test('halves', () => maths.half(4));") };
  expect(await afterVerify(edits)).toMatchInlineSnapshot(`
    "FAIL
      ✗ hollow  half (maths.js:2): the tests still pass when it is emptied, or returns a wrong value. Assert what it returns or does.
    Not proven at xxxxxxx, against xxxxxxx (main)
    Parts: 1 refused
    Completion allowed: no
    Next: add the missing tests, then: git fable verify
    If it is right as it is, a person can accept it: git fable approve untested --reason "<why>""
  `);
});

test('an old test that is deleted to hide a regression', async () => {
  const edits = {
    'maths.js': HALF['maths.js'].replace('a + b', 'a - b'),
    'test/add.test.js': tests("test('is four over two', () => equal(maths.half(4), 2));"),
  };
  expect(await afterVerify(edits)).toMatchInlineSnapshot(`
    "FAIL
      ✓ is four over two (lacked a name before, passes now)
      ✗ unreached  add (maths.js:1): no test executes its changed lines. Add a test that gets there, and assert what it returns or does.
      ✗ test-changed  1 test of the base no longer passes: "adds". The suite is green only with the change's edits of tests. If those edits are meant, a person can allow it: git fable approve test-changed --reason "<why>".
          next: if that is a regression, fix the code and put the old tests back. Then: git fable verify
    Tested, 1/1 verified, 1 changed test at xxxxxxx, against xxxxxxx (main)
    Parts: 1 proven, 1 refused
    Changed test: "adds" (test/add.test.js). It is gone, and would not pass on the new code.
        - test('adds', () => equal(maths.add(2, 3), 5))
    Completion allowed: no
    Next: add the missing tests, then: git fable verify
    If it is right as it is, a person can accept it: git fable approve untested test-changed --reason "<why>""
  `);
});

test('a long title keeps its end', async () => {
  const title = `${'when all goes well '.repeat(8)}it halves`;
  const edits = { ...HALF, 'test/half.test.js': tests(`test('${title}', () => equal(maths.half(4), 2));`) };
  expect(await afterVerify(edits)).toMatch(/✓ when all .{40,60}….{40,60}it halves \(/);
});
