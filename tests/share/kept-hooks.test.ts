import { readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.js';

const HOOK = '.git/hooks/pre-commit';
const shell = (shebang, self) =>
  `#!${shebang}\nhere=$(dirname "${self}")\necho "$(basename "${self}") $(cat "$here/neighbour") $(cat "$here/../../app.txt")" > "$here/seen"\n`;
const NODE = `#!/usr/bin/env node
const { readFileSync, writeFileSync } = require('node:fs');
const read = (path) => readFileSync(__dirname + path, 'utf8').trim();
writeFileSync(__dirname + '/seen', [require('node:path').basename(__filename), read('/neighbour'), read('/../../app.txt')].join(' ') + '\\n');
`;

test.each([
  ['sh', shell('/bin/sh -e', '$0')],
  ['bash', shell('/usr/bin/env bash', '$BASH_SOURCE')],
  ['a script that starts itself again', shell('/bin/sh\n[ -n "$AGAIN" ] || AGAIN=1 exec sh "$0"', '$0')],
  ['Node', NODE],
])('a kept hook sees its own name and place, also after ours is renamed: %s', (_, script) => {
  const box = Sandbox.adopted({ name: 'my repo' }).write({ [HOOK]: script, '.git/hooks/neighbour': 'beside\n' });
  box.ok('hooks', 'install');
  box.commit('--allow-empty');
  expect(box.read('.git/hooks/seen')).toBe('pre-commit beside broken\n');
  box.remove('.git/hooks/seen');
  renameSync(box.path(HOOK), box.path(`${HOOK}.old`));
  box.must(box.path(`${HOOK}.old`), [], { env: { AGAIN: '1' } });
  expect(box.read('.git/hooks/seen')).toBe('pre-commit beside broken\n');
  expect(readdirSync(box.path('.git')).filter((name) => name.startsWith('hooks.'))).toEqual([]);
});

test('a kept link finds its neighbours through its real path, and its refusal counts', () => {
  const script = '#!/bin/bash\n. "$(dirname "$(readlink -f "$0")")/common.sh"\n';
  const box = Sandbox.adopted({ files: { 'tools/check': script, 'tools/common.sh': 'true\n' } });
  symlinkSync('../../tools/check', box.path(HOOK));
  box.ok('hooks', 'install');
  box.commit('--allow-empty').write({ 'tools/common.sh': 'echo refused; exit 3\n' });
  expect(box.tryGit('commit', '-am', 'x')).toMatchObject({ code: 1, all: 'refused\n' });
});

test('a script of another version is named, and installing again replaces it', () => {
  const box = Sandbox.adopted().write({ [HOOK]: '#!/bin/sh\n# git fable hook: old\noptions=\n' });
  expect(box.fable('doctor').stdout).toContain('pre-commit runs, but it is of another version');
  expect(box.json('hooks', 'install').hooks[0]).toMatchObject({ state: 'installed', kept: null, problem: null });
});

test('nothing that ships names an npm package of ours to install', () => {
  const files = ['dist', 'docs', 'hooks'].flatMap((folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true }),
  );
  const texts = files
    .filter((file) => file.isFile())
    .map(({ parentPath, name }) => readFileSync(`${parentPath}/${name}`, 'utf8'));
  expect(texts.flatMap((text) => text.match(/\b(?:npm (?:i|install)(?: -\S+)*|npx) git-fable\b.*/g) ?? [])).toEqual([]);
});
