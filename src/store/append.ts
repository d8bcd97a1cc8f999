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

/** The commit that this command wrote last. */
const lastWritten = new WeakMap<Repo, string>();

/** What a commit of some records adds: each blob once, and blob ids by path. */
export function contentsOf(repo: Repo, drafts: readonly Draft[]): { blobs: Uint8Array[]; files: Map<string, string> } {
  const entries = [[FORMAT_PATH, FORMAT_BYTES] as const, ...drafts.flatMap((draft) => [...draft.files])];
  const blobs = unique(entries.map(([, bytes]) => bytes));
  const oids = new Map(blobs.map((bytes) => [bytes, objectId('blob', bytes, repo.places.oidLength)]));
  const files = new Map(entries.map(([path, bytes]) => [path, oids.get(bytes) ?? '']));
  return { blobs, files };
}

/**
 * Adds records, all or none. A command that records as it goes replaces its own last commit by one that has more,
 * so it leaves one commit. Should the earlier one have been pushed meanwhile, the next union takes it in again.
 */
export async function append(repo: Repo, drafts: readonly Draft[]): Promise<void> {
  if (drafts.length === 0) return;
  const contents = contentsOf(repo, drafts);
  const message = `Record ${drafts.slice(0, 5).map(idOf).join(', ')}`;
  const own = lastWritten.get(repo);
  const next = await advanceStore(repo, message, async (tip) => {
    const tree = tip && (await storeRoot(repo.objects, tip, EVIDENCE_REF));
    const parents = !tip ? [] : tip === own ? (await repo.objects.commit(tip)).parents : [tip];
    return writeCommit(repo.git, { message, parents, tree: tip === own ? tree : undefined, ...contents });
  });
  lastWritten.set(repo, next);
  // Nothing else that we run packs the loose objects. The record is safe whether or not this works.
  if (!own) await repo.git.stoppable().attempt(['gc', '--auto', '--quiet']).catch(asFableError);
}
