import { openCase } from '../../change/case.js';
import { userName } from '../../change/record/plan-records.js';
import { inRepo } from '../../change/session.js';
import { signersOf } from '../../core/model/change.js';
import { badInput, FableError } from '../../core/model/errors.js';
import { checkedText } from '../../core/model/input-checks.js';
import { idOf, startingAs } from '../../core/model/record-ids.js';
import { requiredSigners } from '../../core/model/record-kinds.js';
import type { FableRecord, PurgeRecord } from '../../core/model/records.js';
import { unique } from '../../core/util/collections.js';
import { sha256 as hashOf } from '../../core/util/digest.js';
import { clip } from '../../core/util/phrases.js';
import type { Repo } from '../../git/repo.js';
import { assertNotConsulted } from '../../process/consulted.js';
import type { Where } from '../../process/paths.js';
import { removeFolder } from '../../process/remove-folder.js';
import { keptResultsOf } from '../../run/workspace/location.js';
import { storeTip } from '../../store/advance.js';
import { heldBy, writeArchive } from '../../store/archives.js';
import { stamp } from '../../store/draft.js';
import { ARCHIVES, EVIDENCE_REF } from '../../store/layout.js';
import { oldArtifacts } from '../../store/old-artifacts.js';
import { describeHolders, holdersOfPurged, releaseStep } from '../../store/purge-holders.js';
import { Recorder, type Signing } from '../../store/recorder.js';
import { artifactsOfRecords, logCopiesOf, type Related } from '../../store/related-artifacts.js';
import { Store } from '../../store/store.js';
import { finishPurges } from '../../store/union.js';
import { pushArchives } from '../../sync/archives.js';
import { fetchEvidence } from '../../sync/fetch.js';
import { pushHint } from '../../sync/purge-hint.js';
import { pushEvidence } from '../../sync/push.js';
import { atPushUrl, chooseRemote, storeRemote } from '../../sync/remote.js';
import { strayRefsFailure, strayRefsWithPurged } from '../../sync/stray-stores.js';

export interface PurgeOptions extends Where, Signing {
  /** An artifact's SHA-256, or its start; or a record's id, for its artifacts and all that the same `verify` made of its check. */
  artifacts?: readonly string[] | undefined;
  /** Drop the output, files and reports that no record since this time has. */
  olderThan?: Date | undefined;
  reason?: string | undefined;
  /** Also on this remote; `true` for the default one. */
  push?: string | boolean | undefined;
  /** With `olderThan`: keep them on the remote, where only a clone that asks for them fetches them. */
  archive?: boolean | undefined;
}

export interface PurgeResult {
  id: string | null;
  purged: string[];
  pushed_to: string | null;
}

const USAGE = 'git fable purge <artifact> --reason "<why>"';

/** An artifact's hash, or a record. */
async function named(store: Store, asked: string): Promise<string | FableRecord | undefined> {
  const isId = /^[a-z]{2}-/i.test(asked);
  // An interrupted purge is run again with the same words.
  const purgedBefore = async (): Promise<string | undefined> =>
    startingAs(
      asked,
      Array.from((await store.artifacts.purged()).keys(), (name) => ({ name })),
    )[0]?.name;
  const hash = isId ? await store.recordNamed(asked) : ((await store.artifactNamed(asked)) ?? (await purgedBefore()));
  if (!hash)
    throw badInput(
      `There is no artifact or record "${clip(asked, 70)}" in this clone.`,
      'git fable show <id> lists the artifacts of a record',
    );
  return isId ? (await store.loadNamed(hash)).records[0]?.record : hash;
}

async function leakedArtifacts(store: Store, asked: readonly string[]): Promise<Related> {
  const found = await Promise.all(asked.map((each) => named(store, each)));
  const byHash = found.filter((each) => typeof each === 'string');
  const { hashes, details } = await artifactsOfRecords(
    store,
    found.filter((each) => typeof each === 'object'),
  );
  const all = [...byHash, ...hashes];
  return {
    hashes: [...all, ...(await logCopiesOf(store, all))],
    details: details.filter((hash) => !byHash.includes(hash)),
  };
}

/** What a purge without an archive dropped here for its age, and the remote's store still has. */
async function stillOnRemote(repo: Repo, store: Store, theirs: string): Promise<string[]> {
  const dropped = [...(await store.artifacts.purged())].flatMap(([hash, { byAge, archive }]) =>
    byAge && !archive ? [hash] : [],
  );
  return heldBy(repo, theirs, dropped);
}

