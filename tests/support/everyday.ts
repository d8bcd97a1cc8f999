import { Sandbox } from './sandbox.js';
import { NODE_TEST } from './suites.js';

export const MATHS = `exports.add = (a, b) => a - b;
exports.double = function (a) {
  return a * 2;
};
exports.unused = function () {
  return 1;
};
`;
export const FIXED_MATHS = MATHS.replace('a - b', 'a + b');
export const testFile = (...rows) =>
  `const test = require('node:test');
const { equal } = require('node:assert');
const { add, double } = require('../maths.js');
${rows.join('\n')}\n`;
export const DOUBLES = "test('doubles', () => equal(double(2), 4));";
export const ADDS = "test('adds', () => equal(add(2, 3), 5));";
export const FIX = { 'maths.js': FIXED_MATHS, 'test/maths.test.js': testFile(DOUBLES, ADDS) };

/** A project with the keys that `init` writes, on main. */
export function everydayProject({ config = {}, files = {} } = {}) {
  return Sandbox.adopted({
    config: {
      checks: { unit: { ...NODE_TEST, runner: 'node:test' } },
      ...config,
    },
    files: { 'maths.js': MATHS, 'test/maths.test.js': testFile(DOUBLES), ...files },
  });
}

export function branch(box, name, files, from = 'main') {
  box.git('switch', '-qc', name, from);
  return box.write(files).commit();
}

export function land(box) {
  const name = box.git('branch', '--show-current');
  box.git('switch', '-q', 'main');
  box.git('merge', '-q', '--no-edit', name);
  return box;
}

export const outcomeOf = ({ change_kind, reasons, warnings }) => ({
  kind: change_kind,
  reasons: reasons.map(({ code }) => code),
  warnings: warnings.map(({ code }) => code),
});
