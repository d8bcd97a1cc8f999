import { expect, test } from 'vitest';
import { postComment } from '../../src/ci/comment.js';
import { ForgeApi } from '../../src/ci/http.js';
import { API_TOKEN, fakeGitHub } from '../support/github.js';

const [OLD, NEW] = ['a'.repeat(40), 'b'.repeat(40)];
const post = ({ url }, head, text) =>
  postComment(
    new ForgeApi(undefined),
    { request: 1, github: { api: url, repository: 'acme/app', token: API_TOKEN } },
    { head, markdown: text, isPass: text === 'PASS' },
  );
const textsOn = ({ comments }) => comments.map(({ body }) => body.split('\n').at(-1));

test("a slow job leaves the newest head's verdict alone", async () => {
  const github = Object.assign(await fakeGitHub(), { head: NEW });
  await post(github, NEW, 'FAIL');
  expect(await post(github, OLD, 'PASS')).toMatchObject({ as: 'none', problem: expect.stringContaining('bbbbbbb') });
  expect(textsOn(github)).toEqual(['FAIL']);
});

test('so does one that the head overtakes while it waits out a rate limit', async () => {
  const github = await fakeGitHub(({ method }) => {
    if (method !== 'POST' || github.head === NEW) return undefined;
    github.head = NEW;
    return [429, {}, { 'retry-after': '0' }];
  });
  github.head = OLD;
  expect([(await post(github, OLD, 'PASS')).as, textsOn(github)]).toEqual(['none', []]);
});

test.each([403, 404, 502])(
  'while the head cannot be learned (%i), a FAIL covers a PASS and no PASS covers it',
  async (status) => {
    const github = await fakeGitHub(({ path }) => path.startsWith('pulls/') && [status]);
    expect([(await post(github, OLD, 'PASS')).as, (await post(github, NEW, 'FAIL')).as]).toEqual([
      'comment',
      'comment',
    ]);
    expect((await post(github, OLD, 'PASS')).problem).toContain(`cannot be read: ${status}`);
    expect(textsOn(github)).toEqual(['FAIL']);
  },
);

test('a rate limit is waited out, and a lost answer makes no second comment', async () => {
  const answers = [[429, {}, { 'retry-after': '0' }], [502]];
  const github = await fakeGitHub(({ method }) => {
    if (method !== 'POST') return undefined;
    if (answers.length === 1)
      github.comments.push({ id: 1, user: { type: 'Bot' }, body: '<!-- git fable verdict -->' });
    return answers.shift();
  });
  github.head = NEW;
  expect([(await post(github, NEW, 'PASS')).as, textsOn(github)]).toEqual(['comment', ['PASS']]);
});

test("GitLab's head is read from the merge request", async () => {
  const forge = { request: async ({ url, objection }) => (await objection?.()) ?? answerTo(url) };
  const answerTo = (url) => ({ status: 200, body: url.endsWith('/merge_requests/7') ? { sha: NEW } : [] });
  const pipeline = { request: 7, gitlab: { api: '', project: '1', token: 't' } };
  const postings = await Promise.all(
    [OLD, NEW].map((head) => postComment(forge, pipeline, { head, markdown: 'PASS', isPass: true })),
  );
  expect(postings.map(({ as }) => as)).toEqual(['none', 'comment']);
});
