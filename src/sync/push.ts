import { FableError } from '../core/model/errors.js';
import { CONFIG_PATH } from '../core/model/paths.js';
import { shellWord } from '../core/util/phrases.js';
import { identityOf } from '../git/fast-import.js';
import type { GitResult } from '../git/git.js';
import { listRefs, refValue } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { backOff } from '../store/advance.js';
import { EVIDENCE_REF, trackingRef } from '../store/layout.js';
import { unionInto } from '../store/union.js';
import { type Fetched, fetchEvidence, moveTrackingRef } from './fetch.js';
import { audienceOf, type Tip } from './outgoing/audience.js';
import { readCheckpoint, saveCheckpoint } from './outgoing/checkpoint.js';
import { type Outgoing, outgoingFor, writeOutgoing } from './outgoing/outgoing.js';
import { atPushUrl, type Destination, OUR_REFS_ONLY, type Remote, storeRemote } from './remote.js';

export interface Pushed {
  /** A pre-push hook refused, so nothing was pushed. */
  refused: boolean;
  sentRecords: number;
  /** What hooks and the remote printed. */
  messages: string;
}

export interface PushOptions {
  /** Commits that something else is sending to the remote now, or that it is known to have. */
  sending?: readonly Tip[] | undefined;
  /** Goes in the same atomic push as the evidence, and through the pre-push hook. */
  branch?: { name: string; setUpstream: boolean } | undefined;
  /** A fetch from the push URL that has just been made. */
  fetched?: Fetched | undefined;
  /** Replace a store that still holds purged artifacts, if it has not moved since it was fetched. */
  withLease?: boolean | undefined;
}

/** Tells pre-push that this push has merged the remote's store, and does not force. */
export const OUR_PUSH = 'GIT_FABLE_PUSH';

const MOST_ATTEMPTS = 50;
/** How many times we wait for a lock on the remote while its store does not move. */
const MOST_STALLS = 5;

/** Why the remote would not take a ref, from `git push --porcelain`. */
function rejection({ stdout }: GitResult, ref: string): string | undefined {
  const lines = stdout
    .toString()
    .split('\n')
    .map((line) => line.split('\t'));
  return lines.find(([flag, refspec]) => flag === '!' && refspec?.endsWith(`:${ref}`))?.[2];
}

async function runPush(
  repo: Repo,
  remote: Remote,
  evidence: string | undefined,
  lease: string | undefined,
  { branch }: PushOptions,
): Promise<GitResult> {
  const push = (...args: string[]): Promise<GitResult> =>
    repo.git
      .asUser()
      .with({ [OUR_PUSH]: '1' })
      .attempt(['push', '--porcelain', ...args]);
  const evidenceRefspec = evidence
    ? [`${evidence}:${remote.ref}`, ...(lease ? [`--force-with-lease=${remote.ref}:${lease}`] : [])]
    : [];

  if (!branch) return push(...OUR_REFS_ONLY, remote.address, ...evidenceRefspec);

  const branchArgs = [
    ...(branch.setUpstream ? ['--set-upstream'] : []),
    remote.address,
    `refs/heads/${branch.name}:refs/heads/${branch.name}`,
  ];
  const atomic = await push('--atomic', ...branchArgs, ...evidenceRefspec);
  if (!/does not support --atomic/.test(atomic.stderr)) return atomic;
  // The evidence of a branch that the remote will not take must stay here.
  const tried = await push('--dry-run', '--no-verify', ...branchArgs, ...evidenceRefspec);
  return tried.ok ? push(...branchArgs, ...evidenceRefspec) : tried;
}

function refusal(remote: Remote, what: string, why: string, result: GitResult, next: string): FableError {
  const said = result.stderr
    .split('\n')
    .filter((line) => line.startsWith('remote:'))
    .map((line) => line.trimEnd());
  return new FableError('remote', [`${remote.label} did not take ${what}: ${why}`, ...said].join('\n'), next);
}

