import { allowsUnplanned } from '../core/model/change-kinds.js';
import { FableError } from '../core/model/errors.js';
import { type Base, shortRefName, type Target } from '../core/model/target.js';
import { isPresent, unique } from '../core/util/collections.js';
import { shortOid } from '../core/util/phrases.js';
import { findCommit, isAncestor, shortLine } from '../git/history.js';
import type { Ref } from '../git/object-reader.js';
import type { Commit } from '../git/objects.js';
import type { RefInfo } from '../git/refs.js';
import { branchNameOf } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { Store } from '../store/store.js';
import { type BaseBranch, fetchCommand, findBaseBranch } from './base-branch.js';
import type { FableFiles } from './fable-files.js';
import { beforeUnprovenPlans, findNewestPlan } from './newest-plan.js';
import { findAnalysedBase, findRecordedBase, runsAt } from './recorded-base.js';
import { tipsUnder } from './target.js';

export interface BaseOptions {
  /** Compare with this revision in place of the base branch. */
  base?: string | undefined;
  destination?: Destination | undefined;
  /** The tip of the base branch just before the target landed. It gives both the base and the policy. */
  landedOn?: string | undefined;
  /** A branch that the target stands on. It may give the base, and never the policy. */
  stackedOn?: Ref | undefined;
  ignoresStack?: boolean | undefined;
  /** The target's branch, if that is not the one that is checked out. */
  branch?: string | undefined;
}

/** In a push: the branch that the target is going to. */
export interface Destination {
  branch: string;
  /** That branch's tip there. */
  tip: Ref | undefined;
  /** Judge the target against that tip, even if this is not the base branch. */
  isGated?: boolean;
  /** The commit whose policy applies if that tip has none. */
  fallback?: string | undefined;
}

export interface ResolvedBase extends Base {
  /** The commits whose policy is trusted, in order of preference. */
  authorities: string[];
  /** If the newest plan is judged, its slug. All of its criteria are open. */
  newest: string | undefined;
  /** The target is on the local base branch but not on the remote one, so it is compared with the remote one. */
  isMergedLocally?: boolean;
  /** The push replaces the tip of the base branch. */
  replacesTip?: boolean;
  /** Edits of policy are counted from this commit, if it is not the base. */
  policyStart?: string;
}

export interface BaseInputs {
  repo: Repo;
  files: FableFiles;
  refs: readonly RefInfo[];
  target: Target;
  /** `base` in the target's own config. */
  proposedBranch: string | undefined;
}

interface Fork {
  tip: Ref;
  commit: string;
}

async function forksFrom(repo: Repo, head: string, tips: readonly Ref[]): Promise<Fork[]> {
  const forkPoint = async (oid: string): Promise<string | undefined> =>
    (await shortLine(repo.objects, oid, head)) ? oid : repo.history.mergeBase(head, oid);
  const oids = unique(tips.map((tip) => tip.oid));
  const bases = new Map(await Promise.all(oids.map(async (oid) => [oid, await forkPoint(oid)] as const)));
  const forks = tips.flatMap((tip) => {
    const commit = bases.get(tip.oid);
    return commit ? [{ tip, commit }] : [];
  });
  if (forks.length > 0 || !tips[0] || !repo.places.shallow) return forks;
  const message = `This shallow clone does not reach back to where the change left ${shortRefName(tips[0].name)}.`;
  throw new FableError('no-base', message, 'git fetch --unshallow');
}

async function nearest(repo: Repo, forks: readonly Fork[]): Promise<Fork | undefined> {
  let best = forks[0];
  for (const fork of forks) {
    if (best && fork.commit !== best.commit && (await isAncestor(repo, best.commit, fork.commit))) best = fork;
  }
  return best;
}

async function newestPlanBase({ repo, files, target }: BaseInputs, mode: Base['mode']): Promise<ResolvedBase> {
  const { base, slug } = await findNewestPlan(repo, files, target, mode === 'landed');
  return { commit: base, mode, ref: undefined, authorities: base ? [base] : [], newest: slug };
}

async function takesUnplanned({ files }: BaseInputs, tree: string): Promise<boolean> {
  const policy = await files.policy(tree).catch(() => undefined);
  return policy !== undefined && allowsUnplanned(policy);
}

const baseAt = (commit: string, mode: Base['mode'], ref?: string): ResolvedBase => ({
  commit,
  mode,
  ref,
  authorities: [commit],
  newest: undefined,
});

