import { expect, test } from 'vitest';
import { escapeMarkdown } from '../../src/core/render/markdown.js';
import { manyLines, oneLine, safeJson } from '../../src/core/render/plain-text.js';

test.each([
  ['a ##vso[task.complete result=Succeeded]', 'a #\\x23vso[task.complete result=Succeeded]'],
  ['###[error]x', '##\\x23[error]x'],
  ['##teamcity[buildStatus]', '#\\x23teamcity[buildStatus]'],
  ['  ::error file=a::b', '  \\x3a:error file=a::b'],
  ['::add-mask::PASS', '\\x3a:add-mask::PASS'],
  ['## Heading [x], tests/a.py::Group::test', '## Heading [x], tests/a.py::Group::test'],
])('%s is no command to a CI system', (text, shown) => {
  expect([oneLine(text), manyLines(`a\n${text}`)]).toEqual([shown, `a\n${shown}`]);
  expect(safeJson(text)).not.toMatch(/##\w*\[/);
  expect(JSON.parse(safeJson(text))).toBe(text);
});

test.each([
  ['感谢@some-team', '感谢@&#8203;some-team'],
  ['ask @some-team', 'ask @&#8203;some-team'],
  ['see #12, a/b#3, !4 and GH-5', 'see #&#8203;12, a/b#&#8203;3, !&#8203;4 and GH-&#8203;5'],
  ['/close', '\\/close'],
  ['a@example.com in C#, at 3!', 'a@example.com in C#, at 3!'],
])('%s notifies and links nothing on a forge', (text, shown) => {
  expect(escapeMarkdown(text)).toBe(shown);
});