/** Fetches, and pushes what is due, again whenever another clone got there first. Only a purge replaces history. */
export async function pushEvidence(repo: Repo, remote: Remote, given: PushOptions): Promise<Pushed> {
  const { branch, sending = [] } = given;
  const tip = branch && (await refValue(repo.git, `refs/heads/${branch.name}`));
  const options = { ...given, sending: tip ? [...sending, { oid: tip, branch: branch.name }] : sending };
  if (remote.evidenceAt === undefined) return pushTogether(repo, remote, options);
  // A branch must not arrive without its evidence, so that goes first.
  const first = await pushTogether(repo, await storeRemote(repo, remote), { ...options, branch: undefined });
  return branch ? { ...(await pushBranchAlone(repo, remote, options)), sentRecords: first.sentRecords } : first;
}

async function pushBranchAlone(repo: Repo, remote: Remote, options: PushOptions): Promise<Omit<Pushed, 'sentRecords'>> {
  const result = await runPush(repo, remote, undefined, undefined, options);
  const name = options.branch?.name ?? '';
  const why = rejection(result, `refs/heads/${name}`);
  if (why) throw refusal(remote, name, why, result, `git push ${shellWord(remote.label)} ${shellWord(name)}`);
  if (!result.ok && isTransportFailure(result)) throw pushFailure(remote, result, false);
  return { refused: !result.ok, messages: result.stderr };
}

const ELSEWHERE = `if it takes no custom refs, set "remoteRef": "refs/heads/fable-evidence" in ${CONFIG_PATH}`;

/** A hook that refuses leaves no such line. */
const isTransportFailure = ({ exitCode, stderr }: GitResult): boolean =>
  exitCode !== 1 || /^(?:fatal: |error: RPC failed)/m.test(stderr);

/** Some hosts refuse a whole request for one ref that they do not know. */
function pushFailure(remote: Remote, { stderr }: GitResult, hadEvidence: boolean): FableError {
  const mayBeTheRef = hadEvidence && remote.ref === EVIDENCE_REF && /\b403\b/.test(stderr);
  const next = mayBeTheRef
    ? `check that you may push there. Or, ${ELSEWHERE}`
    : `git ls-remote ${shellWord(remote.label)}`;
  return new FableError('remote', `Could not push to ${remote.label}: ${stderr.trim()}`, next);
}

/**
 * Pushes the evidence without fetching first. That succeeds only if the remote has nothing that this clone lacks.
 * Undefined if it has, or if there is nothing to push, which would show nothing about the remote.
 */
export async function pushUnlessMoved(
  repo: Repo,
  remote: Remote,
  sending: readonly Tip[],
): Promise<Pushed | undefined> {
  const destination = await atPushUrl(repo, remote);
  const checkpoint = readCheckpoint(repo, destination.url);
  if (!destination.name || !checkpoint) return undefined;
  const [known, audience] = await Promise.all([
    refValue(repo.git, trackingRef(destination.name)),
    audienceOf(repo, destination, sending, checkpoint),
    // The commit needs this later, and it is remembered.
    identityOf(repo.git),
  ]);
  if (!known) return undefined;
  const hasMoved = known !== checkpoint.theirs;
  if (hasMoved && (await unionInto(repo, known, remote.label, checkpoint.theirs)).holdsPurged) return undefined;
  const outgoing = await outgoingFor(repo, audience, known, checkpoint);
  const evidence = outgoing.purged.length === 0 ? await writeOutgoing(repo, outgoing, known) : undefined;
  if (!evidence) return undefined;
  // Without the lease, a remote that has no store would get all of the history below that commit.
  const result = await runPush(repo, remote, evidence, known, {});
  if (!result.ok) return undefined;
  await notePushed(repo, destination, outgoing, evidence);
  return { refused: false, sentRecords: outgoing.records, messages: result.stderr };
}

