import type { Policy } from '../core/model/policy.js';
import { recordId } from '../core/model/record-ids.js';
import { requiredSigners } from '../core/model/record-kinds.js';
import { listSome } from '../core/util/phrases.js';
import { isAncestor } from '../git/history.js';
import type { Repo } from '../git/repo.js';
import { EVIDENCE_REF } from '../store/layout.js';
import { purgedPaths, purgedPathsIn, purgesAt } from '../store/purges.js';
import { trustedSignerOf } from '../store/signatures.js';
import { Store } from '../store/store.js';
import { compareStores } from '../store/union.js';

/** Why a server must not move its store from `previous` to `next`; undefined when it may. A malformed `next` throws. */
export async function storeUpdateProblem(
  repo: Repo,
  previous: string | undefined,
  next: string | undefined,
  signers: Policy['signers'],
): Promise<string | undefined> {
  if (!next) return 'it deletes the evidence';
  const { objects } = repo;
  const { losses } = await compareStores(
    objects,
    { commit: next, where: 'the pushed ref' },
    previous ? { commit: previous, where: 'the server' } : undefined,
  );
  const root = (await objects.commit(next)).tree;
  const [purges, known] = await Promise.all([purgesAt(objects, next), purgesAt(objects, previous)]);

  const store = await Store.open(objects, [{ name: EVIDENCE_REF, oid: next }]);
  const [trusted, untrusted] = [new Set<string>(), new Map<string, string[]>()];
  for (const [name, record] of purges) {
    const allowed = known.has(name) ? [] : requiredSigners(signers, record);
    if (allowed.length > 0 && !(await trustedSignerOf(repo, store, name, allowed))) untrusted.set(name, record.purged);
    else for (const hash of record.purged) trusted.add(hash);
  }
  // One that only repeats what a trusted signer has purged does no harm.
  const [unsigned] = [...untrusted].find(([, hashes]) => hashes.some((hash) => !trusted.has(hash))) ?? [];
  if (unsigned)
    return `no signer that policy trusts has signed the purge ${recordId(unsigned, 'purge')}, or purged the same artifacts`;
  const purged = purgedPaths(purges.values());
  const [lost, held] = [losses.filter((path) => !purged.has(path)), await purgedPathsIn(objects, root, purged)];
  if (lost.length > 0) return `it deletes or rewrites ${listSome(lost)}`;
  if (held.length > 0) return `it holds the purged ${listSome(held)}`;
  // Only a purge has a reason to replace history, and it has to.
  const isContinued = !previous || (await isAncestor(repo, previous, next));
  if (losses.length > 0) return isContinued ? 'it leaves purged artifacts in its history' : undefined;
  return isContinued ? undefined : 'it rewinds or rewrites the history of the evidence';
}
