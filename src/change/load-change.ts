import type { Change, History, Policies } from '../core/model/change.js';
import { CONFIG_PATH, isFablePath, PLANS_DIR } from '../core/model/paths.js';
import { DEFAULT_POLICY, type Policy } from '../core/model/policy.js';
import type { Target } from '../core/model/target.js';
import { parseAddress } from '../core/plan/ids.js';
import { openCriteriaOf } from '../core/plan/open-criteria.js';
import { PLAN_EXTENSION } from '../core/plan/parse.js';
import { canonicalJson } from '../core/util/digest.js';
import { isAncestor, logRange } from '../git/history.js';
import type { Commit } from '../git/objects.js';
import { listRefs, type RefInfo } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import type { Retention } from '../git/snapshot.js';
import { diffTrees, type FileChange } from '../git/tree-diff.js';
import { withoutArchived } from './archived-specs.js';
import { type BaseOptions, branchOf, type ResolvedBase, resolveBase } from './base.js';
import { inputKeysOf } from './check-paths.js';
import { FableFiles } from './fable-files.js';
import { withoutInstalledFiles } from './installed-files.js';
import { type Concerns, loadPlans } from './load-plans.js';
import { contentOf, loadTarget, otherFableFiles, type TargetOptions, tipsUnder } from './target.js';

export type ChangeOptions = TargetOptions &
  BaseOptions & {
    /** Replaces the repository's refs, because a server judges refs that have not moved yet. */ refs?: RefInfo[];
    /** The verdict need not list the landed criteria, so only the plans that can decide it are read. */
    isBrief?: boolean | undefined;
    /** The target is a commit of a release, or was merged into one. */
    isReleased?: boolean | undefined;
  };

/** A target and its base, before any plan is read. */
export interface Position {
  repo: Repo;
  files: FableFiles;
  refs: RefInfo[];
  target: Target;
  base: ResolvedBase;
  baseTree: string | undefined;
  branch: string | undefined;
  /** The base branch's policy; undefined where it has none yet. */
  trusted: Policy | undefined;
  readsAllPlans: boolean;
  hasLanded: boolean;
}

export async function locateChange(repo: Repo, options: ChangeOptions, retention: Retention): Promise<Position> {
  const files = new FableFiles(repo);
  const [target, refs] = await Promise.all([
    loadTarget(repo, options, retention),
    options.refs ?? listRefs(repo.git, ['refs/heads/', 'refs/remotes/', 'refs/fable/']),
  ]);
  // A config that cannot be read is reported when the change is loaded. A hook may not need it at all.
  const proposed = await files.policy(target.tree).catch(() => undefined);
  const proposedBranch = proposed?.base;
  files.sources.add(proposed?.sources);
  const base = await resolveBase({ repo, files, refs, target, proposedBranch }, options);
  const baseTree = base.commit ? (await repo.objects.commit(base.commit)).tree : undefined;
  let trusted: Policy | 'unreadable' | undefined;
  for (const authority of base.authorities) trusted ??= await files.pastPolicy(authority);
  if (typeof trusted === 'object') files.sources.add(trusted.sources);
  const branch = branchOf(refs, target, options);
  return {
    repo,
    files,
    refs,
    target,
    base,
    baseTree,
    branch,
    trusted: trusted === 'unreadable' ? DEFAULT_POLICY : trusted,
    hasLanded: options.isReleased === true || base.mode === 'landed',
    // The other repositories of a set can speak of any criterion.
    readsAllPlans: !options.isBrief || proposed?.set !== undefined,
  };
}

async function loadPolicies(position: Position): Promise<Policies> {
  const { repo, files, target, base, baseTree, trusted, hasLanded } = position;
  const own = await files.policy(target.tree);
  const start = base.policyStart ?? base.commit;
  const atBase = start ? await files.pastPolicy(start) : undefined;
  // A branch from before adoption that brings no config has not touched policy.
  const proposed = own ?? (atBase ? DEFAULT_POLICY : (trusted ?? DEFAULT_POLICY));
  const edited = start && atBase && canonicalJson(atBase) !== canonicalJson(proposed);
  const origin = edited ? await repo.history.lastChange(CONFIG_PATH, start) : undefined;
  const otherFiles = baseTree && !hasLanded ? await otherFableFiles(repo, baseTree, target.tree) : undefined;
  return { trusted: trusted ?? proposed, proposed, atBase, origin, otherFiles };
}

async function laterCommits({ repo, target }: Position): Promise<string[]> {
  if (target.source !== 'commit' || !target.commit) return [];
  const head = await repo.objects.commitIfAny('HEAD');
  if (!head || head.oid === target.commit.oid || !(await isAncestor(repo, target.commit.oid, head.oid))) return [];
  return (await logRange(repo, PLANS_DIR, target.commit.oid, head.oid)).map(({ oid }) => oid);
}

