import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { badInput, type FableError } from '../core/model/errors.js';
import type { Stored } from '../core/model/records.js';
import { writeCommit } from '../git/fast-import.js';
import { deleteRefs, swapRef } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { temporaryRef } from '../git/temporary-refs.js';
import { makeFolder } from '../process/make-folder.js';
import { refuseLinkOut } from '../process/write-file.js';
import { contentsOf } from '../store/append.js';
import type { Draft } from '../store/draft.js';
import { EVIDENCE_REF, FORMAT_PATH } from '../store/layout.js';
import { Store } from '../store/store.js';
import { unionInto } from '../store/union.js';

/** Writes one job's records as a git bundle of a store that has nothing else. */
export async function saveBundle(repo: Repo, drafts: readonly Draft[], file: string): Promise<void> {
  const commit = await writeCommit(repo.git, { message: 'Runs of one job', parents: [], ...contentsOf(repo, drafts) });
  const ref = temporaryRef();
  refuseLinkOut(repo.places.root, file, true);
  makeFolder(dirname(file));
  await swapRef(repo.git, ref, commit, undefined, 'Bundle');
  await repo.git.bytes(['bundle', 'create', '--quiet', file, ref]).finally(() => deleteRefs(repo.git, [ref]));
}

const OF_A_JOB = ['run', 'challenge', 'survey', 'plan'];

function bundlesAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  const names = stats?.isDirectory()
    ? readdirSync(path, { recursive: true, encoding: 'utf8' })
        .filter((name) => name.endsWith('.bundle'))
        .sort()
    : [];
  if (stats?.isFile()) return [path];
  if (names.length > 0) return names.map((name) => join(path, name));
  throw badInput(`There is no bundle at ${path}.`, 'give --from what earlier jobs wrote with --save');
}

/**
 * Adds bundles to the store, and returns their runs and challenges. The tested code could have written one, so it may hold only runs.
 */
export async function loadBundles(repo: Repo, paths: readonly string[]): Promise<Stored[]> {
  const runs: Stored[] = [];
  for (const file of paths.flatMap(bundlesAt)) {
    const refuse = (problem: string): FableError => badInput(`${file} ${problem}.`, 'run the job that writes it again');
    const commit = /^[0-9a-f]+/.exec((await repo.git.textIfAny(['bundle', 'unbundle', file])) ?? '')?.[0];
    const stated = commit && (await repo.objects.commitIfAny(commit));
    if (!stated || stated.parents.length > 0) throw refuse('is not a bundle that git fable ci --save wrote');
    const store = await Store.open(repo.objects, [{ name: EVIDENCE_REF, oid: stated.oid }]);
    const folders = [...(await repo.objects.tree(stated.tree)).keys()].filter(
      (name) => name !== 'artifacts' && name !== FORMAT_PATH,
    );
    const { records, damage } = await store.load(folders);
    if (damage.length > 0 || records.some(({ record }) => !OF_A_JOB.includes(record.kind)))
      throw refuse('holds something other than whole runs');
    await unionInto(repo, stated.oid, file);
    runs.push(
      ...records.filter(
        ({ record }) => record.kind === 'challenge' || (record.kind === 'run' && record.provenance === 'configured'),
      ),
    );
  }
  return runs;
}
