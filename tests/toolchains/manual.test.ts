import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { API_TOKEN, fakeGitHub } from '../support/github.js';
import { blocksOf, follow, installAsTheReadmeSays, shop } from '../support/manual.js';
import { Sandbox } from '../support/sandbox.js';

test('the guide works as it is written', () => {
  const { box, remote } = shop();
  for (const block of blocksOf('docs/guide.md')) follow(box, block);
  expect(remote.check('--commit', 'free-shipping').verdict).toBe('PASS');
});

test('so does the worked example', () => {
  const { box } = shop();
  const setUp = blocksOf('docs/guide.md').find(({ kind }) => kind === 'sh');
  for (const block of [setUp, ...blocksOf('docs/verify.md')]) follow(box, block);
  expect(box.check().parts).toHaveLength(4);
});

test("the README's steps lead from the packed tarball to a pushed change and a comment", async () => {
  const { prefix, PATH } = installAsTheReadmeSays();
  const steps = blocksOf('README.md').slice(1);
  const [{ box, remote }, github] = [shop(), await fakeGitHub()];
  box.env = { PATH, BROWSER: 'true' };
  expect(box.must('sh', ['-c', 'command -v git-fable']).stdout).toContain(prefix.dir);
  for (const step of steps.slice(0, -1)) follow(box, step);
  expect(remote.check('--commit', 'count-items')).toMatchObject({ verdict: 'PASS', change_kind: 'tested' });

  github.head = box.git('rev-parse', 'HEAD');
  const event = { pull_request: { number: 1, head: { sha: github.head }, base: { ref: 'main' } } };
  const env = {
    ...process.env,
    PATH,
    GITHUB_EVENT_NAME: 'pull_request',
    GITHUB_EVENT_PATH: new Sandbox().write({ event: JSON.stringify(event) }).path('event'),
    GITHUB_REPOSITORY: 'acme/app',
    GITHUB_API_URL: github.url,
    GITHUB_SERVER_URL: github.url,
    GITHUB_TOKEN: API_TOKEN,
  };
  await promisify(exec)(steps.at(-1).text, { cwd: remote.clone().dir, env });
  expect(github.comments).toMatchObject([{ body: expect.stringContaining('### PASS: Count each item') }]);
});
