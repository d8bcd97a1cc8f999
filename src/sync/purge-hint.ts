import { deleteRefs, refValue } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { EVIDENCE_REF, trackingRef } from '../store/layout.js';
import { commitsAfterHint, HINT_REF } from '../store/rewrite.js';
import { withFetched } from './fetch.js';
import { OUR_REFS_ONLY, type Remote } from './remote.js';

/** Other clones fetch more without the hint, and lose nothing. So a remote that refuses it is no error. */
export async function pushHint(repo: Repo, remote: Remote): Promise<void> {
  const hint = await refValue(repo.git, HINT_REF);
  if (hint && remote.ref === EVIDENCE_REF)
    await repo.git.asUser().attempt(['push', ...OUR_REFS_ONLY, remote.address, `+${hint}:${HINT_REF}`]);
  await deleteRefs(repo.git, hint ? [HINT_REF] : []);
}

/** If the remote's store was purged since this clone last fetched: commits that spare it fetching all of it again. */
export async function commitsInCommon(repo: Repo, remote: Remote): Promise<string[]> {
  const tracked = remote.name && (await refValue(repo.git, trackingRef(remote.name)));
  const known = tracked || (await refValue(repo.git, EVIDENCE_REF));
  const root = known && (await repo.objects.commitIfAny(known))?.tree;
  if (!root || remote.ref !== EVIDENCE_REF) return [];
  return withFetched(repo, remote, HINT_REF, async (hint) =>
    hint ? commitsAfterHint(repo, hint, root).catch(() => []) : [],
  );
}
