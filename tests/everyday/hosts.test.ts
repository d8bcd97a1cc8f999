import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { codesOf, Sandbox } from '../support/sandbox.js';
import { provable, verify } from '../support/suites.js';
import { lacks } from '../support/tools.js';

const STORE = 'refs/fable/evidence';
const refsOf = (remote) => remote.git('for-each-ref', '--format=%(refname)').split('\n');

function hooked(options?) {
  const box = provable(options);
  const remote = box.addRemote();
  box.ok('hooks', 'install');
  return { box, remote };
}

test('a push for review is gated against its branch, and its evidence is committed by the user', () => {
  const { box, remote } = hooked();
  box.git('config', 'user.email', 'member@example.com');
  box.env = { GIT_COMMITTER_EMAIL: 'member@example.com' };
  const push = () => box.tryGit('push', 'origin', 'HEAD:refs/for/main/a-topic%r=lead');
  expect(push()).toMatchObject({ code: 1, all: expect.stringContaining('AC-1') });
  verify(box);
  expect(push().code).toBe(0);
  expect(remote.git('log', '-1', '--format=%ce', STORE)).toBe('member@example.com');
});

test("a mirror push may neither delete nor overwrite the remote's store", () => {
  const { box, remote } = hooked();
  verify(box);
  box.git('push', '-q', 'origin', 'work');
  const other = remote.clone();
  other.ok('hooks', 'install', '--warn');
  expect(other.tryGit('push', '--mirror', 'origin').all).toContain('would delete the evidence');
  other.startChange(['AC-7: It is other work.'], 'other').prove('AC-7');
  expect(other.tryGit('push', '--mirror', 'origin').all).toContain('would replace the evidence');
  expect(remote.storeTree()).toBe(box.storeTree());
});

test('evidence with a remote of its own never reaches the public one', () => {
  const { box, remote } = hooked({ config: { evidenceRemote: 'vault' } });
  verify(box);
  expect(box.tryGit('push', 'origin', 'work')).toMatchObject({
    code: 0,
    all: expect.stringContaining('no remote "vault"'),
  });
  const vault = new Sandbox();
  vault.git('init', '-q', '--bare');
  box.git('remote', 'add', 'vault', vault.dir);
  expect(box.ok('push').stdout).toMatch(/Pushed work to origin, and \d+ new records to vault/);
  expect(box.tryGit('push', '--mirror', 'origin').code).not.toBe(0);
  expect([refsOf(remote), refsOf(vault)]).toEqual([['refs/heads/main', 'refs/heads/work'], [STORE]]);
  const reviewer = remote.clone();
  reviewer.git('remote', 'add', 'vault', vault.dir);
  reviewer.ok('fetch');
  expect(reviewer.check('--commit', 'origin/work').allowed).toBe(true);
});

