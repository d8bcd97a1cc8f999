import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { REF, Sandbox, scratchFolder } from '../support/sandbox.js';

// A project, its store and an archive, as commit 0203f9d wrote them. Never regenerate it: every later version must read it.
function cloneOfRelease(name = 'release-0203f9d') {
  const remote = new Sandbox(scratchFolder('remote.git'));
  remote.git('clone', '-q', '--mirror', resolve(`tests/fixtures/${name}.bundle`), '.');
  const box = remote.clone('-b', 'main');
  box.ok('fetch');
  return { box, remote };
}

test('a store of 0203f9d opens whole, and each kind of landed change keeps its PASS', () => {
  const { box } = cloneOfRelease();
  expect(box.ok('fsck').stdout).toContain('36 records, 44 artifacts, 0 signatures: ok');
  const verdicts = ['tested', 'planned', 'maintenance', 'refactor', 'revert', 'approved'].map((name) =>
    box.check('--commit', `${name}-landed`),
  );
  expect(verdicts.map(({ verdict, change_kind }) => `${verdict} ${change_kind}`)).toEqual(
    ['tested', 'planned', 'maintenance', 'refactor', 'revert', 'tested'].map((kind) => `PASS ${kind}`),
  );
  const [tested, planned, , , , approved] = verdicts;
  expect(planned.challenges.map(({ name, state }) => `${name} ${state}`)).toEqual([
    'hollow held',
    'old-tests nothing-to-try',
    'reach held',
    'mutants held',
  ]);
  expect(approved.approvals).toMatchObject([{ kind: 'policy', reason: 'Ten minutes are enough' }]);
  expect(box.ok('release', 'check', 'v0..main').stdout).toContain('6 changes, 0 not verified');

  const diff = planned.criteria[0].proof.find(({ type }) => type === 'diff');
  expect(box.ok('show', diff.id).stdout).toContain('+exports.discount');
  const [run] = tested.criteria[0].evidence;
  expect(box.ok('show', run).stdout).toContain('moved to an archive');
  box.ok('fetch', '--archived', run);
  expect(box.ok('show', run).stdout).toContain('adds every item');
});

test('a remote that has lost such a store gets all of it again, and nothing is withheld', () => {
  const { box, remote } = cloneOfRelease();
  const tree = remote.git('rev-parse', `${REF}^{tree}`);
  expect(box.json('push', '--evidence-only').pushed_records).toBe(0);
  remote.git('update-ref', '-d', REF);
  box.ok('push', '--evidence-only');
  expect(remote.git('diff', '--name-status', tree, REF)).toBe('');
});

test('purging one of its runs takes the output of its challenges too', () => {
  const { box } = cloneOfRelease();
  const { criteria, challenges } = box.check('--commit', 'planned-landed');
  const hollow = challenges.find(({ name }) => name === 'hollow').evidence;
  expect(box.json('show', hollow).output).toContain('takes off a tenth');
  box.ok('purge', criteria[0].proof.find(({ type }) => type === 'test').id, '--reason', 'It has a secret');
  expect(box.json('show', hollow)).toMatchObject({ integrity: 'purged', output: null });
  expect(box.check('--commit', 'approved-landed').verdict).toBe('PASS');
});

test('under a config with only checks, its landed change keeps its PASS and its approval of policy stays in force', () => {
  const { box } = cloneOfRelease('release-0203f9d-bare-config');
  expect(box.check()).toMatchObject({ verdict: 'PASS', change_kind: 'planned', challenges: [] });
  expect(box.ok('release', 'check', 'v0..main').stdout).toContain('1 change, 0 not verified');
  box.git('switch', '-q', 'slower');
  expect(box.check()).toMatchObject({ verdict: 'PASS', approvals: [{ reason: 'Ten minutes are enough' }] });
});
