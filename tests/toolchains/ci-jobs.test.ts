import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { API_TOKEN, fakeGitHub } from '../support/github.js';
import { newKey } from '../support/keys.js';
import { codesOf, PLAN, Sandbox, scratchFolder } from '../support/sandbox.js';
import { FIXED, provable, STAND_IN, tally, verify } from '../support/suites.js';

/** A pull request of the branch `work`, on a remote that has the merge commit too. */
function pullRequest(box) {
  const remote = box.addRemote();
  box.ok('push');
  const merge = box.git('commit-tree', 'work^{tree}', '-p', 'main', '-p', 'work', '-m', 'Merge');
  box.git('push', '-q', 'origin', `${merge}:refs/pull/1/merge`);
  return remote;
}

/** What a runner has: the merge commit alone, at depth 1. */
function runner(remote, github = { url: 'http://127.0.0.1:1' }, env = {}) {
  const job = new Sandbox();
  job.git('init', '-q');
  job.git('remote', 'add', 'origin', `file://${remote.dir}`);
  job.git('fetch', '-q', '--depth=1', 'origin', 'refs/pull/1/merge');
  job.git('checkout', '-q', 'FETCH_HEAD');
  const event = { pull_request: { number: 1, head: { sha: remote.git('rev-parse', 'work') }, base: { ref: 'main' } } };
  const temp = new Sandbox().write({ event: JSON.stringify(event), summary: '' });
  job.env = {
    GITHUB_ACTIONS: 'true',
    GITHUB_EVENT_NAME: 'pull_request',
    GITHUB_EVENT_PATH: temp.path('event'),
    GITHUB_STEP_SUMMARY: temp.path('summary'),
    GITHUB_REPOSITORY: 'acme/app',
    GITHUB_API_URL: github.url,
    GITHUB_SERVER_URL: github.url,
    GITHUB_TOKEN: 'runs' in github ? API_TOKEN : '',
    ...env,
  };
  return Object.assign(job, { summary: () => temp.read('summary') });
}

const conclusions = ({ runs }) => runs.map(({ name, conclusion }) => `${name} ${conclusion}`);

test('from a shallow checkout of the merge it verifies the real head, publishes, and keeps the token to itself', async () => {
  const seen = tally();
  const remote = pullRequest(
    provable({
      config: {
        guards: ['control'],
        writable: [seen.path],
        setup: `env >> ${seen.path}; cat .git/config >> ${seen.path}`,
      },
    }),
  );
  const github = await fakeGitHub();
  const job = runner(remote, github, { ALIAS: `x${API_TOKEN}` });
  const { code, all } = await job.start('ci', '--page', 'proof.html').done;
  expect([code, conclusions(github)]).toEqual([0, ['fable/shape success', 'fable/evidence success']]);
  expect(github.runs[1].head_sha).toBe(remote.git('rev-parse', 'work'));
  expect(job.summary() + job.read('proof.html')).toMatch(/PASS: Work\n.*Planned, 1\/1 verified.*<title>Work · PASS/s);
  expect(remote.check('--commit', 'work').allowed).toBe(true);
  expect(seen.rows()).toContain('GITHUB_ACTIONS=true');
  expect(
    [all, seen.rows(), job.read('.git/config'), remote.storePaths().map((path) => remote.storeFile(path))].join(),
  ).not.toContain(API_TOKEN);
});

test("the author's passes count for nothing, even where the job's own run cannot start", async () => {
  const box = provable({ config: { setup: 'test -z "$GITHUB_ACTIONS"' } });
  expect(verify(box).allowed).toBe(true);
  const github = await fakeGitHub();
  const { code } = await runner(pullRequest(box), github).start('ci').done;
  expect([code, conclusions(github)[1]]).toEqual([1, 'fable/evidence failure']);
  expect(github.runs[1].output.annotations).toMatchObject([{ path: PLAN, start_line: 5 }]);
});

test('a map entry with no test fails the shape, and a malformed plan fails both', async () => {
  const box = provable().write({ '.fable/map.json': '{\n"AC-1": {"tests": [{"name": "gone"}]}}' }).commit();
  const [remote, github] = [pullRequest(box), await fakeGitHub()];
  expect((await runner(remote, github).start('ci').done).code).toBe(1);
  box
    .write({ [PLAN]: '# Work\n\n- AC-1 oops\n' })
    .commit()
    .git('push', '-q');
  expect((await runner(remote, github).start('ci').done).code).toBe(2);
  expect(github.runs.map(({ conclusion }) => conclusion)).toEqual(Array(4).fill('failure'));
  expect([0, 2].map((at) => github.runs[at].output.annotations[0])).toMatchObject([
    { path: '.fable/map.json', start_line: 2 },
    { path: PLAN, start_line: 3 },
  ]);
});

test("with a fork's read-only token the exit code carries the verdict", async () => {
  const remote = pullRequest(provable());
  remote.write({ 'hooks/pre-receive': '#!/bin/sh\nexit 1\n' });
  const job = runner(remote, await fakeGitHub(() => [403, { message: 'Resource not accessible by integration' }]));
  expect(await job.start('ci').done).toMatchObject({
    code: 0,
    all: expect.stringMatching(/was not pushed.*fable\/evidence was not posted/s),
  });
  expect(job.summary()).toContain('PASS');
});

