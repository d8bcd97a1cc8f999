import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.js';
import { lacks } from '../support/tools.js';

function managed(files) {
  const box = Sandbox.adopted({ files });
  box.env = { PATH: `${process.env.PATH}:${resolve('node_modules/.bin')}` };
  return { box, remote: box.addRemote() };
}

/** A refusal, then a pass with its evidence, then the refusal of a commit that changes no file. */
function expectGate(box, remote) {
  const push = () => box.tryGit('push', '-u', 'origin', 'work');
  expect(push()).toMatchObject({ code: 1, all: expect.stringContaining('push refused') });
  box.prove();
  expect([box.tryGit('push', '-n', 'origin', 'work').code, remote.tip()]).toEqual([0, '']);
  expect([push().code, remote.storeTree()]).toEqual([0, box.storeTree()]);
  box.commit('--allow-empty');
  expect(push().code).toBe(1);
  expect(box.plan('AC-1 malformed').tryGit('commit', '-am', 'x').all).toContain('work.md:5');
}

test('husky: our block joins its scripts, which keep their input, and survives its reinstall', () => {
  const script = 'cat > .git/seen\nexit 0\n';
  const { box, remote } = managed({ '.husky/pre-push': script });
  box.must('husky', []);
  box.ok('hooks', 'install', '--warn');
  expect(box.json('hooks', 'install')).toMatchObject({
    manager: 'husky',
    hooks: [{ state: 'installed' }, { state: 'installed', options: '' }],
  });
  box.must('husky', []);
  expectGate(box.startChange(), remote);
  expect(box.read('.git/seen')).toMatch(/^refs\/heads\/work \w{40} refs\/heads\/work 0{40}\n$/);
  box.ok('hooks', 'uninstall');
  expect([box.read('.husky/pre-push'), box.has('.husky/pre-commit')]).toEqual([script, false]);
});

test('husky: on first adoption our blocks need no plan', () => {
  const box = new Sandbox().write({ '.husky/pre-commit': 'true\n' });
  box.git('init', '-q');
  box.commit().git('config', 'core.hooksPath', '.husky/_');
  box.ok('init');
  box.ok('hooks', 'install');
  expect(box.check().nothing_to_prove).toBe(true);
});

// lefthook is not a dev dependency: its npm package installs a hook and a config file into this checkout.
test.skipIf(lacks('lefthook version'))('lefthook: the printed snippet works', () => {
  const { box, remote } = managed({ 'lefthook.yml': '' });
  const { snippet } = box.json('hooks', 'install');
  expect(box.has('.git/hooks/pre-push')).toBe(false);
  box.write({ 'lefthook.yml': snippet, '.git/hooks/pre-push': '#!/bin/sh\n' });
  expect(box.json('hooks', 'status').hooks).toMatchObject([{ state: 'disabled' }, { state: 'disabled' }]);
  box.must('lefthook', ['install']);
  expect(box.json('hooks', 'install')).toMatchObject({
    snippet: null,
    hooks: [{ state: 'installed' }, { state: 'installed' }],
  });
  expectGate(box.startChange(), remote);
});

const huskyIn = (folder) => ({
  'web/package.json': JSON.stringify({ scripts: { prepare: `cd .. && husky ${folder}` } }),
  [`${folder}/pre-commit`]: 'true\n',
});

test.each([
  ['web/.husky', 'after'],
  ['tools/hooks', 'before'],
])('husky in %s: the gate holds if our hooks go in %s its own, and when it installs again', (folder, when) => {
  const { box, remote } = managed(huskyIn(folder));
  if (when === 'after') box.must('husky', [folder]);
  expect(box.json('hooks', 'install')).toMatchObject({
    manager: 'husky',
    hooks: [{ problem: null }, { problem: null }],
  });
  expect(box.startChange().tryGit('push', 'origin', 'work').all).toContain('push refused');
  box.must('husky', [folder]);
  expectGate(box, remote);
  box.ok('hooks', 'uninstall');
  expect([box.read(`${folder}/pre-commit`), box.has('.git/hooks/pre-push')]).toEqual(['true\n', false]);
});

test('husky: status says where it does not run, and installing fixes a new worktree', () => {
  const { box } = managed(huskyIn('.husky'));
  box.must('husky', []);
  box.ok('hooks', 'install');
  box.startChange();
  expect(box.run('git-fable', ['hooks', 'status'], { env: { HUSKY: '0' } }).stdout).toContain(
    'not running (HUSKY=0 is set)',
  );
  const second = new Sandbox();
  box.git('worktree', 'add', '-qb', 'second', second.dir);
  expect(second.fable('doctor').stdout).toContain(
    'pre-push does not run, because husky is not installed in this worktree',
  );
  second.ok('hooks', 'install');
  expect([second.tryGit('push', 'origin', 'second').code, second.git('status', '--porcelain')]).toEqual([1, '']);
});

