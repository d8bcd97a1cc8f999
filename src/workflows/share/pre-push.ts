import { FableFiles } from '../../change/fable-files.js';
import { inRepo } from '../../change/session.js';
import { asFableError, FableError } from '../../core/model/errors.js';
import { zeroIdLike } from '../../core/model/target.js';
import { shellWord, shortOid } from '../../core/util/phrases.js';
import { findCommit } from '../../git/history.js';
import { branchNameOf, listRefs, type RefUpdate } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import { type Gated, gate, isRefusal, withUncommittedHint } from '../../hooks/branch-gate.js';
import { uploadLfsObjects } from '../../hooks/lfs.js';
import { argumentsOfPush, asksForDryRun, mayForce } from '../../hooks/push-command.js';
import { parsePushInput } from '../../hooks/push-input.js';
import type { Where } from '../../process/paths.js';
import { storeTip } from '../../store/advance.js';
import { EVIDENCE_REF } from '../../store/layout.js';
import { harmToStore } from '../../sync/harmful-push.js';
import { isProjectRef, type Tip } from '../../sync/outgoing/audience.js';
import { fetchBeforePush, OUR_PUSH, pushEvidence, pushUnlessMoved } from '../../sync/push.js';
import { type Remote, remoteAt, storeRemoteIfAny } from '../../sync/remote.js';
import { shareConnection } from '../../sync/shared-connection.js';

export interface PrePushResult {
  remote: string;
  branches: Gated[];
  unverified: boolean;
  refused: boolean;
  /** The push that would share the refused branch as a draft. */
  draftPush: string | undefined;
  /** `no-remote`: this clone lacks the remote that holds the evidence. */
  publication: 'published' | 'dry-run' | 'no-remote' | 'none';
  publishedRecords: number;
  syncError: FableError | undefined;
  /** The repository has Git LFS objects, and git-lfs is not there to upload them. */
  lacksLfs: boolean;
}

const FOR_REVIEW = 'refs/for/';

