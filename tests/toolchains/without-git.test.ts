import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Repo, using } from '../../src/git/repo.js';
import { walkedHistory } from '../../src/git/walked-history.js';
import { Sandbox, scratchFolder } from '../support/sandbox.js';
import { provable, STAND_IN, verify } from '../support/suites.js';

async function serve(remote) {
  const server = spawn(process.execPath, ['tests/support/http-remote.mjs', dirname(remote.dir)]);
  onTestFinished(() => void server.stdin.end());
  const [port] = await once(server.stdout, 'data');
  return `http://127.0.0.1:${Number(port)}/remote.git`;
}

test('with no git on PATH a remote gets the verdict that a clone gives it, and nothing is left behind', async () => {
  const config = { checks: { unit: STAND_IN }, guards: ['secret', 'control'] };
  const box = provable({ config });
  const remote = box.addRemote();
  // A merge of the base and an approved edit of policy make it ask every question about history.
  box.git('switch', '-q', 'main');
  box.write({ other: 'x' }).commit().git('switch', '-q', 'work');
  box.git('merge', '-q', 'main');
  box
    .configure({ ...config, timeout: 99 })
    .commit()
    .ok('approve', 'policy', '--reason', 'Slow');
  verify(box);
  box.git('tag', '-am', 'Proven', 'proven');
  box.write({ 'app.txt': 'fixed again' }).commit();
  box.git('push', '-q', 'origin', 'main', 'proven', 'work~:refs/heads/work', 'work:refs/pull/1/head');
  box.ok('push', '--evidence-only');

  const [url, clone, bare] = [await serve(remote), remote.clone(), new Sandbox()];
  clone.git('fetch', '-q', 'origin', 'refs/pull/1/head:refs/pull/1/head');
  clone.git('switch', '-q', '--detach');
  clone.ok('fetch');
  bare.env = { PATH: scratchFolder('empty'), TMPDIR: scratchFolder('temp') };
  expect(bare.fable('check').stderr).toContain('The git program was not found');
  const verdicts = [['work', 'origin/work'], ['proven'], ['refs/pull/1/head'], ['main', 'origin/main']].map(
    ([commit, local = commit]) => {
      const verdict = bare.json('check', '--url', url, '--commit', commit);
      expect(verdict).toEqual(clone.check('--commit', local));
      return verdict.verdict;
    },
  );
  expect(verdicts).toEqual(['PASS', 'PASS', 'FAIL', 'FAIL']);

  const failures = [
    [url, 'gone'],
    [`${url}x`, 'main'],
    ['/a/path', 'main'],
  ].map(([at, commit]) =>
    bare.json('check', '--url', at.replace('//127', '//me:hunter2-pass@127'), '--commit', commit),
  );
  expect(failures.map(({ code, error }) => `${code} ${error.code}`)).toEqual([
    '2 bad-input',
    '2 remote',
    '2 bad-input',
  ]);
  expect(JSON.stringify(failures)).not.toContain('hunter2');
  expect([readdirSync(bare.env.TMPDIR), readdirSync(bare.dir)]).toEqual([[], []]);
});

test('a walk over the objects answers as git does, on random histories', async () => {
  const commit = fc.record({
    parents: fc.uniqueArray(fc.nat(3), { minLength: 1, maxLength: 2 }),
    file: fc.nat(3),
    text: fc.nat(2),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(commit, { minLength: 4, maxLength: 12 }), async (commits) => {
      const box = new Sandbox();
      box.git('init', '-q', '--bare');
      const stream = commits.map(({ parents, file, text }, n) => {
        const marks = [...new Set(parents.map((back) => Math.max(1, n - back)))].slice(0, n);
        const links = marks.map((mark, at) => `${at ? 'merge' : 'from'} :${mark}\n`).join('');
        return `commit refs/heads/c${n}\nmark :${n + 1}\ncommitter T <t@example.com> ${1000 + n} +0000\ndata 0\n${links}M 100644 inline ${file ? `p/${file}` : 'other'}\ndata 1\n${text}\n`;
      });
      box.must('git', ['fast-import', '--quiet'], { input: stream.join('') });
      const [tip, other] = box.git('rev-parse', `c${commits.length - 1}`, `c${commits.length - 3}`).split('\n');
      await using(await Repo.open(box.dir), async ({ history, objects }) => {
        const ask = (of) =>
          Promise.all([
            of.mergeBase(tip, other),
            of.range('p', other, tip),
            of.range('p', null, tip),
            of.lastChange('p/1', tip),
          ]);
        expect(await ask(walkedHistory(objects, history.resolve))).toEqual(await ask(history));
      });
    }),
    { numRuns: 20 },
  );
});
