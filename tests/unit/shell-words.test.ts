import { expect, test } from 'vitest';
import { callOf } from '../../src/core/toolchains/common/command.js';
import { commandWords } from '../../src/core/toolchains/common/shell.js';

test.each([
  ['x=$(a b); (c "d e"f\\g)', [['x=$(a b)'], ['a', 'b'], ['c', 'd efg']]],
  ['if a; then b > log 2>&1; fi', [['a'], ['b', '> log', '2>&1']]],
])('%j has the commands %j', (script, commands) => {
  expect(commandWords(script, () => false)).toEqual(commands);
});

test.each([
  [
    'cd web && go test $(go list ./...) -v > log && echo',
    { folder: 'web/', args: ['$(go list ./...)', '-v', '> log'], after: ' && echo' },
  ],
  ['(cd web && make) && go test', { folder: '', args: [] }],
  ['go test -v # go test -x', { args: ['-v'] }],
])('the runner in %j', (command, call) => {
  expect(callOf(command, { call: /go test/ })).toMatchObject(call);
});

test.each([
  ['a b && c | d; e', [['a', 'b'], ['c'], ['d'], ['e']]],
  ['a \\\n  b # note\nc', [['a', 'b'], ['c']]],
  ['tape test/*.js "$FILE"', [['tape', 'test/*.js', '$FILE']]],
  [
    'sh -c "cd web && npm test"',
    [
      ['sh', '-c', 'cd web && npm test'],
      ['cd', 'web'],
      ['npm', 'test'],
    ],
  ],
])('the commands of %j', (script, commands) => {
  expect(commandWords(script)).toEqual(commands);
});

test.each(['$', '"', "'a", '$'.concat('{'), '$'.concat('{}')])(
  'a script that ends in %j is read as far as it goes',
  (end) => {
    expect(commandWords(`npm test ${end}`)[0].slice(0, 2)).toEqual(['npm', 'test']);
  },
);