async function loadHistory(position: Position): Promise<History> {
  const { repo, files, target, base } = position;
  const later = await laterCommits(position);
  const ranges = tipsUnder(repo, target)
    .filter((tip) => tip !== base.commit)
    .map((tip) => logRange(repo, PLANS_DIR, base.commit, tip));
  const logged = [...new Map((await Promise.all(ranges)).flat().map((entry) => [entry.oid, entry])).values()];
  const versions = logged.flatMap(({ oid, files: changed }) =>
    changed.flatMap(({ path, blob }) => {
      const fileName = path.slice(PLANS_DIR.length + 1);
      if (!blob || fileName.includes('/') || !PLAN_EXTENSION.test(fileName)) return [];
      return [files.pastPlan(fileName, blob).then((plan) => ({ commit: oid, plan }))];
    }),
  );
  const commits = logged.map(({ oid }) => oid);
  const policies = [position.trusted, await files.policy(target.tree)];
  const scanned = policies.some((policy) => policy?.guards.includes('secret')) ? commits : [];
  const contents = scanned.map(async (oid) => contentOf(repo, (await repo.objects.commit(oid)).tree));
  return { commits, contents: await Promise.all(contents), planVersions: await Promise.all(versions), later };
}

/** A merge of the base branch into a change says nothing about the change. */
async function subjectOf({ repo: { objects }, target, base }: Position): Promise<string | undefined> {
  let commit: Pick<Commit, 'oid' | 'parents'> | null | undefined = target.uncommitted ? null : target.commit;
  while (commit && base.mode === 'fork' && commit.parents.length > 1 && commit.parents[0] !== base.commit)
    commit = await objects.commitIfAny(commit.parents[0] as string);
  return commit ? objects.subjectOf(commit.oid) : undefined;
}

/** The files that differ from the base, outside `.fable/`. */
export async function changedFiles({ repo, baseTree, target }: Position): Promise<FileChange[]> {
  return (await diffTrees(repo.objects, baseTree, target.tree)).filter(({ path }) => !isFablePath(path));
}

/** The paths of some changed files, without plans and without what our installers wrote. */
export async function pathsToAccountFor(
  { repo, files: { sources } }: Position,
  { plans, basePlans, policies }: Pick<Change, 'plans' | 'basePlans' | 'policies'>,
  changed: readonly FileChange[],
): Promise<string[]> {
  const planPaths = new Set([...plans, ...basePlans].map(({ path }) => path));
  const current = sources.isEmpty ? changed : withoutArchived(changed, (path) => sources.covers(path));
  const others = current.filter(({ path }) => !planPaths.has(path));
  return (await withoutInstalledFiles(repo.objects, others, !policies.atBase)).map(({ path }) => path);
}

/** `recorded` is what the change's evidence is about, once that is known. */
export async function loadChange(position: Position, recorded?: Concerns): Promise<Change> {
  const { repo, files, refs, target, base, baseTree, branch } = position;
  const [history, policies, adopted, map, baseMap, baseContent, subject] = await Promise.all([
    loadHistory(position),
    loadPolicies(position),
    files.isAdopted(target.tree),
    files.map(target.tree),
    baseTree ? files.map(baseTree).catch(() => ({})) : {},
    baseTree ? contentOf(repo, baseTree) : undefined,
    subjectOf(position),
  ]);
  const mapped = Object.keys({ ...map, ...baseMap }).flatMap((key) => parseAddress(key)?.id ?? []);
  const { plans, basePlans, settled } = await loadPlans(position, {
    ids: [...mapped, ...(recorded?.ids ?? [])],
    slugs: [...history.planVersions.map(({ plan }) => plan.slug), ...(recorded?.slugs ?? [])],
  });
  const openCriteria = openCriteriaOf(plans, basePlans, base.newest);
  const isConfigured = Object.keys({ ...policies.trusted.checks, ...policies.proposed.checks, ...map }).length > 0;
  const changed = openCriteria.length === 0 || (baseTree && isConfigured) ? await changedFiles(position) : [];
  const unplannedPaths =
    openCriteria.length > 0 ? [] : await pathsToAccountFor(position, { plans, basePlans, policies }, changed);
  const published = refs.some(({ name, oid }) => name.startsWith('refs/remotes/') && oid === target.commit?.oid);
  return {
    target,
    base,
    branch,
    published,
    hasNoStore: !refs.some(({ name }) => name.startsWith('refs/fable/')),
    subject,
    adopted,
    plans,
    basePlans,
    settled,
    openCriteria,
    sourceGaps: files.sources.isEmpty ? undefined : await files.sources.gapsOf(target.tree, baseTree),
    map,
    baseMap,
    policies,
    history,
    baseContent,
    inputKeys: await inputKeysOf(repo.objects, target.tree, policies),
    changedFiles: changed.map(({ path, after }) => ({ path, now: after && { mode: after.mode, oid: after.oid } })),
    unplannedPaths,
  };
}
