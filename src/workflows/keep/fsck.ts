import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { inRepo } from '../../change/session.js';
import { asFableError, FableError, NewerStoreError } from '../../core/model/errors.js';
import { groupBy } from '../../core/util/collections.js';
import { sha256 } from '../../core/util/digest.js';
import { LIMITS } from '../../core/util/limits.js';
import { byteSize, shellWord, shortOid } from '../../core/util/phrases.js';
import { openIsomorphicReader } from '../../git/isomorphic-reader.js';
import { Objects } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { diffTrees } from '../../git/tree-diff.js';
import type { Where } from '../../process/paths.js';
import { storeTip } from '../../store/advance.js';
import { type Audit, auditStore } from '../../store/audit.js';
import { storeRoot } from '../../store/format.js';
import { EVIDENCE_REF, parseStorePath } from '../../store/layout.js';
import {
  describeHolders,
  hasUnappliedPurge,
  holdersOfPurged,
  releaseStep,
  UNAPPLIED_PURGE,
} from '../../store/purge-holders.js';
import { earlierValues, hasAllObjects, repairLocally, type Salvage } from '../../store/repair.js';
import { isValidSignature } from '../../store/signatures.js';
import { Store } from '../../store/store.js';
import { countRecords } from '../../store/union.js';
import { fetchEvidence } from '../../sync/fetch.js';
import { remoteAt } from '../../sync/remote.js';

export interface FsckResult {
  ok: boolean;
  records: number;
  artifacts: number;
  signatures: number;
  /** `agrees`, `disagrees`, or why isomorphic-git could not read the store. */
  second_reading: string;
  problems: string[];
  recovery: string[];
  /** What a repair could not bring back. */
  lost: string[];
}

/** isomorphic-git holds every pack that it reads from in memory. */
const MOST_PACKED_BYTES = 80_000_000;

function packedBytes({ places }: Repo): number {
  const folder = join(places.objectsDir, 'pack');
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.reduce((sum, name) => sum + (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0), 0);
}

/** Whether another implementation of git finds the same bytes at a sample of the paths. */
async function secondReading(repo: Repo, tip: string, { sample }: Audit): Promise<string> {
  if (packedBytes(repo) > MOST_PACKED_BYTES)
    return `not made, because the repository's packs are larger than ${byteSize(MOST_PACKED_BYTES)}`;
  const reader = await openIsomorphicReader(repo.places.commonDir).catch(asFableError);
  if (reader instanceof FableError) return reader.message;
  const objects = new Objects(reader);
  const agrees = async (): Promise<boolean> => {
    const root = await storeRoot(objects, tip, EVIDENCE_REF);
    for (const [path, hash] of sample) {
      const entry = await objects.entryAt(root, path);
      if (!entry || sha256(await objects.blob(entry.oid, LIMITS.recordBytes)) !== hash) return false;
    }
    return true;
  };
  return (await agrees().catch(() => false)) ? 'agrees' : 'disagrees';
}

async function lostRecords({ objects }: Repo, tip: string, earlier: readonly string[]): Promise<number> {
  const recordsAt = async (commit: string): Promise<string | undefined> =>
    (await objects.entryAt((await objects.commit(commit)).tree, 'records'))?.oid;
  const now = await recordsAt(tip);
  const lost = new Set<string>();
  for (const value of earlier) {
    const changes = await recordsAt(value)
      .then((then) => (then ? diffTrees(objects, now, then) : []))
      .catch(() => []);
    for (const { path, before } of changes) if (!before) lost.add(`records/${path}`);
  }
  return countRecords(lost);
}

const REPAIR = 'git fable fsck --repair';

