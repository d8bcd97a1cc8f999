import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox, scratchFolder, statesOf } from '../support/sandbox.js';
import { FIXED, provable, STAND_IN, tally, verify } from '../support/suites.js';

const running = (command) => ({ checks: { unit: { ...STAND_IN, command: `${command}; ./run-tests` } } });

test('every variable that leads into a checkout leads into the workspace, apart from the state of tools', () => {
  const seen = tally();
  const names = [
    'APP_ROOT',
    'FLAGS',
    'DATABASE_URL',
    'LINKED',
    'OTHER',
    'APP_HOME',
    'PIP_CACHE_DIR',
    'SIBLING',
    'CARGO_TARGET_DIR',
  ];
  const box = provable({
    config: running(`printf '%s\\n' "$PWD" ${names.map((name) => `"[$${name}]"`).join(' ')} > ${seen.path}`),
  });
  const [link, other] = [join(scratchFolder(), 'link'), scratchFolder('other')];
  symlinkSync(box.dir, link);
  box.git('worktree', 'add', '-q', '--detach', other);
  box.env = {
    APP_ROOT: box.dir,
    FLAGS: `--config=${box.dir}/a.json -v`,
    DATABASE_URL: `sqlite:///${box.dir}/app.db`,
    LINKED: `/usr/lib:${link}/lib`,
    OTHER: `${other}/dist/cli.js`,
    APP_HOME: `${box.dir}/test`,
    PIP_CACHE_DIR: `${box.dir}/.cache/pip`,
    SIBLING: `${box.dir}-old/lib`,
    CARGO_TARGET_DIR: scratchFolder(),
  };
  expect(verify(box).verdict).toBe('PASS');
  const [workspace, ...values] = seen.rows();
  expect(values.map((value) => value.replace(workspace, '<copy>'))).toEqual([
    '[<copy>]',
    '[--config=<copy>/a.json -v]',
    '[sqlite:///<copy>/app.db]',
    '[/usr/lib:<copy>/lib]',
    '[<copy>/dist/cli.js]',
    '[<copy>/test]',
    `[${box.env.PIP_CACHE_DIR}]`,
    `[${box.env.SIBLING}]`,
    '[]',
  ]);
});

test('a committed link to the checkout, and its path in a command, lead into the workspace', () => {
  const box = provable({
    rows: ['AC-1 by a link :: grep fixed test/link', 'AC-2 by a path :: grep fixed "$SEEN"'],
    lines: ['AC-1: One.', 'AC-2: Two.'],
  });
  symlinkSync(box.path('app.txt'), box.path('test/link'));
  box.commit().git('switch', '-q', 'main');
  box.configure(running(`export SEEN=${box.path('app.txt')}`)).commit();
  box.git('rebase', '-q', 'main', 'work');
  expect(statesOf(verify(box))).toEqual(['verified', 'verified']);
});

test.each(['require', 'import'])('a run that gets code from the checkout by %s proves nothing, and says why', (how) => {
  const box = provable({ files: { 'lib.js': '' } });
  box.write({ 'test/change.txt': `AC-1 works :: node -e "${how}('${box.path('lib.js')}')" && ${FIXED}\n` });
  const verdict = verify(box);
  expect(statesOf(verdict)).toEqual(['missing']);
  expect(verdict.reasons.at(-1).message).toContain('it loaded lib.js from your checkout, not from the copy under test');
});

test.each([
  ['.gitattributes', (box) => box.write({ '.gitattributes': 'data.txt text eol=crlf\n' }).commit()],
  ['info/attributes', (box) => box.write({ '.git/info/attributes': 'data.txt text eol=crlf\n' })],
  ["a filter's program", (_, filter) => filter.write({ smudge: '#!/bin/sh\nsed s/$/\\\\r/\n' })],
])('a warm workspace has the bytes of a fresh one after a change of %s', (what, change) => {
  const filter = new Sandbox().write({ smudge: '#!/bin/sh\ncat\n' });
  const files = { 'data.txt': 'a\n', '.gitattributes': what.includes('filter') ? 'data.txt filter=own\n' : '' };
  const seen = tally();
  const box = provable({
    files,
    config: { ...running(`wc -c < data.txt >> ${seen.path}`), challenges: [], writable: [seen.path] },
  });
  box.git('config', 'filter.own.smudge', filter.path('smudge'));
  box.git('config', 'filter.own.clean', "tr -d '\\r'");
  verify(box);
  // git writes a file again anyway while it is as new as the index.
  box.must('sh', ['-c', 'touch -t 210001010000 "$HOME"/git-fable-workspaces/repo-*/*/index-repo']);
  change(box, filter);
  verify(box, '--rerun');
  // The target, its trial and the base, twice. The base does not have the new .gitattributes.
  expect(seen.rows().map(Number)).toEqual([2, 2, 2, 3, 3, what === '.gitattributes' ? 2 : 3]);
});

test('a file that git wants to renormalise was not changed by the run, unless the run did change it', () => {
  const withCommand = (command) => {
    const box = provable({ files: { 'win.txt': 'a\r\n' }, config: running(command) }).write({
      '.gitattributes': '*.txt text\n',
    });
    box.git('add', '.gitattributes');
    box.git('commit', '-qm', 'Attributes');
    return verify(box, '--commit', 'HEAD');
  };
  expect(withCommand('touch win.txt').verdict).toBe('PASS');
  expect(withCommand("printf 'b\\r\\n' > win.txt").reasons.at(-1).message).toContain('changed win.txt while it ran');
});
