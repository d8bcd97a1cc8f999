import { FableError } from '../core/model/errors.js';
import { FABLE_DIR, isFablePath, PLANS_DIR } from '../core/model/paths.js';
import type { Plan } from '../core/model/plan.js';
import type { Target } from '../core/model/target.js';
import type { Commit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import type { FableFiles } from './fable-files.js';

export interface NewestPlan {
  /** The commit that it is judged from. */
  base: string | null;
  slug: string | undefined;
}

/** The first plan that is in `after` and was not in `before`, under that name or any other. */
function addedPlan(before: readonly Plan[], after: readonly Plan[]): Plan | undefined {
  const [had, has] = [new Set(before.map(({ slug }) => slug)), new Set(after.map(({ slug }) => slug))];
  const gone = new Set(
    before.filter(({ slug }) => !has.has(slug)).flatMap(({ lines }) => lines.map(({ hash }) => hash)),
  );
  return after.find(({ slug, lines }) => !had.has(slug) && !lines.some(({ hash }) => gone.has(hash)));
}

async function parentOf(repo: Repo, { parents: [parent] }: Commit): Promise<Commit | undefined> {
  if (parent === undefined) return undefined;
  const commit = await repo.objects.commitIfAny(parent);
  if (commit || !repo.places.shallow) return commit ?? repo.objects.commit(parent);
  throw new FableError(
    'no-base',
    'This shallow clone does not reach back to where the newest plan began.',
    'git fetch --unshallow',
  );
}

const MOST_STEPS = 1000;

/** A spec grows where it is, so there the newest plan is also a commit that gave one a new scenario. */
async function newestWithSources(repo: Repo, files: FableFiles, target: Target): Promise<NewestPlan | undefined> {
  let after = await files.pastPlans(target.tree);
  let commit = target.commit ? await repo.objects.commit(target.commit.oid) : undefined;
  for (let left = MOST_STEPS; commit && left > 0; left--) {
    const before = await files.pastPlans(commit.tree);
    const had = new Set(before.flatMap(({ lines }) => lines.map(({ hash }) => hash)));
    const hasGrown = after.some(({ path, lines }) => !isFablePath(path) && lines.some(({ hash }) => !had.has(hash)));
    const added = addedPlan(
      before,
      after.filter(({ path }) => isFablePath(path)),
    );
    if (added || hasGrown) return { base: commit.oid, slug: added?.slug };
    // What a project had before it took up git fable has landed.
    if (!(await files.isAdopted(commit.tree))) return undefined;
    [after, commit] = [before, await parentOf(repo, commit)];
  }
  return undefined;
}

/** The parent of a merge that was the base branch: the first, unless git's message says that it was merged into the work. */
async function mainlineOf(repo: Repo, merge: Commit, branch: string): Promise<Commit | undefined> {
  const text = (await repo.objects.reader.read(merge.oid))?.bytes.toString() ?? '';
  const merged = /\n\nMerge (?:remote-tracking )?branch '([^']+)'/.exec(text)?.[1];
  const isReversed = merged !== undefined && `/${branch}`.endsWith(`/${merged}`);
  return parentOf(repo, { ...merge, parents: merge.parents.slice(isReversed ? 1 : 0) });
}

/**
 * The newest plan of a branch, where a merge brought it. That is the commit that added it there, and what landed
 * while it was being worked on is no part of it.
 */
export async function findMergedPlan(
  repo: Repo,
  files: FableFiles,
  head: string,
  branch: string,
): Promise<NewestPlan | undefined> {
  let commit: Commit | undefined = await repo.objects.commit(head);
  let after = await files.pastPlans(commit.tree);
  for (let left = MOST_STEPS; commit && after.length > 0 && left > 0; left--) {
    const isMerge: boolean = commit.parents.length > 1;
    const parent: Commit | undefined = await (isMerge ? mainlineOf(repo, commit, branch) : parentOf(repo, commit));
    const before: Plan[] = parent ? await files.pastPlans(parent.tree) : [];
    const added = addedPlan(before, after);
    if (added) return isMerge && parent ? { base: parent.oid, slug: added.slug } : undefined;
    [commit, after] = [parent, before];
  }
  return undefined;
}

/** Where there is nothing to compare with: the parent of the commit that added the newest plan or, with no plan, `.fable/`. */
export async function findNewestPlan(repo: Repo, files: FableFiles, target: Target): Promise<NewestPlan> {
  const head = target.commit;
  if (!head) return { base: null, slug: undefined };
  const ofSources = files.sources.isEmpty ? undefined : await newestWithSources(repo, files, target);
  if (ofSources) return ofSources;
  const uncommitted = addedPlan(await files.pastPlans(head.tree), await files.pastPlans(target.tree));
  if (uncommitted) return { base: head.oid, slug: uncommitted.slug };

  // The plan is nearly always in one of the last few commits that added a file, so history is read in growing steps.
  for (let skip = 0, count = 1; ; skip += count, count *= 16) {
    const page = await repo.history.additions(PLANS_DIR, head.oid, skip + count);
    for (const oid of page.slice(skip)) {
      const commit = await repo.objects.commit(oid);
      const parent = await parentOf(repo, commit);
      const added = addedPlan(parent ? await files.pastPlans(parent.tree) : [], await files.pastPlans(commit.tree));
      if (added) return { base: parent?.oid ?? null, slug: added.slug };
    }
    if (page.length < skip + count) break;
  }

  const adoption = (await repo.history.additions(FABLE_DIR, head.oid)).at(-1);
  if (!adoption) return { base: head.oid, slug: undefined };
  return { base: (await parentOf(repo, await repo.objects.commit(adoption)))?.oid ?? null, slug: undefined };
}
