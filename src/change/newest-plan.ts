import { failedInARow } from '../core/gate/index.js';
import { FableError } from '../core/model/errors.js';
import { FABLE_DIR, isFablePath, PLANS_DIR } from '../core/model/paths.js';
import { criteriaOf, type Plan } from '../core/model/plan.js';
import { ofKind } from '../core/model/records.js';
import type { Target } from '../core/model/target.js';
import type { Commit } from '../git/objects.js';
import type { RefInfo } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { FOLDERS } from '../store/layout.js';
import { Store } from '../store/store.js';
import type { FableFiles } from './fable-files.js';
import { contentOf } from './target.js';

export interface NewestPlan {
  /** The commit that the plan is judged from. */
  base: string | null;
  slug: string | undefined;
}

/** The first plan that is in `after` and was not in `before`, under that name or any other. */
function addedPlan(before: readonly Plan[], after: readonly Plan[]): Plan | undefined {
  const marksOf = ({ id, lines }: Plan): string[] => [...lines.map(({ hash }) => hash), ...(id ? [id] : [])];
  const [had, has] = [new Set(before.map(({ slug }) => slug)), new Set(after.map(({ slug }) => slug))];
  const gone = new Set(before.filter(({ slug }) => !has.has(slug)).flatMap(marksOf));
  return after.find(
    (plan) => isFablePath(plan.path) && !had.has(plan.slug) && !marksOf(plan).some((mark) => gone.has(mark)),
  );
}

/** Another tool's spec grows where it is, so a new scenario there counts as a new plan. */
function hasNewCriterion(before: readonly Plan[], after: readonly Plan[]): boolean {
  const specs = after.filter(({ path }) => !isFablePath(path));
  const had = new Set(specs.length > 0 ? criteriaOf(before).map(({ hash }) => hash) : []);
  return criteriaOf(specs).some(({ hash }) => !had.has(hash));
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

const FIRST_READ_AHEAD = 20;
const READ_AHEAD = 500;

/** A long walk would wait for git twice at each commit. This asks for the next ones all at once. */
async function readAhead(repo: Repo, from: string): Promise<void> {
  const args = ['rev-list', '--first-parent', `--max-count=${READ_AHEAD + 1}`, from, '--'];
  const oids = (repo.hasGit ? await repo.git.textIfAny(args) : undefined)?.split('\n') ?? [];
  await Promise.allSettled(oids.map(async (oid) => repo.objects.tree((await repo.objects.commit(oid)).tree)));
}

/** Of a merge's parents, the first one that has exactly its plans. */
async function parentWithSamePlans(repo: Repo, { tree, parents }: Commit): Promise<Commit | undefined> {
  const plansIn = async (oid: string): Promise<string | undefined> => (await repo.objects.entryAt(oid, PLANS_DIR))?.oid;
  for (const oid of parents.length > 1 ? parents : []) {
    const parent = await repo.objects.commitIfAny(oid);
    if (parent && (await plansIn(parent.tree)) === (await plansIn(tree))) return parent;
  }
  return undefined;
}

/**
 * The commit before the newest plan was added or, with no plan, before `.fable/` was. A plan that has landed by a
 * merge starts at that merge. Otherwise it starts at its own commit, on the branch that was merged.
 */
export async function findNewestPlan(
  repo: Repo,
  files: FableFiles,
  target: Pick<Target, 'tree'> & { commit: { oid: string } | null },
  hasLanded: boolean,
): Promise<NewestPlan> {
  const folderIn = async (tree: string): Promise<string | undefined> =>
    (await repo.objects.entryAt(tree, FABLE_DIR))?.oid;
  let after = target.tree;
  let commit = target.commit ? await repo.objects.commit(target.commit.oid) : undefined;
  const entersMerges = !hasLanded && files.sources.isEmpty;
  for (let walked = 1; commit; walked++) {
    if (walked % READ_AHEAD === FIRST_READ_AHEAD) await readAhead(repo, commit.oid);
    const folder = await folderIn(commit.tree);
    if (!files.sources.isEmpty || folder !== (await folderIn(after))) {
      const differs = await files.own.differing(after, commit.tree);
      const plans = [await files.pastPlans(commit.tree, differs), await files.pastPlans(after, differs)] as const;
      const added = addedPlan(...plans);
      if (added || hasNewCriterion(...plans)) return { base: commit.oid, slug: added?.slug };
    }
    // Deleting the folder for one commit must not make it look like the first adoption.
    if (!folder && !(await repo.history.lastChange(FABLE_DIR, commit.oid)))
      return { base: commit.oid, slug: undefined };
    after = commit.tree;
    commit = (entersMerges && (await parentWithSamePlans(repo, commit))) || (await parentOf(repo, commit));
  }
  return { base: null, slug: undefined };
}

/** Whether it was proven at this content. A `verify` that passes at once leaves only its runs, as evidence by hand does. */
async function wasProven(store: Store, { slug, lines }: Plan, content: string): Promise<boolean> {
  const folders = [FOLDERS.plan, FOLDERS.ledger, FOLDERS.verifications].map((folderOf) => folderOf(slug));
  const { records } = await store.load(folders, 'none');
  const attempts = ofKind(records, 'verification').filter(({ record }) => record.head.content === content);
  if (attempts.length > 0) return failedInARow(attempts).length === 0;
  const passes = ofKind(records, 'run').filter(
    ({ record }) => record.outcome === 'passed' && !record.red && record.head.content === content,
  );
  const proven = new Set(passes.flatMap(({ record }) => record.lines.map(({ hash }) => hash)));
  return lines.every(({ hash }) => proven.has(hash));
}

/** A first push sends the earlier plans too. So the change starts before the oldest that was not proven when the next began. */
export async function beforeUnprovenPlans(
  { repo, files, refs, target }: { repo: Repo; files: FableFiles; refs: readonly RefInfo[]; target: Target },
  newestBase: string | null,
): Promise<string | null> {
  const store = await Store.open(repo.objects, refs);
  const plans = new Map((await files.pastPlans(target.tree, () => true)).map((plan) => [plan.slug, plan]));
  let [base, from] = [newestBase, plans.size > 1 ? newestBase : null];
  while (from) {
    const commit = await repo.objects.commit(from);
    const earlier = await findNewestPlan(repo, files, { tree: commit.tree, commit }, false);
    const plan = plans.get(earlier.slug ?? '');
    if (plan && earlier.base && !(await wasProven(store, plan, await contentOf(repo, commit.tree))))
      base = earlier.base;
    from = earlier.slug === undefined ? null : earlier.base;
  }
  return base;
}
