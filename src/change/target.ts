import { badInput } from '../core/model/errors.js';
import { FABLE_DIR } from '../core/model/paths.js';
import type { Target } from '../core/model/target.js';
import { requireCommit } from '../git/history.js';
import { type Commit, emptyTreeId } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { type Retention, snapshotDisk, snapshotIndex } from '../git/snapshot.js';

export interface TargetOptions {
  /** Judge this commit, with its own plans and config. */
  commit?: string | undefined;
  /** Judge the index. */
  staged?: boolean | undefined;
}

export function contentOf(repo: Repo, tree: string): Promise<string> {
  return repo.objects.treeIdWithout(tree, FABLE_DIR);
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
  return { source, commit: committed ?? null, tree, content, uncommitted: tree !== head?.tree };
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
