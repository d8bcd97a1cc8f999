import { asFableError, NewerStoreError } from '../core/model/errors.js';
import { memo } from '../core/util/collections.js';
import { sha256 } from '../core/util/digest.js';
import { LIMITS } from '../core/util/limits.js';
import { clip } from '../core/util/phrases.js';
import { writeCommit } from '../git/fast-import.js';
import { isAncestor } from '../git/history.js';
import type { GitObject } from '../git/object-reader.js';
import { MODE, type Objects, type TreeEntry } from '../git/objects.js';
import { deleteRefs, forgetReflog } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { diffTrees, type FileChange } from '../git/tree-diff.js';
import { advanceStore, storeTip } from './advance.js';
import { dropLeaksFromArchives } from './archives.js';
import { isWellFormed } from './decode.js';
import { malformedStore, storeRoot } from './format.js';
import { EVIDENCE_REF, FORMAT_PATH, parseStorePath, type StoreFile, WITHHELD } from './layout.js';
import { holdersOfPurged, isCopyOfStore } from './purge-holders.js';
import { purgedPaths, purgedPathsIn, purgesIn } from './purges.js';

export const limitOf = ({ kind }: StoreFile): number => (kind === 'record' ? LIMITS.recordBytes : LIMITS.artifactBytes);

export function blobProblem(blob: GitObject | undefined, expected: StoreFile): string | undefined {
  if (blob?.type !== 'blob') return 'cannot be read';
  if (blob.size > limitOf(expected)) return 'is too large';
  return sha256(blob.bytes) === expected.sha256 ? undefined : 'does not match its name';
}

/** Says what is wrong with a file of a store, reading each blob once. */
export function fileInspector(objects: Objects): (path: string, entry: TreeEntry) => Promise<string | undefined> {
  const verdicts = new Map<string, Promise<string | undefined>>();
  return async (path, { mode, oid }) => {
    if (path === FORMAT_PATH) return undefined;
    const expected = parseStorePath(path);
    if (!expected || mode !== MODE.file) return 'has no place in a store';
    return memo(verdicts, `${oid} ${expected.kind} ${expected.sha256}`, async () => {
      const blob = await objects.reader.read(oid, limitOf(expected));
      const problem = blobProblem(blob, expected);
      return (
        problem ?? (blob && expected.kind === 'record' && !isWellFormed(blob.bytes) ? 'is not a record' : undefined)
      );
    });
  };
}

export interface Difference {
  /** Valid files that the other side lacks or has damaged: blob ids by path. */
  gains: Map<string, string>;
  /** The paths that the other side would lose or have damaged, if this store replaced it. */
  losses: string[];
  /** Paths that are damaged here and that the other side has a copy of. */
  damaged: string[];
}

/** What the store at `source` adds to the one at `other`. It refuses a source that would add an invalid file. */
export async function compareStores(
  objects: Objects,
  source: { commit: string; where: string },
  other: { commit: string; where: string } | undefined,
  listsEachLoss = true,
): Promise<Difference> {
  const [sourceRoot, otherRoot] = await Promise.all([
    storeRoot(objects, source.commit, source.where),
    other && storeRoot(objects, other.commit, other.where),
  ]);
  const inspect = fileInspector(objects);
  const difference: Difference = { gains: new Map(), losses: [], damaged: [] };
  const consider = async ({ path, before, after }: FileChange): Promise<void> => {
    const problem = after && (await inspect(path, after));
    if (problem && !before) throw malformedStore(source.where, `"${clip(path, 200)}" ${problem}`);
    if (problem) difference.damaged.push(path);
    if (after && !problem) difference.gains.set(path, after.oid);
    else difference.losses.push(path);
  };
  await Promise.all((await diffTrees(objects, otherRoot, sourceRoot, listsEachLoss)).map(consider));
  return difference;
}

/** A mark of withheld text is not counted. */
export function countRecords(paths: Iterable<string>): number {
  const [names, marks] = [new Set<string>(), new Set<string>()];
  for (const path of paths) {
    const file = parseStorePath(path);
    if (file?.kind === 'record') (path.startsWith(`${WITHHELD}/`) ? marks : names).add(file.sha256);
  }
  return [...names].filter((name) => !marks.has(name)).length;
}

