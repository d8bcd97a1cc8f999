import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from '../git/repo.js';
import { trackingRef } from '../store/layout.js';
import { sharingSettings } from './settings.js';

// Only this form is safe: an exact refspec breaks `git fetch` while the remote has no evidence,
// and one onto the local store would let `--prune` delete it.
export const refspecOf = (remote: string, remoteRef: string): string => `+${remoteRef}*:${trackingRef(remote)}*`;

/** jj refuses to rename a remote that has a refspec of ours, and its own fetch would ignore one. */
export const usesJujutsu = ({ places: { root } }: Repo): boolean => root !== undefined && existsSync(join(root, '.jj'));

/** Makes a plain `git fetch` bring evidence, or stop bringing it. Returns the remotes that it changed. */
export async function setEvidenceRefspecs(repo: Repo, wanted: boolean): Promise<string[]> {
  const changed: string[] = [];
  const { remoteRef } = await sharingSettings(repo);
  for (const remote of await repo.remoteNames()) {
    const key = `remote.${remote}.fetch`;
    const refspecs = (await repo.git.textIfAny(['config', '--local', '--get-all', key]))?.split('\n') ?? [];
    // Also one from before `git remote rename`, or for another `remoteRef`.
    const ours = refspecs.filter((refspec) => /^\+.*\*:refs\/fable\/remotes\/.*\/evidence\*$/.test(refspec));
    const right = wanted && !usesJujutsu(repo) ? [refspecOf(remote, remoteRef)] : [];
    if (ours.join() === right.join() || refspecs.length === 0) continue;
    for (const refspec of new Set(ours))
      await repo.git.text(['config', '--local', '--fixed-value', '--unset-all', key, refspec]);
    for (const refspec of right) await repo.git.text(['config', '--local', '--add', key, refspec]);
    changed.push(remote);
  }
  return changed;
}
