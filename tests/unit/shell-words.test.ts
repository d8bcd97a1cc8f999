import { expect, test } from 'vitest';
import { commandWords } from '../../src/core/util/shell-words.js';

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
