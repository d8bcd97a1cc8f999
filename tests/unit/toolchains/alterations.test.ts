import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sharedCodeOf } from '../../../src/core/analysis/changed-tests.js';
import { compareFunctions } from '../../../src/core/toolchains/syntax/changed-code.js';
import { mutantsOf } from '../../../src/core/toolchains/syntax/mutants.js';
import { withEmptied, withProbes, withWrongValues } from '../../../src/core/toolchains/syntax/probes.js';
import { diffLines } from '../../../src/core/util/line-diff.js';
import { readerFor } from '../../support/sources.js';

const reader = await readerFor('a.js');
const file = (text, before = '') => ({
  path: 'a.js',
  before,
  text,
  functions: compareFunctions(reader, { path: 'a.js', before, text }).changed,
});

/** Alters a script and runs it. Gives its last value, and the lines of the probes that fired. */
function run(alter, text, before = '') {
  const { text: altered, probes } = alter(reader, file(text, before), { first: 0, pathOf: String });
  const fired = [];
  const process = { getBuiltinModule: () => ({ openSync: (number) => fired.push(probes[number]), closeSync() {} }) };
  const value = runInNewContext(altered, { process });
  return { value, lines: fired.filter(({ kind }) => kind === 'statement').map(({ lines }) => lines.join('-')) };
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

test.each(['\n', '\r\n'])('probes keep what code does, and report the statements that ran (%j)', (newline) => {
  const probed = (call) => run(withProbes({ ofStatements: true }), SIGN.replaceAll('\n', newline) + call);
  expect(probed('sign(-1)')).toEqual({ value: 'minus', lines: ['3', '4'] });
  expect(probed('sign(2)')).toEqual({ value: 'plus 2', lines: ['3', '5', '6-7', '10-11'] });
});

test('only changed statements get a probe', () => {
  expect(run(withProbes({ ofStatements: true }), `${SIGN}sign(0)`, SIGN.replace('zero', 'nil')).lines).toEqual(['8']);
});

test('only added functions are emptied, whatever their form', () => {
  const old = 'function kept() { return 1 }\nclass Base {}\n';
  const added =
    'const arrow = () => ({ a: 2 })\nclass A extends Base { constructor() { super(); this.n = 3 } get m() { return 4 } }\n';
  const { value } = run(withEmptied(), `${old.replace('1', '5')}${added};[kept(), arrow(), new A().n, new A().m]`, old);
  expect([...value]).toEqual([5, undefined, undefined, undefined]);
});

test('a wrong value has the type of the right one', () => {
  const wrongOf = (value) => run(withWrongValues, `const f = () => (${value})\nJSON.stringify(f())`).value;
  expect(['1', '"a"', 'true', '[1, 2]', '{ n: 1 }', 'null'].map(wrongOf)).toEqual([
    '2',
    '"a?"',
    'false',
    '[2]',
    '{"n":2}',
    'null',
  ]);
});

test('a line has one mutant at most, and logging has none', () => {
  const text =
    "function f(a) {\n  console.log(a + 1);\n  if (a >= 1 && a < 9) {\n    save(a);\n  }\n  if (a) return 'x' + a;\n  return a * 2;\n}";
  expect(mutantsOf(reader, file(text), new Set([2, 3, 4, 6])).map(({ line, change }) => `${line} ${change}`)).toEqual([
    '3 >= becomes >',
    '4 the statement is left out',
    '6 the condition is negated',
  ]);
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
