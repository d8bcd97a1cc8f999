import { utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { codesOf, Sandbox, statesOf } from '../support/sandbox.js';

describe('rule 1: a run proves one line at one head', () => {
  test('an edit makes it stale, and the message names the file', () => {
    const box = Sandbox.change();
    box.prove();
    expect(box.write({ 'new.txt': '' }).check().issues).toEqual([expect.stringContaining('new.txt changed')]);
  });

  test('JSON and the terminal give one next step, which is about what was judged', () => {
    const box = Sandbox.change(['AC-1: It lints. {lint}'], {
      config: { checks: { lint: { type: 'lint', command: 'true' } } },
    });
    const { next } = box.write({ 'app.txt': 'edited' }).check('--commit', 'HEAD');
    expect(box.fable('check', '--commit', 'HEAD').stdout).toContain(`Next: ${next}\n`);
    box.must('sh', ['-c', next]);
    expect(box.check('--commit', 'HEAD').verdict).toBe('PASS');
  });

  test.each([[[]], [['--amend']]])(
    'a run on uncommitted work counts for the commit made from it %j, and no later one',
    (flags) => {
      const box = Sandbox.change().write({ 'more.txt': 'more' });
      box.prove();
      expect(box.commit(...flags).check().verdict).toBe('PASS');
      expect(statesOf(box.commit('--allow-empty').check())).toEqual(['stale']);
    },
  );

  test('an empty commit is not made from uncommitted work, even where only the plan was uncommitted', () => {
    const box = Sandbox.change().plan('AC-1: Reworded.');
    box.prove();
    box.git('commit', '-qm', 'Empty', '--allow-empty');
    expect(statesOf(box.check())).toEqual(['stale']);
  });

  test('a run that needed a file does not count for a commit without it', () => {
    const box = Sandbox.change().write({ 'helper.txt': 'needed', 'app.txt': 'fixed again' });
    box.record('AC-1', 'cat helper.txt');
    box.git('commit', '-qam', 'Forget the helper');
    expect(statesOf(box.check('--commit', 'HEAD'))).toEqual(['stale']);
  });
});

describe('the target', () => {
  test.each(['--assume-unchanged', '--skip-worktree'])(
    '%s hides neither an edit nor a deletion, and the index is untouched',
    (flag) => {
      const box = Sandbox.change();
      box.prove();
      box.git('update-index', flag, 'app.txt');
      const index = box.read('.git/index');
      expect(box.check().verdict).toBe('PASS');
      expect(statesOf(box.write({ 'app.txt': 'broken\n' }).check())).toEqual(['stale']);
      box.remove('app.txt');
      expect(statesOf(box.check())).toEqual(['stale']);
      expect(box.read('.git/index')).toBe(index);
    },
  );

  test('a split index hides nothing either', () => {
    const box = Sandbox.change();
    box.prove();
    box.git('update-index', '--assume-unchanged', 'app.txt');
    box.git('update-index', '--split-index');
    expect(statesOf(box.write({ 'app.txt': 'broken\n' }).check())).toEqual(['stale']);
  });

  test('an edit of the same size and time is seen', () => {
    const box = Sandbox.change();
    box.git('config', 'core.trustctime', 'false');
    box.prove();
    const mtime = new Date();
    utimesSync(box.path('app.txt'), mtime, mtime);
    box.git('update-index', '--refresh');
    utimesSync(box.write({ 'app.txt': 'fixex\n' }).path('app.txt'), mtime, mtime);
    expect(statesOf(box.check())).toEqual(['stale']);
  });

  test('ignored files and .fable/out do not count', () => {
    const box = Sandbox.change(undefined, { files: { '.gitignore': '*.log\n' } });
    box.prove();
    expect(box.write({ 'debug.log': 'x', '.fable/out/a.png': 'x' }).check()).toMatchObject({
      verdict: 'PASS',
      uncommitted: false,
    });
  });

  test('the snapshot is what git add -A would commit, where files and folders swap', () => {
    const box = Sandbox.change(undefined, { files: { 'was-folder/a': '1', 'was-file': '2' } });
    box.remove('was-folder');
    box.remove('was-file');
    box.write({ 'was-folder': '3', 'was-file/b': '4', intent: '5', 'odd\n"name': '6' }).git('add', '-N', 'intent');
    box.prove();
    expect(box.commit().check().verdict).toBe('PASS');
  });

  test('--staged judges the index and --commit a commit, with its own plan', () => {
    const box = Sandbox.change().write({ 'app.txt': 'fixed twice' });
    box.prove();
    expect(codesOf(box.check('--staged'))).toEqual(['stale']);
    box.git('add', '-A');
    box.write({ 'app.txt': 'broken', '.fable/plans/work.md': '- AC-1 malformed' });
    expect(box.check('--staged').verdict).toBe('PASS');
    box.git('commit', '-qm', 'Staged');
    expect(box.check('--commit', 'HEAD').verdict).toBe('PASS');
    expect([
      box.fable('check', '--commit', 'nope').code,
      box.fable('check', '--commit', 'HEAD', '--staged').code,
    ]).toEqual([2, 2]);
  });

  test('check writes nothing to the repository', () => {
    const box = Sandbox.change().write({ 'untracked.txt': 'new' });
    const state = () => box.must('find', ['.git', '-type', 'f']).stdout + box.read('.git/index');
    const before = state();
    box.check();
    expect(state()).toBe(before);
  });
});