async function notePushed(
  repo: Repo,
  destination: Destination,
  { checkpoint }: Outgoing,
  theirs: string | undefined,
): Promise<void> {
  if (!theirs) return;
  await moveTrackingRef(repo, destination, theirs);
  saveCheckpoint(repo, destination.url, { ...checkpoint, theirs });
}

/** Fetches the store that a push is going to. */
export async function fetchBeforePush(repo: Repo, remote: Remote): Promise<Fetched> {
  const destination = await atPushUrl(repo, remote);
  return fetchEvidence(repo, destination, { since: readCheckpoint(repo, destination.url)?.theirs });
}

async function pushTogether(repo: Repo, remote: Remote, options: PushOptions): Promise<Pushed> {
  const { branch, sending = [] } = options;
  const destination = await atPushUrl(repo, remote);
  let { theirs } = options.fetched ?? (await fetchBeforePush(repo, remote));
  if (!theirs && !branch && !(await listRefs(repo.git, ['refs/fable/'])).length)
    return { refused: false, sentRecords: 0, messages: '' };
  const checkpoint = theirs ? readCheckpoint(repo, destination.url) : undefined;
  const audience = await audienceOf(repo, destination, sending, checkpoint);

  for (let attempt = 0, stalls = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const outgoing = await outgoingFor(repo, audience, theirs, checkpoint);
    if (outgoing.purged.length > 0 && !options.withLease)
      throw new FableError(
        'remote',
        `${remote.label} still holds artifacts that have been purged here.`,
        `git fable purge --push ${shellWord(remote.label)}`,
      );
    const evidence = await writeOutgoing(repo, outgoing, theirs);
    const result = evidence || branch ? await runPush(repo, remote, evidence, theirs, options) : undefined;
    if (!result || result.ok) {
      await notePushed(repo, destination, outgoing, evidence ?? theirs);
      return { refused: false, sentRecords: outgoing.records, messages: result?.stderr ?? '' };
    }

    const ofBranch = branch && rejection(result, `refs/heads/${branch.name}`);
    const ofEvidence = rejection(result, remote.ref);
    if (branch && ofBranch && /fetch first|non-fast-forward/.test(ofBranch))
      throw refusal(
        remote,
        branch.name,
        'it has commits that this branch lacks',
        result,
        `git pull --rebase ${shellWord(remote.label)} ${shellWord(branch.name)} (or, if you rewrote them: git push --force-with-lease)`,
      );
    if (!ofBranch && !ofEvidence) {
      if (branch && !isTransportFailure(result)) return { refused: true, sentRecords: 0, messages: result.stderr };
      throw pushFailure(remote, result, evidence !== undefined);
    }
    await backOff(attempt);
    const before = theirs;
    ({ theirs } = await fetchBeforePush(repo, remote));
    const isLocked = /cannot lock|unable to create .*\.lock/i.test(result.stderr + ofEvidence);
    if (theirs === before && (!isLocked || ++stalls > MOST_STALLS)) {
      // A pre-receive hook refuses the whole push, so only its own output says why.
      const blamesEvidence =
        ofEvidence !== undefined && !/atomic/.test(ofEvidence) && !(ofBranch && /pre-receive/.test(ofEvidence));
      const isGated = /git fable: push refused/.test(result.stderr);
      if (branch && isGated) return { refused: true, sentRecords: 0, messages: result.stderr };
      const next = `fix the error that the remote reports${remote.ref === EVIDENCE_REF && !isGated ? ` (${ELSEWHERE})` : ''}, then: git fable push`;
      throw refusal(
        remote,
        blamesEvidence || !branch ? remote.ref : branch.name,
        (blamesEvidence ? ofEvidence : ofBranch) ?? ofEvidence ?? '',
        result,
        next,
      );
    }
  }
  throw new FableError(
    'remote',
    `Other clones pushed to ${remote.label} first ${MOST_ATTEMPTS} times.`,
    'git fable push',
  );
}
