import { FableError } from '../core/model/errors.js';
import { shellWord, shortOid } from '../core/util/phrases.js';
import { findCommit } from '../git/history.js';
import type { Repo } from '../git/repo.js';
import type { Remote } from '../sync/remote.js';
import type { Pipeline } from './environment.js';

/**
 * Fetches every branch, the head and their full history. A shallow clone is not enough, because an approval of policy
 * is bound to the last commit that touched the config.
 */
export async function completeCheckout(repo: Repo, remote: Remote, pipeline: Pipeline): Promise<void> {
  const { head, headRef, landedOn, parentUrl } = pipeline;
  const git = repo.git.asUser();
  const fetch = (...args: string[]) =>
    git.attempt(['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-auto-gc', ...args]);
  const branches = `+refs/heads/*:refs/remotes/${remote.name ?? 'origin'}/*`;
  const result = await fetch(...(repo.places.shallow ? ['--unshallow'] : []), remote.address, branches);
  // A fork's own copy of the target branch can be stale, and its policy is anybody's. So the parent's branches replace it.
  const ofParent = parentUrl && result.ok ? await fetch('--', parentUrl, branches) : undefined;
  if (parentUrl && ofParent?.ok === false)
    throw new FableError(
      'remote',
      `Could not fetch the target branch from ${parentUrl}: ${ofParent.stderr.trim()}`,
      "let the fork's jobs read that project, or run the pipeline there",
    );
  if (!result.ok)
    throw new FableError(
      'remote',
      `Could not fetch from ${remote.label}: ${result.stderr.trim()}`,
      `let the job read ${shellWord(remote.label)}`,
    );

  for (const [oid, ref] of [[head, headRef], [landedOn]]) {
    for (const name of oid === undefined ? [] : [oid, ref ?? []].flat()) {
      if (oid && !(await findCommit(repo, oid))) await fetch(remote.address, name);
    }
  }
  if (head && /^[0-9a-f]{40,64}$/.test(head) && !(await findCommit(repo, head)))
    throw new FableError(
      'remote',
      `The head ${shortOid(head)} is not on ${remote.label} any more.`,
      'run the pipeline for the newest commit',
    );
  // A checkout that was made by hand does not know which branch is the default.
  if (remote.name) await git.attempt(['remote', 'set-head', remote.name, '--auto']);
}
