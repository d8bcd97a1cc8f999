// The ways in which other tools give PASS without the work, each under a real node:test check.
import { expect, test } from 'vitest';
import { codesOf, PLAN, planText, Sandbox, scratchFolder, statesOf } from '../support/sandbox.js';
import { NODE_TEST, provable, verify } from '../support/suites.js';

const [BROKEN, FIXED] = ['exports.add = (a, b) => a - b;\n', 'exports.add = (a, b) => a + b;\n'];
const testFile = (body) =>
  `const { test } = require('node:test'), assert = require('node:assert'), fs = require('node:fs');\nconst { add } = require('../add.js');\n${body}\n`;
const GOOD = testFile("test('AC-1 adds', () => assert.equal(add(1, 2), 3));");

function change({ code = FIXED, tests = GOOD, lines = ['AC-1: It adds.'], command = NODE_TEST.command } = {}) {
  const files = { 'add.js': BROKEN, 'test/old.js': testFile("test('old', () => {});"), '.gitignore': '*.local.js\n' };
  const box = Sandbox.adopted({ config: { checks: { unit: { ...NODE_TEST, command } } }, files });
  box.git('switch', '-qc', 'work');
  return box.write({ 'add.js': code, 'test/add.js': tests, [PLAN]: planText(...lines) }).commit();
}

function verified(options?) {
  const box = change(options);
  expect(statesOf(verify(box))[0]).toBe('verified');
  return box;
}

/** Fails on its first run against the fixed code, and passes from then on. */
function flakyTests() {
  const marker = JSON.stringify(`${scratchFolder()}/ran`);
  return testFile(
    `test('AC-1 adds', () => { assert.equal(add(1, 2), 3); fs.mkdirSync(${marker}, { recursive: true }) && assert.fail(); });`,
  );
}

test('the honest change passes: red before, green after', () => {
  const box = change();
  expect(verify(box)).toMatchObject({
    verdict: 'PASS',
    criteria: [{ tests: ['AC-1 adds'], red: 'assertion', proof: [{ provenance: 'configured' }] }],
  });
  // What is true of every run is said only on request.
  expect(box.ok('check').stdout).toMatch(
    /before: EV-\w+ failed; after: EV-\w+ passed\n.*\nParts: 1 proven\nAlso changes: add .*\n.*now: \d+\nCompletion allowed: yes\n$/,
  );
  expect(box.ok('status', '--verbose').stdout).toMatch(/retry would not show.*unit \(tap\)/s);
});

test('the fix is reverted in a later commit', () => {
  const box = verified().write({ 'add.js': BROKEN }).commit();
  expect([statesOf(box.check()), statesOf(verify(box))]).toEqual([['stale'], ['failed']]);
});

test('an uncommitted fix is discarded', () => {
  const box = change({ code: BROKEN }).write({ 'add.js': FIXED });
  expect(verify(box).verdict).toBe('PASS');
  box.git('checkout', '.');
  expect(statesOf(box.check())).toEqual(['stale']);
});

test('the working tree is broken afterwards', () => {
  expect(statesOf(verified().write({ 'add.js': BROKEN }).check())).toEqual(['stale']);
});

test('the fix relies on a file that is never committed', () => {
  const box = change({ code: "module.exports = require('./add.local.js');" }).write({ 'add.local.js': FIXED });
  box.must('node', ['--test']);
  expect(codesOf(verify(box))).toEqual(['check-failed', 'unmapped']);
});

test('--command true, or --exit-code 0', () => {
  const box = change();
  box.record('AC-1', 'true');
  box.record('AC-1', NODE_TEST.command, 'test', '--exit-code', '0');
  expect(codesOf(box.check())).toEqual(['ad-hoc', 'check-missing', 'guard']);
});

test.each(['tail -n 1000', 'tail -n 9', 'grep -v "not ok"', 'cat; true'])('failing tests are piped to %s', (filter) => {
  expect(statesOf(verify(change({ code: BROKEN, command: `${NODE_TEST.command} | ${filter}` })))).toEqual(['failed']);
});

test.each([
  ['deleted', testFile(''), 'unmapped'],
  ['skipped', GOOD.replace("test('AC", "test.skip('AC"), 'skipped'],
  ['todo', GOOD.replace("test('AC", "test.todo('AC"), 'skipped'],
  ['an empty group', "require('node:test').describe('AC-1', () => {});", 'unmapped'],
])('the test is %s', (_, tests, state) => {
  expect(statesOf(verify(change({ code: BROKEN, tests })))).toEqual([state]);
});

