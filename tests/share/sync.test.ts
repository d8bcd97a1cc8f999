import { expect, test } from 'vitest';
import { codesOf, idIn, REF, Sandbox } from '../support/sandbox.js';

function shared() {
  const box = Sandbox.change();
  const remote = box.addRemote();
  box.prove();
  box.ok('push');
  return { box, remote };
}

const refsOf = (box) => box.git('for-each-ref');

test('push sends the branch and its evidence; a second clone passes until any new commit', () => {
  const { box, remote } = shared();
  expect(box.git('rev-parse', '--abbrev-ref', '@{upstream}')).toBe('origin/work');
  const clone = remote.clone('-b', 'work');
  expect(codesOf(clone.check())).toEqual(['missing']);
  expect(clone.ok('fetch').stdout).toBe('Fetched 2 new records from origin.\n');
  expect(clone.git('for-each-ref', '--format=%(refname)', 'refs/fable')).toBe(
    `${REF}\nrefs/fable/remotes/origin/evidence`,
  );
  expect(clone.check().verdict).toBe('PASS');
  expect(codesOf(clone.commit('--allow-empty').check())).toEqual(['stale']);
});

test('clones that push at once converge, and a failure in one counts in all', async () => {
  const { box, remote } = shared();
  const clones = Array.from({ length: 4 }, () => remote.clone('-b', 'work'));
  for (const [index, clone] of clones.entries()) clone.record('AC-1', `exit ${index === 0 ? 1 : 0}`);
  const results = await Promise.all(clones.map((clone) => clone.start('push').done));
  expect(results.filter(({ code }) => code !== 0)).toEqual([]);
  expect(remote.storePaths(/^commits/)).toHaveLength(5);
  box.ok('fetch');
  expect(codesOf(box.check())).toEqual(['failed']);
});

test('a rejected branch takes no evidence with it, and nothing is forced', () => {
  const { box, remote } = shared();
  const before = refsOf(remote);
  box.commit('--amend').prove();
  expect(box.fable('push')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Next: git pull --rebase origin work'),
  });
  expect(refsOf(remote)).toBe(before);
});

test('what the remote loses or spoils is kept here, and fixed by the next push', () => {
  const { box, remote } = shared();
  const tree = remote.git('rev-parse', `${REF}^{tree}`);
  remote.tamper({ [remote.storePaths(/^commits/)[0]]: null, [remote.storePaths(/^artifacts/)[0]]: 'spoilt' });
  expect(box.ok('fetch').stdout).toContain('1 altered file');
  expect(box.check().verdict).toBe('PASS');
  box.ok('push', '--evidence-only');
  expect(remote.git('rev-parse', `${REF}^{tree}`)).toBe(tree);
  remote.git('update-ref', '-d', REF);
  expect(box.ok('fetch').stdout).toContain('no evidence yet');
  box.ok('push');
  expect(remote.git('rev-parse', `${REF}^{tree}`)).toBe(tree);
});

test('fetch fixes a local store, and a damaged one is not pushed', () => {
  const { box, remote } = shared();
  box.tamper({ [box.storePaths(/^commits/)[0]]: 'spoilt' });
  expect(codesOf(box.check())).toEqual(['tampered']);
  box.ok('fetch');
  expect(box.check().verdict).toBe('PASS');
  const tip = remote.tip();
  box.tamper({ 'stray.txt': 'x' });
  expect([box.fable('push').code, remote.tip()]).toEqual([0, tip]);
  const name = idIn(box.record('AC-1', 'false')).slice(3);
  box.tamper(Object.fromEntries(box.storePaths(new RegExp(`/${name}\\w*\\.cbor`)).map((path) => [path, 'spoilt'])));
  expect([box.fable('push').code, remote.tip()]).toEqual([2, tip]);
});

test.each([
  [{ 'README.md': 'x' }, 'has no place in a store'],
  [{ [`artifacts/aa/${'a'.repeat(64)}`]: 'x' }, 'does not match its name'],
  [{ 'plans/work/2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881.cbor': 'x' }, 'is not a record'],
  [{ format: '2\n' }, 'has format 2'],
])('a malformed remote store is refused, and changes nothing here: %#', (files, message) => {
  const { box, remote } = shared();
  remote.tamper(files);
  const before = refsOf(box);
  expect(box.fable('fetch')).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(refsOf(box)).toBe(before);
});

test('no remote, an unknown one, one that is gone and one that refuses each give a clear error', () => {
  const box = Sandbox.change();
  box.prove();
  expect(box.fable('push').stderr).toContain('Next: git remote add origin');
  const remote = box
    .addRemote()
    .write({ 'hooks/update': '#!/bin/sh\ncase $1 in refs/fable/*) echo "no custom refs"; exit 1; esac\n' });
  expect(box.fable('fetch', 'nope').stderr).toContain('"nope" is not a remote');
  expect(box.fable('push')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/did not take refs\/fable\/evidence.*no custom refs/s),
  });
  expect(remote.git('branch')).not.toContain('work');
  remote.remove('.');
  expect(box.fable('fetch')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Could not fetch evidence from origin'),
  });
});

test('a remote without atomic pushes, at a separate push URL, gets both', () => {
  const { box, remote } = shared();
  const mirror = remote.clone('--bare');
  mirror.git('config', 'receive.advertiseAtomic', 'false');
  box.git('remote', 'set-url', '--push', 'origin', mirror.dir);
  box.commit('--allow-empty').ok('push');
  expect([mirror.storeTree(), mirror.git('rev-parse', 'work')]).toEqual([
    box.storeTree(),
    box.git('rev-parse', 'work'),
  ]);
});

test('a partial clone gets its blobs with the fetch', () => {
  const { remote } = shared();
  remote.git('config', 'uploadpack.allowFilter', 'true');
  const clone = remote.clone('-b', 'work', '--filter=blob:none');
  clone.ok('fetch');
  // The guards read the base's side of the diff, which is no part of the evidence.
  clone.git('diff', 'origin/main');
  remote.remove('.');
  expect(clone.check().verdict).toBe('PASS');
});
