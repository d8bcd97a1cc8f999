import fc from 'fast-check';
import { expect, test } from 'vitest';
import { titlePattern } from '../../../src/core/toolchains/common/filters.js';
import { commandForFiles, narrowedCommand } from '../../../src/core/toolchains/selection.js';
import { runnerOf } from '../../../src/core/toolchains/table.js';

const FILES = ['web/test/a.test.js', 'web/test/b.test.js', 'web/test/setup.js', 'tests/test_a.py'];
const narrowed = (command, wanted) =>
  narrowedCommand(command, runnerOf({ command }), [{ name: 'one', groups: [], ...wanted }], FILES);

test.each([
  [
    'cd web && npx vitest run test --coverage && tsd',
    { file: FILES[0] },
    'cd web && npx vitest run "test/a.test.js" --coverage -t "(one)$" && tsd',
  ],
  ['npx jest -t fast', { file: FILES[0] }, 'npx jest --runTestsByPath "web/test/a.test.js" -t fast'],
  [
    'cd web && node --test --import ./test/setup.js test/',
    { file: FILES[1], groups: ['all'] },
    'cd web && node --test "--test-name-pattern=^(all)$" --import ./test/setup.js "test/b.test.js"',
  ],
  ['npx mocha --grep fast', {}, undefined],
  ['pytest tests -x', { name: 'test_a[1]', file: FILES[3] }, 'pytest "tests/test_a.py" -x -k "test_a"'],
  ['go test -json ./...', { groups: ['m/p', 'TestA'] }, 'go test -json -run "^TestA$/^one$" m/p'],
  ['cargo test -- --skip slow', { groups: ['tests'] }, 'cargo test -- --skip slow --exact tests::one'],
  ['cargo test', { name: 'a; rm x' }, undefined],
  ['npx vitest run', { file: 'a$(x).test.js' }, 'npx vitest run -t "(one)$"'],
])('%s is narrowed to %j', (command, wanted, expected) => {
  expect(narrowed(command, wanted)).toBe(expected);
});

test("a title's pattern matches it, and holds nothing that a shell acts on", () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.string(), (start, end) => {
      const pattern = titlePattern(start + end);
      expect([new RegExp(`^${pattern}$`, 's').test(start + end), /["$`\\%!]/.test(pattern)]).toEqual([true, false]);
    }),
  );
});

test('a command that names part of a file is never widened to the file', () => {
  const commandsFor = (command) => [
    narrowed(command, { file: FILES[3] }),
    commandForFiles(command, runnerOf({ command }), [FILES[3]], FILES),
  ];
  expect(commandsFor('pytest tests/test_a.py::TestUnit')).toEqual([undefined, undefined]);
  expect(commandsFor('pytest tests')).toEqual(['pytest "tests/test_a.py" -k "one"', 'pytest "tests/test_a.py"']);
});
