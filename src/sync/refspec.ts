import type { Repo } from '../git/repo.js';
import { EVIDENCE_REF, trackingRef } from '../store/layout.js';

// Only this form is safe: an exact refspec breaks `git fetch` while the remote has no evidence,
// and one onto the local store would let `--prune` delete it.
const refspecOf = (remote: string): string => `+${EVIDENCE_REF}*:${trackingRef(remote)}*`;

/** Makes a plain `git fetch` bring evidence, or stop bringing it. Returns the remotes that it changed. */
export async function setEvidenceRefspecs(repo: Repo, wanted: boolean): Promise<string[]> {
  const changed: string[] = [];
  for (const remote of await repo.remoteNames()) {
    const key = `remote.${remote}.fetch`;
    const refspecs = (await repo.git.textIfAny(['config', '--local', '--get-all', key]))?.split('\n') ?? [];
    // By its source side, because `git remote rename` leaves the other side as it was.
    const ours = refspecs.filter((refspec) => refspec.startsWith(`+${EVIDENCE_REF}*:refs/fable/remotes/`));
    if (wanted === ours.length > 0 || refspecs.length === 0) continue;
    if (wanted) await repo.git.text(['config', '--local', '--add', key, refspecOf(remote)]);
    else
      for (const refspec of new Set(ours))
        await repo.git.text(['config', '--local', '--fixed-value', '--unset-all', key, refspec]);
    changed.push(remote);
  }
  return changed;
}
