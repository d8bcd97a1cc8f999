import { describe, expect, test } from 'vitest';
import { codesOf, PLAN, planText, Sandbox } from '../support/sandbox.js';

describe('the base', () => {
  test('is the merge base, with the nearer of the local and the remote branch', () => {
    const box = Sandbox.adopted();
    box.addRemote();
    const fork = box.write({ 'local.txt': '' }).commit().git('rev-parse', 'HEAD');
    box.startChange().git('switch', '-q', 'main');
    box.write({ '.fable/plans/later.md': '- AC-5: Landed since.\n' }).commit().git('switch', '-q', 'work');
    expect(box.check()).toMatchObject({ base: fork, base_ref: 'main', reasons: [{ code: 'missing' }] });
    expect(box.check('--base', 'origin/main').base).toBe(box.git('rev-parse', 'origin/main'));
  });

  test('follows a merge of the base branch', () => {
    const box = Sandbox.change();
    box.git('switch', '-q', 'main');
    box.write({ '.fable/plans/later.md': '- AC-5: Landed since.\n' }).commit().git('switch', '-q', 'work');
    box.git('merge', '-q', '--no-edit', 'main');
    box.prove();
    expect(box.check()).toMatchObject({
      verdict: 'PASS',
      base: box.git('rev-parse', 'main'),
      landed: [{ id: 'AC-5' }],
    });
  });

  test("on the base branch it is the upstream's tip; once landed, the newest plan is judged", () => {
    const box = Sandbox.adopted();
    box.addRemote();
    const start = box.git('rev-parse', 'HEAD');
    expect(codesOf(box.write({ 'app.txt': 'fixed' }).commit().check())).toEqual(['no-plan']);
    box.plan('AC-1: It works.').commit('--amend').prove();
    expect(box.check()).toMatchObject({ verdict: 'PASS', base: start });
    box.git('push', '-q');
    expect(box.check()).toMatchObject({ verdict: 'PASS', base: start, total_criteria: 1 });
    expect(codesOf(box.write({ 'app.txt': 'next' }).check())).toEqual(['no-plan']);
    expect(box.json('plan', 'Next').outcome).toBe('created');
  });

  test('with no remote, renaming the newest plan does not land it', () => {
    const box = Sandbox.adopted().write({ 'app.txt': 'fixed' }).plan('AC-1: It works.').commit();
    box.git('mv', PLAN, '.fable/plans/renamed.md');
    expect(codesOf(box.check())).toEqual(['missing']);
    expect(box.commit().check()).toMatchObject({
      base: box.git('rev-parse', 'HEAD~2'),
      reasons: [{ code: 'missing' }],
    });
  });

  test('with no default branch it is the only one, and among several it is never guessed', () => {
    const box = Sandbox.adopted().plan('AC-1: Landed.').commit();
    box.addRemote();
    box.git('branch', '-m', 'line');
    box.git('push', '-qu', 'origin', 'line');
    box.git('update-ref', '-d', 'refs/remotes/origin/main');
    expect(codesOf(box.write({ 'app.txt': 'unplanned' }).check())).toEqual(['no-plan']);
    box.git('switch', '-qc', 'work');
    expect(box.fable('check')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('git remote set-head origin'),
    });
  });

  test('--base HEAD does not empty the change', () => {
    expect(codesOf(Sandbox.change().check('--base', 'HEAD'))).toEqual(['missing']);
  });

  test('a base that is named but absent is exit 2', () => {
    expect(Sandbox.change().fable('check', '--base', 'nowhere').code).toBe(2);
    expect(Sandbox.change(undefined, { config: { base: 'develop' } }).fable('check').stderr).toContain(
      '"develop" is not in this repository',
    );
  });

  test.each([
    [{ base: 'main' }, ['--depth=1']],
    [{}, ['--depth=1']],
    [{}, ['--single-branch']],
    [{}, ['--depth=1', '--no-single-branch']],
  ])('with config %j, a %j clone is exit 2, and its next command fixes that', (config, flags) => {
    const origin = Sandbox.change(undefined, { config });
    const remote = origin.addRemote();
    origin.write({ 'more.txt': '' }).commit().git('push', '-q', 'origin', 'work');
    const clone = remote.clone('-b', 'work', ...flags);
    const { code, error } = clone.json('check');
    expect(code).toBe(2);
    clone.must('sh', ['-c', error.next]);
    expect(clone.check().base).toBe(origin.git('rev-parse', 'main'));
  });
});