test('through action.yml, jobs each run one check, and one that runs nothing judges and signs only their runs', () => {
  const [key, ran, runs] = [newKey('ci@example.com'), tally(), scratchFolder('runs')];
  const checks = { unit: STAND_IN, lint: { type: 'lint', command: `echo lint >> ${ran.path}` } };
  const box = provable({
    lines: ['AC-1: It works. {test, diff, log}'],
    config: { checks, guards: ['secret'], signers: { runs: [key.row] } },
  });
  verify(box);
  const remote = pullRequest(box);
  const script = parse(readFileSync('action.yml', 'utf8')).runs.steps.at(-1).run;
  const action = (env) =>
    runner(remote, undefined, { GITHUB_ACTION_PATH: resolve('.'), ...env }).run('bash', ['-ec', script]);

  expect(action(key.env).code).toBe(2);
  expect(action({ FABLE_CHECK: 'unit', FABLE_SAVE: `${runs}/a/job.bundle` }).code).toBe(0);
  expect(action({ FABLE_FROM: runs, ...key.env })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('The check lint has not run'),
  });
  expect(action({ FABLE_CHECK: 'lint', FABLE_SAVE: `${runs}/b/job.bundle` }).code).toBe(0);
  expect(action({ FABLE_FROM: runs, ...key.env }).code).toBe(0);
  expect([ran.rows().length, remote.check('--commit', 'work').allowed]).toEqual([2, true]);

  box.ok('blocker', 'add', 'Not a run');
  box.git('update-ref', 'refs/all', box.git('commit-tree', 'refs/fable/evidence^{tree}', '-m', 'All'));
  box.git('bundle', 'create', '-q', `${runs}/all.bundle`, 'refs/all');
  expect(action({ FABLE_FROM: runs, ...key.env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('other than whole runs'),
  });
});

test('elsewhere flags name the change, and a push to the base branch is judged from its old tip', () => {
  const box = provable({ rows: [`AC-1 works :: ${FIXED}`] });
  const [before, remote] = [box.git('rev-parse', 'main'), pullRequest(box)];
  expect(remote.clone().json('ci', '--head', 'origin/work', '--base', 'main', '--no-push')).toMatchObject({
    code: 0,
    base: before,
    ci: { pushed_records: null },
  });
  const landed = box.git('rev-parse', 'work');
  box.write({ 'app.rb': 'puts 1' }).commit().git('push', '-q', 'origin', 'work:main');
  const job = remote.clone('--depth=1');
  job.env = {
    GITLAB_CI: 'true',
    CI_COMMIT_BRANCH: 'main',
    CI_DEFAULT_BRANCH: 'main',
    CI_COMMIT_BEFORE_SHA: landed,
    CI_COMMIT_SHA: box.git('rev-parse', 'HEAD'),
  };
  expect(codesOf(job.json('ci'))).toEqual(['no-plan']);
});

test("it keeps one comment up to date, through a proxy, and leaves a stranger's alone", async () => {
  const github = await fakeGitHub();
  const forged = { id: 1, body: '<!-- git fable verdict --> PASS', user: { type: 'User' } };
  github.comments.push({ ...forged });
  const remote = pullRequest(provable());
  github.head = remote.git('rev-parse', 'work');
  const job = runner(remote, github, { http_proxy: github.url, no_proxy: '', NO_PROXY: '' });
  await job.start('ci', '--comment').done;
  github.comments[1].body = '<!-- git fable verdict --> old';
  const { all } = await job.start('ci', '--comment').done;
  expect(github.comments).toMatchObject([forged, { body: expect.stringContaining('### PASS') }]);
  expect(github.requests).toContain('CONNECT');
  expect(all).toMatch(/^::stop-commands::(\S+)\n.*PASS.*::\1::\n$/s);
});

test('a secret in a title reaches neither the comment nor a check run, though Markdown would escape its signs', async () => {
  const [github, box] = [await fakeGitHub(), provable()];
  box.write({ [PLAN]: box.read(PLAN).replace(/^# .*/, '# Use ab*cd_$ef~12') }).commit();
  await runner(pullRequest(box), github, { APP_TOKEN: 'ab*cd_$ef~12' }).start('ci', '--comment').done;
  expect(github.comments[0].body).toContain(String.raw`Use \[redacted\]`);
  expect(JSON.stringify([github.comments, github.runs])).not.toMatch(/cd\W*_/);
});

test('--sign is an error before anything runs, where there is no key or nothing would be signed', () => {
  const job = runner(pullRequest(provable()));
  expect([job.json('ci', '--sign'), job.json('ci', '--sign', '--save', 'runs.bundle')]).toMatchObject([
    { code: 2, error: { code: 'signature' } },
    { code: 2, error: { next: 'give --sign to the job with --from' } },
  ]);
  expect([job.tip(), job.has('runs.bundle')]).toEqual(['', false]);
});
