import type { PurgeRecord } from '../core/model/records.js';
import { groupBy, memo } from '../core/util/collections.js';
import { sha256 } from '../core/util/digest.js';
import { LIMITS } from '../core/util/limits.js';
import type { Objects } from '../git/objects.js';
import { MODE } from '../git/objects.js';
import { decodeRecord } from './decode.js';
import { artifactPath, PURGES } from './layout.js';

/** The purge records of some stores, by name. */
export async function purgesIn(objects: Objects, roots: readonly string[]): Promise<Map<string, PurgeRecord>> {
  const purges = new Map<string, PurgeRecord>();
  for (const root of roots) {
    for (const folder of await objects.folderAt(root, PURGES)) {
      for (const entry of await objects.folderAt(root, `${PURGES}/${folder.name}`)) {
        const name = entry.name.replace(/\.cbor$/, '');
        const bytes = purges.has(name) ? undefined : (await objects.reader.read(entry.oid, LIMITS.recordBytes))?.bytes;
        const record = bytes && sha256(bytes) === name ? decodeRecord(bytes) : undefined;
        if (record?.kind === 'purge') purges.set(name, record);
      }
    }
  }
  return purges;
}

/** The purge records of the store at a commit. With no commit there is no store yet. */
export async function purgesAt(objects: Objects, commit: string | undefined): Promise<Map<string, PurgeRecord>> {
  return purgesIn(objects, commit ? [(await objects.commit(commit)).tree] : []);
}

export function purgedPaths(purges: Iterable<PurgeRecord>): Set<string> {
  return new Set([...purges].flatMap(({ purged }) => purged.map(artifactPath)));
}

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/'));

/** Finds those of some purged paths that a store still has. A folder that several stores share is searched once. */
export function purgedPathFinder(objects: Objects, purged: Iterable<string>): (root: string) => Promise<string[]> {
  const byFolder = [...groupBy(purged, folderOf)];
  const searched = new Map<string, Promise<string[]>>();
  const search = async (root: string, [folder, paths]: [string, string[]]): Promise<string[]> => {
    const entry = await objects.entryAt(root, folder);
    if (entry?.mode !== MODE.tree) return [];
    return memo(searched, `${folder} ${entry.oid}`, async () => {
      const files = await objects.tree(entry.oid);
      return paths.filter((path) => files.has(path.slice(folder.length + 1)));
    });
  };
  return async (root) => (await Promise.all(byFolder.map((group) => search(root, group)))).flat();
}

/** Those of some purged paths that a store still has. Trees only grow, so one with none has none in its history either. */
export function purgedPathsIn(objects: Objects, root: string, purged: Iterable<string>): Promise<string[]> {
  return purgedPathFinder(objects, purged)(root);
}
