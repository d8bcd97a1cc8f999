import { expect, test } from 'vitest';
import { Sandbox, scratchFolder, statesOf } from '../support/sandbox.js';

function superproject() {
  const outer = Sandbox.adopted();
  outer.git('submodule', '-q', 'add', Sandbox.adopted().dir, 'lib');
  return outer.commit();
}

const configured =
  (...settings) =>
  () => {
    const box = Sandbox.adopted();
    for (const setting of settings) box.git('config', ...setting.split('='));
    return box;
  };

const SITUATIONS = {
  'a linked worktree': () => {
    const [main, folder] = [Sandbox.adopted(), scratchFolder()];
    main.git('worktree', 'add', '-q', '--detach', folder);
    return new Sandbox(folder);
  },
  'a submodule': () => superproject().in('lib'),
  'a SHA-256 repository': () => Sandbox.adopted({ init: ['--object-format=sha256'] }),
  'a --shared clone': () => Sandbox.adopted().clone('--shared'),
  'a detached HEAD': () => Sandbox.adopted(),
  'a path with spaces and non-ASCII': () => Sandbox.adopted({ name: "mein Prøjekt: 日本 'x'" }),
  'a sparse checkout': () => {
    const box = Sandbox.adopted({ files: { 'far/away.txt': '' } });
    box.git('sparse-checkout', 'set', '--sparse-index', '.fable', 'sub dir');
    return box;
  },
  'core.autocrlf': configured('core.autocrlf=true'),
  'opinionated git config': configured(
    ...[
      'status.showUntrackedFiles=no',
      'color.ui=always',
      'diff.external=false',
      'log.showSignature=true',
      'core.quotePath=true',
    ],
    ...[
      'log.decorate=full',
      'fetch.prune=true',
      'push.default=nothing',
      'index.version=4',
      'core.abbrev=5',
      'diff.relative=true',
      'diff.noprefix=true',
    ],
  ),
};

test.each(Object.keys(SITUATIONS))('from plan to a second clone, in a subdirectory of %s', (name) => {
  const root = SITUATIONS[name]();
  root.tryGit('remote', 'remove', 'origin');
  const remote = root.addRemote();
  root.git('switch', '-q', ...(name === 'a detached HEAD' ? ['--detach'] : ['-c', 'work']));
  const box = root.in('sub dir/ü');
  const push = () => box.tryGit('push', 'origin', 'HEAD:refs/heads/work').code;
  box.ok('hooks', 'install');
  box.ok('plan', 'Größe', '--scenario', 'It works.');
  box.write({ 'ä b.txt': 'first\r\n' }).commit();
  expect(push()).toBe(1);
  box.write({ 'app.txt': 'fixed\r\n' }).prove();
  expect(box.check().verdict).toBe('PASS');
  expect(box.write({ 'ö.txt': '' }).check().issues).toEqual([expect.stringContaining('sub dir/ü/ö.txt changed')]);
  box.remove('ö.txt');
  box.commit();
  expect(push()).toBe(0);

  const clone = remote.clone('-b', 'work', '-c', 'core.autocrlf=true');
  clone.ok('fetch');
  expect(clone.check().verdict).toBe('PASS');
});

test('uncommitted work inside a submodule is part of the content', () => {
  const box = superproject().startChange();
  box.git('config', 'submodule.lib.ignore', 'all');
  box.write({ 'lib/app.txt': 'fixed in the submodule' }).prove();
  expect(box.check().verdict).toBe('PASS');
  expect(statesOf(box.write({ 'lib/app.txt': 'broken again' }).check())).toEqual(['stale']);
  box.in('lib').git('checkout', '.');
  expect(box.check()).toMatchObject({ uncommitted: false, criteria: [{ state: 'stale' }] });
});

test('a bare repository can judge a commit', () => {
  const box = Sandbox.change();
  const remote = box.addRemote();
  box.prove();
  box.ok('push');
  expect([remote.check('--commit', 'work').verdict, remote.fable('check').code]).toEqual(['PASS', 2]);
});

test('a long branch with merges is judged like a short one', () => {
  const box = Sandbox.change();
  box.prove();
  box.plan('AC-1: It works.', 'AC-2: Dropped later.').commit().plan('AC-1: It works.').commit();
  box.git('switch', '-qc', 'side');
  box.write({ 'side.txt': '' }).commit().git('switch', '-q', 'work');
  box.git('merge', '-q', '--no-ff', '--no-edit', 'side');
  expect(box.check().reasons[0]).toMatchObject({ code: 'scenario-removed', scenario: 'AC-2' });
});

test('a check starts as many git processes for 300 criteria as for one', () => {
  const [few, many] = [1, 300].map((count) => {
    const ids = Array.from({ length: count }, (_, index) => `AC-${index + 1}`);
    const box = Sandbox.change(ids.map((id) => `${id}: It works for ${id}.`));
    box.prove(ids.join());
    box.env.GIT_TRACE = box.path('../trace');
    expect(box.check().passing_criteria).toBe(count);
    return box.read('../trace').match(/built-in: git/g).length;
  });
  expect(many).toBe(few);
});