/** Gerrit and AGit take a change as `refs/for/<branch>`, with a topic after a slash or options after `%`. */
async function gateForReview(repo: Repo, remote: Remote, { ref, next }: RefUpdate): Promise<Gated> {
  const label = ref.replace(/%.*/, '');
  const parts = label
    .slice(FOR_REVIEW.length)
    .replace(/^refs\/heads\//, '')
    .split('/');
  for (let count = parts.length; count > 0; count--) {
    const base = `refs/remotes/${remote.name ?? 'origin'}/${parts.slice(0, count).join('/')}`;
    if (await repo.objects.commitIfAny(base)) return gate(repo, label, { commit: next, base });
  }
  const error = new FableError(
    'remote',
    `This clone does not have the branch that ${label} is for.`,
    `git fetch ${shellWord(remote.label)}`,
  );
  return (await usesFable(repo, [{ ref, next, previous: undefined }])) ? { branch: label, error } : { branch: label };
}

async function gatePush(repo: Repo, remote: Remote, update: RefUpdate): Promise<Gated> {
  const { ref, next, previous } = update;
  if (ref.startsWith(FOR_REVIEW)) return gateForReview(repo, remote, update);
  const branch = ref.slice('refs/heads/'.length);
  const known = previous !== undefined && (await repo.objects.commitIfAny(previous)) !== undefined;
  const tip = known ? { name: `refs/remotes/${remote.label}/${branch}`, oid: previous } : undefined;
  const gated = await gate(repo, branch, { commit: next, destination: { branch, tip } }, remote.name);
  return !next || gated.exempt || gated.error || gated.verdict?.allowed
    ? gated
    : withUncommittedHint(repo, gated, next);
}

async function usesFable(repo: Repo, updates: readonly RefUpdate[]): Promise<boolean> {
  const files = new FableFiles(repo);
  for (const { next } of updates)
    if (next && (await files.isAdopted((await repo.objects.commit(next)).tree))) return true;
  return (await storeTip(repo)) !== undefined;
}

/** The pre-commit framework swallows git's input, and passes on its first ref in variables. */
async function inputFromPreCommit(repo: Repo): Promise<string> {
  const { PRE_COMMIT_TO_REF: to, PRE_COMMIT_LOCAL_BRANCH: local, PRE_COMMIT_REMOTE_BRANCH: ref } = process.env;
  const commit = await findCommit(repo, to ?? local ?? 'HEAD');
  return commit && ref ? `- ${commit.oid} ${ref} ${zeroIdLike(commit.oid)}` : '';
}

/** git does not tell the hook of a ref that is no fast-forward, though one of those stops all of an atomic push. */
async function willFailAtomically({ git }: Repo, args: readonly string[]): Promise<boolean> {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  if (!args.slice(0, end).some((arg) => arg.startsWith('--at')) || process.env[OUR_PUSH]) return false;
  const tried = args.toSpliced(end, 0, '--dry-run', '--no-verify', '--porcelain', '--recurse-submodules=no');
  return /^!\t/m.test((await git.asUser().attempt(['push', ...tried])).stdout.toString());
}

/** The commits that a push takes to the remote. git also lists a ref that it is about to reject: a tag that is there, or a branch that has moved. */
async function commitsSent(
  repo: Repo,
  remote: Remote,
  updates: readonly RefUpdate[],
  args: readonly string[] | undefined,
): Promise<Tip[]> {
  if (args && (await willFailAtomically(repo, args))) return [];
  const tips: Tip[] = [];
  const isForced =
    args === undefined ||
    mayForce(args) ||
    (await repo.configs(`remote.${remote.name}.push`)).some((refspec) => refspec.startsWith('+'));
  for (const { ref, next, previous } of updates.filter((update) => isProjectRef(update.ref, remote))) {
    const commit = next && (await repo.objects.peeled(next));
    const isRejected =
      !isForced && previous !== undefined && (ref.startsWith('refs/tags/') || !(await repo.objects.peeled(previous)));
    if (commit && !isRejected) tips.push({ oid: commit.oid, branch: branchNameOf(ref) });
  }
  return tips;
}

/** Adds what the gate has read of a commit, unless it has read that against the tip that the push replaces. */
function withCase(tip: Tip, branches: readonly Gated[]): Tip {
  const read = branches.find(({ branch }) => branch === tip.branch)?.current;
  return read?.change.target.commit?.oid === tip.oid && !read.position.base.replacesTip ? { ...tip, read } : tip;
}

async function draftPushOf(repo: Repo, remote: Remote, branches: readonly Gated[]): Promise<string | undefined> {
  const { draftName, verdict } = branches.find((gated) => isRefusal(gated, true)) ?? {};
  // A draft would publish a secret all the same.
  if (!draftName || !verdict?.commit || verdict.findings.some(({ guard }) => guard === 'secret')) return undefined;
  const isHead = (await repo.objects.commitIfAny('HEAD'))?.oid === verdict.commit;
  const source = isHead ? 'HEAD' : shortOid(verdict.commit);
  return `git push ${shellWord(remote.label)} ${shellWord(`${source}:refs/heads/${draftName}`)}`;
}

/** Gates every pushed branch tip as a commit, then publishes the evidence. It runs no test. */
export async function runPrePush(
  options: Where & {
    remote: string;
    url?: string | undefined;
    input: string | undefined;
    warn?: boolean | undefined;
    onProgress?: (chunk: Buffer) => void;
  },
): Promise<PrePushResult> {
  return inRepo(options, async (repo) => {
    const updates = parsePushInput(options.input ?? (await inputFromPreCommit(repo)));
    const [names, seen] = await Promise.all([
      repo.remoteNames(),
      argumentsOfPush(),
      shareConnection(repo, options.url),
    ]);
    const remote = await remoteAt(repo, options.remote, names.includes(options.remote) ? options.remote : undefined);
    const args = seen ?? [];
    const harm = await harmToStore(repo, remote, updates, args);
    if (harm) throw harm;
    const holder = await storeRemoteIfAny(repo, remote);
    const tips = updates.filter(({ ref, next }) => next && /^refs\/(?:heads|for)\//.test(ref) && ref !== remote.ref);
    const sending = await commitsSent(repo, remote, updates, seen);
    // A push that names the evidence has fixed its value already; a second push would make that one fail.
    // One with nothing to update still publishes: a blocker or a run may be all that is new.
    const mustPublish =
      (tips.length + sending.length > 0 || updates.length === 0) &&
      !updates.some(({ ref }) => ref === remote.ref) &&
      (await usesFable(repo, tips));
    const dryRun = mustPublish ? asksForDryRun(args) : undefined;
    let syncError: FableError | undefined;
    const noteFailure = (error: unknown): undefined => {
      syncError = asFableError(error);
    };

    const gateAll = async (): Promise<Gated[]> => {
      const gated: Gated[] = [];
      for (const tip of tips) gated.push(await gatePush(repo, remote, tip));
      return gated;
    };
    const evidenceNow = async (): Promise<string> =>
      JSON.stringify(await listRefs(repo.git, [EVIDENCE_REF, 'refs/fable/remotes/']));
    const destination = dryRun === false ? holder : undefined;
    const judged = destination && (await evidenceNow());
    let branches = await gateAll();
    const judgedTips = (): Tip[] => sending.map((tip) => withCase(tip, branches));
    const mayPublish = (): boolean => options.warn || !branches.some((gated) => isRefusal(gated, true));
    // Another clone's blocker or failure counts here too. A push that needs no fetch shows that there is none.
    let pushed =
      destination && mayPublish()
        ? await pushUnlessMoved(repo, destination, judgedTips()).catch(() => undefined)
        : undefined;
    const fetched = destination && !pushed ? await fetchBeforePush(repo, destination).catch(noteFailure) : undefined;
    if (fetched && (await evidenceNow()) !== judged) branches = await gateAll();
    const isUnverified = branches.some((gated) => isRefusal(gated, true));
    const goesAhead = options.warn || (!isUnverified && !syncError);
    const lacksLfs =
      Boolean(options.input && goesAhead && !dryRun) &&
      !(await uploadLfsObjects(
        repo,
        [options.remote, options.url ?? options.remote],
        options.input ?? '',
        options.onProgress,
      ));
    if (fetched && mayPublish())
      pushed = await pushEvidence(repo, remote, { fetched, sending: judgedTips() }).catch(noteFailure);
    if (pushed && remote.sharesNotes) {
      const { publishNotes } = await import('../read/notes.js');
      await publishNotes(repo, remote, sending).catch(noteFailure);
    }

    const withheld = dryRun ? 'dry-run' : mustPublish && !holder ? 'no-remote' : 'none';
    return {
      remote: remote.evidenceAt ?? remote.label,
      branches,
      unverified: isUnverified,
      refused: !options.warn && (isUnverified || syncError !== undefined),
      draftPush: await draftPushOf(repo, remote, branches),
      publication: pushed ? 'published' : withheld,
      publishedRecords: pushed?.sentRecords ?? 0,
      syncError,
      lacksLfs,
    };
  });
}