describe.skipIf(lacks('pre-commit --version'))('pre-commit', () => {
  const install = (box) => box.must('pre-commit', ['install', '-t', 'pre-commit', '-t', 'pre-push']);

  test.each(['before', 'after'])('installed %s ours, it keeps the gate and the hook that was there', (when) => {
    const { box, remote } = managed({ '.pre-commit-config.yaml': 'repos: []\n' });
    box.write({ '.git/hooks/pre-push': '#!/bin/sh\nbasename "$0" > .git/seen\n' });
    if (when === 'before') install(box);
    box.ok('hooks', 'install');
    if (when === 'after') install(box);
    expectGate(box.startChange(), remote);
    expect(box.read('.git/seen')).toBe('pre-push\n');
    box.must('pre-commit', ['uninstall', '-t', 'pre-push']);
    box.ok('hooks', 'uninstall');
    expect(box.read('.git/hooks/pre-push')).toContain('.git/seen');
  });

  test('the hooks of our manifest work, and status knows whether they run', () => {
    const source = Sandbox.adopted({ files: { '.pre-commit-hooks.yaml': readFileSync('.pre-commit-hooks.yaml') } });
    const hooks = [{ id: 'git-fable-pre-commit' }, { id: 'git-fable-pre-push' }];
    const config = { repos: [{ repo: source.dir, rev: source.git('rev-parse', 'HEAD'), hooks }] };
    const { box, remote } = managed({ '.pre-commit-config.yaml': JSON.stringify(config) });
    const states = () => box.json('hooks', 'status').hooks.map(({ state }) => state);
    box.must('pre-commit', ['install']);
    expect(states()).toEqual(['installed', 'disabled']);
    install(box);
    expect(states()).toEqual(['installed', 'installed']);
    box.must('pre-commit', ['run', '--hook-stage', 'pre-push', '--all-files']);
    expectGate(box.startChange(), remote);
  });
});

describe.skipIf(lacks('git lfs version'))('Git LFS', () => {
  function withAsset(when, ...flags) {
    const { box, remote } = managed({});
    box.git('lfs', 'install', '--local', when === 'before' ? '--force' : '--skip-repo');
    box.ok('hooks', 'install', ...flags);
    box.git('lfs', 'track', '*.bin');
    box.write({ 'big.bin': 'payload\n' }).startChange();
    return { box, remote };
  }

  test.each(['before', 'after'])('adopted %s our hooks, it uploads', (when) => {
    const { box, remote } = withAsset(when);
    box.prove();
    box.git('push', 'origin', 'work');
    expect(remote.must('find', ['lfs/objects', '-type', 'f', '-exec', 'cat', '{}', '+']).stdout).toBe('payload\n');
  });

  test('it still uploads after our hooks are taken out', () => {
    const { box, remote } = withAsset('after');
    box.ok('hooks', 'uninstall');
    box.git('push', 'origin', 'work');
    expect(remote.must('find', ['lfs/objects', '-type', 'f', '-exec', 'cat', '{}', '+']).stdout).toBe('payload\n');
  });

  test('an upload that fails stops the push, even with --warn', () => {
    const { box, remote } = withAsset('after', '--warn');
    remote.write({ lfs: 'not a folder' });
    expect(box.tryGit('push', 'origin', 'work').all).toContain('Git LFS could not upload');
    expect(remote.git('branch', '--list', 'work')).toBe('');
  });
});

test.skipIf(lacks('newer.git --version'))(
  "git's config: our hook there counts, and the user's do not see our index",
  () => {
    const { box, remote } = managed({});
    const folder = box.must('newer.git', ['--exec-path']).stdout.trim();
    box.env.PATH = `${folder}:${box.env.PATH}`;
    const hooks = {
      gate: ['pre-push', 'git fable hooks run pre-push --'],
      log: ['post-index-change', 'echo >> .git/ran; true'],
    };
    const add = (name) => {
      box.git('config', `hook.${name}.event`, hooks[name][0]);
      box.git('config', `hook.${name}.command`, hooks[name][1]);
    };
    add('gate');
    expect(box.json('hooks', 'install').hooks).toMatchObject([
      { state: 'installed', problem: null },
      { state: 'installed' },
    ]);
    expect(box.has('.git/hooks/pre-push')).toBe(false);
    expectGate(box.startChange(), remote);
    add('log');
    box.plan('AC-1: It works.').write({ 'new.txt': '' }).prove();
    expect(box.has('.git/ran')).toBe(false);
    box.git('config', 'hook.gate.enabled', 'false');
    expect(box.ok('hooks', 'status').stdout).toContain("pre-push: not running (git's config switches hook.gate off)");
  },
);
