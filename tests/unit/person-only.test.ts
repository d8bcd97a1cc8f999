import { expect, test } from 'vitest';
import { personOnlyIn, switchesOffSandbox } from '../../src/core/agents/person-only.js';

test.each([
  ['git fable approve AC-1 --reason x', 'approve'],
  ['cd app && git -C . fable blocker resolve BL-1', 'blocker resolve'],
  ['npx git-fable plan "A goal" --force', 'plan --force'],
  ['bash -lc "git fable sign EV-1"', 'sign'],
  ['git fable blocker add "git fable approve AC-1 is needed"', undefined],
  ['git fable plan "approve orders" && git push --force', undefined],
  ['Set-Location app; & git.exe -C C:\\repo fable approve untested', 'approve'],
  ['& "C:\\Program Files\\Git\\cmd\\git.exe" fable sign EV-1', 'sign'],
  ['if ($true) { git-fable.cmd purge 53c2 }', 'purge'],
  ['git fable approve --help', undefined],
  ['grep fable purge', undefined],
])('the command for a person in: %s', (script, found) => {
  expect(personOnlyIn(script)).toBe(found);
});

test.each([
  ['git config fable.sandbox off && git fable verify', true],
  ['bash -c "git config --global fable.sandbox false"', true],
  ['git -c fable.sandbox=off fable verify', true],
  ['git config --unset fable.sandbox', false],
  ['echo git config fable.sandbox off', false],
])('whether it switches off the sandbox: %s', (script, expected) => {
  expect(switchesOffSandbox(script)).toBe(expected);
});
