import { readdirSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import commandParts from '../../bin/launcher/command-bundles.cjs';
import { TOPICS } from '../../src/cli/commands/help.js';
import { createProgram } from '../../src/cli/program.js';
import { REASONS } from '../../src/core/model/reasons.js';
import { findProgram } from '../../src/process/find-program.js';
import { Sandbox } from '../support/sandbox.js';

test('every help has an example, whose flags exist', () => {
  vi.stubGlobal('PACKAGE_VERSION', '0');
  const below = (command) => command.commands.flatMap((child) => [child, ...below(child)]);
  for (const command of below(createProgram())) {
    const known = [command, ...below(command)].flatMap(({ options }) =>
      options.flatMap(({ long, short }) => [long, short]),
    );
    const examples = command.exampleLines;
    const flags = examples.flatMap(
      (example) => example.replace(/.*git.fable|"[^"]*"|'[^']*'| -- .*/g, '').match(/(?<= )--?[a-z][\w-]*/g) ?? [],
    );
    expect([command.name(), examples.length > 0, flags.filter((flag) => !known.includes(flag))]).toEqual([
      command.name(),
      true,
      [],
    ]);
  }
});

test('help prints every page of the manual, and one page has every reason code', () => {
  const pages = readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? [name.slice(0, -3)] : []));
  expect(TOPICS.toSorted()).toEqual(pages.sort());
  const explained = readFileSync('docs/failures.md', 'utf8')
    .split('## Approvals')[0]
    .match(/(?<=^\| `)[a-z-]+/gm);
  expect(explained.sort()).toEqual(Object.keys(REASONS).sort());
});

const ASKS = {
  bash: (line) =>
    `eval "$(git fable completion bash)"; COMP_WORDS=(git fable ${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _git_fable; echo "\${COMPREPLY[@]}"`,
  zsh: (line) =>
    `compdef() { :; }; compadd() { print -r -- \${(P)2}; }; eval "$(git fable completion zsh)"; words=(fable ${line}); CURRENT=$#words; _git-fable`,
  fish: (line) => `git fable completion fish | source; complete -C 'git fable ${line}'`,
};

test.for(Object.keys(ASKS))('%s completes commands, flags and line ids', (shell, { skip }) => {
  skip(!findProgram(shell));
  const box = Sandbox.change(['AC-1: One.', 'AC-2: Two.'], {
    config: { checks: { unit: { type: 'lint', command: 'true' } } },
  });
  box.git('remote', 'add', 'origin', 'nowhere');
  const id = box.prove();
  const offered = (line) =>
    box
      .must(shell, ['-c', ASKS[shell](line)])
      .stdout.trim()
      .split(/\s+/);
  expect(
    ['veri', 'hooks install --wa', 'add-evidence -c A', 'guard sec', 'verify --check u', 'push o', 'show EV'].map(
      offered,
    ),
  ).toEqual([['verify'], ['--warn'], ['AC-1', 'AC-2'], ['secret'], ['unit'], ['origin'], [id]]);
});

test.each(Object.values(commandParts).flatMap(({ commands }) => commands))(
  '%s has the same help from its own bundle',
  (command) => {
    const box = new Sandbox();
    expect(box.ok('help', command).stdout).toContain(box.ok(command, '--help').stdout);
  },
);

test('-h has the five first commands on one screen, and help has all the others', () => {
  const box = new Sandbox();
  const lines = box.ok('-h').stdout.trimEnd().split('\n');
  expect([lines.length < 24, lines.filter(({ length }) => length > 80)]).toEqual([true, []]);
  const first = lines.slice(2, 7).map((line) => line.trim().split('  ')[0].split(' '));
  expect(first.map(([name]) => name)).toEqual(['init', 'hooks', 'verify', 'check', 'report']);
  for (const words of first) expect(box.ok(...words, '-h').stdout).toContain(words.at(-1));
  vi.stubGlobal('PACKAGE_VERSION', '0');
  const listed = box.ok('help').stdout.match(/(?<=^ {2})[a-z-]+/gm);
  expect(listed).toEqual(expect.arrayContaining(createProgram().commands.map((command) => command.name())));
});

test('every page that a message names exists', () => {
  vi.stubGlobal('PACKAGE_VERSION', '0');
  const known = [...TOPICS, ...createProgram().commands.map((command) => command.name())];
  const sources = readdirSync('src', { recursive: true }).filter((path) => path.endsWith('.ts'));
  const named = sources.flatMap(
    (path) => readFileSync(`src/${path}`, 'utf8').match(/(?<=git fable help )[a-z-]+/g) ?? [],
  );
  expect([named.length > 10, named.filter((name) => !known.includes(name))]).toEqual([true, []]);
});