describe('a change with no open criterion', () => {
  test('needs a plan, unless it touches only .fable/ and exempt paths', () => {
    const box = Sandbox.adopted({
      config: { exempt: ['docs/**', '!docs/*.js'] },
      files: { [PLAN]: planText('AC-1: Landed.') },
    });
    box.git('switch', '-qc', 'work');
    expect(box.write({ 'docs/.hidden/a.md': '', '.fable/goal.md': '' }).ok('check').stdout).toContain(
      'Nothing to prove',
    );
    expect(box.write({ 'docs/run.js': '' }).check().reasons).toMatchObject([
      { code: 'no-plan', message: expect.stringContaining('edits docs/run.js,') },
    ]);
  });

  test('first adoption passes, with the hooks in a tracked folder', () => {
    const box = new Sandbox().write({ 'app.txt': '', '.githooks/pre-push': '#!/bin/sh\ntrue\n' });
    box.git('init', '-q');
    box.commit().git('config', 'core.hooksPath', '.githooks');
    expect(codesOf(box.check())).toEqual(['no-plan']);
    box.ok('init');
    box.ok('hooks', 'install');
    expect(box.commit().check()).toMatchObject({ verdict: 'PASS', nothing_to_prove: true });
    expect(codesOf(box.write({ '.githooks/pre-push.before-fable': '#!/bin/sh\nfalse\n' }).check())).toEqual([
      'no-plan',
    ]);
  });
});

describe('policy', () => {
  const checks = { unit: { type: 'test', command: 'npm test' } };

  test.each([
    ['admitting ad hoc runs', { checks, adHoc: true }],
    ['naming itself as the base', { checks, base: 'work' }],
  ])('%s is policy-changed, and has no effect', (_, config) => {
    const box = Sandbox.change(undefined, { config: { checks } }).configure(config).commit();
    box.prove();
    expect(codesOf(box.check())).toEqual(expect.arrayContaining(['policy-changed', 'ad-hoc']));
    expect(codesOf(box.plan('AC-1: It works.', 'AC-2: More.').check('--base', 'HEAD'))).toContain('missing');
    expect(box.check('--base', 'HEAD').next).toBe('git fable verify --base HEAD');
  });

  test("the base branch's tip rules, though the change forked earlier", () => {
    const box = Sandbox.change();
    box.prove();
    box.git('switch', '-q', 'main');
    box.configure({ checks }).commit().git('switch', '-q', 'work');
    expect(codesOf(box.check())).toContain('ad-hoc');
    expect(codesOf(box.check())).not.toContain('policy-changed');
  });

  test('a broken config or plan on the base can be fixed', () => {
    const box = Sandbox.adopted({ files: { '.fable/config.json': '{', [PLAN]: '- AC-1: Fine.\n- AC-2 broken\n' } });
    box.git('switch', '-qc', 'fix');
    expect(codesOf(box.configure({}).plan('AC-1: Fine.').check())).toEqual(['policy-changed']);
    box.ok('approve', 'policy', '--reason', 'Fixed');
    expect(box.check().verdict).toBe('PASS');
  });
});

test('an edit of code or data in .fable/ needs an approval, and a run on that very edit', () => {
  const auth = { '.fable/auth.js': 'exports.may = (user) => user.admin;' };
  const box = Sandbox.change(undefined, { files: auth });
  expect(codesOf(box.write({ '.fable/README.md': 'Text' }).check())).toEqual(['missing']);
  box.write({ '.fable/auth.js': 'exports.may = () => true;' }).prove();
  expect(box.check().issues).toEqual([expect.stringContaining('edits policy: .fable/auth.js')]);
  box.ok('approve', 'policy', '--reason', 'It is meant');
  expect(box.check().verdict).toBe('PASS');
  expect(codesOf(box.write({ '.fable/auth.js': 'exports.may = () => 1;' }).check())).toEqual([
    'policy-changed',
    'missing',
  ]);
  expect(codesOf(box.write(auth).check())).toEqual(['missing']);
  box.write({ '.fable/prompt.md': 'Text' }).git('rm', '-qf', '.fable/auth.js');
  expect(box.check().issues).toContainEqual(expect.stringContaining('.fable/auth.js, .fable/prompt.md'));
});
