import { expect, test } from 'vitest';
import { parseConfig } from '../../src/core/config/config.js';
import { complainsOfTheSame, errorOf } from '../../src/core/experiments/broken-set-up.js';
import { checksOf, neededBy } from '../../src/core/model/checks.js';
import { runInLanes } from '../../src/run/lanes.js';

const policyOf = (checks, more = {}) =>
  parseConfig(
    Buffer.from(
      JSON.stringify({
        checks: Object.fromEntries(
          Object.entries(checks).map(([name, check]) => [
            name,
            check.start ? check : { type: 'build', command: name, ...check },
          ]),
        ),
        ...more,
      }),
    ),
  );
const db = { services: { db: { ready: 'true' } } };

test.each([
  [{ a: { needs: ['b'] }, b: { needs: ['c'] }, c: { needs: ['b'] } }, {}, '"needs" has a cycle: b needs c needs b'],
  [{ a: { needs: ['a'] } }, {}, 'a needs a'],
  [
    { a: { needs: ['biuld'] }, build: {} },
    db,
    '"checks.a" needs "biuld", which is neither a check nor a service. It can need build, db',
  ],
  [{ a: { needs: ['constructor'] } }, {}, 'neither a check nor a service'],
  [{ a: { needs: ['app'] }, app: { type: 'smoke', start: 'x' } }, {}, 'a smoke check'],
  [{ db: {} }, db, 'both a check and a service'],
  [{}, { captures: { a: { command: 'x', needs: ['b'] } } }, '"captures.a" needs "b"'],
  [{}, { services: { db: { reset: 'x' } } }, 'needs "start" or "ready"'],
])('a config is refused: %#', (checks, more, message) => {
  expect(() => policyOf(checks, more)).toThrow(message);
});

test('what a check needs comes in order, once', () => {
  const policy = policyOf({ a: { needs: ['b', 'c'] }, b: { needs: ['c', 'db'] }, c: {} }, db);
  expect(neededBy(policy, policy.checks.a)).toEqual({ checks: ['c', 'b'], services: ['db'] });
});

test('a check reads what the checks that it needs do', () => {
  const pathsWith = (paths) => policyOf({ a: { paths: ['a'], needs: ['b'] }, b: { paths } }).checks.a.paths;
  expect([pathsWith(['b']), pathsWith(undefined)]).toEqual([['a', 'b'], undefined]);
});

test('a run does not count for a check whose build or service has another command', () => {
  const digestWith = (command, reset) =>
    checksOf(policyOf({ a: { needs: ['b', 'db'] }, b: { command } }, { services: { db: { ready: 'x', reset } } }))[0]
      .digest;
  expect(new Set([digestWith('1', '1'), digestWith('2', '1'), digestWith('1', '2')]).size).toBe(3);
});

test.each([1, 3])('with %i jobs, a task starts after those that it needs have ended', async (jobs) => {
  const events = [];
  const task = (name, after) => ({
    name,
    after,
    run: async () => {
      events.push(`+${name}`);
      await new Promise(setImmediate);
      events.push(`-${name}`);
    },
  });
  await runInLanes([task('a', ['b', 'absent']), task('b', ['c']), task('c')], jobs, true);
  expect(events).toEqual(['+c', '-c', '+b', '-b', '+a', '-a']);
});

test.each([
  [
    '/w/target-1/tree/app/a.js:3 error x\nDone in 1 s',
    '/w/base-1/tree/app/a.js:2 error x\nPicked up options\nDone in 2 s',
    true,
  ],
  ['a.js:3 error x\na.js:4 error x', 'a.js:3 error x', false],
  ['a.js:3 error x', 'a.js:3 error y', false],
  ["Cannot find module './typo/index.js'", "Cannot find module '../dist/index.js'", false],
  ['/w/target-1/tree/app/a/x.js: error', '/w/base-1/tree/app/b/x.js: error', false],
  ['', '', false],
])('%j and %j at the base are the same failure: %s', (output, atBase, isSame) => {
  expect(complainsOfTheSame(output, atBase)).toBe(isSame);
});

test.each([
  [
    'failed on setup with "psycopg.OperationalError: no server"\n@pytest.fixture',
    'failed on setup with "psycopg.OperationalError: no server"',
  ],
  ['Error: connect ECONNREFUSED 127.0.0.1:5432\n    at a.js:1', 'Error: connect ECONNREFUSED #.#.#.#:#'],
  ['Error: expect(received).toBe(expected)', undefined],
  ['AssertionError: 1 != 2', undefined],
])('the error that a test ran into is known from %j', (message, error) => {
  expect(errorOf({ message })).toBe(error);
});
