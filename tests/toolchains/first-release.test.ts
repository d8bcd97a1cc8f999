import { symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { agedChange } from '../support/aged.js';
import { branch, everydayProject, FIX } from '../support/everyday.js';
import { Sandbox } from '../support/sandbox.js';
import { provable, verify } from '../support/suites.js';
import { PACKAGES } from '../support/tools.js';

const RELEASE = 'eae1651';
const here = new Sandbox(resolve('.'));

// A shallow clone or an archive does not have that commit.
describe.skipIf(here.tryGit('cat-file', '-e', RELEASE).code !== 0)('beside a build of 0.1.0', () => {
  let program = '';
  const old = (box, ...args) => box.run(process.execPath, [program, ...args]);
  beforeAll(() => {
    const outer = new Sandbox();
    const source = outer.in('source');
    source.must('tar', ['-x'], { input: here.must('git', ['archive', RELEASE]).bytes });
    symlinkSync(resolve('node_modules'), source.path('node_modules'));
    symlinkSync(PACKAGES, outer.path('node_modules'));
    // Only its bundles are needed, so its type check may fail on today's packages.
    source.run(process.execPath, ['bin/build.mjs']);
    program = source.path('bin/git-fable.cjs');
  });

  test('each reads what the other records under an old config, approvals of policy too', () => {
    const box = provable();
    box.configure({ ...JSON.parse(box.read('.fable/config.json')), timeout: 99 }).commit();
    old(box, 'approve', 'policy', '--reason', 'Shorter');
    expect([old(box, 'verify').code, box.check().verdict]).toEqual([0, 'PASS']);
    expect(verify(box.commit('--amend')).verdict).toBe('PASS');
    expect([old(box, 'check').code, old(box, 'fsck').code]).toEqual([0, 0]);
  });

  test('among many landed plans it gives the same verdicts, whoever recorded the runs', () => {
    const box = agedChange();
    expect([old(box, 'verify').code, box.fable('check').stdout]).toEqual([
      0,
      expect.stringContaining('45 landed lines'),
    ]);
    expect([verify(box.commit('--amend')).code, old(box, 'check').code]).toEqual([0, 0]);
    box.write({ 'test/old.txt': box.read('test/old.txt').replace('AC-9 ', '') }).commit();
    expect([verify(box).code, old(box, 'check').code, old(box, 'fsck').code]).toEqual([1, 1, 0]);
  });

  test('it follows a purge into an archive, and keeps its own records', () => {
    const box = provable();
    const remote = box.addRemote();
    verify(box);
    box.ok('push');
    const mate = remote.clone('--branch=work');
    expect([old(mate, 'fetch').code, old(mate, 'log', '--add', 'A note').code]).toEqual([0, 0]);
    box.ok('purge', '--older-than', '2099-01-01', '--archive');
    expect([old(mate, 'push', '--evidence-only').code, old(mate, 'fsck').code]).toEqual([0, 0]);
    expect(box.json('fetch').fetched_records).toBe(1);
  });

  test('after an upgrade it refuses the config and a reused run, and loses neither', () => {
    const box = provable();
    const remote = box.addRemote();
    expect(box.ok('init', '--upgrade').stdout).toContain('whole team');
    box.commit().ok('approve', 'policy', '--reason', 'Upgrade');
    verify(box);
    const [{ evidence: reused }] = verify(box.commit('--amend')).checks;
    expect(old(box, 'check')).toMatchObject({ code: 2, stderr: expect.stringContaining('unknown key') });
    box.git('switch', '-q', 'main');
    expect(old(box, 'show', reused)).toMatchObject({ code: 2, stderr: expect.stringContaining('newer git fable') });
    expect(old(box, 'push', '--evidence-only').code).toBe(0);
    expect(remote.storePaths()).toEqual(box.storePaths());
  });

  test('it misreads no record of a change with no plan, and pushes them whole', () => {
    const box = everydayProject();
    const remote = box.addRemote();
    verify(branch(box, 'work', FIX));
    const { entries } = box.json('log');
    const ids = entries.filter(({ kind, run }) => run?.at_base || /survey|challenge/.test(kind)).map(({ id }) => id);
    expect(ids).toHaveLength(3);
    box.configure({}).commit().git('branch', '-f', 'main');
    for (const id of ids) expect(old(box, 'show', id).code).toBe(2);
    expect(old(box, 'push', '--evidence-only').code).toBe(0);
    expect(remote.storePaths()).toEqual(box.storePaths());
  });
});
