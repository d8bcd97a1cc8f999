import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { asksForDryRun } from '../../src/hooks/push-command.js';
import { PLAN, REF, Sandbox, scratchFolder } from '../support/sandbox.js';

function hooked(...flags) {
  const box = Sandbox.change();
  const remote = box.addRemote();
  box.ok('hooks', 'install', ...flags);
  return { box, remote };
}

describe('pre-push', () => {
  test('refuses while unverified; once verified the evidence goes too', () => {
    const { box, remote } = hooked();
    expect(box.tryGit('push', '-u', 'origin', 'work')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/FAIL.*Next: git fable add-evidence.*push refused/s),
    });
    expect(box.fable('push').code).toBe(1);
    expect(remote.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
    box.prove();
    box.git('push', '-u', 'origin', 'work');
    expect(remote.storeTree()).toBe(box.storeTree());
    box.commit('--allow-empty').prove();
    box.ok('push');
    expect(remote.storeTree()).toBe(box.storeTree());
  });

  test('judges each pushed tip as a commit, not what is on disk', () => {
    const { box, remote } = hooked();
    box.prove();
    box.git('branch', 'good');
    box.write({ 'app.txt': 'broken' }).commit().write({ 'app.txt': 'fixed, uncommitted' }).prove();
    expect(box.check().verdict).toBe('PASS');
    expect([box.tryGit('push', 'origin', 'good', 'work').code, remote.tip()]).toEqual([1, '']);
    expect(box.tryGit('push', 'origin', 'HEAD~:refs/heads/other').code).toBe(0);
  });

  test("gates a push to the base branch against the remote's tip", () => {
    const { box } = hooked();
    box.git('switch', '-q', 'main');
    box.git('merge', '-q', 'work');
    expect([box.tryGit('push').code, box.tryGit('push', 'origin', 'work:main').code]).toEqual([1, 1]);
    box.prove();
    expect(box.tryGit('push').code).toBe(0);
  });

  test("counts another clone's blocker", () => {
    const { box, remote } = hooked();
    box.prove();
    box.git('push', 'origin', 'work');
    const clone = remote.clone('-b', 'work');
    clone.ok('blocker', 'add', 'Wait for me');
    clone.ok('push');
    box.commit('--allow-empty').prove();
    expect(box.tryGit('push', 'origin', 'work').stderr).toContain('Wait for me');
  });

  test('lets through wip branches, tags and deletions', () => {
    const { box, remote } = hooked();
    box.record('AC-1', 'exit 1');
    box.git('tag', 'v1');
    for (const refspec of ['v1', 'work:wip/a/b', ':wip/a/b']) box.git('push', 'origin', refspec);
    expect(remote.git('for-each-ref', '--format=%(refname)').split('\n')).toEqual([
      REF,
      'refs/heads/main',
      'refs/tags/v1',
    ]);
    expect(box.tryGit('push', 'origin', 'work:wipe').code).toBe(1);
  });

  test('a change can neither exempt its own branch nor drop .fable/', () => {
    const { box } = hooked();
    expect(
      box
        .configure({ exemptBranches: ['**'] })
        .commit()
        .tryGit('push', 'origin', 'work').code,
    ).toBe(1);
    box.remove('.fable');
    expect(box.commit().tryGit('push', 'origin', 'work').code).toBe(1);
  });

  test('unpushed commits of the local base branch are part of what is pushed', () => {
    const { box } = hooked();
    box.git('switch', '-q', 'main');
    box
      .configure({ exempt: ['**'] })
      .commit()
      .git('switch', '-qc', 'sneak');
    expect(box.write({ 'app.txt': 'unplanned' }).commit().tryGit('push', 'origin', 'sneak').stderr).toContain(
      'policy-changed',
    );
  });

  test('an unrelated history cannot replace the base branch, and a landed commit can get another name', () => {
    const { box } = hooked();
    box.git('push', '--no-verify', 'origin', 'work:main');
    expect(box.tryGit('push', 'origin', 'work:release').code).toBe(0);
    box.git('switch', '-q', '--orphan', 'other');
    expect(box.write({ a: '' }).commit().tryGit('push', '-f', 'origin', 'other:main').code).toBe(1);
  });

  test('a push with nothing to update publishes new evidence', () => {
    const { box, remote } = hooked();
    box.prove();
    box.git('push', '-u', 'origin', 'work');
    box.ok('blocker', 'add', 'Wait');
    box.git('push');
    expect(remote.storeTree()).toBe(box.storeTree());
  });

  test('is silent where there is no .fable/', () => {
    const box = new Sandbox().write({ a: '' });
    box.git('init', '-q');
    box.commit().addRemote();
    box.ok('hooks', 'install', '--strict');
    expect(box.write({ b: '' }).commit().tryGit('push', '-q')).toMatchObject({ code: 0, all: '' });
  });

  test('publishes nothing on a dry run, however it is spelled', () => {
    const { box, remote } = hooked();
    box.prove();
    for (const args of [
      ['push', '--dry-run'],
      ['push', '-un'],
      ['-c', 'alias.try=push --dry', 'try'],
    ]) {
      expect(box.tryGit(...args, 'origin', 'work')).toMatchObject({
        code: 0,
        stderr: expect.stringContaining('dry run, so no evidence'),
      });
    }
    expect(remote.tip()).toBe('');
    expect(
      [['-o', '-n'], ['-on'], ['-n', '--no-dry-run'], ['--no-verify'], ['--', '-n']].filter(asksForDryRun),
    ).toEqual([]);
  });

  test('with --warn it reports and publishes without refusing', () => {
    const { box, remote } = hooked('--warn');
    box.record('AC-1', 'exit 1');
    expect(box.tryGit('push', 'origin', 'work')).toMatchObject({ code: 0, stderr: expect.stringContaining('FAIL') });
    expect(remote.storeTree()).toBe(box.storeTree());
  });

  test('plain git fetch brings evidence that check counts, and --prune loses none', () => {
    const { box, remote } = hooked();
    box.git('push', '--no-verify', 'origin', 'work');
    const clone = remote.clone('-b', 'work');
    clone.ok('hooks', 'install');
    box.prove();
    box.git('fetch', '--prune');
    box.ok('push');
    clone.git('pull');
    expect([clone.tip(), clone.check().verdict]).toEqual(['', 'PASS']);
  });
});

