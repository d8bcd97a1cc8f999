import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withheldVariables } from '../../src/ci/credentials.js';
import { pipelineOf } from '../../src/ci/environment.js';
import { appendStepSummary, GitHubClient } from '../../src/ci/github.js';
import { ForgeApi, rateLimitWait } from '../../src/ci/http.js';
import { clipBytes } from '../../src/core/util/phrases.js';
import { findProgram } from '../../src/process/find-program.js';
import { API_TOKEN, fakeGitHub } from '../support/github.js';
import { Sandbox } from '../support/sandbox.js';

const [A, B, C] = ['a', 'b', 'c'].map((digit) => digit.repeat(40));
const huge = {
  name: 'fable/evidence',
  conclusion: 'failure',
  title: '🙂'.repeat(300),
  summary: '| 日本語 |\n'.repeat(20_000),
  annotations: Array.from({ length: 120 }, (_, n) => ({
    path: 'a.md',
    line: n + 1,
    title: 'é'.repeat(300),
    message: n ? 'x' : '語'.repeat(30_000),
  })),
};
const post = (github) =>
  new GitHubClient({ api: github.url, repository: 'acme/app', token: API_TOKEN }, A, new ForgeApi(undefined)).post(
    huge,
  );
const linesOf = ({ runs }) => runs[0].output.annotations.map(({ start_line }) => start_line);

test('a result past every limit is posted within them, each annotation once, through rate limits and a server error', async () => {
  const github = await fakeGitHub(
    (_, count) => ({ 1: [502], 2: [429, {}, { 'retry-after': '0' }], 4: [403, {}, { 'retry-after': '0' }] })[count],
  );
  expect(await post(github)).toEqual({ name: 'fable/evidence', as: 'check-run', problem: null });
  expect(github.runs).toMatchObject([{ head_sha: A, status: 'completed', conclusion: 'failure' }]);
  expect(linesOf(github)).toEqual(huge.annotations.map(({ line }) => line));
});

test('an update that may have been applied is not sent again', async () => {
  const github = await fakeGitHub(({ method }) => method === 'PATCH' && [502]);
  expect((await post(github)).problem).toContain('some annotations are missing');
  expect(github.requests).toEqual(['POST check-runs', 'PATCH check-runs/1']);
});

test('a token that cannot make check runs posts a status, and a wait of an hour is not sat out', async () => {
  const github = await fakeGitHub(({ path }) => path === 'check-runs' && [403, { message: 'Resource not accessible' }]);
  expect((await post(github)).as).toBe('status');
  expect(github.statuses).toMatchObject([{ sha: A, state: 'failure', context: 'fable/evidence' }]);
  expect((await post(await fakeGitHub(() => [429, {}, { 'retry-after': '3600' }]))).as).toBe('none');
});

test.each([
  [403, { 'retry-after': '7', 'x-ratelimit-remaining': '0' }, '', 0, 7],
  [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '130' }, '', 0, 31],
  [403, {}, 'You have exceeded a secondary rate limit', 0, 60],
  [429, {}, '', 2, 240],
  [403, { 'x-ratelimit-remaining': '9' }, 'Resource not accessible', 0, undefined],
])('the wait after %s %j', (status, headers, message, tries, seconds) => {
  expect(rateLimitWait(status, new Headers(headers), message, tries, 100_000)).toBe(seconds);
});

test('text is cut by bytes and stays whole, and the step summary stays under its limit', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.integer({ min: 8, max: 40 }), (text, most) => {
      const cut = clipBytes(text, most);
      return Buffer.byteLength(cut) <= most && text.startsWith(cut.replace(/(?:\n\n)?…$/, ''));
    }),
  );
  const box = new Sandbox().write({ summary: 'earlier\n' });
  appendStepSummary(box.path('summary'), huge.summary.repeat(10));
  expect(readFileSync(box.path('summary')).length).toBeLessThan(1_000_000);
  expect(box.read('summary')).toMatch(/^earlier\n\| 日本語/);
});

test.each([
  [
    'pull_request',
    { pull_request: { number: 7, head: { sha: A }, base: { ref: 'next', sha: B } } },
    { head: A, baseBranch: 'next', headRef: 'refs/pull/7/head' },
  ],
  ['merge_group', { merge_group: { head_sha: A, base_sha: B } }, { head: A, landedOn: B }],
  [
    'push',
    { ref: 'refs/heads/main', before: B, after: A, repository: { default_branch: 'main' } },
    { head: A, landedOn: B },
  ],
  ['push', { ref: 'refs/heads/work', before: B, after: A, repository: { default_branch: 'main' } }, { head: A }],
  ['workflow_dispatch', {}, { head: C }],
])('the change of a %s event', (name, event, expected) => {
  const box = new Sandbox().write({ event: JSON.stringify(event) });
  const { head, headRef, baseBranch, landedOn } = pipelineOf(
    { GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: box.path('event'), GITHUB_SHA: C },
    false,
  );
  expect({ head, headRef, baseBranch, landedOn }).toEqual(expected);
});

test("a GitLab merge request's head is its source, and its token is withheld under any name", () => {
  const env = {
    GITLAB_CI: 'true',
    CI_MERGE_REQUEST_IID: '3',
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: 'main',
    CI_COMMIT_SHA: C,
  };
  expect(pipelineOf({ ...env, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: A }, false)).toMatchObject({
    head: A,
    baseBranch: 'main',
  });
  expect(pipelineOf({ ...env, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: '' }, false).head).toBe(C);
  expect(
    withheldVariables({
      ...env,
      CI_JOB_TOKEN: API_TOKEN,
      CI_REPOSITORY_URL: `https://ci:${API_TOKEN}@host/`,
      NPM_TOKEN: 'their-own',
    }),
  ).toEqual(['CI_JOB_TOKEN', 'CI_REPOSITORY_URL']);
});

test.skipIf(!findProgram('actionlint'))('actionlint passes the examples, with the inputs that action.yml has', () => {
  const names = readdirSync('docs/examples').filter((name) => !name.startsWith('gitlab'));
  const workflows = names.map((name) => [
    `.github/workflows/${name}`,
    readFileSync(`docs/examples/${name}`, 'utf8').replaceAll('OWNER/git-fable@COMMIT', './fable'),
  ]);
  const box = new Sandbox().write({ ...Object.fromEntries(workflows), 'fable/action.yml': readFileSync('action.yml') });
  box.git('init', '-q');
  expect([names.length, box.run('actionlint', []).all]).toEqual([3, '']);
});
