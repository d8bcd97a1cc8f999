import { describe, expect, test } from 'vitest';
import { newKey, withKey } from '../support/keys.js';
import { codesOf, idIn, keepRefsInFiles, REF, Sandbox } from '../support/sandbox.js';
import { interruptedAt } from '../support/signals.js';

keepRefsInFiles();

const LEAK = 'the launch code';
const leak = (box, ending = '') => idIn(box.record('AC-1', `echo the launch' 'code${ending}`));

/** Whether git still has it once it has collected all that nothing keeps alive. */
function holds(box, text = LEAK) {
  box.git('gc', '-q', '--prune=now');
  return box.must('git', ['cat-file', '--batch-all-objects', '--batch']).stdout.includes(text);
}

function shared(config = {}) {
  const box = Sandbox.change(undefined, { config });
  const remote = box.addRemote();
  remote.ok('hooks', 'install', '--server');
  return { box, remote };
}

describe('purge', () => {
  test('removes an artifact here and on the server; a clone that has it loses nothing else, and never brings it back', () => {
    const { box, remote } = shared();
    const id = leak(box);
    box.ok('push');
    const clone = remote.clone('-b', 'work');
    clone.ok('fetch');
    const own = clone.prove();

    box.ok('purge', box.json('show', id).artifacts[1].sha256.slice(0, 8), '--reason', 'A leak');
    expect([holds(box), box.json('show', id).integrity, codesOf(box.check())]).toEqual([false, 'purged', ['missing']]);
    expect([box.fable('push').stderr.includes('git fable purge --push'), holds(box), holds(remote)]).toEqual([
      true,
      false,
      true,
    ]);
    box.ok('purge', '--push');
    clone.ok('push');
    box.ok('fetch');
    expect([box, remote, clone].map((each) => holds(each))).toEqual([false, false, false]);
    expect(box.check()).toMatchObject({ verdict: 'PASS', criteria: [{ evidence: [own] }] });
    leak(clone);
    expect([holds(clone), clone.fable('push').code, clone.fable('fsck').code]).toEqual([false, 0, 0]);
  });

  test.each([
    ['fast-import', 'INT'],
    ['-m Union', 'KILL'],
    ['update-ref -z', 'INT'],
    ['reflog expire', 'INT'],
    ['push --porcelain', 'TERM'],
  ])('that is ended at git %s by SIG%s is finished by the same command', async (words, signal) => {
    const { box, remote } = shared();
    const hash = box.json('show', leak(box)).artifacts[1].sha256.slice(0, 8);
    box.ok('push');
    const args = ['purge', hash, '--reason', 'A leak', '--push'];
    expect((await interruptedAt(box, words, args, { signal })).code).not.toBe(0);
    box.ok(...args);
    expect([holds(box), holds(remote), box.fable('fsck').code]).toEqual([false, false, 0]);
  });

  test('leaves nothing in a leftover ref, or in the reflog of an evidence branch', () => {
    const box = Sandbox.change(undefined, { config: { remoteRef: 'refs/heads/fable-evidence' } });
    const remote = box.addRemote();
    const id = leak(box);
    box.ok('push');
    const pushed = box.tip();
    const onlyThere = box.prove();
    box.git('update-ref', `refs/fable/incoming/${Date.now()}-x/ref`, REF);
    box.git('update-ref', REF, pushed);
    box.ok('purge', id, '--reason', 'A leak', '--push');
    expect([holds(box), holds(remote), box.json('show', onlyThere).code]).toEqual([false, false, 0]);
  });

  test("fails, and fsck too, while a ref of the user's holds the bytes", () => {
    const box = Sandbox.change();
    const id = leak(box);
    box.git('tag', '-am', 'Backup', 'backup', REF);
    const held = expect.stringContaining('still reachable from refs/tags/backup');
    expect(box.fable('purge', id, '--reason', 'A leak')).toMatchObject({ code: 2, stderr: held });
    expect(box.json('fsck', '--repair')).toMatchObject({
      code: 1,
      problems: [held],
      recovery: ['git update-ref -d refs/tags/backup'],
    });
    box.git('tag', '-d', 'backup');
    box.ok('purge', id, '--reason', 'A leak');
    expect(holds(box)).toBe(false);
  });

  test('fsck finds what an interrupted one left in the reflog, and --repair finishes it', async () => {
    const box = Sandbox.change();
    await interruptedAt(box, 'reflog expire', ['purge', leak(box), '--reason', 'A leak']);
    expect(box.json('fsck').problems).toEqual([
      "purged artifacts are still reachable from a reflog or a worktree's HEAD",
    ]);
    expect([box.fable('fsck', '--repair').code, holds(box)]).toEqual([0, false]);
  });

  test('fails while another ref of the remote holds the bytes', () => {
    const box = Sandbox.change();
    const remote = box.addRemote();
    const id = leak(box);
    box.ok('push');
    box.git('push', '-q', '--mirror', 'origin');
    const { error } = box.json('purge', id, '--reason', 'A leak', '--push');
    expect(error.next).toBe('git push origin :refs/fable/remotes/origin/evidence');
    box.must('sh', ['-c', error.next]);
    expect([box.fable('purge', '--push').code, holds(remote), holds(box)]).toEqual([0, false, false]);
  });

  test('launders no failure, and needs no force for what was never pushed', () => {
    const { box, remote } = shared();
    box.prove();
    box.ok('push');
    box.ok('purge', leak(box, '; exit 1'), '--reason', 'A leak');
    box.ok('push');
    expect([holds(remote), codesOf(box.check())]).toEqual([false, ['failed']]);
  });

  test('--older-than drops only old output, and the same output can prove a criterion again', () => {
    const box = Sandbox.change();
    const id = box.prove();
    expect(box.json('purge', '--older-than', '1d').purged).toEqual([]);
    expect(box.json('purge', '--older-than', '0s').purged).toHaveLength(1);
    expect([box.json('show', id).run.command, box.check().verdict]).toEqual(['grep fixed app.txt', 'FAIL']);
    box.prove();
    expect(box.check().verdict).toBe('PASS');
  });

  test('where policy names signers, the server takes only theirs', () => {
    const lead = newKey('lead');
    const { box, remote } = shared({ signers: { approvals: [lead.row] } });
    const id = leak(box);
    box.ok('push');
    const tip = box.tip();
    expect([box.fable('purge', id, '--reason', 'A leak').code, box.tip()]).toEqual([2, tip]);
    const result = box.fable('purge', id, '--reason', 'A leak', '--push', '--no-sign');
    expect([result.stderr.includes('no signer that policy trusts'), holds(remote)]).toEqual([true, true]);
    withKey(remote.clone('-b', 'work'), lead).ok('purge', id, '--reason', 'A leak', '--push');
    expect([holds(remote), box.fable('push').code]).toEqual([false, 0]);
  });

  test('the output of a silent command is never purged', () => {
    const box = Sandbox.change();
    box.ok('purge', idIn(box.record('AC-1', 'true')), '--reason', 'Tidy');
    expect(box.check().verdict).toBe('PASS');
  });

  test('bad input changes nothing', () => {
    const box = Sandbox.change();
    const [id, tip] = [box.prove(), box.tip()];
    for (const args of [[], [id], ['00000000', '--reason', 'x'], ['--older-than', 'soon']])
      expect(box.fable('purge', ...args).code).toBe(2);
    expect(box.tip()).toBe(tip);
  });
});

