import { type Case, caseAt, decideCase, explainCase, locate, withStepScope } from '../change/case.js';
import { FableFiles } from '../change/fable-files.js';
import type { ChangeOptions, Position } from '../change/load-change.js';
import { loadTarget } from '../change/target.js';
import { asFableError, FableError } from '../core/model/errors.js';
import type { StepScope } from '../core/model/next-step.js';
import { FABLE_DIR, PLANS_DIR } from '../core/model/paths.js';
import { DEFAULT_POLICY } from '../core/model/policy.js';
import { shortRefName } from '../core/model/target.js';
import type { Verdict } from '../core/model/verdict.js';
import { globMatcher } from '../core/util/globs.js';
import { listSome } from '../core/util/phrases.js';
import type { Repo } from '../git/repo.js';
import { untrackedFiles } from '../git/worktrees.js';

/** A verdict, the error that stood in the way of one, or neither: the branch is exempt, or does not use git fable. */
export interface Gated {
  branch: string;
  verdict?: Verdict;
  unjudgedPlansNote?: string | undefined;
  error?: FableError;
  exempt?: boolean;
  /** The name under which policy would let it through, such as `wip/login`. */
  draftName?: string | undefined;
  /** What the verdict was read from. */
  current?: Case;
}

/** A plain `verify` proves what is on disk. If that is not what a local hook judged, its next steps must name what was. */
async function scopeOf({ repo, change }: Case, { commit, staged, destination }: ChangeOptions): Promise<StepScope> {
  if (commit === undefined || destination?.isGated) return { staged };
  const onDisk = repo.places.root ? await loadTarget(repo, {}, 'discard').catch(() => undefined) : undefined;
  const scope = onDisk?.commit?.oid === commit && !onDisk.uncommitted ? {} : { commit };
  // A push takes unpushed commits of the local base branch along, which a plain `verify` leaves out.
  const plain = await locate(repo, { commit, isBrief: true }, 'discard').catch(() => undefined);
  const { ref, commit: base, mode } = change.base;
  return mode === 'fork' && ref && plain && plain.base.commit !== base ? { ...scope, base: shortRefName(ref) } : scope;
}

const draftNameOf = (branch: string, exempt: readonly string[]): string | undefined =>
  exempt
    .map((glob) => glob.replace(/\*+$/, () => branch))
    .find((name) => /^[^!*?[{]*$/.test(name) && name.endsWith(branch) && globMatcher(exempt)(name));

export async function gate(repo: Repo, branch: string, options: ChangeOptions, remote?: string): Promise<Gated> {
  let position: Position;
  try {
    position = await locate(repo, { ...options, isBrief: true }, 'discard');
  } catch (error) {
    // If the base cannot be found, a branch that does not use git fable still goes through.
    const adopted = await new FableFiles(repo).isAdopted((await loadTarget(repo, options, 'discard')).tree);
    return adopted || options.destination?.isGated ? { branch, error: asFableError(error) } : { branch };
  }
  const { files, target, base, baseTree, trusted } = position;
  const baseIsAdopted =
    baseTree && !base.replacesTip && !options.destination?.isGated
      ? await files.isAdopted(baseTree)
      : trusted !== undefined;
  if (!baseIsAdopted && !(await files.isAdopted(target.tree))) return { branch };
  // Another name for a commit that the remote's base branch has already brings no change.
  const tracking = `refs/remotes/${remote}/`;
  const isOnRemoteBase = options.destination?.isGated || (remote !== undefined && base.ref?.startsWith(tracking));
  if (base.mode === 'landed' && !base.replacesTip && isOnRemoteBase && base.ref !== tracking + branch)
    return { branch };
  // Nor does bringing a fork, or a second remote, up to the base branch of another.
  if (
    base.mode === 'landed' &&
    remote !== undefined &&
    base.ref?.startsWith('refs/remotes/') &&
    !base.ref.startsWith(tracking)
  )
    return { branch };
  const policy = trusted ?? (await files.policy(target.tree).catch(() => undefined)) ?? DEFAULT_POLICY;
  if (!options.destination?.isGated && globMatcher(policy.exemptBranches)(branch)) return { branch, exempt: true };
  try {
    const current = await caseAt(position);
    const decision = await decideCase(current);
    const scope = decision.allowed ? {} : await scopeOf(current, options);
    const { verdict, unjudgedPlansNote } = await explainCase(withStepScope(current, scope), decision);
    return { branch, verdict, unjudgedPlansNote, current, draftName: draftNameOf(branch, policy.exemptBranches) };
  } catch (error) {
    return { branch, error: asFableError(error) };
  }
}

/** `git commit -a` leaves out a new plan or map. The commit then fails while `check` passes, so say what to commit. */
export async function withUncommittedHint(repo: Repo, gated: Gated, commit: string): Promise<Gated> {
  const head = await repo.objects.commitIfAny('HEAD');
  if (!repo.places.root || !head || head.oid !== commit) return gated;
  const forgotten = await untrackedFiles(repo, ['--modified'], [FABLE_DIR]);
  if (forgotten.length === 0) return gated;
  const next = `commit what is only on disk (${listSome(forgotten)}), then: git fable verify`;
  if (gated.verdict) return { ...gated, verdict: { ...gated.verdict, next } };
  const isFirstPlan =
    forgotten.some((path) => path.startsWith(PLANS_DIR)) && !(await new FableFiles(repo).isAdopted(head.tree));
  return isFirstPlan && !globMatcher(DEFAULT_POLICY.exemptBranches)(gated.branch)
    ? {
        ...gated,
        error: new FableError('bad-plan', `${FABLE_DIR}/ is not committed, so the push would have no plan.`, next),
      }
    : gated;
}

/** `isEarly`: on a client, where what only a trusted signer can supply comes after the push. */
export function isRefusal({ verdict, error }: Pick<Gated, 'verdict' | 'error'>, isEarly: boolean): boolean {
  return error !== undefined || (verdict?.reasons.some(({ awaits_signer }) => !(isEarly && awaits_signer)) ?? false);
}
