import { cpSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dependencyKey } from '../../src/run/workspace/dependencies.js';
import { Sandbox, statesOf } from '../support/sandbox.js';
import { initialised, onlyRedAndGreen, verify, withoutNpx } from '../support/suites.js';
import { LINK_PACKAGES } from '../support/tools.js';

test.each([
  ['vitest', 'vitest', "import { describe, test } from 'vitest';", LINK_PACKAGES],
  ['node:test', 'node --test', "import { describe, test } from 'node:test';", undefined],
])('%s, from init to PASS, with red by assertion and by a file that does not load', (name, script, imports, setup) => {
  const testFile = (from, body) =>
    `${imports}\nimport assert from 'node:assert';\nimport * as code from '../${from}';\n${body}\n`;
  const box = new Sandbox().write({
    'package.json': JSON.stringify({ type: 'module', scripts: { test: script } }),
    'add.js': 'export const add = (a, b) => a - b;\n',
  });
  expect(initialised(box, setup, onlyRedAndGreen)).toMatch(
    new RegExp(`unit \\(${name}, .*Only these checks count as test`, 's'),
  );
  box.ok('plan', 'Arithmetic', '--scenario', 'It adds.', '--scenario', 'It halves.', '--scenario', 'It halves zero.');
  box.ok('map', 'AC-3', '--test', 'takes zero');
  box.write({
    'add.js': 'export const add = (a, b) => a + b;\n',
    'half.js': 'export const half = (a) => a / 2;\n',
    'test/add.test.js': testFile(
      'add.js',
      "describe('AC-1', () => { test('adds', () => assert.equal(code.add(1, 2), 3)); });",
    ),
    'test/half.test.js': testFile(
      'half.js',
      "test('AC-2 halves', () => assert.equal(code.half(4), 2));\ntest('takes zero', () => assert.equal(code.half(0), 0));",
    ),
  });
  const verdict = verify(box);
  expect(verdict).toMatchObject({
    verdict: 'PASS',
    criteria: [{ red: 'assertion', tests: ['AC-1 > adds'] }, { red: 'load-failure' }, { red: 'load-failure' }],
  });
  expect(verdict.warnings.map(({ message }) => message)).toContainEqual(
    expect.stringMatching(/Weaker red.*AC-2, AC-3/),
  );
  expect(box.commit().check().verdict).toBe('PASS');

  box.write({
    'test/late.test.js': testFile(
      'add.js',
      "test('leaks', async () => { Promise.reject(new Error('unhandled')); await new Promise((done) => setTimeout(done, 50)); });",
    ),
  });
  expect(verify(box).reasons[0].code).toBe('check-failed');
});

test('minimist 1.2.5 to 1.2.6 under tape: the pollution test is red before and green after', () => {
  const box = new Sandbox();
  cpSync('node_modules/minimist-before', box.dir, { recursive: true });
  // Its script calls tap, which is not among this project's packages.
  box.write({ 'package.json': box.read('package.json').replace('tap test', 'tape test') });
  expect(initialised(box, LINK_PACKAGES, withoutNpx)).toContain('tape, read as TAP');
  cpSync('node_modules/minimist-after', box.dir, { recursive: true });
  box.ok(
    'plan',
    'Stop prototype pollution',
    '--scenario',
    'A constructor function cannot be polluted.',
    '--scenario',
    'Nor can __proto__.',
  );
  box.ok('map', 'AC-1', '--test', 'proto pollution (constructor function)', '--file', 'test/proto.js');
  box.ok('map', 'AC-2', '--test', 'proto pollution');
  expect(statesOf(verify(box))).toEqual(['verified', 'already-passing']);
  expect(box.check().criteria[0].red).toBe('assertion');
});

