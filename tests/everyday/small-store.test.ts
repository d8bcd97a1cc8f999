import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { idIn, REF, Sandbox, scratchFolder } from '../support/sandbox.js';
import { provable, verify } from '../support/suites.js';

const LATER = '2099-01-01';

function attach(box, bytes) {
  const file = new Sandbox().write({ log: bytes }).path('log');
  return idIn(box.ok('add-evidence', '-c', 'AC-1', '-t', 'log', '--artifact-path', file));
}

/** The bytes of the last pack that a command receives. */
function received(box, program, ...args) {
  const trace = new Sandbox().write({ pack: '' }).path('pack');
  box.must('git', [program, ...args], { env: { GIT_TRACE_PACKFILE: trace } });
  return statSync(trace).size;
}

const holds = (box, text) => box.run('git', ['cat-file', '--batch-all-objects', '--batch']).stdout.includes(text);

test('a verify leaves one commit, which git log lists after the work', () => {
  const box = provable({ config: { guards: ['control'] } });
  verify(box);
  expect(box.storePaths(/^records/).length).toBeGreaterThan(2);
  expect(
    box
      .git('log', '--all', '--format=%s')
      .split('\n')
      .map((subject) => subject.split(' ')[0]),
  ).toEqual(['Commit', 'Commit', 'Record']);
  expect(box.json('fsck').ok).toBe(true);
});

test('a large suite that passes again adds no copy of its results, which can still be reused', () => {
  const command = `./run-tests | grep AC-1; seq 2 900 | sed "s/.*/ok & - case & # time=$$ms/"; echo 1..900; grep -q fixed app.txt`;
  const box = provable({ config: { reuse: true, checks: { unit: { type: 'test', command } } } });
  const artifactsOf = ({ checks: [{ evidence }] }) => box.json('show', evidence).artifacts;
  const first = artifactsOf(verify(box));
  const second = artifactsOf(verify(box.write({ 'other.txt': '' }).commit()));
  const results = (artifacts) => artifacts.flatMap(({ role, sha256 }) => (role === 'results' ? [sha256] : []));
  expect([results(first).length, results(second)]).toEqual([4, results(first)]);
  expect(second.find(({ role }) => role === 'output').size).toBeLessThan(9000);
  expect(box.commit('--amend').ok('verify').all).toContain('is reused');
});

test('after a purge a teammate fetches little, however old the artifact was', () => {
  const box = Sandbox.change();
  const remote = box.addRemote();
  const [early, , late] = ['an early leak', randomBytes(300_000), 'a late leak'].map((text) => {
    const id = attach(box, text);
    box.ok('push');
    return id;
  });
  const mate = remote.clone();
  expect(received(mate, 'fable', 'fetch')).toBeGreaterThan(300_000);
  const purge = (id) => {
    box.ok('purge', id, '--reason', 'A leak', '--push');
    remote.git('gc', '-q', '--prune=now');
  };
  purge(late);
  expect(received(mate, 'fetch', 'origin', `+${REF}:refs/fable/remotes/origin/evidence`)).toBeLessThan(20_000);
  mate.ok('fetch');
  purge(early);
  expect(received(mate, 'fable', 'fetch')).toBeLessThan(20_000);
  mate.git('gc', '-q', '--prune=now');
  expect([holds(remote, 'y leak'), holds(remote, 'e leak'), holds(mate, 'y leak'), holds(mate, 'e leak')]).toEqual([
    false,
    false,
    false,
    false,
  ]);
  expect([mate.storeTree(), mate.json('fsck').ok]).toEqual([box.storeTree(), true]);
});