describe('pre-commit', () => {
  test('checks the staged plans and config, not those on disk', () => {
    const { box } = hooked();
    box.write({ [PLAN]: '- AC-1 malformed\n', 'more.txt': '' }).git('add', 'more.txt');
    box.git('commit', '-qm', 'Unverified, and well formed');
    expect(box.tryGit('commit', '-am', 'Bad plan')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('work.md:1'),
    });
    expect(box.plan('AC-1: Fine.').configure({ typo: 1 }).tryGit('commit', '-am', 'Bad config').stderr).toContain(
      'unknown key "typo"',
    );
  });

  test('with --strict it runs the gate on what is staged', () => {
    const { box } = hooked('--strict');
    expect(box.write({ 'app.txt': 'fixed better' }).tryGit('commit', '-am', 'Unproven').code).toBe(1);
    box.prove();
    box.in('sub').git('commit', '-am', 'Proven');
    expect(box.check()).toMatchObject({ verdict: 'PASS', uncommitted: false });
  });
});

describe('installing', () => {
  test('keeps a hook working, with its input and its veto, and uninstall leaves no trace', () => {
    const box = Sandbox.change();
    const remote = box.addRemote();
    box.write({
      '.git/hooks/pre-push':
        '#!/usr/bin/env node\nconst fs = require("fs");\nfs.writeFileSync(".git/seen", process.argv[2] + " " + fs.readFileSync(0));\nprocess.exit(+process.env.VETO || 0);\n',
    });
    const state = () => box.must('sh', ['-c', 'ls -l .git/hooks; cat .git/hooks/* .git/config']).stdout;
    const before = state();
    box.ok('hooks', 'install', '--warn');
    box.ok('hooks', 'install');
    expect(box.json('hooks', 'status').hooks).toMatchObject([
      { state: 'installed', kept: null },
      { state: 'installed', options: '', kept: expect.any(String) },
    ]);
    box.prove();
    expect([box.run('git', ['push', 'origin', 'work'], { env: { VETO: '1' } }).code, remote.tip()]).toEqual([1, '']);
    box.git('push', 'origin', 'work');
    expect(box.read('.git/seen')).toBe(
      `origin refs/heads/work ${box.git('rev-parse', 'HEAD')} refs/heads/work ${'0'.repeat(40)}\n`,
    );
    box.ok('hooks', 'uninstall');
    box.ok('hooks', 'uninstall');
    expect(state()).toBe(before);
  });

  test('honours core.hooksPath, and a hook that goes by its own name', () => {
    const box = Sandbox.change();
    const folder = new Sandbox(scratchFolder('my hooks')).write({
      'pre-commit': '#!/usr/bin/env sh\necho "ran as $(basename "$0")" >&2\n',
    });
    box.git('config', 'core.hooksPath', folder.dir);
    box.in('sub').ok('hooks', 'install');
    expect(box.has('.git/hooks/pre-push')).toBe(false);
    expect(box.tryGit('commit', '--allow-empty', '-m', 'x')).toMatchObject({ code: 0, stderr: 'ran as pre-commit\n' });
  });

  test('says so when the program is missing', () => {
    const { box } = hooked();
    const bin = scratchFolder('bin');
    for (const program of ['git', 'sh', 'cat', 'dirname'])
      symlinkSync(box.must('which', [program]).stdout.trim(), `${bin}/${program}`);
    box.env = { PATH: bin };
    box.git('config', 'fable.path', bin);
    for (const args of [
      ['push', 'origin', 'work'],
      ['commit', '--allow-empty', '-m', 'x'],
    ]) {
      expect(box.tryGit(...args)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('git-fable is not on PATH'),
      });
    }
  });
});