test('a file that does not load and stops the whole run is left out, so that the other criteria stand on their own tests', () => {
  const tape = (body) => `const test = require('tape');\n${body}\n`;
  const box = new Sandbox().write({ 'package.json': '{"scripts": {"test": "tape test/*.js"}}', 'code.js': '' });
  initialised(box, LINK_PACKAGES, onlyRedAndGreen);
  box.plan('AC-1: One.', 'AC-2: Two.', 'AC-3: Three.', 'AC-4: Four.').write({
    'new.js': '',
    'code.js': 'exports.isFixed = true;',
    'test/a.js': tape("require('../new.js'); test('AC-1', async (t) => t.pass());"),
    'test/b.js': tape("test('AC-2', async (t) => t.pass());"),
    'test/c.js': tape("test('AC-3', async (t) => t.ok(require('../code.js').isFixed));"),
    'test/d.js': tape("require('../new.js'); test('AC-4', async (t) => t.pass());"),
  });
  const { criteria } = verify(box);
  expect(criteria).toMatchObject([
    { red: 'load-failure' },
    { state: 'already-passing' },
    { red: 'assertion' },
    { red: 'load-failure' },
  ]);
  const atBase = () => box.json('log').entries.filter(({ run }) => run?.at_base);
  expect(atBase().at(-1).explanation).toContain("without the change's test/a.js, test/d.js, which did not load");
  verify(box);
  expect(atBase()).toHaveLength(1);
});

test('a helper that does not load is never left out, for the tests would fail without it', () => {
  const box = new Sandbox().write({ 'package.json': '{"scripts": {"test": "tape test/*.js"}}' });
  initialised(box, LINK_PACKAGES, onlyRedAndGreen);
  box.plan('AC-1: One.').write({
    'new.js': '',
    'test/a-setup.js': "require('../new.js'); globalThis.isReady = true;",
    'test/b.js': "require('tape')('AC-1', async (t) => t.ok(globalThis.isReady));",
  });
  expect(statesOf(verify(box))).toEqual(['no-red']);
});

test('a project in a subfolder has its own report', () => {
  const box = new Sandbox().write({
    'web/package.json': '{"scripts": {"test": "vitest"}}',
    'web/code.js': 'export default 0;',
  });
  initialised(box, `cd web && ${LINK_PACKAGES}`);
  box.plan('AC-1: One.');
  const body = `import { expect, test } from 'vitest';\nimport code from './code.js';\ntest('AC-1', () => expect(code).toBeTruthy());`;
  expect(verify(box.write({ 'web/code.js': 'export default 1;', 'web/a.test.js': body }))).toMatchObject({
    allowed: true,
    checks: [{ name: 'web-unit' }],
  });
});

test.each([
  ['cd web && npm ci && cd ..', false],
  [
    'cd web && python3 -m venv .venv && .venv/bin/pip install pytest -e ".[test]" && cd .. && cd api && npm ci && cd ..',
    false,
  ],
  ['cd web && make deps', true],
  ['cd web && npm ci && npm run generate && cd ..', true],
  ['cd web && npm ci; make', true],
])('under the setup %s, an edit of that folder installs again: %s', async (setup, installsAgain) => {
  const keyWith = (oid) => dependencyKey(undefined, { setup, keep: [] }, [{ name: 'web/lib.js', oid }]);
  expect((await keyWith('1')) !== (await keyWith('2'))).toBe(installsAgain);
});

test.each([
  ['to pass', "require('tape')('AC-2', async (t) => t.ok(globalThis.rate));"],
  ['to load', "globalThis.rate.toFixed(); require('tape')('AC-2', async (t) => t.pass());"],
])('a test that needs the left-out file %s is not red for the lack of it', (_, body) => {
  const box = new Sandbox().write({ 'package.json': '{"scripts": {"test": "tape test/*.js"}}' });
  initialised(box, LINK_PACKAGES, onlyRedAndGreen);
  box.plan('AC-1: One.', 'AC-2: Two.').write({
    'new.js': '',
    'test/a.js': "require('../new.js'); globalThis.rate = 2; require('tape')('AC-1', async (t) => t.pass());",
    'test/b.js': body,
  });
  const { reasons } = verify(box);
  expect(reasons).toMatchObject([{ code: 'no-red', scenario: 'AC-2' }]);
});

