// Fills stores in bulk, with the program's own encoder: recording a million results one by one would take days.
import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { home } from './tools.mjs';

const outfile = join(home, 'encoder.cjs');
buildSync({
  stdin: {
    contents: "export * from './draft.ts'; export * from './decode.ts';",
    resolveDir: fileURLToPath(new URL('../../src/store', import.meta.url)),
  },
  bundle: true,
  platform: 'node',
  outfile,
});
const { decodeRecord, draft, stamp } = createRequire(import.meta.url)(outfile);

const REF = 'refs/fable/evidence';
export const hex = (text, length = 64) => createHash('sha256').update(String(text)).digest('hex').slice(0, length);

export function storedRuns(repo) {
  const paths = repo.git('ls-tree', '-r', '--name-only', REF, 'ledger').toString().trim().split('\n');
  return paths.map((path) => decodeRecord(repo.git('cat-file', 'blob', `${REF}:${path}`)));
}

export const storedRun = (repo) => storedRuns(repo)[0];

/** Each run is a record's fields, with its `log`. */
export function addRuns(repo, runs) {
  const [blobs, rows] = [[], []];
  for (const { log, ...fields } of runs) {
    const output = { role: 'output', mime: 'text/plain', bytes: Buffer.from(log) };
    const marks = new Map();
    for (const [path, bytes] of draft({ ...fields, ...stamp() }, { command: `run ${hex(log, 8)}` }, [output]).files) {
      if (!marks.has(bytes)) {
        marks.set(bytes, blobs.length + 1);
        blobs.push(Buffer.from(`blob\nmark :${blobs.length + 1}\ndata ${bytes.length}\n`), bytes);
      }
      rows.push(`M 100644 :${marks.get(bytes)} ${path}\n`);
    }
  }
  const commit = `commit ${REF}\ncommitter B <b@example.com> 1 +0000\ndata 0\nfrom ${REF}^0\n${rows.join('')}`;
  repo.feed(Buffer.concat([...blobs, Buffer.from(commit)]), 'fast-import', '--quiet');
}
