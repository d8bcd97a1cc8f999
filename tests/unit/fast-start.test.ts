import fc from 'fast-check';
import { expect, test } from 'vitest';
import { directStart, warmStart } from '../../src/core/toolchains/direct-start.js';
import { runnerOf } from '../../src/core/toolchains/table.js';
import { MarkedStream } from '../../src/run/resident/marked-output.js';

const INSTALLED = [
  'node_modules/.bin/vitest',
  'node_modules/.bin/cross-env',
  'web/node_modules/.bin/jest',
  '.venv/bin/pytest',
];
const project = {
  has: (path) => INSTALLED.some((file) => `${file}/`.startsWith(`${path}/`)),
  read: (path) => (path === 'web/package.json' ? '{"scripts": {"jest": "jest -c other.js"}}' : '{}'),
};

test.each([
  ['npx --no-install vitest run a', 'vitest run a', ['node_modules/.bin']],
  ['npx --no-install cross-env A=1 npx --no-install vitest run', 'cross-env A=1 vitest run', ['node_modules/.bin']],
  ['yarn vitest run', 'vitest run', ['node_modules/.bin']],
  ['cd web && pnpm exec jest && npx tsd', 'cd web && jest && npx tsd', ['web/node_modules/.bin', 'node_modules/.bin']],
  ['poetry run pytest -q', 'pytest -q', ['.venv/bin']],
  // A script of that name, a program that is not there, and a launcher that installs.
  ['cd web && yarn jest', 'cd web && yarn jest', []],
  ['yarn run -B mocha', 'yarn run -B mocha', []],
  ['uv run --extra test pytest', 'uv run --extra test pytest', []],
])('an experiment starts %s as %s', (command, direct, programs) => {
  expect(directStart(command, runnerOf({ command }), project)).toEqual({ command: direct, programs });
});

test.each([
  [
    'cd web && A=1 vitest run "a b.js" -t "(a|b)$"',
    { start: 'cd web && A=1 vitest run', args: ['a b.js', '-t', '(a|b)$'] },
  ],
  ["python3 -m pytest -k 'a or b'", { start: 'python3 -m pytest', args: ['-k', 'a or b'] }],
  ['npm run build && jest', undefined],
  ['jest && tsd', undefined],
  ['jest | tee log', undefined],
  ['jest > log', undefined],
  ['jest test/*.js', undefined],
  ['jest "$FILES"', undefined],
  ['DB=$(mktemp) jest', undefined],
  ['react-scripts test', undefined],
  ['mocha', undefined],
])('a runner stays up only for a command that does nothing but call it: %s', (command, start) => {
  expect(warmStart(command, runnerOf({ command }))).toEqual(start);
});

test('a mark is found however the output is cut up, and all else is passed on', () => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom('\0', 'm', 'x'), maxLength: 6 }), { maxLength: 4 });
  fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 9 }), (runs, size) => {
      const seen = [''];
      const stream = new MarkedStream(
        Buffer.from('\0mark'),
        (chunk) => seen.push(seen.pop() + chunk),
        () => seen.push(''),
      );
      const all = Buffer.from(runs.map((text) => `${text}\0mark`).join(''));
      for (let at = 0; at < all.length; at += size) stream.add(all.subarray(at, at + size));
      expect(seen).toEqual([...runs, '']);
    }),
    { seed: 1 },
  );
});