test('old output goes to an archive, a release still passes, and a leak can be purged from the archive', () => {
  const box = provable();
  const remote = box.addRemote();
  verify(box);
  const [kept, leaked] = [attach(box, 'an old log'), attach(box, 'an old leak')];
  box.git('push', '-q', 'origin', 'work');
  box.ok('purge', '--older-than', LATER, '--archive');
  // Work that has not landed must still show its output.
  expect(box.check().verdict).toBe('FAIL');
  box.ok('fetch', '--archived', kept);
  expect(box.check().verdict).toBe('FAIL');
  box.git('push', '-q', 'origin', 'work:main');

  const mate = remote.clone();
  mate.ok('fetch');
  expect([mate.json('release', 'check', 'main~1..main').verdict, mate.check().verdict]).toEqual(['PASS', 'PASS']);
  expect([holds(mate, 'an old log'), mate.json('fsck').ok]).toEqual([false, true]);
  expect(mate.ok('show', kept).stdout).toContain(`git fable fetch --archived ${kept}`);
  mate.ok('fetch', '--archived', kept);
  expect(mate.json('show', kept).output).toBe('an old log');

  box.ok('purge', leaked, '--reason', 'A leak', '--push');
  mate.ok('fetch');
  for (const each of [remote, mate, box]) each.git('gc', '-q', '--prune=now');
  expect([remote, mate, box].map((each) => holds(each, 'an old leak'))).toEqual([false, false, false]);
  expect([holds(remote, 'an old log'), mate.json('show', kept).output]).toEqual([true, 'an old log']);
});

test('--archive keeps what an earlier purge dropped here and the remote still has, but never a leak', () => {
  const box = Sandbox.change();
  const remote = box.addRemote();
  const [kept, leaked] = [attach(box, 'an old log'), attach(box, 'an old leak')];
  box.ok('push');
  expect(box.ok('purge', '--older-than', LATER).stdout).toContain('again with --archive');
  const mate = remote.clone();
  mate.ok('fetch');
  mate.ok('purge', leaked, '--reason', 'A leak');
  box.ok('fetch', mate.dir);
  box.ok('purge', '--older-than', LATER, '--archive');
  box.ok('fetch', '--archived', kept);
  remote.git('gc', '-q', '--prune=now');
  expect([box.json('show', kept).output, holds(remote, 'an old leak')]).toEqual(['an old log', false]);
});

test('after a plain git fetch of a purge, doctor and fsck say that the leak is still here', () => {
  const box = Sandbox.change();
  const remote = box.addRemote();
  const leaked = attach(box, 'a leak');
  box.ok('push');
  const mate = remote.clone();
  mate.ok('hooks', 'install');
  mate.ok('fetch');
  box.ok('purge', leaked, '--reason', 'A leak', '--push');
  mate.git('fetch', '-q');
  const evidence = () => mate.json('doctor').checks.find(({ name }) => name === 'evidence');
  expect([evidence(), mate.json('fsck')]).toMatchObject([{ status: 'problem', next: 'git fable fetch' }, { code: 1 }]);
  mate.ok('fsck', '--repair');
  expect([evidence().status, mate.json('show', leaked).integrity]).toEqual(['ok', 'purged']);
});

test('doctor says when old output is due, and its command settles that', () => {
  const box = Sandbox.change();
  box.prove();
  const retention = () => box.json('doctor').checks.find(({ name }) => name === 'retention');
  expect(retention().status).toBe('ok');
  const clock = new Sandbox().write({ 'later.cjs': 'const now = Date.now; Date.now = () => now() + 121 * 864e5;' });
  box.env = { NODE_OPTIONS: `--require=${clock.path('later.cjs')}` };
  expect(retention()).toMatchObject({ status: 'warning', next: 'git fable purge --older-than 90d' });
  box.ok('purge', '--older-than', '90d');
  expect(retention().status).toBe('ok');
});

test('a push adds one connection while the remote has no news, and still meets a blocker when it has', () => {
  const box = provable();
  const remote = box.addRemote();
  const tools = new Sandbox(scratchFolder('ssh'));
  tools.write({ calls: '', ssh: `#!/bin/sh\necho >> ${tools.path('calls')}\nshift; exec sh -c "$1"\n` });
  box.git('remote', 'set-url', 'origin', `host:${remote.dir}`);
  box.env = { GIT_SSH_COMMAND: tools.path('ssh'), GIT_SSH_VARIANT: 'simple' };
  box.ok('hooks', 'install');
  for (const round of [0, 1, 2]) {
    // The first push also asks what the remote has.
    if (round === 1) tools.write({ calls: '' });
    verify(box.commit('--amend'));
    box.git('push', '-qf', 'origin', 'work');
  }
  expect([tools.read('calls').length, remote.storeTree()]).toEqual([4, box.storeTree()]);

  const mate = remote.clone('--branch=work');
  mate.ok('blocker', 'add', 'Wait for the migration');
  mate.ok('push', '--evidence-only');
  verify(box.commit('--amend'));
  expect(box.tryGit('push', '-qf', 'origin', 'work')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Wait for the migration'),
  });
});
