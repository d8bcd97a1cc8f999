import { caseAt, verdictOf } from '../change/case.js';
import { FableFiles } from '../change/fable-files.js';
import { type ChangeOptions, locateChange, type Position } from '../change/load-change.js';
import { loadTarget } from '../change/target.js';
import type { Repo } from '../git/repo.js';
import { isDryRunPush } from '../hooks/dry-run.js';
import { parsePushInput, type RefUpdate } from '../hooks/push-input.js';
import { FableError } from '../model/errors.js';
import { globMatcher } from '../model/globs.js';
import { DEFAULT_POLICY } from '../model/policy.js';
import type { Verdict } from '../model/verdict.js';
import { storeTip } from '../store/advance.js';
import { EVIDENCE_REF } from '../store/layout.js';
import { fetchEvidence } from '../sync/fetch.js';
import { pushEvidence } from '../sync/push.js';
import { atPushUrl, type Remote, remoteAt } from '../sync/remote.js';
import { inRepo, type Where } from './session.js';

/** A verdict, the error that stood in the way of one, or neither: the branch is exempt, or does not use git fable. */
export interface Gated {
  branch: string;
  verdict?: Verdict;
  error?: FableError;
  exempt?: boolean;
}

export interface PrePushResult {
  remote: string;
  branches: Gated[];
  refused: boolean;
  /** `unknown`: it cannot be told whether this is a dry run, so nothing was published. */
  publication: 'published' | 'dry-run' | 'unknown' | 'none';
  publishedRecords: number;
  syncError: FableError | undefined;
}

function asFableError(error: unknown): FableError {
  if (error instanceof FableError) return error;
  throw error;
}

async function gate(repo: Repo, branch: string, options: ChangeOptions, remote?: string): Promise<Gated> {
  let position: Position;
  try {
    position = await locateChange(repo, options, 'discard');
  } catch (error) {
    // With no base to ask, what surely is none of our business still goes through.
    const adopted = await new FableFiles(repo).isAdopted((await loadTarget(repo, options, 'discard')).tree);
    return adopted ? { branch, error: asFableError(error) } : { branch };
  }
  const { files, target, base, baseTree, trusted } = position;
  const baseIsAdopted = baseTree ? await files.isAdopted(baseTree) : trusted !== undefined;
  if (!baseIsAdopted && !(await files.isAdopted(target.tree))) return { branch };
  // Another name for a commit that the remote's base branch has already brings no change.
  if (
    base.mode === 'landed' &&
    remote !== undefined &&
    base.label?.startsWith(`${remote}/`) &&
    base.label !== `${remote}/${branch}`
  )
    return { branch };
  const policy = trusted ?? (await files.policy(target.tree).catch(() => undefined)) ?? DEFAULT_POLICY;
  if (globMatcher(policy.exemptBranches)(branch)) return { branch, exempt: true };
  return caseAt(position)
    .then(verdictOf)
    .then(
      (verdict) => ({ branch, verdict }),
      (error: unknown) => ({ branch, error: asFableError(error) }),
    );
}

async function gatePush(repo: Repo, remote: Remote, { ref, next, previous }: RefUpdate): Promise<Gated> {
  const branch = ref.slice('refs/heads/'.length);
  const known = previous !== undefined && (await repo.objects.commitIfAny(previous)) !== undefined;
  const tip = known ? { name: `refs/remotes/${remote.label}/${branch}`, oid: previous } : undefined;
  return gate(repo, branch, { commit: next, destination: { branch, tip } }, remote.name);
}

async function usesFable(repo: Repo, updates: readonly RefUpdate[]): Promise<boolean> {
  const files = new FableFiles(repo);
  for (const { next } of updates)
    if (next && (await files.isAdopted((await repo.objects.commit(next)).tree))) return true;
  return (await storeTip(repo)) !== undefined;
}

/** Gates every pushed branch tip as a commit, then publishes the evidence. It runs no test. */
export async function runPrePush(
  options: Where & { remote: string; input: string; warn?: boolean | undefined },
): Promise<PrePushResult> {
  const updates = parsePushInput(options.input);
  const tips = updates.filter(({ ref, next }) => next && ref.startsWith('refs/heads/'));
  return inRepo(options, async (repo) => {
    const remote = remoteAt(
      options.remote,
      (await repo.remoteNames()).find((name) => name === options.remote),
    );
    // A push that names the evidence has fixed its value already; a second push would make that one fail.
    // One with nothing to update still publishes: a blocker or a run may be all that is new.
    const mustPublish =
      (tips.length > 0 || updates.length === 0) &&
      !updates.some(({ ref }) => ref === EVIDENCE_REF) &&
      (await usesFable(repo, tips));
    const dryRun = mustPublish ? await isDryRunPush() : undefined;
    let syncError: FableError | undefined;
    const noteFailure = (error: unknown): undefined => {
      syncError = asFableError(error);
    };

    // Fetched first: another clone's blocker or failure counts here too.
    const fetched =
      dryRun === false ? await fetchEvidence(repo, await atPushUrl(repo, remote)).catch(noteFailure) : undefined;
    const branches: Gated[] = [];
    for (const tip of tips) branches.push(await gatePush(repo, remote, tip));
    const isUnverified = branches.some(({ verdict, error }) => error || verdict?.allowed === false);
    const pushed =
      fetched && (options.warn || !isUnverified)
        ? await pushEvidence(repo, remote, { fetched }).catch(noteFailure)
        : undefined;

    const withheld = dryRun ? 'dry-run' : mustPublish && dryRun === undefined ? 'unknown' : 'none';
    return {
      remote: remote.label,
      branches,
      refused: !options.warn && (isUnverified || syncError !== undefined),
      publication: pushed ? 'published' : withheld,
      publishedRecords: pushed?.sentRecords ?? 0,
      syncError,
    };
  });
}

/** Throws unless the staged plans and config are well formed. With `strict`, also runs the gate on what is staged. */
export function runPreCommit(options: Where & { strict?: boolean | undefined }): Promise<Verdict | undefined> {
  return inRepo(options, async (repo) => {
    const files = new FableFiles(repo);
    const { tree } = await loadTarget(repo, { staged: true }, 'discard');
    await Promise.all([files.plans(tree), files.policy(tree), files.map(tree)]);
    if (!options.strict) return undefined;
    const { verdict, error } = await gate(repo, (await repo.currentBranch()) ?? 'HEAD', { staged: true });
    if (error) throw error;
    return verdict;
  });
}
