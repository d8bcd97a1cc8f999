import { listSome, shellWord } from '../core/util/phrases.js';
import { listRefs, type RefInfo } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { EVIDENCE_REF, FORMAT_PATH, isTrackingRef } from './layout.js';
import { purgedPathFinder, purgedPaths, purgedPathsIn, purgesAt, purgesIn } from './purges.js';

/** What keeps purged artifacts from being collected. */
export interface Holders {
  refs: RefInfo[];
  /** A reflog, or the detached HEAD of a worktree. */
  inReflogs: boolean;
  /** Every ref that names a store, with purged artifacts or without. */
  stores: RefInfo[];
}

/** A ref that a fetch made, or a command that was killed. Any other is the user's, and is never deleted. */
export function isCopyOfStore(ref: string): boolean {
  return ref !== EVIDENCE_REF && /^refs\/(?:fable|remotes)\//.test(ref);
}

/** Searches all that `git gc` starts from. */
export async function holdersOfPurged({ git, objects }: Repo): Promise<Holders> {
  const refs = (await listRefs(git, [])).filter(({ symref }) => !symref);
  const tip = refs.find(({ name }) => name === EVIDENCE_REF)?.oid;
  const purged = purgedPaths((await purgesAt(objects, tip)).values());
  if (purged.size === 0) return { refs: [], inReflogs: false, stores: [] };

  const starts = await git.text(['rev-list', '--no-walk', '--ignore-missing', '--all', '--reflog']);
  const candidates = [...new Set([...starts.split('\n'), ...refs.map(({ oid }) => oid)])];
  // A partial clone must not fetch the tree of every tag to answer this.
  const answers = await git.with({ GIT_NO_LAZY_FETCH: '1' }).text(
    ['cat-file', '--batch-check=%(objecttype)'],
    candidates.map((oid) => `${oid}:${FORMAT_PATH}\n`),
  );
  const types = answers.split('\n');
  const stores = new Set(candidates.filter((_, at) => types[at] === 'blob'));
  const purgedIn = purgedPathFinder(objects, purged);
  const holds = async (oid: string): Promise<boolean> => {
    const tree = (await objects.peeled(oid))?.tree;
    return tree !== undefined && (await purgedIn(tree).catch(() => [])).length > 0;
  };
  const found: Holders = { refs: [], inReflogs: false, stores: refs.filter(({ oid }) => stores.has(oid)) };
  for (const ref of found.stores) {
    if (await holds(ref.oid)) found.refs.push(ref);
    stores.delete(ref.oid);
    stores.delete((await objects.peeled(ref.oid))?.oid ?? '');
  }
  for (const oid of stores) found.inReflogs ||= await holds(oid);
  return found;
}

export const UNAPPLIED_PURGE = 'this clone still has artifacts that were purged on a remote';

/** A plain `git fetch` brings the purge of a leak, and leaves the local store as it is. */
export async function hasUnappliedPurge({ git, objects }: Repo): Promise<boolean> {
  const refs = await listRefs(git, ['refs/fable/']);
  const rootsOf = (isWanted: (name: string) => boolean): Promise<string[]> =>
    Promise.all(refs.filter(({ name }) => isWanted(name)).map(async ({ oid }) => (await objects.commit(oid)).tree));
  const [local] = await rootsOf((name) => name === EVIDENCE_REF);
  if (!local) return false;
  const [ours, theirs] = [await purgesIn(objects, [local]), await purgesIn(objects, await rootsOf(isTrackingRef))];
  const leaks = [...theirs].flatMap(([name, purge]) => (ours.has(name) || purge.byAge ? [] : [purge]));
  return (await purgedPathsIn(objects, local, purgedPaths(leaks))).length > 0;
}

/** Undefined if nothing holds them. */
export function describeHolders({ refs, inReflogs }: Holders): string | undefined {
  const places = [...refs.map(({ name }) => name), ...(inReflogs ? ["a reflog or a worktree's HEAD"] : [])];
  return places.length > 0 ? `purged artifacts are still reachable from ${listSome(places)}` : undefined;
}

/** What the user must do about a holder that is not ours to drop. */
export function releaseStep({ refs: [ref] }: Holders): string {
  return ref
    ? `git update-ref -d ${shellWord(ref.name)}`
    : 'remove any worktree that has the store checked out (git worktree list), or else: git reflog expire --expire-unreachable=now --all';
}