/**
 * With no plan anywhere, and nothing to compare with, the change is the uncommitted work or else the last commit.
 * Once there is a remote to push to, it is all the work since adoption, because the first push sends all of it.
 */
async function unsharedBase(inputs: BaseInputs, isPushed: boolean): Promise<ResolvedBase> {
  const { repo, files, target } = inputs;
  const start = target.uncommitted ? target.commit?.oid : target.commit?.parents[0];
  const last =
    start &&
    (await takesUnplanned(inputs, target.tree)) &&
    (await files.own.list(target.tree)).length + (await files.sources.scansOf(target.tree)).length === 0 &&
    (await repo.objects.commitIfAny(start));
  const staysHere = !isPushed && (await repo.remoteNames()).length === 0;
  if (!last) {
    const newest = await newestPlanBase(inputs, 'unshared');
    const commit = staysHere ? newest.commit : await beforeUnprovenPlans(inputs, newest.commit);
    return commit === newest.commit ? newest : { ...newest, commit, authorities: commit ? [commit] : [] };
  }
  if (staysHere) return baseAt(last.oid, 'unshared');
  const beforeAdoption = await newestPlanBase(inputs, 'unshared');
  if (beforeAdoption.commit) return beforeAdoption;
  let first = last;
  while (first.parents[0]) first = await repo.objects.commit(first.parents[0]);
  // A project's first config is free, so the first commit gives no policy.
  return { ...baseAt(first.oid, 'unshared'), authorities: [], policyStart: target.commit?.oid };
}

/** A landed commit that no run of a plan is for starts where it was analysed from, or else at its parent. */
async function unplannedBase(inputs: BaseInputs, store: Store, head: Commit): Promise<string | undefined> {
  const { repo, files } = inputs;
  const parent = head.parents[0] && (await repo.objects.commitIfAny(head.parents[0]));
  if (!parent || !(await takesUnplanned(inputs, parent.tree))) return undefined;
  if ((await runsAt(repo, files, store, head)).length > 0) return undefined;
  return (await findAnalysedBase(repo, store, head)) ?? parent.oid;
}

/**
 * A commit that has landed keeps the base that it was verified against. Anyone can record a run with any `--base`,
 * so that base must not close a criterion of the newest plan, or change the policy that the plan started under.
 */
async function landedBase(inputs: BaseInputs, oid: string, ref: string): Promise<ResolvedBase> {
  const { repo, files, refs } = inputs;
  const [store, head] = await Promise.all([Store.open(repo.objects, refs), repo.objects.commit(oid)]);
  const unplanned = await unplannedBase(inputs, store, head);
  if (unplanned) return baseAt(unplanned, 'landed', ref);
  const byPlan = { ...(await newestPlanBase(inputs, 'landed')), ref };
  const commit = await findRecordedBase(repo, files, store, head);
  if (!commit || !byPlan.commit || commit === byPlan.commit) return byPlan;
  const common = await repo.history.mergeBase(commit, byPlan.commit);
  if (common === commit) return { ...byPlan, commit };
  if (common === byPlan.commit) return { ...byPlan, commit, policyStart: byPlan.commit };
  // The base branch was merged into the work, so its side of the merge is not the first parent.
  return head.parents.includes(commit) ? { ...byPlan, commit, authorities: [commit], newest: undefined } : byPlan;
}

/**
 * Where the target forked from some tips. With `isOwnBranch` it is work on the base branch, under its base's policy.
 */
async function baseAmong(inputs: BaseInputs, tips: readonly Ref[], isOwnBranch: boolean): Promise<ResolvedBase> {
  const { repo, target } = inputs;
  const head = target.commit?.oid;
  const forks = (await Promise.all(tipsUnder(repo, target).map((commit) => forksFrom(repo, commit, tips)))).flat();
  // A clean commit that only the local branch has is compared with the remote branch.
  const isShared = ({ tip }: Fork): boolean => !tip.name.startsWith('refs/heads/');
  const unlanded = forks.filter((fork) => target.uncommitted || fork.commit !== head || isShared(fork));
  const fork = await nearest(repo, unlanded.length > 0 ? unlanded : forks);
  if (!fork)
    return { commit: null, mode: 'fork', ref: undefined, authorities: tips.map((tip) => tip.oid), newest: undefined };

  const ref = fork.tip.name;
  if (fork.commit === head && !target.uncommitted) return landedBase(inputs, head, ref);
  const authorities = isOwnBranch ? [fork.commit] : [fork.tip.oid, ...tips.map((tip) => tip.oid)];
  return {
    commit: fork.commit,
    mode: 'fork',
    ref,
    authorities,
    newest: undefined,
    isMergedLocally: unlanded.length < forks.length,
  };
}

