import { asFableError } from '../core/model/errors.js';
import { idOf } from '../core/model/record-ids.js';
import { unique } from '../core/util/collections.js';
import { writeCommit } from '../git/fast-import.js';
import { objectId } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { advanceStore } from './advance.js';
import type { Draft } from './draft.js';
import { storeRoot } from './format.js';
import { EVIDENCE_REF, FORMAT_BYTES, FORMAT_PATH } from './layout.js';

const collected = new WeakSet<Repo>();

/** What a commit of some records adds: each blob once, and blob ids by path. */
export function contentsOf(repo: Repo, drafts: readonly Draft[]): { blobs: Uint8Array[]; files: Map<string, string> } {
  const entries = [[FORMAT_PATH, FORMAT_BYTES] as const, ...drafts.flatMap((draft) => [...draft.files])];
  const blobs = unique(entries.map(([, bytes]) => bytes));
  const oids = new Map(blobs.map((bytes) => [bytes, objectId('blob', bytes, repo.places.oidLength)]));
  const files = new Map(entries.map(([path, bytes]) => [path, oids.get(bytes) ?? '']));
  return { blobs, files };
}

/** Adds records, all or none. */
export async function append(repo: Repo, drafts: readonly Draft[]): Promise<void> {
  if (drafts.length === 0) return;
  const contents = contentsOf(repo, drafts);
  const message = `Record ${drafts.slice(0, 5).map(idOf).join(', ')}`;

  await advanceStore(repo, message, async (tip) => {
    if (tip) await storeRoot(repo.objects, tip, EVIDENCE_REF);
    return writeCommit(repo.git, { message, parents: tip ? [tip] : [], ...contents });
  });
  // Nothing else that we run packs the loose objects. The record is safe whether or not this works.
  if (!collected.has(repo)) await repo.git.stoppable().attempt(['gc', '--auto', '--quiet']).catch(asFableError);
  collected.add(repo);
}
