import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sharedCodeOf } from '../../../src/core/analysis/changed-tests.js';
import { faultsOf } from '../../../src/core/toolchains/syntax/faults.js';
import { withReplaced } from '../../../src/core/toolchains/syntax/nodes.js';
import { withProbes } from '../../../src/core/toolchains/syntax/probes.js';
import { diffLines } from '../../../src/core/util/line-diff.js';
import { analysisOf, readerFor } from '../../support/sources.js';

const reader = await readerFor('a.js');
const codesOf = async (text, before = '') =>
  (await analysisOf({ 'a.js': before }, { 'a.js': text })).parts.map(({ code, name }) => ({ ...code, name }));

function evaluate(text, call) {
  const fired = [];
  const files = { openSync: (path) => fired.push(Number(path.slice(1))), writeSync() {}, closeSync() {} };
  return { value: runInNewContext(`${text}\n;${call}`, { process: { getBuiltinModule: () => files } }), fired };
}

/** Runs a script with probes. Gives the value of a call, and the lines of the probes that fired. */
async function probed(text, call, before = '') {
  const made = withProbes(reader, { path: 'a.js', text }, await codesOf(text, before), { first: 0, folder: '' });
  const { value, fired } = evaluate(made.text, call);
  const probes = fired.map((number) => made.probes[number]).filter(({ kind }) => kind !== 'start');
  return { value, lines: probes.map(({ lines }) => lines.join('-')) };
}

async function faulty(fault, text, name, call) {
  const code = (await codesOf(text)).find((each) => each.name === name);
  return evaluate(withReplaced(text, faultsOf(reader, code, '')[fault].edits), `JSON.stringify(${call})`).value;
}

const SIGN = `function sign(n) {
  'use strict'
  if (n < 0)
    return 'minus'
  else if (n > 9) return 'big'
  switch (n) {
    case 0:
      return 'zero'
  }
  return ['plus', n]
    .join(' ')
}
`;

test.each(['\n', '\r\n'])('probes keep what code does, and report the statements that ran (%j)', async (newline) => {
  const text = SIGN.replaceAll('\n', newline);
  expect(await probed(text, 'sign(-1)')).toEqual({ value: 'minus', lines: ['3', '4'] });
  expect(await probed(text, 'sign(2)')).toEqual({ value: 'plus 2', lines: ['3', '5', '6-7', '10-11'] });
});

test('only changed code gets a probe', async () => {
  expect((await probed(SIGN, 'sign(0)', SIGN.replace('zero', 'nil'))).lines).toEqual(['8']);
  expect((await probed(SIGN, 'sign(0)', SIGN.replace('big', 'large'))).lines).toEqual([]);
});

test('each arm and each callback has a probe of its own', async () => {
  const text = 'const f = (a) => a\n  ? [1,\n    () => 2]\n  : a === 0 &&\n    3';
  expect(await probed(text, 'f(1).length')).toEqual({ value: 2, lines: ['1-2', '2-3'] });
  expect(await probed(text, 'f(0)')).toEqual({ value: 3, lines: ['1-2', '4', '5'] });
});

test('probes leave the value of any expression as it was', async () => {
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('a', 'b', '0', 'null', '"s"'),
      fc.tuple(tie('expression'), fc.constantFrom('&&', '||', '+'), tie('expression')).map((all) => all.join(' ')),
      fc.tuple(tie('expression'), tie('expression'), tie('expression')).map(([a, b, c]) => `${a}?${b}:${c}`),
      tie('expression').map((inner) => `(()=>()=>${inner})()()`),
    ),
  }));
  await fc.assert(
    fc.asyncProperty(
      expression,
      fc.constantFrom('(a,b)=>@', 'function(a,b){if(a)return @\nelse return @}'),
      async (body, form) => {
        const [text, call] = [`const f=${form.replaceAll('@', body)}`, 'String([f(0, 1), f(1, 0)])'];
        expect((await probed(text, call)).value).toBe(evaluate(text, call).value);
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

test('a probe reports from a context with no process, and throws where it cannot', async () => {
  const text = 'function f() { return 1 }';
  const made = withProbes(reader, { path: 'a.js', text }, await codesOf(text), { first: 0, folder: '/no/such/folder' });
  expect(() => runInNewContext(`${made.text};f()`, {})).toThrow('ENOENT');
  expect(() => runInNewContext(`${made.text};f()`, Object.create(null))).toThrow('process is not defined');
});

test.each([
  ['const f = () => ({ a: 2 })', 'f', '[f()]', '[null]'],
  ['class A { get f() { return 4 } }', 'f', '[new A().f]', '[null]'],
  [
    'class A extends Error { constructor() { const a = "x"; super(a); this.n = 3 } }',
    'constructor',
    '[new A().message, new A().n]',
    '["x",null]',
  ],
  ['function* f() { yield 1 }', 'f', '[...f()]', '[]'],
  ['const f = (g) => (a) => g(a) + 1', 'f', 'f((a) => a)(1)', '1'],
  ['const f = (n) => (g) => () => g() + n', 'f', 'f(1)(() => 5)()', '5'],
  ['class A { f() { this.n = 1; return this } }', 'f', 'new A().f()', '{}'],
])('emptied, %s is still well formed', async (text, name, call, value) => {
  expect(await faulty('emptied', text, name, call)).toBe(value);
});

test.each([
  ['1', '2'],
  ['"a"', '"a?"'],
  ['true', 'false'],
  ['[1, 2]', '[2]'],
  ['{ n: 1, m: null }', '{"n":2,"m":null}'],
  ['null', '"?"'],
  ['[]', '["?"]'],
  ['{}', '{"wrong":"?"}'],
])('the wrong value for %s is %s', async (right, wrong) => {
  expect(await faulty('wrongValue', `const f = () => (${right})`, 'f', 'f()')).toBe(wrong);
});

test('a diff gives both of its texts back', () => {
  const lines = fc.array(fc.constantFrom('a', 'b', 'c', '}'), { maxLength: 12 });
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const diff = diffLines(before.join('\n'), after.join('\n'));
      const side = (without) => diff.filter(({ kind }) => kind !== without);
      expect(side('added').map(({ text }) => text)).toEqual(before);
      expect(side('removed').map(({ line, text }) => [line, text])).toEqual(after.map((text, at) => [at + 1, text]));
    }),
    { seed: 1 },
  );
});

test('what a file shares outside its tests stays small, however long they are', () => {
  const source = reader.read(
    'a.js',
    `const a = require('a');\nconst n = 1;\ntest('long', () => {\n${'  check(n);\n'.repeat(20_000)}});`,
  );
  expect(sharedCodeOf(source, true)).toBe('const n = 1;');
});