function tipsOf({ local, remote }: BaseBranch): Ref[] {
  return local ? [...remote, local] : remote;
}

async function namedBase(
  inputs: BaseInputs,
  revision: string,
  branch: () => Promise<BaseBranch | undefined>,
): Promise<ResolvedBase> {
  const { repo, refs } = inputs;
  const tracked = refs.find(({ name }) => name === `refs/remotes/origin/${revision}`);
  const oid = (await findCommit(repo, revision))?.oid ?? tracked?.oid;
  if (!oid) {
    const isBranchName = /^[\w./-]+$/.test(revision) && !/^(?:[0-9a-f]{7,}|HEAD|-.*)$/.test(revision);
    const fallback = repo.places.shallow ? 'git fetch --unshallow' : 'git fetch, or name another revision with --base';
    throw new FableError(
      'no-base',
      `The base "${revision}" is not in this repository.`,
      isBranchName ? await fetchCommand(repo, revision) : fallback,
    );
  }
  const base = await baseAmong(inputs, [{ name: revision, oid }], false);
  if (refs.some(({ name }) => [revision, `origin/${revision}`].includes(shortRefName(name)) || name === revision))
    return base;
  // A bare revision may be one of the change's own commits, so policy still comes from the base branch.
  const found = await branch().catch(() => undefined);
  return { ...base, authorities: [...(found ? tipsOf(found) : []).map((tip) => tip.oid), ...base.authorities] };
}

export function branchOf(
  refs: readonly RefInfo[],
  target: Target,
  { destination, branch }: BaseOptions,
): string | undefined {
  const current = refs.find((ref) => ref.current && ref.oid === target.commit?.oid);
  return destination?.branch ?? branch ?? (current && shortRefName(current.name));
}

export async function resolveBase(inputs: BaseInputs, options: BaseOptions): Promise<ResolvedBase> {
  const { repo, files, refs, target, proposedBranch } = inputs;
  const judgedBranch = branchOf(refs, target, options);
  const findBranch = async (): Promise<BaseBranch | undefined> => {
    // Before the first commit even the branch that HEAD names does not exist.
    if (!target.commit && !refs.some(({ name }) => !name.startsWith('refs/fable/'))) return undefined;
    const branch = await findBaseBranch(repo, files, refs, proposedBranch, judgedBranch);
    if (!branch) return branch;
    // A push takes unpushed commits of the local base branch along, so there they are part of the change.
    if (branch.name !== judgedBranch)
      return options.destination && branch.remote.length > 0 ? { ...branch, local: undefined } : branch;
    const tip = options.destination?.tip;
    // What another remote's base branch has, such as a fork's upstream, is not the pusher's own.
    const elsewhere = options.destination?.isGated
      ? []
      : branch.remote.filter(({ name }) => name !== tip?.name && branchNameOf(name) === branch.name);
    return { ...branch, local: undefined, others: [], remote: tip ? [tip, ...elsewhere] : branch.remote };
  };
  if (options.landedOn) return baseAmong(inputs, [{ name: shortOid(options.landedOn), oid: options.landedOn }], false);
  if (options.base !== undefined) return namedBase(inputs, options.base, findBranch);

  const gatedTip = options.destination?.isGated ? options.destination.tip : undefined;
  const branch =
    gatedTip && judgedBranch
      ? { name: judgedBranch, local: undefined, remote: [gatedTip], others: [] }
      : await findBranch();
  const tips = branch ? tipsOf(branch) : [];
  if (tips.length === 0) return unsharedBase(inputs, options.destination !== undefined);
  const isOwnBranch = branch?.name === judgedBranch;
  const base = await baseAmong(inputs, [...tips, ...(branch?.others ?? [])], isOwnBranch);
  if (options.stackedOn && !isOwnBranch) {
    const nearer = await baseAmong(inputs, [...tips, ...(branch?.others ?? []), options.stackedOn], false);
    return { ...nearer, authorities: base.authorities, policyStart: base.commit ?? undefined };
  }
  // A forced push must not be a way back to an earlier policy.
  const replaced = isOwnBranch ? options.destination?.tip?.oid : undefined;
  return replaced
    ? {
        ...base,
        authorities: [replaced, options.destination?.fallback].filter(isPresent),
        replacesTip: true,
        policyStart: replaced,
      }
    : base;
}