async function recordPurge(
  repo: Repo,
  options: PurgeOptions,
  text: string,
  theirs: string | undefined,
): Promise<Pick<PurgeResult, 'id' | 'purged'>> {
  const { artifacts = [], olderThan } = options;
  const store = await Store.open(repo.objects);
  const { hashes: chosen, details } = olderThan
    ? { hashes: [...(await oldArtifacts(store, olderThan)).keys()], details: [] }
    : await leakedArtifacts(store, artifacts);
  const already = await store.artifacts.purged();
  const there = options.archive ? await heldBy(repo, theirs, chosen) : chosen;
  const purged = unique([
    // An empty output leaks nothing, and every silent command has it.
    ...there.filter((hash) => (!already.has(hash) || already.get(hash)?.archive) && hash !== hashOf('')),
    ...(options.archive && theirs ? await stillOnRemote(repo, store, theirs) : []),
  ]).sort();
  if (purged.length === 0) return { id: null, purged };

  // A leak must be removable whatever state the plans are in.
  const policies = (await openCase(repo, { isBrief: true }).catch(() => undefined))?.change.policies;
  const recorder = await Recorder.open(repo, store, policies, options);
  const stamped = stamp();
  const archive = options.archive ? stamped.nonce : undefined;
  const fields = {
    kind: 'purge',
    ...stamped,
    purged,
    byAge: olderThan !== undefined,
    archive,
    details: details.length > 0 ? details : undefined,
  } as const;
  const allowed = policies ? requiredSigners(signersOf(policies), { ...fields, artifacts: [] }) : [];
  if (allowed.length > 0 && options.sign !== false && !(await recorder.signsAsOneOf(allowed)))
    throw new FableError(
      'signature',
      'Policy names who may purge, and no key of theirs is set up here. A server would refuse this purge, and every later push of evidence with it.',
      'have a trusted signer purge it, then: git fable fetch (or purge it here all the same, with --no-sign)',
    );
  const made = await recorder.draft<PurgeRecord>(fields, { text, by: await userName(repo), again: fields.nonce });
  const tip = archive && (await storeTip(repo));
  if (archive && tip) await writeArchive(repo, theirs ? [tip, theirs] : [tip], archive, purged);
  await recorder.append([made]);
  return { id: idOf(made), purged };
}

async function assertUnreachable(repo: Repo): Promise<void> {
  const holders = await holdersOfPurged(repo);
  const problem = describeHolders(holders);
  if (problem)
    throw new FableError(
      'store',
      `The purge is recorded, but ${problem}.`,
      `${releaseStep(holders)}, then run the command again`,
    );
}

/** Removes artifacts from the store and its history. Every record stays, and with it every outcome. */
export async function purge(options: PurgeOptions): Promise<PurgeResult> {
  assertNotConsulted('purge');
  const { artifacts = [], olderThan, archive, push = archive } = options;
  if (archive && !olderThan)
    throw badInput('Only old artifacts can be archived.', 'git fable purge --older-than 90d --archive');
  const hasSubject = artifacts.length > 0 || olderThan !== undefined;
  if (artifacts.length > 0 && olderThan) throw badInput('Give artifacts or --older-than, not both.', USAGE);
  if (!hasSubject && !push) throw badInput('No artifact is named.', USAGE);
  const text = hasSubject
    ? checkedText(options.reason ?? (olderThan && `Older than ${olderThan.toISOString()}`), 'reason', USAGE)
    : undefined;

  return inRepo(options, async (repo) => {
    const remote = push
      ? await storeRemote(
          repo,
          await chooseRemote(repo, push === true ? undefined : push, 'push', await repo.currentBranch()),
        )
      : undefined;
    if (archive && remote?.ref !== EVIDENCE_REF)
      throw badInput(
        `An archive needs a remote that takes refs below ${ARCHIVES}, and "remoteRef" says that this one does not.`,
        'git fable purge --older-than 90d --push',
      );
    const fetchStore = async () => remote && fetchEvidence(repo, await atPushUrl(repo, remote));
    let fetched = await fetchStore();
    // An archive takes only what the remote has, so all that is due goes there first.
    if (archive && remote && !fetched?.holdsPurged && (await pushEvidence(repo, remote, { fetched })).sentRecords > 0)
      fetched = await fetchStore();
    const result =
      text === undefined ? { id: null, purged: [] } : await recordPurge(repo, options, text, fetched?.theirs);
    await finishPurges(repo);
    // The kept results of experiments have their output too.
    removeFolder(keptResultsOf(repo));
    if (remote) {
      const strays = await strayRefsWithPurged(repo, remote);
      await pushArchives(repo, remote, fetched?.theirs);
      await pushEvidence(repo, remote, { withLease: true });
      await pushHint(repo, remote);
      // git logs a pushed branch's old value.
      await finishPurges(repo);
      if (strays.length > 0) throw strayRefsFailure(remote, strays);
    }
    await assertUnreachable(repo);
    return { ...result, pushed_to: remote?.label ?? null };
  });
}
