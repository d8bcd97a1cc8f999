import { isSlugOfTests } from '../core/model/change-kinds.js';
import { criteriaOf } from '../core/model/plan.js';
import { ofKind, type RunRecord } from '../core/model/records.js';
import { newPlans } from '../core/plan/open-criteria.js';
import type { Commit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { FOLDERS } from '../store/layout.js';
import type { Store } from '../store/store.js';
import type { FableFiles } from './fable-files.js';
import { contentOf } from './target.js';

/** How far back a recorded base is looked for. */
const MOST_ANCESTORS = 1000;

/** The hashes of a commit's criteria, as far as some runs can be for them. */
async function criterionHashesAt(
  files: FableFiles,
  { tree }: Commit,
  runs: readonly RunRecord[],
): Promise<Set<string>> {
  const ids = runs.flatMap(({ lines }) => lines.flatMap(({ plan, id }) => (isSlugOfTests(plan) ? [] : [id])));
  const holders = new Set((await files.own.mentioning(await files.own.list(tree), ids)).map(({ name }) => name));
  return new Set(criteriaOf(await files.pastPlans(tree, ({ name }) => holders.has(name))).map(({ hash }) => hash));
}

/** The runs on a commit's content that are for some of its criteria. */
export async function runsAt(repo: Repo, files: FableFiles, store: Store, commit: Commit): Promise<RunRecord[]> {
  const { records } = await store.load([FOLDERS.content(await contentOf(repo, commit.tree))], 'none');
  const runs = ofKind(records, 'run').map(({ record }) => record);
  const present = await criterionHashesAt(files, commit, runs);
  return runs.filter(({ lines }) => lines.some(({ hash }) => present.has(hash)));
}

/** The runs whose base an earlier commit can have been: it has the content that they name, and none of their criteria. */
export async function runsBasedOn(
  repo: Repo,
  files: FableFiles,
  runs: readonly RunRecord[],
  commit: Commit,
): Promise<RunRecord[]> {
  const content = await contentOf(repo, commit.tree);
  const named = runs.filter(({ against }) => (against?.base ?? content) === content);
  const had = named.length > 0 ? await criterionHashesAt(files, commit, named) : new Set();
  return named.filter(({ lines }) => !lines.some(({ hash }) => had.has(hash)));
}

/**
 * The ancestor that a commit was verified against. Several can fit, because a commit that only adds a plan has the
 * content of its parent. So this takes the nearest one that lacks a whole plan of the commit, or else the furthest.
 */
export async function findRecordedBase(
  repo: Repo,
  files: FableFiles,
  store: Store,
  head: Commit,
): Promise<string | undefined> {
  const runs = (await runsAt(repo, files, store, head)).filter(({ against }) => against);
  const unplaced = new Set(runs);
  const queue = new Set(runs.length > 0 ? head.parents : []);
  let furthest: string | undefined;
  for (const oid of queue) {
    const ancestor = await repo.objects.commitIfAny(oid);
    if (!ancestor) continue;
    const based = await runsBasedOn(repo, files, runs, ancestor);
    if (based.length > 0) {
      const differs = await files.own.differing(head.tree, ancestor.tree);
      const plans = await files.pastPlans(head.tree, differs);
      if (newPlans({ plans, basePlans: await files.pastPlans(ancestor.tree, differs) }).length > 0) return oid;
      furthest = oid;
      for (const run of based) unplaced.delete(run);
    }
    if ((based.length > 0 || unplaced.size > 0) && queue.size < MOST_ANCESTORS)
      for (const parent of ancestor.parents) queue.add(parent);
  }
  return furthest;
}

/** The contents of the bases that a commit's content was analysed from. */
export async function analysedBases(repo: Repo, store: Store, { tree }: Commit): Promise<Set<string>> {
  const { records } = await store.load([FOLDERS.content(await contentOf(repo, tree))], 'none');
  return new Set(ofKind(records, 'survey').map(({ record }) => record.base));
}

/** The furthest of a commit's first parents that it was analysed from. */
export async function findAnalysedBase(repo: Repo, store: Store, head: Commit): Promise<string | undefined> {
  const wanted = await analysedBases(repo, store, head);
  let [commit, furthest]: [Commit | undefined, string | undefined] = [head, undefined];
  for (let count = 0; commit && wanted.size > 0 && count < MOST_ANCESTORS; count++) {
    commit = commit.parents[0] ? await repo.objects.commitIfAny(commit.parents[0]) : undefined;
    if (commit && wanted.delete(await contentOf(repo, commit.tree))) furthest = commit.oid;
  }
  return furthest;
}
