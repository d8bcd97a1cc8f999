import type { PurgeRecord } from '../core/model/records.js';
import { sha256 } from '../core/util/digest.js';
import { LIMITS } from '../core/util/limits.js';
import type { Objects } from '../git/objects.js';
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

export function purgedPaths(purges: Iterable<PurgeRecord>): Set<string> {
  return new Set([...purges].flatMap(({ purged }) => purged.map(artifactPath)));
}

/** Those of some purged paths that a store still has. Trees only grow, so one with none has none in its history either. */
export async function purgedPathsIn(objects: Objects, root: string, purged: ReadonlySet<string>): Promise<string[]> {
  const paths = [...purged];
  const entries = await Promise.all(paths.map((path) => objects.entryAt(root, path)));
  return paths.filter((_, index) => entries[index]);
}
