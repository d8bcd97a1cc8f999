import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { canaryHome } from '../support/canaries.js';
import { Sandbox, scratchFolder } from '../support/sandbox.js';
import { provable, tally, verify } from '../support/suites.js';

const UNCHANGED = ['AC-1: It holds. {unchanged}'];
const LONG_AGO = new Date(Date.now() - 90 * 24 * 3600 * 1000);

/** A project whose `verify` says where it ran. */
function located(env) {
  const seen = tally();
  const box = provable({ lines: UNCHANGED, rows: [`AC-1 holds :: pwd -P >> ${seen.path}`] });
  const workspaceOf = (from = box) => {
    from.env = env;
    expect(verify(from, '--rerun').allowed).toBe(true);
    return seen.rows().at(-1);
  };
  return { box, workspaceOf };
}

test('by default a workspace is private, and below no dot folder', () => {
  const { home } = canaryHome();
  const workspace = located({ HOME: home.dir }).workspaceOf();
  expect(workspace.startsWith(home.path('git-fable-workspaces/repo-'))).toBe(true);
  expect(statSync(home.path('git-fable-workspaces')).mode & 0o777).toBe(0o700);

  const visible = scratchFolder('cache');
  expect(located({ HOME: home.dir, XDG_CACHE_HOME: visible }).workspaceOf().startsWith(visible)).toBe(true);
  mkdirSync(home.path('.hidden'));
  symlinkSync(home.path('.hidden'), home.path('shown'));
  expect(located({ HOME: home.dir, XDG_CACHE_HOME: home.path('shown') }).workspaceOf()).not.toContain('/.');
});

test('the copy of a worktree goes when the worktree does, or when it is long unused', () => {
  const { box, workspaceOf } = located({ GIT_FABLE_CACHE: scratchFolder('cache') });
  const [removed, deleted, unused, kept] = ['removed', 'deleted', 'unused', 'kept'].map((name) => {
    const worktree = new Sandbox(join(scratchFolder(), name));
    box.git('worktree', 'add', '-qb', name, worktree.dir);
    return { worktree, copy: workspaceOf(worktree) };
  });
  box.git('worktree', 'remove', removed.worktree.dir);
  deleted.worktree.remove('.');
  utimesSync(unused.copy, LONG_AGO, LONG_AGO);
  workspaceOf();
  expect(readdirSync(dirname(kept.copy)).sort()).toEqual(['kept', 'repo']);
  expect(readdirSync(join(kept.copy, '../..')).filter((name) => /removed|deleted|unused/.test(name))).toEqual([]);
  expect(unused.worktree.has('app.txt')).toBe(true);
});

test('the folders and refs that a kill left expire, and nothing else does', () => {
  const { home } = canaryHome();
  const temporary = new Sandbox(scratchFolder('tmp'));
  const dead = temporary.must('sh', ['-c', 'echo $$']).stdout.trim();
  const [left, recent, running, foreign] = [
    `git-fable-${dead}-aaaaaa`,
    `git-fable-${dead}-bbbbbb`,
    `git-fable-${process.pid}-cccccc`,
    'git-fable-source',
  ];
  for (const name of [left, recent, running, foreign]) temporary.write({ [`${name}/file`]: '' });
  symlinkSync(home.dir, temporary.path(`${left}/link`));
  for (const name of [left, running, foreign]) utimesSync(temporary.path(name), LONG_AGO, LONG_AGO);
  const old = '.cache/git-fable/repo-0123456789abcdef';
  utimesSync(home.write({ [`${old}/file`]: '' }).path(old), LONG_AGO, LONG_AGO);

  const { box, workspaceOf } = located({ HOME: home.dir, TMPDIR: temporary.dir });
  const inUse = `refs/fable/tmp/${Date.now()}-a`;
  for (const ref of [inUse, `refs/fable/tmp/${+LONG_AGO}-a`, `refs/fable/incoming/${+LONG_AGO}-a/ref`])
    box.git('update-ref', ref, 'HEAD');
  workspaceOf();
  expect(readdirSync(temporary.dir).sort()).toEqual([recent, running, foreign].sort());
  expect(box.git('for-each-ref', '--format=%(refname)', 'refs/fable/tmp', 'refs/fable/incoming')).toBe(inUse);
  expect(existsSync(home.path(old))).toBe(false);
  expect(home.has('Documents/thesis.txt')).toBe(true);
});