export interface Union {
  addedRecords: number;
  /** Paths that are damaged there and intact here. The next push repairs them. */
  damaged: string[];
  /** Their store holds artifacts that have been purged. */
  holdsPurged: boolean;
}

/**
 * Adds to the local store all that another one has. Only what either has purged is ever taken away:
 * git's own merge would pass any deletion on. `since` is an earlier state of theirs that need not be compared again.
 */
export async function unionInto(repo: Repo, theirs: string, where: string, since?: string): Promise<Union> {
  const { git, objects } = repo;
  const isContinued = since !== undefined && (await isAncestor(repo, since, theirs).catch(() => false));
  const union = { addedRecords: 0, damaged: [] as string[], holdsPurged: false };
  let wasRewritten = false;
  await advanceStore(repo, 'Union', async (ours) => {
    const { gains, losses, damaged } = await compareStores(
      objects,
      { commit: theirs, where },
      ours ? { commit: isContinued ? since : ours, where: EVIDENCE_REF } : undefined,
      false,
    );
    const [ourRoot, theirRoot] = [ours && (await objects.commit(ours)).tree, (await objects.commit(theirs)).tree];
    const purged = purgedPaths((await purgesIn(objects, ourRoot ? [ourRoot, theirRoot] : [theirRoot])).values());
    const [ourStale, theirStale] = [
      ourRoot ? await purgedPathsIn(objects, ourRoot, purged) : [],
      await purgedPathsIn(objects, theirRoot, purged),
    ];
    for (const path of theirStale) gains.delete(path);
    Object.assign(union, { addedRecords: countRecords(gains.keys()), damaged, holdsPurged: theirStale.length > 0 });
    wasRewritten = ourStale.length > 0;

    // With their commit in our history, the next fetch brings only what is new. No history with a purged artifact may stay.
    const keptOurs = wasRewritten ? undefined : ours;
    const needsTheirs = !union.holdsPurged && !(keptOurs && (await isAncestor(repo, theirs, keptOurs)));
    if (keptOurs && !needsTheirs && gains.size === 0) return keptOurs;
    const addsNothing = !(ours && isContinued) && losses.every((path) => purged.has(path));
    if (needsTheirs && addsNothing && (!keptOurs || (await isAncestor(repo, keptOurs, theirs)))) return theirs;
    const parents = [...(keptOurs ? [keptOurs] : []), ...(needsTheirs ? [theirs] : [])];
    return writeCommit(git, { message: 'Union of evidence', parents, tree: ourRoot, removed: ourStale, files: gains });
  });
  if (wasRewritten) await forgetPurged(repo);
  if (union.addedRecords > 0) await dropLeaksFromArchives(repo);
  return union;
}

/** Drops what else of ours keeps a purged artifact alive: refs from before the purge, and reflogs. */
async function forgetPurged(repo: Repo): Promise<void> {
  const holders = await holdersOfPurged(repo);
  for (const { name, oid } of holders.refs.filter(({ name }) => isCopyOfStore(name))) {
    // It may have records that are nowhere else. One that is malformed has nothing that we would read.
    await unionInto(repo, oid, name).catch((error: unknown) => {
      if (asFableError(error).code !== 'store' || error instanceof NewerStoreError) throw error;
    });
    await deleteRefs(repo.git, [name]);
  }
  if (!holders.inReflogs && holders.refs.length === 0) return;
  for (const { name } of holders.stores)
    if (name === EVIDENCE_REF || isCopyOfStore(name)) await forgetReflog(repo.git, name);
}

/** Does whatever is left to do of every purge, so that it also finishes one that was interrupted. */
export async function finishPurges(repo: Repo): Promise<void> {
  const tip = await storeTip(repo);
  if (!tip) return;
  // A union leaves out whatever is purged, so one with itself rewrites the store.
  await unionInto(repo, tip, EVIDENCE_REF);
  await forgetPurged(repo);
  await dropLeaksFromArchives(repo);
}