test("with Jest's bail, one test's failure at the base makes no other test red", () => {
  const box = new Sandbox().write({
    'package.json': '{"scripts": {"test": "jest"}, "jest": {"bail": 1}}',
    'code.js': 'exports.limit = 1;',
  });
  initialised(box, LINK_PACKAGES, (config) => withoutNpx(onlyRedAndGreen(config)));
  box.plan('AC-1: One.', 'AC-2: Two.').write({
    'code.js': 'exports.limit = 2;',
    'a.test.js': "test('AC-1', () => expect(require('./code.js').limit).toBe(2));\ntest('AC-2', () => {});",
  });
  expect(statesOf(verify(box))).toEqual(['verified', 'already-passing']);
});

test('when tape dies in one test, only that one is red', () => {
  const box = new Sandbox().write({ 'package.json': '{"scripts": {"test": "tape test/*.js"}}', 'code.js': '' });
  initialised(box, LINK_PACKAGES, onlyRedAndGreen);
  const tests = ['t.pass()', "t.ok(require('../code.js').run())", 't.pass()'].map(
    (body, n) => `test('AC-${n + 1}', (t) => { ${body}; t.end(); });`,
  );
  box.plan('AC-1: One.', 'AC-2: Two.', 'AC-3: Three.').write({
    'code.js': 'exports.run = () => true;',
    'test/a.js': `const test = require('tape');\n${tests.join('\n')}`,
  });
  expect(statesOf(verify(box))).toEqual(['already-passing', 'verified', 'no-red']);
});

test.each([
  ['a comment', '// See also AC-1.'],
  ['a block comment', "/*\ntest('AC-1 old', () => {});\n*/"],
  ['a string', "const note = 'see AC-1';"],
  ['a skipped test', "test.skip('AC-1 later', () => {});"],
])('an id in %s of a file that does not load makes nothing red', (_, mention) => {
  const box = new Sandbox().write({ 'package.json': '{"scripts": {"test": "tape test/*.js"}}' });
  initialised(box, LINK_PACKAGES, onlyRedAndGreen);
  box.plan('AC-1: One.', 'AC-2: Two.').write({
    'add.js': 'module.exports = (a, b) => a + b;',
    'test/add.js': `const test = require('tape');\nconst add = require('../add');\n${mention}\ntest('AC-2', (t) => { t.equal(add(1, 2), 3); t.end(); });`,
    'test/login.js': "require('tape')('AC-1', (t) => { t.pass(); t.end(); });",
  });
  expect(statesOf(verify(box))).toEqual(['already-passing', 'verified']);
});

test("what a tape test prints as a comment is no test's name", () => {
  const box = new Sandbox().write({ 'package.json': '{"scripts": {"test": "tape test/*.js"}}', 'code.js': '' });
  initialised(box, LINK_PACKAGES, onlyRedAndGreen);
  const isFixed = "t.ok(require('../code.js').fixed)";
  box.plan('AC-1: One.', 'AC-2: Two.', 'AC-3: Three.').write({
    'code.js': 'exports.fixed = true;',
    'test/a.js': `require('tape')('AC-1', (t) => { ${isFixed}; t.comment('AC-2 is to come'); ${isFixed}; console.log('# AC-3 too'); ${isFixed}; t.end(); });`,
  });
  expect(statesOf(verify(box))).toEqual(['verified', 'unmapped', 'unmapped']);
});

test('init --no-detect configures nothing', () => {
  const box = new Sandbox().write({ 'package.json': readFileSync('package.json') });
  expect([box.json('init', '--no-detect').checks, box.read('.fable/config.json')]).toEqual([[], '{}\n']);
});
