import { FableError } from '../core/model/errors.js';
import { shellWord } from '../core/util/phrases.js';
import { type RefUpdate, refValue } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { isProjectRef } from './outgoing/audience.js';
import { OUR_PUSH } from './push.js';
import type { Remote } from './remote.js';
import { atPushUrl } from './remote.js';

/** git does not list the refs that a mirror push deletes. Such a push also shows itself by sending tracking refs. */
async function deletionByMirror(
  repo: Repo,
  remote: Remote,
  updates: readonly RefUpdate[],
  args: readonly string[],
): Promise<RefUpdate | undefined> {
  const isMirror =
    args.some((arg) => arg.length >= '--mi'.length && '--mirror'.startsWith(arg)) ||
    updates.some(({ ref }) => ref.startsWith('refs/remotes/')) ||
    /^(?:true|yes|on|1|)$/i.test((await repo.config(`remote.${remote.name}.mirror`)) ?? 'false');
  if (!isMirror || (await refValue(repo.git, remote.ref))) return undefined;
  const listed = await repo.git.asUser().textIfAny(['ls-remote', (await atPushUrl(repo, remote)).address, remote.ref]);
  const previous = listed
    ?.split('\n')
    .find((line) => line.endsWith(`\t${remote.ref}`))
    ?.split('\t')[0];
  return { ref: remote.ref, previous, next: undefined };
}

/** Why a push that names the store itself, as `git push --mirror` does, must not go ahead. */
export async function harmToStore(
  repo: Repo,
  remote: Remote,
  updates: readonly RefUpdate[],
  args: readonly string[],
): Promise<FableError | undefined> {
  if (process.env[OUR_PUSH]) return undefined;
  const instead = 'push with --all and --tags in place of --mirror';
  const isOfStore = ({ ref }: RefUpdate): boolean => !isProjectRef(ref, remote) && !ref.startsWith('refs/notes/');
  const sendsStore = updates.some((update) => update.next && isOfStore(update));
  if (remote.evidenceAt !== undefined)
    return sendsStore
      ? new FableError(
          'remote',
          `This push would send evidence to ${remote.label}, and only ${remote.evidenceAt} may have it.`,
          instead,
        )
      : undefined;
  const next = `git fable push ${shellWord(remote.label)} --evidence-only, then ${instead}`;
  if (sendsStore)
    return new FableError(
      'remote',
      `This push would replace the evidence on ${remote.label} with all that this clone has, that of unpushed work included.`,
      next,
    );
  const deletion =
    updates.find(({ ref }) => ref === remote.ref) ?? (await deletionByMirror(repo, remote, updates, args));
  return deletion?.previous
    ? new FableError(
        'remote',
        `This push would delete the evidence on ${remote.label} (${remote.ref}), and lose its records.`,
        next,
      )
    : undefined;
}