test('a 403 for the whole push names remoteRef, and a push from no branch says that it sent none', async () => {
  const server = createServer((request, response) => {
    const service = new URL(request.url, 'http://127.0.0.1').searchParams.get('service');
    const row = (text) => (text.length + 4).toString(16).padStart(4, '0') + text;
    if (!service) return response.writeHead(403).end();
    response.writeHead(200, { 'content-type': `application/x-${service}-advertisement` });
    response.end(
      `${row(`# service=${service}\n`)}0000${row(`${'0'.repeat(40)} capabilities^{}\0report-status atomic\n`)}0000`,
    );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const box = Sandbox.change();
  box.addRemote();
  box.prove();
  const { code, all } = await box.start('push', `http://127.0.0.1:${server.address().port}/app.git`).done;
  expect([code, all]).toEqual([2, expect.stringMatching(/403.*remoteRef/s)]);
  box.git('switch', '-q', '--detach');
  expect(box.ok('push').stdout).toContain('No commit was pushed');
});

test("a hook finds the program on a GUI's bare PATH", () => {
  const { box } = hooked();
  const bare = new Sandbox().path('bin');
  mkdirSync(bare);
  for (const name of ['git', 'sh', 'cat', 'dirname'])
    symlinkSync(box.must('sh', ['-c', `command -v ${name}`]).stdout.trim(), `${bare}/${name}`);
  expect(box.run('git', ['push', 'origin', 'work'], { env: { PATH: bare } }).all).toContain('AC-1');
});

test.skipIf(lacks('jj --version'))('jj can still rename a remote after the hooks are installed', () => {
  const { box } = hooked();
  box.must('jj', ['git', 'init', '--colocate']);
  expect(box.ok('hooks', 'install').all).toContain('jj runs no git hooks');
  box.must('jj', ['git', 'remote', 'rename', 'origin', 'up']);
  expect(verify(box).verdict).toBe('PASS');
});

test("a GitLab fork is judged against its parent's branch, and only setup gets a token that is named for it", () => {
  const box = provable({
    config: { setup: 'test -n "$NPM_TOKEN"' },
    rows: ['AC-1 works :: grep fixed app.txt && test -z "$NPM_TOKEN"'],
  });
  const fork = box.addRemote();
  const parent = fork.clone('--bare');
  box.git('switch', '-q', 'main');
  box.write({ 'landed.txt': 'upstream\n' }).commit().git('push', '-q', parent.dir, 'main');
  box.git('rebase', '-q', 'main', 'work');
  box.git('push', '-q', 'origin', 'work');
  const job = fork.clone();
  job.env = {
    GITLAB_CI: 'true',
    CI_JOB_TOKEN: 'job-token-4f9a1c',
    NPM_TOKEN: 'job-token-4f9a1c',
    CI_COMMIT_SHA: box.git('rev-parse', 'work'),
    CI_MERGE_REQUEST_IID: '1',
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: 'main',
    CI_PROJECT_URL: `file://${fork.dir}`,
    CI_MERGE_REQUEST_PROJECT_URL: `file://${parent.dir}`,
  };
  expect(job.fable('ci', '--no-push').all).toMatch(/did not get CI_JOB_TOKEN, NPM_TOKEN.*--setup-env/);
  expect(job.json('ci', '--no-push', '--setup-env', 'NPM_TOKEN')).toMatchObject({
    verdict: 'PASS',
    base: box.git('rev-parse', 'main'),
  });
});

test('a failure that lacked a variable says so once the same code passes', () => {
  const box = provable({ rows: ['AC-1 works :: grep fixed app.txt && test -n "$DATABASE_URL"'] });
  verify(box);
  box.env = { DATABASE_URL: 'somewhere' };
  const verdict = verify(box);
  expect([codesOf(verdict)[0], verdict.reasons[0].message]).toEqual([
    'flaky',
    expect.stringContaining('the failure lacked DATABASE_URL'),
  ]);
});

test('archiving an OpenSpec change needs no plan, and hides no other edit', () => {
  const spec = '### Requirement: Tax\nIt SHALL tax.\n#### Scenario: Taxed\n- **WHEN** a\n';
  const files = {
    'openspec/changes/tax/specs/cart/spec.md': `## ADDED Requirements\n${spec}`,
    'openspec/changes/tax/.openspec.yaml': 'a: 1\n',
  };
  const box = Sandbox.adopted({ config: { sources: ['openspec/**/spec.md'] }, files });
  box.git('switch', '-qc', 'archive');
  mkdirSync(box.path('openspec/changes/archive'));
  box.git('mv', 'openspec/changes/tax', 'openspec/changes/archive/2026-01-01-tax');
  expect(box.write({ 'openspec/specs/cart/spec.md': `## Requirements\n${spec}` }).check().allowed).toBe(true);
  expect(codesOf(box.write({ 'openspec/changes/archive/2026-01-01-tax/run.js': '1' }).check())).toEqual(['no-plan']);
});
