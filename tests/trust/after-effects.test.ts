// What the sandbox denies, and what an experiment leaves behind, must not decide a verdict.
import { expect, test } from 'vitest';
import { branch, everydayProject, MATHS, testFile } from '../support/everyday.js';
import { codesOf, Sandbox, scratchFolder } from '../support/sandbox.js';
import { FIXED, provable, tally, verify } from '../support/suites.js';

const atBase = (script) => `${FIXED} || { ${script}; false; }`;
const newTest = (body) => ({ 'test/new.test.js': testFile(`test('is new', () => { ${body} });`) });

test('a test that would pass at the base, if the sandbox let that write, is not red', () => {
  const file = JSON.stringify(`${scratchFolder('spool')}/last`);
  const total = (first) => ({ 'total.js': `module.exports = (a, b) => { ${first} return a + b; };\n` });
  const box = everydayProject({ files: total(`require('node:fs').writeFileSync(${file}, '');`) });
  branch(box, 'work', { ...total(''), ...newTest("require('node:assert').equal(require('../total.js')(1, 2), 3);") });
  expect(box.fable('verify')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/the sandbox stopped a write to \S+spool\/last/),
  });
});

test('a denied write is not taken for a test that notices emptied code', () => {
  const box = branch(everydayProject({ config: { challenges: ['hollow'] } }), 'work', {
    'maths.js': `${MATHS}exports.folder = function folder() {\n  return new String(require('node:os').tmpdir());\n};\n`,
    ...newTest(
      `require('node:fs').writeFileSync((require('../maths.js').folder() || ${JSON.stringify(scratchFolder('spool'))}) + '/out', '');`,
    ),
  });
  const { code, all } = box.fable('verify');
  expect(code).toBe(1);
  expect(codesOf(box.check())).toEqual(['hollow']);
  expect(all).toMatch(/emptied\): the tests fail only because the sandbox stopped a write/);
  expect(all).not.toContain('the tests notice');
});

test('dependencies that an experiment has deleted are installed again', () => {
  const installs = tally();
  const box = provable({
    config: {
      setup: `mkdir -p node_modules/dep && touch node_modules/dep/index && echo >> ${installs.path} once`,
      writable: [installs.path],
    },
    rows: ['AC-1 has it anyway :: test -f node_modules/dep/index && { grep fixed app.txt || rm -r node_modules/dep; }'],
  });
  expect(codesOf(verify(box))).toEqual(['already-passing']);
  box.write({ 'test/more.txt': 'another :: true\n' }).commit();
  expect(codesOf(verify(box))).toEqual(['already-passing']);
  expect(installs.rows()).toEqual(['once', 'once']);
});

test("a dependency that is a hard link does not lead to the user's copy", () => {
  const cache = new Sandbox(scratchFolder('cache')).write({ data: 'canary' });
  const box = provable({
    config: { setup: `mkdir -p node_modules && ln -f ${cache.path('data')} node_modules/data`, writable: [cache.dir] },
    rows: [`AC-1 works :: ${atBase('echo overwritten > node_modules/data')}`],
  });
  // A lockfile of its own makes the base run setup, where it would otherwise get a copy.
  box.write({ 'package-lock.json': '{}' }).commit();
  expect(verify(box).allowed).toBe(true);
  expect(cache.read('data')).toBe('canary');
});