/** Verifies the whole local store. */
async function examine(repo: Repo): Promise<Omit<FsckResult, 'lost'>> {
  const nothing = { records: 0, artifacts: 0, signatures: 0, second_reading: 'there is no store to read' };
  const unreadable = ({ message }: FableError) => ({ ok: false, ...nothing, problems: [message], recovery: [REPAIR] });
  const tip = await storeTip(repo).catch(asFableError);
  if (tip instanceof FableError) return unreadable(tip);
  if (!tip) return { ok: true, ...nothing, problems: [], recovery: [] };
  const unsigned: string[] = [];
  const whole = await auditStore(repo.objects, tip, async (id, record) => {
    if (!(await isValidSignature(repo, record))) unsigned.push(`${id} is not a signature of its record`);
  }).catch(asFableError);
  if (whole instanceof NewerStoreError) throw whole;
  if (whole instanceof FableError) return unreadable(whole);

  const problems = [...whole.problems.sort(), ...unsigned];
  if (!(await hasAllObjects(repo, tip))) problems.push("objects of the store's history are missing");
  const lost = await lostRecords(repo, tip, await earlierValues(repo));
  if (lost > 0) problems.push(`the reflog has records that the store has lost (${lost})`);
  const holders = await holdersOfPurged(repo).catch(asFableError);
  const held = holders instanceof FableError ? holders.message : describeHolders(holders);
  if (held) problems.push(held);
  // A ref that cannot be read is a problem of its own.
  if (await hasUnappliedPurge(repo).catch(() => false)) problems.push(UNAPPLIED_PURGE);
  const second = await secondReading(repo, tip, whole);
  if (second === 'disagrees') problems.push('isomorphic-git reads the store differently: run git fsck');
  const { records, artifacts, signatures } = whole;
  return {
    ok: problems.length === 0,
    records,
    artifacts,
    signatures,
    second_reading: second,
    problems,
    recovery: problems.length > 0 ? [REPAIR] : [],
  };
}

/** Returns why any remote could not be read. */
async function fetchFromAll(repo: Repo): Promise<string[]> {
  const failures: string[] = [];
  for (const name of await repo.remoteNames()) {
    const fetched = await fetchEvidence(repo, await remoteAt(repo, name, name)).catch(asFableError);
    if (fetched instanceof FableError)
      failures.push(`git fable fetch ${shellWord(name)}, which failed: ${fetched.message}`);
  }
  return failures;
}

async function stillLost(repo: Repo, { unreadTip, missing }: Salvage): Promise<string[]> {
  const store = await Store.open(repo.objects);
  const lost: string[] = [];
  for (const [name, paths] of groupBy(missing, (path) => parseStorePath(path)?.sha256 ?? '')) {
    if (paths[0]?.startsWith('artifacts/') || (await store.recordNamed(name))) continue;
    const isFailure = paths.some((path) => path.startsWith('failures/'));
    lost.push(`the record ${name.slice(0, 10)}${isFailure ? ', a failed run' : ''}`);
  }
  if (unreadTip && !(await hasAllObjects(repo, unreadTip)))
    lost.push(`any record that only the unreadable part of ${shortOid(unreadTip)} had`);
  return lost;
}

/** What is left to the user once a repair has been tried. */
async function stepsByHand(repo: Repo): Promise<string[]> {
  const holders = await holdersOfPurged(repo).catch(asFableError);
  if (!(holders instanceof FableError) && describeHolders(holders)) return [releaseStep(holders)];
  return [
    'git fable fetch <path or URL of a clone that has an intact copy>',
    'for a record whose artifact is lost for good: git fable purge <id> --reason "It is lost"',
  ];
}

export function fsck(options: Where & { repair?: boolean | undefined } = {}): Promise<FsckResult> {
  return inRepo(options, async (repo) => {
    const salvage = options.repair ? await repairLocally(repo) : undefined;
    const first = await examine(repo);
    if (!options.repair || (first.ok && !salvage)) return { ...first, lost: [] };
    const failures = await fetchFromAll(repo);
    const result = await examine(repo);
    return {
      ...result,
      recovery: [...failures, ...(result.ok ? [] : await stepsByHand(repo))],
      lost: salvage ? await stillLost(repo, salvage) : [],
    };
  });
}
