import { badInput, FableError } from '../core/model/errors.js';
import { unique } from '../core/util/collections.js';
import { clip, shellWord } from '../core/util/phrases.js';
import { withConfig } from '../git/git.js';
import { DURABLE, deleteRefs, listRefs, refValue } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { dropLeaksFromArchives, heldBy, leakedPaths, purgesOf } from '../store/archives.js';
import { ARCHIVES, artifactPath, EVIDENCE_REF } from '../store/layout.js';
import { Store } from '../store/store.js';
import { withFetched } from './fetch.js';
import { atPushUrl, OUR_REFS_ONLY, type Remote } from './remote.js';

/** Brings in one archive, less what has been purged from it since. False if the remote has none of that name. */
async function fetchArchive(repo: Repo, remote: Remote, ref: string): Promise<boolean> {
  const isFound = await withFetched(repo, remote, ref, async (theirs) => {
    if (theirs)
      await repo.objects.commit(theirs).then(() => repo.git.text(withConfig(DURABLE, 'update-ref', ref, theirs)));
    return theirs !== undefined;
  });
  await dropLeaksFromArchives(repo);
  return isFound;
}

/** Fetches the archives that have a record's artifacts, and returns how many those are. */
export async function fetchArchivesOf(repo: Repo, remote: Remote, id: string): Promise<number> {
  const store = await Store.open(repo.objects);
  const name = await store.recordNamed(id);
  const [stored] = name ? (await store.loadNamed(name)).records : [];
  if (!stored) throw badInput(`There is no record "${clip(id, 60)}" in this clone.`, 'git fable log');
  const purged = await store.artifacts.purged();
  const archives = unique(stored.record.artifacts.flatMap(({ sha256 }) => purged.get(sha256)?.archive ?? []));
  for (const archive of archives)
    if (!(await fetchArchive(repo, remote, ARCHIVES + archive)))
      throw new FableError(
        'remote',
        `${remote.label} does not have ${ARCHIVES}${archive}.`,
        'name the remote that the purge was pushed to',
      );
  return archives.length;
}

/**
 * Leaves the remote with the archive of what its store (`theirs`) is about to lose, and with no leaked artifact in any
 * archive. The local copies then go. An archive of another remote's artifacts stays here.
 */
export async function pushArchives(repo: Repo, remote: Remote, theirs: string | undefined): Promise<void> {
  if (remote.ref !== EVIDENCE_REF) return;
  const destination = await atPushUrl(repo, remote);
  const purges = await purgesOf(repo);
  const leaked = leakedPaths(purges);
  const due: string[] = [];
  for (const { archive, purged } of purges.filter((purge) => purge.archive)) {
    const ref = ARCHIVES + archive;
    const kept = purged.filter((hash) => !leaked.has(artifactPath(hash)));
    const isRepaired = kept.length < purged.length && (await fetchArchive(repo, destination, ref));
    const isHere = isRepaired || (await refValue(repo.git, ref)) !== undefined;
    if (isRepaired || (isHere && (await heldBy(repo, theirs, kept)).length === kept.length)) due.push(ref);
  }
  const refspecs = due.map((ref) => `+${ref}:${ref}`);
  const result =
    refspecs.length > 0 && (await repo.git.asUser().attempt(['push', ...OUR_REFS_ONLY, remote.address, ...refspecs]));
  if (result && !result.ok)
    throw new FableError(
      'remote',
      `${remote.label} did not take the archive, which this clone still has: ${result.stderr.trim()}`,
      `fix the error that the remote reports, then: git fable purge --push ${shellWord(remote.label)} (to give the archive up, first: git update-ref -d ${due[0]})`,
    );
  // One that no purge names is left from a purge that was interrupted before it was recorded.
  const local = (await listRefs(repo.git, [ARCHIVES])).map(({ name }) => name);
  await deleteRefs(
    repo.git,
    local.filter((ref) => due.includes(ref) || !purges.some(({ archive }) => ref === ARCHIVES + archive)),
  );
}
