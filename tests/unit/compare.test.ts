import { readFileSync } from 'node:fs';
import { runInThisContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { compareValues } from '../../src/core/experiments/compare/outcomes.js';
import { recordedIn } from '../../src/core/experiments/compare/subjects.js';
import { Usage } from '../../src/core/experiments/compare/usage.js';
import { shrunk, Variations } from '../../src/core/experiments/compare/variations.js';
import { REDACTED } from '../../src/core/secrets/redactor.js';
import { comparing } from '../../src/core/toolchains/javascript/comparing.js';
import { valueFrom, valueOfType } from '../../src/core/toolchains/syntax/values.js';

const script = {};
Function('module', readFileSync('hooks/compare/values.js', 'utf8'))(script);
const resultOf = (value) => valueFrom(script.exports.result(value));
const callWith = (...args) =>
  valueOfType(
    'call',
    'f',
    args.map((each) => valueFrom(script.exports.argument(each, new Map()))),
  );

const CALLS = [callWith('a=1&b=2', { depth: 3, tags: ['x', 'y'] }), callWith('é', { depth: 0.5, tags: [] })];
function varied(seed, count = 500) {
  const variations = new Variations(seed, new Usage(CALLS, false), { words: ['limit'], numbers: [1024] }, comparing);
  return Array.from({ length: count }, (_, at) => variations.of(CALLS[at % 2]));
}

describe('variations', () => {
  test('follow from the seed', () => {
    expect(varied(1)).toEqual(varied(1));
    expect(varied(1)).not.toEqual(varied(2));
  });

  test('use the literals of the diff, and their neighbours', () => {
    const all = varied(1, 3000).map(comparing.source).join('\n');
    for (const wanted of ['limit', 'depth: 1023', 'depth: 1025', '.repeat(1023)', '__proto__', 'null'])
      expect(all).toContain(wanted);
  });

  test.each([1, 2, 3])('as source code make the very value that they stand for (seed %d)', (seed) => {
    for (const call of varied(seed)) {
      const args = runInThisContext(`((f) => ${comparing.source(call)})`)((...given) => given);
      const isSmall = call.items.every((item) => JSON.stringify(item).length < 10_000);
      if (isSmall) expect(comparing.source(callWith(...args)).length).toBe(comparing.source(call).length);
    }
  });

  test('shrink to less, and never to an empty text', () => {
    const smaller = shrunk(callWith('ab=12', [1, 2, 3])).map(comparing.source);
    expect(smaller).toEqual(expect.arrayContaining(["f('ab=12')", "f('ab=', [1, 2, 3])", "f('ab=12', [3])"]));
    expect(smaller.filter((code) => code.includes("''"))).toEqual([]);
  });
});

test.each([
  [['z', { depth: 7, tags: ['q'] }], true],
  [[null, { depth: 7, tags: [] }], false],
  [['z', { depth: '7', tags: [] }], false],
  [['z', { depth: 7, tags: [null] }], false],
  [['z', { tags: [] }], false],
  [['z'], false],
])('%j is of the types that the tests use: %s', (args, isTypical) => {
  expect(new Usage(CALLS, false).isTypical(callWith(...args), 'f')).toBe(isTypical);
});

test.each([
  ["a float's last digit", 0.1 + 0.2, 0.3, 'same'],
  ['the same in a text', `${0.1 + 0.2}`, '0.3', 'same'],
  ['an address', '<object at 0x7f12ab34>', '<object at 0x7f99ab00>', 'same'],
  ['the order of keys', { a: 1, b: 2 }, { b: 2, a: 1 }, 'same'],
  ['the order of a set', new Set([1, 2]), new Set([2, 1]), 'same'],
  ['a function and a number', () => 1, 1, 'unclear'],
  ['two large numbers', 10 ** 12, 10 ** 12 + 1, []],
  ['the order of a list', [1, 2], [2, 1], ['0']],
  ['a field', { a: { b: 1 } }, { a: { b: '1' } }, ['a', 'b']],
])('results that differ in %s', (_, before, after, expected) => {
  const found = compareValues(resultOf(before), resultOf(after), false);
  expect(typeof found === 'string' ? found : found.map(({ key }) => key.text)).toEqual(expected);
});

test('a recorded call that held a secret is not varied', () => {
  const line = (text) => `0\t${JSON.stringify(['a.test.js', ['call', 'f', [['string', text]]]])}\n`;
  const [{ calls }] = recordedIn(line('plain') + line(`key ${REDACTED}`), () => true);
  expect(calls.map(comparing.source)).toEqual(["f('plain')"]);
});
