import type { Store } from './store.js';

/** The output, files and reports that only records from before some time have, and that are not purged: sizes by SHA-256. */
export async function oldArtifacts(store: Store, before: Date): Promise<Map<string, number>> {
  const purged = await store.artifacts.purged();
  const [old, inUse] = [new Map<string, number>(), new Set<string>()];
  await store.eachRecord((record) => {
    const isOld = 'at' in record && Date.parse(record.at) < before.getTime();
    for (const { role, sha256, size } of record.artifacts) {
      if (!isOld || role === 'details') inUse.add(sha256);
      // An empty output takes no room, and every silent command has it.
      else if (size > 0 && !purged.has(sha256)) old.set(sha256, size);
    }
  });
  for (const hash of inUse) old.delete(hash);
  return old;
}
