import type { Case } from '../../change/case.js';
import { branchNameOf, listRefs } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import { type Remote, refsOn } from '../remote.js';
import { sharingSettings } from '../settings.js';
import type { Checkpoint } from './checkpoint.js';
import { knownCommits } from './sent-commits.js';

export interface Tip {
  oid: string;
  branch?: string | undefined;
  /** The commit as any clone would read it, if it has been read already. */
  read?: Case | undefined;
}

/** The commits that those who can read a remote have. */
export interface Audience {
  /** What is on its way there. */
  sending: readonly Tip[];
  /** What is there already. */
  present: readonly Tip[];
  /** See `Checkpoint`. */
  unconfirmed: string[];
}

/** Whether a ref holds the project's commits, and not evidence or notes. */
export const isProjectRef = (name: string, { ref }: Remote): boolean =>
  !/^refs\/(?:fable|notes)\//.test(name) && name !== ref && (branchNameOf(name) ?? name) !== branchNameOf(ref);

async function trackedTips(repo: Repo, remote: Remote, prefix = `refs/remotes/${remote.name}/`): Promise<Tip[]> {
  // A remote that is called origin/fork has its refs below those of origin.
  const [refs, names] = await Promise.all([listRefs(repo.git, [prefix]), repo.remoteNames()]);
  const others = names
    .map((name) => `refs/remotes/${name}/`)
    .filter((other) => other !== prefix && other.startsWith(prefix) && prefix !== 'refs/remotes/');
  return refs
    .filter(
      ({ name, symref }) => !symref && isProjectRef(name, remote) && !others.some((other) => name.startsWith(other)),
    )
    .map(({ name, oid }) => ({ oid, branch: branchNameOf(name) }));
}

/** Asks a remote. A commit that this clone lacks is left out. */
export async function tipsOn(repo: Repo, remote: Remote): Promise<Tip[]> {
  const listed = (await refsOn(repo, remote)).filter(({ name }) => isProjectRef(name, remote));
  const known = new Set(
    await knownCommits(
      repo,
      listed.map(({ oid }) => oid),
    ),
  );
  return listed.filter(({ oid }) => known.has(oid)).map(({ oid, name }) => ({ oid, branch: branchNameOf(name) }));
}

/**
 * What a remote has. A tracking ref may have been made under another URL, so the remote is asked unless the last push
 * has seen the value of each. A remote that only holds evidence counts for all the others.
 */
export async function audienceOf(
  repo: Repo,
  remote: Remote,
  sending: readonly Tip[],
  checkpoint: Checkpoint | undefined,
  { mayAsk = true } = {},
): Promise<Audience> {
  if ((await sharingSettings(repo)).evidenceRemote !== undefined)
    return { sending, present: await trackedTips(repo, remote, 'refs/remotes/'), unconfirmed: [] };
  const tracked = remote.name ? await trackedTips(repo, remote) : [];
  const confirmed = new Set([...(checkpoint?.tips ?? []), ...sending.map(({ oid }) => oid)]);
  const doubted = new Set(checkpoint?.unconfirmed);
  const isKnown = remote.name && checkpoint && tracked.every(({ oid }) => confirmed.has(oid) || doubted.has(oid));
  if (isKnown || !mayAsk)
    return { sending, present: tracked.filter(({ oid }) => !doubted.has(oid)), unconfirmed: [...doubted] };
  const listed = await tipsOn(repo, remote);
  const there = new Set(listed.map(({ oid }) => oid));
  const moved = tracked.filter(({ oid }) => !there.has(oid));
  return {
    sending,
    present: [...listed, ...moved.filter(({ oid }) => confirmed.has(oid))],
    unconfirmed: moved.map(({ oid }) => oid).filter((oid) => !confirmed.has(oid)),
  };
}
