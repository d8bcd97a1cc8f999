import { inRepo } from '../../change/session.js';
import { asFableError, FableError, NewerStoreError } from '../../core/model/errors.js';
import { idOf, recordId } from '../../core/model/record-ids.js';
import { describeDamage, ofKind } from '../../core/model/records.js';
import { groupBy, unique } from '../../core/util/collections.js';
import { shellWord, shortOid } from '../../core/util/phrases.js';
import { openIsomorphicReader } from '../../git/isomorphic-reader.js';
import { Objects } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { diffTrees } from '../../git/tree-diff.js';
import type { Where } from '../../process/paths.js';
import { storeTip } from '../../store/advance.js';
import { storeRoot } from '../../store/format.js';
import { EVIDENCE_REF, parseStorePath, recordPaths } from '../../store/layout.js';
import { describeHolders, holdersOfPurged, releaseStep } from '../../store/purge-holders.js';
import { earlierValues, hasAllObjects, repairLocally, type Salvage } from '../../store/repair.js';
import { isValidSignature } from '../../store/signatures.js';
import { Store } from '../../store/store.js';
import { countRecords, fileInspector } from '../../store/union.js';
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

/** Every path and hash, and every record against its paths and artifacts. */
async function readStore(objects: Objects, tip: string) {
  const files = await diffTrees(objects, undefined, await storeRoot(objects, tip, EVIDENCE_REF));
  const inspect = fileInspector(objects);
  const faults = await Promise.all(
    files.map(async ({ path, after }) => ({ path, problem: after && (await inspect(path, after)) })),
  );
  const paths = new Set(files.map(({ path }) => path));
  const folders = unique(
    [...paths]
      .filter((path) => parseStorePath(path)?.kind === 'record')
      .map((path) => path.slice(0, path.indexOf('/'))),
  );
  const { records, damage } = await (await Store.open(objects, [{ name: EVIDENCE_REF, oid: tip }])).load(folders);
  const problems = [
    ...faults.flatMap(({ path, problem }) => (problem ? [`${path} ${problem}`] : [])),
    ...damage
      .filter(({ problem }) => problem === 'misplaced')
      .map((item) => `${recordId(item.name, 'run')} ${describeDamage(item)}`),
    ...records.flatMap((stored) =>
      recordPaths(stored.name, stored.record)
        .filter((path) => !paths.has(path))
        .slice(0, 1)
        .map((path) => `${idOf(stored)} is missing from ${path}`),
    ),
    ...records.flatMap((stored) =>
      stored.purged ? [] : stored.artifactProblems.map((problem) => `${idOf(stored)}: ${problem}`),
    ),
  ];
  return { paths, records, problems };
}

async function secondReading(repo: Repo, tip: string, first: Awaited<ReturnType<typeof readStore>>): Promise<string> {
  const reader = await openIsomorphicReader(repo.places.commonDir).catch(asFableError);
  if (reader instanceof FableError) return reader.message;
  const summary = ({ paths, records, problems }: typeof first): string =>
    JSON.stringify([[...paths], records.map(({ name }) => name), problems.length]);
  const second = await readStore(new Objects(reader), tip).catch(asFableError);
  return !(second instanceof FableError) && summary(second) === summary(first) ? 'agrees' : 'disagrees';
}

async function lostRecords({ objects }: Repo, tip: string, earlier: readonly string[]): Promise<number> {
  const root = (await objects.commit(tip)).tree;
  const lost: string[] = [];
  for (const value of earlier) {
    const changes = await objects
      .commit(value)
      .then(({ tree }) => diffTrees(objects, root, tree))
      .catch(() => []);
    for (const { path, before } of changes) if (!before && path.startsWith('records/')) lost.push(path);
  }
  return countRecords(lost);
}

const REPAIR = 'git fable fsck --repair';

/** Verifies the whole local store, twice where isomorphic-git can read it. */
async function examine(repo: Repo): Promise<Omit<FsckResult, 'lost'>> {
  const nothing = { records: 0, artifacts: 0, signatures: 0, second_reading: 'there is no store to read' };
  const unreadable = ({ message }: FableError) => ({ ok: false, ...nothing, problems: [message], recovery: [REPAIR] });
  const tip = await storeTip(repo).catch(asFableError);
  if (tip instanceof FableError) return unreadable(tip);
  if (!tip) return { ok: true, ...nothing, problems: [], recovery: [] };
  const whole = await readStore(repo.objects, tip).catch(asFableError);
  if (whole instanceof NewerStoreError) throw whole;
  if (whole instanceof FableError) return unreadable(whole);

  const problems = [...whole.problems];
  if (!(await hasAllObjects(repo, tip))) problems.push("objects of the store's history are missing");
  const signatures = ofKind(whole.records, 'signature');
  for (const stored of signatures)
    if (!(await isValidSignature(repo, stored.record)))
      problems.push(`${idOf(stored)} is not a signature of its record`);
  const lost = await lostRecords(repo, tip, await earlierValues(repo));
  if (lost > 0) problems.push(`the reflog has records that the store has lost (${lost})`);
  const holders = await holdersOfPurged(repo).catch(asFableError);
  const held = holders instanceof FableError ? holders.message : describeHolders(holders);
  if (held) problems.push(held);
  const second = await secondReading(repo, tip, whole);
  if (second === 'disagrees') problems.push('isomorphic-git reads the store differently: run git fsck');
  const artifacts = [...whole.paths].filter((path) => parseStorePath(path)?.kind === 'artifact').length;
  const counts = { records: whole.records.length - signatures.length, artifacts, signatures: signatures.length };
  return {
    ok: problems.length === 0,
    ...counts,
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
