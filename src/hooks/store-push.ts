import { FableError } from '../core/model/errors.js';
import { shellWord } from '../core/util/phrases.js';
import { isAncestor } from '../git/history.js';
import type { Repo } from '../git/repo.js';
import { OUR_PUSH } from '../sync/push.js';
import type { Remote } from '../sync/remote.js';
import type { RefUpdate } from './push-input.js';

/** Why a push that names the store itself, as `git push --mirror` does, must not go ahead. */
export async function harmToStore(
  repo: Repo,
  remote: Remote,
  updates: readonly RefUpdate[],
): Promise<FableError | undefined> {
  if (remote.evidenceAt !== undefined)
    return updates.some(({ ref, next }) => next && (ref === remote.ref || ref.startsWith('refs/fable/')))
      ? new FableError(
          'remote',
          `This push would send evidence to ${remote.label}, and only ${remote.evidenceAt} may have it.`,
          'push with --all and --tags in place of --mirror',
        )
      : undefined;
  const { previous, next } = updates.find(({ ref }) => ref === remote.ref) ?? {};
  if (!previous || process.env[OUR_PUSH] || (next && (await isAncestor(repo, previous, next).catch(() => false))))
    return undefined;
  return new FableError(
    'remote',
    `This push would ${next ? 'replace' : 'delete'} the evidence on ${remote.label} (${remote.ref}), and lose its records.`,
    `git fable push ${shellWord(remote.label)} --evidence-only, then push with --all and --tags in place of --mirror`,
  );
}
