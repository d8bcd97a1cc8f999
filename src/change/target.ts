import { badInput } from '../core/model/errors.js';
import { FABLE_DIR, isOurFableFile } from '../core/model/paths.js';
import type { Target } from '../core/model/target.js';
import { digestOf } from '../core/util/digest.js';
import { requireCommit } from '../git/history.js';
import { type Commit, emptyTreeId, MODE } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { type Retention, snapshotDisk, snapshotIndex } from '../git/snapshot.js';
import { diffTrees } from '../git/tree-diff.js';

export interface TargetOptions {
  /** Judge this commit, with its own plans and config. */
  commit?: string | undefined;
  /** Judge the index. */
  staged?: boolean | undefined;
}

export function contentOf(repo: Repo, tree: string): Promise<string> {
  return repo.objects.treeIdWithout(tree, FABLE_DIR);
}

/** The files in `.fable/` that are not ours and differ between two trees, each with its new blob or null. */
export async function otherFableFiles(
  { objects }: Repo,
  from: string | undefined,
  to: string,
): Promise<Record<string, string | null> | undefined> {
  const folderIn = async (tree: string | undefined): Promise<string | undefined> => {
    const entry = tree ? await objects.entryAt(tree, FABLE_DIR) : undefined;
    return entry?.mode === MODE.tree ? entry.oid : undefined;
  };
  const [before, after] = await Promise.all([folderIn(from), folderIn(to)]);
  // The change that adopts git fable brings the folder as it likes.
  if (!after || (from && !before)) return undefined;
  const entries = (await diffTrees(objects, before, after))
    .map(({ path, after: now }) => [`${FABLE_DIR}/${path}`, now?.oid ?? null] as const)
    .filter(([path]) => !isOurFableFile(path));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

async function targetOf(
  repo: Repo,
  source: Target['source'],
  head: Commit | undefined,
  snapshot?: string,
): Promise<Target> {
  const tree = snapshot ?? head?.tree ?? emptyTreeId(repo.places.oidLength);
  const committed = head && { ...head, content: await contentOf(repo, head.tree) };
  const content = committed?.tree === tree ? committed.content : await contentOf(repo, tree);
  const others = await otherFableFiles(repo, undefined, tree);
  return {
    source,
    commit: committed ?? null,
    tree,
    content,
    otherFiles: others && digestOf(others),
    uncommitted: tree !== head?.tree,
  };
}

export async function loadTarget(repo: Repo, { commit, staged }: TargetOptions, retention: Retention): Promise<Target> {
  if (commit !== undefined && staged)
    throw badInput('--commit and --staged name two different things to judge.', 'give one of them');
  if (commit !== undefined) return targetOf(repo, 'commit', await requireCommit(repo, commit));
  const [snapshot, head] = await Promise.all([
    (staged ? snapshotIndex : snapshotDisk)(repo, retention),
    repo.objects.commitIfAny('HEAD'),
  ]);
  return targetOf(repo, staged ? 'index' : 'disk', head, snapshot);
}

/** The commits that a target is, or is on top of. An unfinished merge is judged as its commit will be. */
export function tipsUnder(repo: Repo, { commit, uncommitted }: Target): string[] {
  return commit ? [commit.oid, ...(uncommitted ? repo.mergeHeads() : [])] : [];
}
