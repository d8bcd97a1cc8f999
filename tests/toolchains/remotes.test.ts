import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { utimesSync } from 'node:fs';
import { relative } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { REF, Sandbox, scratchFolder } from '../support/sandbox.js';

const served = process.env.FABLE_TEST_SCRATCH;
const http = { server: undefined, port: 0 };
beforeAll(async () => {
  http.server = spawn(process.execPath, ['tests/support/http-remote.mjs', served]);
  http.port = Number((await once(http.server.stdout, 'data'))[0]);
});
afterAll(() => http.server.kill());

const refsOf = (box) => box.git('for-each-ref');

describe.each(['a path', 'smart HTTP'])('over %s', (transport) => {
  function shared(config = {}) {
    const box = Sandbox.change(undefined, { config });
    const remote = box.addRemote();
    const url = transport === 'a path' ? remote.dir : `http://127.0.0.1:${http.port}/${relative(served, remote.dir)}`;
    box.git('remote', 'set-url', 'origin', url);
    box.git('push', '-q', 'origin', 'work');
    const clone = () => {
      const other = new Sandbox();
      other.git('clone', '-q', '-b', 'work', url, '.');
      return other;
    };
    return { box, remote, clone, url };
  }

  test('eight clones that record and push at once converge, with nothing lost', async () => {
    const { box, remote, clone } = shared();
    const work = async (each) => {
      await each.start('add-evidence', '-c', 'AC-1', '-t', 'test', '--', 'true').done;
      return each.start('push').done;
    };
    const results = await Promise.all(Array.from({ length: 8 }, clone).map(work));
    expect(results.filter(({ code }) => code !== 0)).toEqual([]);
    box.ok('fetch');
    expect([box.storePaths(/^commits/).length, box.tip(), remote.tryGit('fsck').code]).toEqual([8, remote.tip(), 0]);
  });

  test.each([
    ['fetch', '*" fetch "*) "$REAL_GIT" "$@"; kill -KILL 0'],
    ['fetch', '*"Union "*) kill -KILL 0'],
    ['push', 'push*) "$REAL_GIT" "$@" & sleep 0.02; kill -KILL 0'],
  ])('a kill during %s leaves a clean git fsck, and a retry succeeds (%#)', async (verb, step) => {
    const { box, remote, clone } = shared();
    const other = clone();
    other.prove();
    other.ok('push');
    box.prove();
    const standIn = new Sandbox(scratchFolder()).write({
      git: `#!/bin/bash\ncase "$*" in ${step};; esac\nexec "$REAL_GIT" "$@"\n`,
    });
    box.env = { PATH: `${standIn.dir}:${process.env.PATH}`, REAL_GIT: box.must('which', ['git']).stdout.trim() };
    expect((await box.start(verb).done).code).toBeNull();
    box.env = {};
    // A kill can land inside git's own lock, which only a person may remove.
    remote.run('find', ['.', '-name', '*.lock', '-delete']);
    box.run('find', ['.git', '-name', '*.lock', '-delete']);
    expect([box.tryGit('fsck').code, remote.tryGit('fsck').code, box.fable('push').code]).toEqual([0, 0, 0]);
    expect(remote.storePaths(/^commits/)).toHaveLength(2);
  });

  test('a host that refuses custom refs says so, and another name works, with both hooks', () => {
    const { box, remote, clone } = shared();
    remote.write({ 'hooks/update': '#!/bin/sh\ncase $1 in refs/heads/*) ;; *) exit 1; esac\n' });
    box.prove();
    const before = refsOf(box);
    expect(box.fable('push')).toMatchObject({ code: 2, stderr: expect.stringContaining('"remoteRef"') });
    expect(refsOf(box)).toBe(before);

    box.git('switch', '-q', 'main');
    box.configure({ remoteRef: 'refs/heads/fable-evidence' }).commit().git('push', '-q');
    box.git('rebase', '-q', 'main', 'work');
    remote.ok('hooks', 'install', '--server');
    box.ok('hooks', 'install');
    box.prove();
    box.git('push', '-f', 'origin', 'work', 'work:main');
    const other = clone();
    other.ok('fetch');
    expect([other.check().verdict, remote.storeTree('fable-evidence')]).toEqual(['PASS', box.storeTree()]);
    expect(box.tryGit('push', 'origin', ':fable-evidence').stderr).toContain('would delete the evidence');
  });

  test('an unreachable remote, a stale lock and a malformed store each give a clear error, and change nothing here', () => {
    const { box, remote, url } = shared();
    box.prove();
    remote.tamper({ format: '1\n', stray: 'x' });
    const refs = refsOf(box);
    const expectRefusal = (message) => {
      for (const verb of ['fetch', 'push'])
        expect(box.fable(verb)).toMatchObject({
          code: 2,
          stderr: expect.stringMatching(new RegExp(`${message}.*\nNext: `, 's')),
        });
      expect(refsOf(box)).toBe(refs);
    };
    expectRefusal('is malformed');
    box.git('remote', 'set-url', 'origin', `${url}-gone`);
    expectRefusal('Could not fetch evidence from origin: fatal: ');
    utimesSync(box.write({ [`.git/${REF}.lock`]: '' }).path(`.git/${REF}.lock`), 1, 1);
    expectRefusal('is locked by');
  });
});
