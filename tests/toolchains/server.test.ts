import { expect, test } from 'vitest';
import { PLAN, REF, Sandbox } from '../support/sandbox.js';

function served(config = {}, ...flags) {
  const box = Sandbox.change(undefined, { config });
  const remote = box.addRemote();
  remote.ok('hooks', 'install', '--server', ...flags);
  return { box, remote, push: (...args) => box.tryGit('push', '--no-verify', 'origin', ...args) };
}

test('--no-verify does not get past it; evidence counts whether it is there or arrives with the push', () => {
  const { box, remote, push } = served();
  expect(push('work').code).toBe(0);
  box.prove();
  expect(push('work:main')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/remote: .*AC-1 +missing.*refused by the server/s),
  });
  expect(push(`${REF}:refs/fable/remotes/x/evidence`).code).toBe(0);
  expect(push('work:main').code).toBe(1);
  expect(push('work:main', REF).code).toBe(0);

  box
    .write({ 'app.txt': 'fixed more', '.fable/plans/next.md': '- AC-2: Next.\n' })
    .commit()
    .git('switch', '-qC', 'main');
  expect(box.fable('push')).toMatchObject({ code: 1, stderr: expect.stringContaining('AC-2') });
  box.prove('AC-2');
  expect(push('main:next').code).toBe(0);
  box.ok('push', '--evidence-only');
  expect([push('main').code, remote.git('rev-parse', 'main')]).toEqual([0, box.git('rev-parse', 'HEAD')]);
});

test("it judges under the old tip's policy, and runs nothing that is pushed", () => {
  const { box, remote, push } = served({ checks: { lint: { type: 'lint', command: 'touch ran' } } });
  box
    .configure({ exempt: ['**'], exemptBranches: ['**'], base: 'work' })
    .write({ 'node_modules/.bin/git-fable': '#!/bin/sh\n' })
    .commit()
    .prove();
  expect(push('work', 'work:main', REF).stderr).toMatch(/policy-changed.*check-missing/s);
  box.remove('.fable');
  box.commit();
  expect([push('work:main').code, push(':main').code, remote.has('ran')]).toEqual([1, 1, false]);
});

test('a forced push is no way back to an earlier policy', () => {
  const box = Sandbox.adopted({ config: { exempt: ['**'] } });
  box.configure({}).commit().addRemote().ok('hooks', 'install', '--server');
  box.git('reset', '-q', '--hard', 'HEAD~');
  expect(box.tryGit('push', '-f').stderr).toContain('policy-changed');
  expect(box.write({ 'app.txt': 'unplanned' }).commit().tryGit('push', '-f').stderr).toContain('no-plan');
});

test('other branches are gated when policy or the server names them', () => {
  const { box, push } = served({ gatedBranches: ['release/*'] }, '--branch', 'stable');
  expect(['release/1', 'stable', 'other'].map((name) => push(`work:refs/heads/${name}`).code)).toEqual([1, 1, 0]);
  expect(push('main:refs/heads/release/0').code).toBe(0);
  box.prove();
  expect(push('work:refs/heads/release/1', REF).code).toBe(0);
  box.write({ 'app.txt': 'fixed, unplanned' }).commit().prove();
  expect(push('work:release/1', REF).stderr).toContain('no-plan');
});

test('the first push to an empty server is gated too', () => {
  const box = Sandbox.adopted().plan('AC-1: One.').commit();
  const remote = new Sandbox();
  remote.git('init', '-q', '--bare', '-b', 'master');
  remote.ok('hooks', 'install', '--server');
  expect(box.tryGit('push', remote.dir, 'main').code).toBe(1);
  box.record('AC-1', 'true');
  expect(box.fable('push', remote.dir).code).toBe(0);
});

test('it refuses an update of the evidence that deletes, rewrites, rewinds or is malformed', () => {
  const { box, remote, push } = served();
  box.record('AC-1', 'exit 1');
  box.ok('push');
  box.prove();
  box.ok('push');
  const tip = remote.tip();
  const [record] = box.storePaths(/^commits/);
  const refusalOf = (spoil) => {
    box.git('update-ref', REF, tip);
    spoil();
    return push('-f', REF).stderr;
  };
  expect(push(`:${REF}`).stderr).toContain('deletes the evidence');
  expect(refusalOf(() => box.tamper({ [record]: null }))).toContain('deletes or rewrites commits/');
  expect(refusalOf(() => box.tamper({ [record]: 'other' }))).toContain('deletes or rewrites commits/');
  expect(refusalOf(() => box.git('update-ref', REF, `${tip}~`))).toContain('deletes or rewrites');
  expect(refusalOf(() => box.git('update-ref', REF, box.git('commit-tree', '-m', 'x', `${tip}^{tree}`)))).toContain(
    'rewinds or rewrites the history',
  );
  expect(refusalOf(() => box.tamper({ [PLAN]: 'x' }))).toContain('malformed');
  expect(refusalOf(() => box.tamper({ format: '2\n' }))).toContain('format 2');
  expect(remote.tip()).toBe(tip);
});

test('--server is for a bare repository, keeps a hook with its input, and uninstalls', () => {
  const box = Sandbox.change();
  const remote = box.addRemote().write({ 'hooks/pre-receive': '#!/bin/sh\ncat > seen\n' });
  expect([box.fable('hooks', 'install', '--server').code, remote.fable('hooks', 'install').code]).toEqual([2, 2]);
  remote.ok('hooks', 'install', '--server');
  box.git('push', 'origin', 'work');
  expect(remote.read('seen')).toContain('refs/heads/work');
  remote.ok('hooks', 'uninstall', '--server');
  expect(remote.read('hooks/pre-receive')).toBe('#!/bin/sh\ncat > seen\n');
});

test('no push changes which branch is the base', () => {
  const box = new Sandbox().write({ a: '' });
  box.git('init', '-q');
  const remote = box
    .commit()
    .configure({ gatedBranches: ['release/*'] })
    .commit()
    .addRemote();
  remote.git('symbolic-ref', 'HEAD', 'refs/heads/master');
  remote.ok('hooks', 'install', '--server');
  box.git('switch', '-qc', 'old', 'HEAD~');
  box.write({ a: 'unplanned' }).commit();
  expect(['master', 'release/1'].map((name) => box.tryGit('push', 'origin', `old:refs/heads/${name}`).code)).toEqual([
    1, 1,
  ]);
  remote.git('branch', 'master', 'main~');
  box.git('switch', '-q', 'main');
  expect(box.write({ a: 'unplanned' }).commit().tryGit('push').code).toBe(1);
});

test('a default branch that names another base moves freely, but cannot stop naming it', () => {
  const box = Sandbox.adopted({ config: { base: 'develop' } });
  const remote = box.addRemote();
  box.git('push', 'origin', 'main:develop');
  remote.ok('hooks', 'install', '--server');
  box.write({ 'app.txt': 'unplanned' }).commit();
  expect([box.tryGit('push', 'origin', 'main:develop').code, box.tryGit('push').code]).toEqual([1, 0]);
  expect(box.configure({}).commit().tryGit('push').stderr).toContain('policy-changed');
});
