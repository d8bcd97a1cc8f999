import { asFableError, FableError } from '../core/model/errors.js';
import { listSome, shellWord } from '../core/util/phrases.js';
import type { Repo } from '../git/repo.js';
import { ARCHIVES, FORMAT_PATH } from '../store/layout.js';
import { HINT_REF } from '../store/rewrite.js';
import { unionInto } from '../store/union.js';
import { withFetched } from './fetch.js';
import { atPushUrl, type Remote, refsOn } from './remote.js';

/** A mirror push, or an earlier `remoteRef`, leaves other copies of the store on a remote. Their records are taken in. */
export async function strayRefsWithPurged(repo: Repo, remote: Remote): Promise<string[]> {
  const destination = await atPushUrl(repo, remote);
  const holders: string[] = [];
  for (const { oid, name } of await refsOn(repo, destination, '--refs')) {
    const mayBeStore =
      /^refs\/fable\/|fable-evidence$/.test(name) || (await repo.objects.reader.read(`${oid}:${FORMAT_PATH}`, 0));
    if (name === remote.ref || name === HINT_REF || name.startsWith(ARCHIVES) || !mayBeStore) continue;
    const union = await withFetched(repo, destination, name, async (theirs) =>
      theirs ? unionInto(repo, theirs, name).catch(asFableError) : undefined,
    );
    if (!(union instanceof FableError) && union?.holdsPurged) holders.push(name);
  }
  return holders;
}

export function strayRefsFailure({ label }: Remote, refs: readonly string[]): FableError {
  return new FableError(
    'remote',
    `${label} has the purged store, but it still reaches the purged artifacts from ${listSome(refs)}.`,
    `git push ${shellWord(label)} ${refs.map((ref) => shellWord(`:${ref}`)).join(' ')}`,
  );
}
