import { randomBytes } from 'node:crypto';
import { beforeAll, describe, expect, test } from 'vitest';
import { Git } from '../../src/git/git.js';
import { openIsomorphicReader } from '../../src/git/isomorphic-reader.js';
import { NativeReader } from '../../src/git/native-reader.js';
import { Objects } from '../../src/git/objects.js';
import { Store } from '../../src/store/store.js';
import { idIn, keepRefsInFiles, REF, Sandbox, scratchFolder } from '../support/sandbox.js';

keepRefsInFiles();
const READERS = { native: async (dir) => new NativeReader(Git.at(dir)), 'isomorphic-git': openIsomorphicReader };
const large = randomBytes(300_000);

describe.each(['loose', 'packed', 'linked worktree'])('a %s repository', (layout) => {
  let box: Sandbox;
  let id: string;
  beforeAll(() => {
    box = Sandbox.change().write({ '.fable/out/large': large });
    id = idIn(
      box.ok('add-evidence', '-c', 'AC-1', '-t', 'log', '--artifact-path', '.fable/out/large', '--summary', 'Größe'),
    );
    box.git('update-ref', 'refs/fable/remotes/a/evidence', box.tip());
    box.prove();
    box.tamper({
      [box.storePaths(/^artifacts/).find((path) => box.storeFile(path).toString() === 'fixed\n')]: 'faked\n',
    });
    if (layout === 'packed') box.git('gc', '-q');
    if (layout !== 'linked worktree') return;
    const folder = scratchFolder();
    box.git('worktree', 'add', '-q', '--detach', folder);
    box = new Sandbox(folder);
  });

  describe.each(Object.keys(READERS))('through %s', (name) => {
    const withReader = (work) => async () => {
      const reader = await READERS[name](box.dir);
      await work(reader).finally(() => reader.close());
    };

    test(
      'lists refs',
      withReader(async (reader) => {
        const tracking = 'refs/fable/remotes/a/evidence';
        expect(await reader.refs('refs/fable/')).toEqual([
          { name: REF, oid: box.tip() },
          { name: tracking, oid: box.git('rev-parse', tracking) },
        ]);
        expect(await reader.refs('refs/none/')).toEqual([]);
      }),
    );

    test(
      'reads every object as git stores it, all at once',
      withReader(async (reader) => {
        const rows = box
          .git('cat-file', '--batch-all-objects', '--batch-check')
          .split('\n')
          .map((row) => row.split(' '));
        const objects = await Promise.all(rows.map(([oid]) => reader.read(oid)));
        const dump = Buffer.concat(
          objects.flatMap(({ oid, type, size, bytes }) => [
            Buffer.from(`${oid} ${type} ${size}\n`),
            bytes,
            Buffer.from('\n'),
          ]),
        );
        expect(dump.equals(box.must('git', ['cat-file', '--batch-all-objects', '--batch']).bytes)).toBe(true);
      }),
    );

    test(
      'gives nothing for a missing object, and no bytes past a cap',
      withReader(async (reader) => {
        const oid = box.must('git', ['hash-object', '--stdin'], { input: large }).stdout.trim();
        const [missing, capped, whole] = await Promise.all([
          reader.read('1'.repeat(40)),
          reader.read(oid, 10),
          reader.read(oid, large.length),
        ]);
        expect([missing, capped.size, capped.bytes.length, whole.bytes.equals(large)]).toEqual([
          undefined,
          large.length,
          0,
          true,
        ]);
      }),
    );

    test(
      'visits many in order, with the same answers',
      withReader(async (reader) => {
        const oid = box.must('git', ['hash-object', '--stdin'], { input: large }).stdout.trim();
        const wanted = [{ oid }, { oid: '1'.repeat(40) }, { oid, maxBytes: 10 }, { oid: box.tip() }, { oid }];
        const seen = [];
        await reader.readEach(wanted, (object, asked) => seen.push([asked, object?.type, object?.bytes.equals(large)]));
        expect(seen).toEqual([
          [wanted[0], 'blob', true],
          [wanted[1], undefined, undefined],
          [wanted[2], 'blob', false],
          [wanted[3], 'commit', false],
          [wanted[4], 'blob', true],
        ]);
      }),
    );

    test(
      'gives the records, their text and their damage',
      withReader(async (reader) => {
        const store = await Store.open(new Objects(reader));
        const { records } = await store.load(['ledger/work']);
        const [log, run] = ['log', 'test'].map((type) => records.find(({ record }) => record.type === type));
        expect([log.name.slice(0, 10), log.details.text, log.artifactProblems]).toEqual([id.slice(3), 'Größe', []]);
        expect(run.artifactProblems).toEqual([expect.stringContaining('has been altered')]);
      }),
    );
  });
});

test('isomorphic-git refuses by name what it would misread', async () => {
  await expect(openIsomorphicReader(Sandbox.adopted({ init: ['--object-format=sha256'] }).dir)).rejects.toThrow(
    'SHA-256',
  );
  await expect(openIsomorphicReader(Sandbox.adopted().clone('--shared').dir)).rejects.toThrow('alternates');
});
