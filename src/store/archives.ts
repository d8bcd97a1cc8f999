import type { PurgeRecord } from '../core/model/records.js';
import { writePublicCommit } from '../git/fast-import.js';
import { withConfig } from '../git/git.js';
import { DURABLE, forgetReflog, listRefs, refValue } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { ARCHIVES, artifactPath, EVIDENCE_REF } from './layout.js';
import { purgedPaths, purgedPathsIn, purgesAt } from './purges.js';

/** Keeps artifacts of some store commits in an archive, so that they outlive their purge. */
export async function writeArchive(
  { git, objects }: Repo,
  stores: readonly string[],
  name: string,
  hashes: readonly string[],
): Promise<void> {
  const files = new Map<string, string>();
  for (const store of stores) {
    const { tree } = await objects.commit(store);
    for (const path of hashes.map(artifactPath)) {
      const entry = files.has(path) ? undefined : await objects.entryAt(tree, path);
      if (entry) files.set(path, entry.oid);
    }
  }
  const commit = await writePublicCommit(git, { message: 'Archive of old evidence', parents: [], files });
  await git.text(withConfig(DURABLE, 'update-ref', ARCHIVES + name, commit));
}

/** Those of some artifacts that the store at a commit has. */
export async function heldBy(
  { objects }: Repo,
  store: string | undefined,
  hashes: readonly string[],
): Promise<string[]> {
  const held = new Set(
    store ? await purgedPathsIn(objects, (await objects.commit(store)).tree, hashes.map(artifactPath)) : [],
  );
  return hashes.filter((hash) => held.has(artifactPath(hash)));
}

export async function purgesOf({ git, objects }: Repo): Promise<PurgeRecord[]> {
  const tip = await refValue(git, EVIDENCE_REF);
  return [...(await purgesAt(objects, tip)).values()];
}

/** The paths that no archive may have either. */
export const leakedPaths = (purges: readonly PurgeRecord[]): Set<string> =>
  purgedPaths(purges.filter(({ byAge }) => !byAge));

/** Rewrites each local archive that has an artifact which was purged for another reason than its age. */
export async function dropLeaksFromArchives(repo: Repo): Promise<void> {
  const { git, objects } = repo;
  const archives = await listRefs(git, [ARCHIVES]);
  const leaked = leakedPaths(archives.length > 0 ? await purgesOf(repo) : []);
  for (const { name, oid } of archives) {
    const { tree } = await objects.commit(oid);
    const removed = await purgedPathsIn(objects, tree, leaked);
    if (removed.length === 0) continue;
    const commit = await writePublicCommit(git, { message: 'Archive of old evidence', parents: [], tree, removed });
    await git.text(withConfig(DURABLE, 'update-ref', name, commit, oid));
    await forgetReflog(git, name);
  }
}
