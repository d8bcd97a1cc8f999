import { inRepo } from '../../change/session.js';
import { badInput } from '../../core/model/errors.js';
import { clip } from '../../core/util/phrases.js';
import type { Repo } from '../../git/repo.js';
import type { Where } from '../../process/paths.js';
import { fetchArchivesOf } from '../../sync/archives.js';
import { fetchEvidence } from '../../sync/fetch.js';
import { fetchNotes } from '../../sync/notes.js';
import { commitsInCommon } from '../../sync/purge-hint.js';
import { pushEvidence } from '../../sync/push.js';
import { chooseRemote, type Remote, storeRemote } from '../../sync/remote.js';
import { shareConnection } from '../../sync/shared-connection.js';
import { noteWriter, publishNotes } from '../read/notes.js';

export interface FetchResult {
  remote: string;
  remote_has_evidence: boolean;
  fetched_records: number;
  /** Paths that the remote has damaged and this clone has a copy of. */
  damaged_on_remote: string[];
  holds_purged: boolean;
  fetched_archives?: number;
}

export interface PushOptions extends Where {
  remote?: string | undefined;
  /** Default: the checked-out branch. With none, only evidence is pushed. */
  branch?: string | undefined;
  evidenceOnly?: boolean | undefined;
  /** Export the pushed tip's verdict and publish the notes. Default: the config's `notes`. */
  notes?: boolean | undefined;
}

export interface PushResult {
  remote: string;
  /** Where the evidence went, if that is another remote. */
  evidence_remote?: string | undefined;
  branch: string | null;
  /** False when a hook refused, here or on the server. */
  pushed: boolean;
  pushed_records: number;
  /** What hooks and the remote printed. */
  messages: string;
}

const urlOf = async (repo: Repo, { name, address }: Remote): Promise<string | undefined> =>
  name ? repo.config(`remote.${name}.url`) : address;

export function fetch(
  options: Pick<PushOptions, 'cwd' | 'remote' | 'notes'> & {
    /** A record's id. The archives that have its artifacts are fetched too. */
    archived?: string | undefined;
  } = {},
): Promise<FetchResult> {
  return inRepo(options, async (repo) => {
    const remote = await chooseRemote(repo, options.remote, 'fetch', await repo.currentBranch());
    const holder = await storeRemote(repo, remote);
    await shareConnection(repo, await urlOf(repo, holder));
    const { theirs, addedRecords, damaged, holdsPurged } = await fetchEvidence(repo, holder, {
      inCommon: await commitsInCommon(repo, holder),
    });
    const archives = options.archived === undefined ? 0 : await fetchArchivesOf(repo, holder, options.archived);
    if (options.notes ?? remote.sharesNotes) await fetchNotes(repo, remote, noteWriter(repo));
    return {
      remote: holder.label,
      remote_has_evidence: theirs !== undefined,
      fetched_records: addedRecords,
      damaged_on_remote: damaged,
      holds_purged: holdsPurged,
      ...(options.archived !== undefined && { fetched_archives: archives }),
    };
  });
}

/** Pushes a branch and the evidence atomically. Gating is the pre-push hook's job. */
export function push(options: PushOptions = {}): Promise<PushResult> {
  return inRepo(options, async (repo) => {
    if (options.evidenceOnly && options.branch !== undefined)
      throw badInput('--evidence-only pushes no branch, but one is named.', 'give one of them');
    const asked = options.branch === 'HEAD' ? undefined : options.branch;
    const candidate = asked ?? (await repo.currentBranch());
    const exists =
      candidate !== undefined &&
      (await repo.git.attempt(['show-ref', '--verify', '--quiet', `refs/heads/${candidate}`])).ok;
    if (asked !== undefined && !exists) throw badInput(`There is no branch "${clip(asked, 80)}".`, 'git branch');

    const remote = await chooseRemote(repo, options.remote, 'push', candidate);
    await shareConnection(repo, await urlOf(repo, remote));
    const name = exists && !options.evidenceOnly ? candidate : undefined;
    const branch =
      name === undefined
        ? undefined
        : { name, setUpstream: remote.name !== undefined && !(await repo.config(`branch.${name}.merge`)) };
    const { refused, sentRecords, messages } = await pushEvidence(repo, remote, { branch });
    const tip = name === undefined ? undefined : await repo.objects.commitIfAny(`refs/heads/${name}`);
    if (!refused && (options.notes ?? remote.sharesNotes))
      await publishNotes(repo, remote, tip ? [{ oid: tip.oid, branch: name }] : []);
    return {
      remote: remote.label,
      evidence_remote: remote.evidenceAt,
      branch: name ?? null,
      pushed: !refused,
      pushed_records: sentRecords,
      messages,
    };
  });
}
