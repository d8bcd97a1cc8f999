import { expect, test } from 'vitest';
import { unmentionedValues } from '../../src/core/plan/stated-values.js';

test.each([
  ["10% off 2,000 is 1800, and else it says 'no such code'.", 'off(2_000) === 1800', ["'no such code'"]],
  ["The user's and the owner's limit is 99 (see #12, AC-3, UTF-8).", 'limit(100)', ['99']],
  ['It waits 5 seconds, then says "Try again".', 'tick(5000); /try again/', []],
])('the values of "%s"', (line, code, values) => {
  expect(unmentionedValues(line, code)).toEqual(values);
});