describe('fsck', () => {
  test('reads a sound store twice, or says why it cannot', () => {
    const box = Sandbox.change();
    withKey(box, newKey('me')).record('AC-1', 'true', 'test', '--sign');
    expect(box.json('fsck')).toMatchObject({
      code: 0,
      records: 2,
      artifacts: 3,
      signatures: 1,
      second_reading: 'agrees',
    });
    const other = Sandbox.change(undefined, { init: ['--object-format=sha256'] });
    other.prove();
    expect(other.json('fsck')).toMatchObject({ code: 0, second_reading: expect.stringContaining('SHA-256') });
  });

  test.each([
    ['an altered artifact', (box) => box.tamper({ [box.storePaths(/^artifacts/)[0]]: 'x' }), 'does not match its name'],
    ['a missing artifact', (box) => box.tamper({ [box.storePaths(/^artifacts/)[0]]: null }), 'is missing'],
    [
      'a record gone from a path',
      (box) => box.tamper({ [box.storePaths(/^ledger/)[0]]: null }),
      'is missing from ledger/',
    ],
    ['a stray file', (box) => box.tamper({ 'a b.txt': 'x' }), 'has no place'],
    ['a rewind', (box) => box.git('update-ref', REF, `${REF}~`), 'the store has lost (1)'],
  ])('finds %s, and --repair fixes it from the reflog', (_, spoil, problem) => {
    const box = Sandbox.change();
    box.prove();
    box.prove();
    const paths = box.storePaths();
    spoil(box);
    expect(box.fable('fsck')).toMatchObject({ code: 1, stdout: expect.stringContaining(problem) });
    expect([box.fable('fsck', '--repair').code, box.storePaths()]).toEqual([0, paths]);
  });
});

test('doctor names each fault with a command that fixes it', () => {
  const box = Sandbox.change();
  box.addRemote();
  box.prove();
  box.git('push', '-q', 'origin', 'work');
  box.git('config', 'remote.origin.push', 'refs/fable/*:refs/fable/*');
  const faults = () => box.json('doctor').checks.filter(({ status }) => status !== 'ok');
  expect([box.fable('doctor').code, faults().map(({ name }) => name)]).toEqual([1, ['hooks', 'refspecs', 'evidence']]);
  for (const { next } of faults()) box.must('sh', ['-c', next]);
  expect(faults()).toEqual([]);
  box.configure({ sources: ['features/*.feature'] });
  expect(faults()).toMatchObject([{ status: 'warning', message: expect.stringContaining('No file matches') }]);
  box.write({ 'features/a.feature': 'Feature: A\n  Scenario: B\n    Then c\n' });
  expect(faults()).toEqual([]);
  expect(box.configure({ base: 'gone', typo: 1 }).fable('doctor').stdout).toContain('unknown key "typo"');
  expect(box.configure({ base: 'gone' }).fable('doctor').stdout).toMatch(/✗ base: .*"gone"/);
});

test("purging a check's output takes the log that was made of it", () => {
  const check = { type: 'lint', command: 'echo zebra-$((770 + 1))' };
  const box = Sandbox.change(['AC-1: It is clean. {lint, log}'], { config: { checks: { check } } });
  const holders = () => box.storePaths(/^artifacts/).filter((path) => box.storeFile(path).includes('zebra-771'));
  const { id } = box.json('verify').criteria[0].proof.find(({ type }) => type === 'lint');
  expect(holders()).toHaveLength(2);
  box.ok('purge', id, '--reason', 'A password');
  expect(holders()).toEqual([]);
});
