import { randomBytes } from 'node:crypto';
import { utimesSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Repo, using } from '../../src/git/repo.js';
import { append } from '../../src/store/append.js';
import { draft } from '../../src/store/draft.js';
import { unionInto } from '../../src/store/union.js';
import { idIn, REF, Sandbox, scratchFolder } from '../support/sandbox.js';

test('64 concurrent writers lose nothing, and git fsck is clean', async () => {
  const box = Sandbox.change();
  const results = await Promise.all(
    Array.from({ length: 64 }, () => box.start('add-evidence', '-c', 'AC-1', '-t', 'test', '--', 'true').done),
  );
  expect(results.filter(({ code }) => code !== 0)).toEqual([]);
  const stored = box.storePaths(/^commits/).map((path) => `EV-${path.split('/').at(-1).slice(0, 10)}`);
  expect(stored).toHaveLength(64);
  expect(stored.sort()).toEqual(results.map(({ all }) => idIn({ stdout: all })).sort());
  expect(box.tryGit('fsck', '--strict', '--no-dangling')).toMatchObject({ code: 0, all: '' });
  expect(box.git('for-each-ref', '--format=%(refname)', 'refs/fable')).toBe(REF);
  expect(box.git('reflog', REF).split('\n')).toHaveLength(64);
  expect(box.check().verdict).toBe('PASS');
});

test.each([
  ['in the middle of a blob', '*fast-import*) head -c 500000 | "$REAL_GIT" "$@" & sleep 0.2; kill -KILL 0'],
  ['before the ref moves', '*update-ref*) kill -KILL 0'],
])('a kill %s leaves the store as it was, and a retry succeeds', async (_, step) => {
  const box = Sandbox.change().write({ '.fable/out/large': randomBytes(2_000_000) });
  box.prove();
  const tip = box.tip();
  const args = ['add-evidence', '-c', 'AC-1', '-t', 'log', '--artifact-path', '.fable/out/large'];
  const standIn = new Sandbox(scratchFolder()).write({
    git: `#!/bin/bash\nexec 3<&0\ncase "$*" in ${step.replace('head', 'head <&3')};; esac\nexec "$REAL_GIT" "$@"\n`,
  });
  box.env = {
    PATH: `${standIn.dir}:${process.env.PATH}`,
    REAL_GIT: box.must('which', ['git']).stdout.trim(),
    TMPDIR: standIn.dir,
  };
  expect((await box.start(...args).done).code).toBeNull();
  box.env = {};
  expect([box.tip(), box.tryGit('fsck', '--strict').code, box.check().verdict]).toEqual([tip, 0, 'PASS']);
  expect(box.fable(...args).code).toBe(0);
});

test('a stale lock is named before the command runs', () => {
  const box = Sandbox.change().write({ [`.git/${REF}.lock`]: '' });
  utimesSync(box.path(`.git/${REF}.lock`), 1, 1);
  expect(box.record('AC-1', 'touch ran')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`rm ${box.path(`.git/${REF}.lock`)}`),
  });
  expect(box.has('ran')).toBe(false);
});

test('union is commutative, associative and idempotent, and loses nothing', async () => {
  const box = Sandbox.adopted();
  const note = (n) =>
    draft({ kind: 'note', nonce: String(n), at: '', plan: `plan-${n % 2}` }, { text: `note ${n % 3}` });
  const treeOf = (commit) => box.git('rev-parse', `${commit}^{tree}`);
  await using(await Repo.open(box.dir), async (repo) => {
    const from = (commit) => box.git('update-ref', ...(commit ? [REF, commit] : ['-d', REF]));
    const storeOf = async (numbers, parent?) => {
      from(parent);
      await append(repo, numbers.map(note));
      return box.tip();
    };
    const union = async (ours, theirs) => {
      from(ours);
      await unionInto(repo, theirs, 'theirs');
      return box.tip();
    };
    const numbers = fc.uniqueArray(fc.nat(7), { minLength: 1, maxLength: 4 });
    await fc.assert(
      fc.asyncProperty(numbers, numbers, numbers, fc.boolean(), async (x, y, z, related) => {
        const a = await storeOf(x);
        const b = await storeOf(y, related ? a : undefined);
        const c = await storeOf(z);
        const ab = await union(a, b);
        expect(treeOf(await union(b, a))).toBe(treeOf(ab));
        expect([await union(a, a), await union(ab, a), await union(ab, b)]).toEqual([a, ab, ab]);
        const all = treeOf(await union(ab, c));
        expect(treeOf(await union(a, await union(b, c)))).toBe(all);
        expect(treeOf(await storeOf([...x, ...y, ...z]))).toBe(all);
      }),
      { numRuns: 15 },
    );
  });
});