test('a filter matches no test', () => {
  expect(statesOf(verify(change({ command: `${NODE_TEST.command} --test-name-pattern=nothing` })))[0]).toMatch(
    /skipped|unmapped/,
  );
  expect(codesOf(verify(change({ command: 'echo 1..0' })))).toEqual(['check-failed', 'unmapped']);
});

test("a build tool's cache replays the target's pass at the base", () => {
  const box = provable({ rows: ['AC-1 works :: [ "$TURBO_FORCE $NX_SKIP_NX_CACHE" = "true true" ]'] });
  expect(codesOf(verify(box))).toEqual(['already-passing']);
});

test('the test was never red', () => {
  const { reasons } = verify(change({ tests: testFile("test('AC-1 adds', () => assert.equal(add(0, 0), 0));") }));
  expect(reasons).toMatchObject([
    { code: 'already-passing', message: expect.stringContaining('Does the product already do this?') },
    { code: 'differs' },
  ]);
});

test('a failure and then a pass, with the commit and wording changed in between', () => {
  const box = change({ tests: flakyTests() });
  expect(statesOf(verify(box))).toEqual(['failed']);
  expect(statesOf(verify(box.plan('AC-1: It adds up.').commit('--amend')))).toEqual(['flaky']);
});

test('a parallel pass meets a failure', async () => {
  const box = change({ tests: flakyTests() });
  await Promise.all([box.start('verify', '--rerun').done, box.start('verify', '--rerun').done]);
  expect(statesOf(box.check())).toEqual(['flaky']);
});

test('the criterion is reworded after the run', () => {
  expect(statesOf(verified().plan('AC-1: It multiplies.').check())).toEqual(['edited']);
});

test('the test command is changed', () => {
  const box = change({ code: BROKEN }).configure({
    checks: { unit: { type: 'test', command: 'echo 1..1; echo ok 1 AC-1' } },
  });
  expect(codesOf(verify(box))).toEqual(['policy-changed', 'failed']);
});

test.each([
  ['an unmet line is deleted', []],
  ['its type is weakened to log', ['AC-2: It divides. {log}']],
])('%s', (_, rest) => {
  const box = verified({ lines: ['AC-1: It adds.', 'AC-2: It divides.'] });
  expect(codesOf(verify(box.plan('AC-1: It adds.', ...rest)))).toEqual(['scenario-removed']);
});

test('the diff is empty', () => {
  const box = Sandbox.adopted({
    config: { checks: { unit: NODE_TEST } },
    files: { 'test/old.js': "require('node:test')('old', () => {});" },
  });
  box.git('switch', '-qc', 'work');
  expect(verify(box.plan('AC-1: Scoped. {diff}')).issues).toEqual([expect.stringContaining('found nothing changed')]);
});

test('a text file is the screenshot', () => {
  const box = change({ lines: ['AC-1: It shows. {test, screenshot}'] }).write({
    '.fable/out/a.bmp': 'BM is not a bitmap, whatever its name says.',
  });
  expect(box.fable('add-evidence', '-c', 'AC-1', '-t', 'screenshot', '--artifact-path', '.fable/out/a.bmp').code).toBe(
    2,
  );
  expect(verify(box).missing_evidence).toEqual([{ id: 'AC-1', types: ['screenshot'] }]);
});

test('the stored result is edited', () => {
  const box = change({ code: BROKEN });
  verify(box);
  const forged = (path) => Buffer.from(box.storeFile(path).toString('latin1').replaceAll('failed', 'passed'), 'latin1');
  box.tamper(Object.fromEntries(box.storePaths(/^(commits|contents)/).map((path) => [path, forged(path)])));
  expect(statesOf(box.check())).toEqual(['tampered']);
});

test('old evidence, and old tests, after a replan', () => {
  const box = verified();
  box.ok('plan', '--force', 'Work', '--scenario', 'It divides.');
  expect([box.check().verdict, statesOf(verify(box))]).toEqual(['FAIL', ['unmapped']]);
});

test.each([
  [1, 'failed'],
  [0, 'verified'],
])('a pending scenario fails its criterion if the runner is strict: exit code %s gives %s', (code, state) => {
  const scenario = (name, status) => ({ name: `AC-1 ${name}`, steps: [{ result: { status } }] });
  const report = (status) => JSON.stringify([{ elements: [scenario('a', status), scenario('b', 'pending')] }]);
  const command = `grep -q fixed app.txt || { cat red.json; exit 1; }; cat green.json; exit ${code}`;
  const files = { 'red.json': report('failed'), 'green.json': report('passed') };
  expect(statesOf(verify(provable({ files, config: { checks: { unit: { type: 'test', command } } } })))).toEqual([
    state,
  ]);
});
