// Experiments follow one another in one workspace, with only the files that differ written anew.

import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Sandbox, scratchFolder } from '../support/sandbox.js';
import { provable, suite, verify } from '../support/suites.js';

/** The states of two edited files, of which the test looks at only the first. `more` is the rest of the test. */
function statesWith(more, files = {}) {
  const box = provable({
    files: { 'b.txt': 'old\n', 'c.txt': 'same\n', ...files },
    rows: [`AC-1 works :: ${more} && grep fixed app.txt`],
  });
  return verify(box.write({ 'b.txt': 'new\n' }).commit()).parts.map(({ state }) => state);
}

test.each([
  ['a file', 'test ! -e left.txt && touch left.txt'],
  ['a folder in a folder', 'mkdir test/left'],
  ['a report', 'test ! -e .fable/out/left && touch .fable/out/left'],
  ['a commit', 'test "$(git tag -l left)" = "" && git tag left'],
  ['a file in the home folder', 'case $HOME in */git-fable-*) mkdir $HOME/left;; esac'],
])('no experiment finds %s that an earlier one has left', (_, leaves) => {
  expect(statesWith(leaves)).toEqual(['proven', 'unmeasured']);
});

test("git sees an experiment's files as its index", () => {
  expect(statesWith('git diff --exit-code')).toEqual(['proven', 'unmeasured']);
});

test('a file is written as git would write it', () => {
  const files = { '.gitattributes': 'b.txt eol=crlf\n' };
  expect(statesWith('test $(wc -c < b.txt) = 5', files)).toEqual(['proven', 'unmeasured']);
});

test('an experiment that edits a file shows nothing, and the next one has the file as it was', () => {
  expect(
    statesWith('grep same c.txt && { grep new b.txt || grep broken app.txt || { echo other > c.txt; false; }; }'),
  ).toEqual(['proven', 'unmeasured']);
});

test('the base has no folder that only the target has, and its programs keep their mode', () => {
  const box = provable({
    files: { 'tool.sh2': '#!/bin/sh\nexit 0\n' },
    rows: ['AC-1 works :: ./tool.sh2 && test -d new'],
  });
  box.write({ 'new/deep/file.txt': '', 'tool.sh2': '#!/bin/sh\ntrue\n' }).commit();
  expect(verify(box).parts.map(({ file, state }) => [file, state])).toEqual([
    ['app.txt', 'unmeasured'],
    ['new/deep/file.txt', 'proven'],
    ['tool.sh2', 'unmeasured'],
  ]);
});

test('a link that an experiment puts in the place of a folder is not written through', () => {
  const outside = new Sandbox(scratchFolder('outside')).write({ 'b.txt': 'precious\n', '__pycache__/b.pyc': '' });
  const swap = `grep fixed app.txt || { rm -r lib && ln -s ${outside.dir} lib; false; }`;
  const box = provable({ files: { 'lib/b.txt': 'old\n' } });
  verify(box.write({ 'lib/b.txt': 'new\n', ...suite(`AC-1 works :: ${swap}`) }).commit());
  expect([outside.read('b.txt'), existsSync(outside.path('__pycache__/b.pyc'))]).toEqual(['precious\n', true]);
});

test('progress has a line for each check and a count of the experiments, and --verbose has each command', () => {
  const box = provable();
  const progress = (...flags) => box.ok('verify', ...flags).stderr.replace(/ \(\w\w-\w+\)| [\d.]+ s$/gm, '');
  expect(progress().trimEnd().split('\n')).toEqual([
    '✓ guards: no finding',
    '▸ unit',
    '✓ unit: ran 2 tests: 2 passed',
    "▸ experiments: the tests on the base's code, and on altered code",
    '✓ experiments: 2 ran',
  ]);
  expect(progress('--rerun', '--verbose')).toMatch(/▸ unit: .\/run-tests\n.*▸ unit on the base: .\/run-tests\n/s);
});
