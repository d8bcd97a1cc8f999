import { inRepo } from '../../change/session.js';
import { asFableError, FableError, NewerStoreError } from '../../core/model/errors.js';
import { idOf, recordId } from '../../core/model/record-ids.js';
import { describeDamage, ofKind } from '../../core/model/records.js';
import { unique } from '../../core/util/collections.js';
import { writeCommit } from '../../git/fast-import.js';
import { openIsomorphicReader } from '../../git/isomorphic-reader.js';
import { Objects } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { diffTrees } from '../../git/tree-diff.js';
import type { Where } from '../../process/paths.js';
import { advanceStore, storeTip } from '../../store/advance.js';
import { storeRoot } from '../../store/format.js';
import { EVIDENCE_REF, FORMAT_PATH, parseStorePath, recordPaths } from '../../store/layout.js';
import { isValidSignature } from '../../store/signatures.js';
import { Store } from '../../store/store.js';
import { countRecords, fileInspector, unionInto } from '../../store/union.js';

export interface FsckResult {
  ok: boolean;
  records: number;
  artifacts: number;
  signatures: number;
  /** `agrees`, `disagrees`, or why isomorphic-git could not read the store. */
  second_reading: string;
  problems: string[];
  recovery: string[];
}

/** How far back the reflog is searched for what the store has lost. */
const REFLOG_DEPTH = 50;

async function earlierValues(repo: Repo): Promise<string[]> {
  const values = await repo.git.textIfAny([
    'rev-list',
    '--walk-reflogs',
    `--max-count=${REFLOG_DEPTH}`,
    EVIDENCE_REF,
    '--',
  ]);
  return unique(values?.split('\n').filter(Boolean) ?? []);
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

/** Restores all valid files from the reflog, and drops files that are neither records nor artifacts. */
async function repair(repo: Repo): Promise<void> {
  for (const value of await earlierValues(repo)) await unionInto(repo, value, 'the reflog').catch(asFableError);
  await advanceStore(repo, 'Repair', async (tip = '') => {
    const files = await diffTrees(repo.objects, undefined, await storeRoot(repo.objects, tip, EVIDENCE_REF));
    const removed = files.map(({ path }) => path).filter((path) => path !== FORMAT_PATH && !parseStorePath(path));
    return removed.length === 0
      ? tip
      : writeCommit(repo.git, { message: 'Repair', parents: [tip], removed, blobs: [], files: new Map() });
  });
}

const RECOVERY = [
  'git fable fsck --repair restores what the reflog has',
  'git fable fetch restores what a remote has',
  `where the ref itself is wrong: git reflog ${EVIDENCE_REF}, then git update-ref ${EVIDENCE_REF} <a good value>`,
];

/** Verifies the whole local store, twice where isomorphic-git can read it. */
export function fsck(options: Where & { repair?: boolean | undefined } = {}): Promise<FsckResult> {
  return inRepo(options, async (repo) => {
    if (options.repair && (await storeTip(repo))) await repair(repo);
    const tip = await storeTip(repo);
    const nothing = { records: 0, artifacts: 0, signatures: 0, second_reading: 'there is no store to read' };
    if (!tip) return { ok: true, ...nothing, problems: [], recovery: [] };
    const whole = await readStore(repo.objects, tip).catch(asFableError);
    if (whole instanceof NewerStoreError) throw whole;
    if (whole instanceof FableError) return { ok: false, ...nothing, problems: [whole.message], recovery: RECOVERY };

    const problems = [...whole.problems];
    const signatures = ofKind(whole.records, 'signature');
    for (const stored of signatures)
      if (!(await isValidSignature(repo, stored.record)))
        problems.push(`${idOf(stored)} is not a signature of its record`);
    const lost = await lostRecords(repo, tip, await earlierValues(repo));
    if (lost > 0) problems.push(`the reflog has records that the store has lost (${lost})`);
    const second = await secondReading(repo, tip, whole);
    if (second === 'disagrees') problems.push('isomorphic-git reads the store differently: run git fsck');
    const artifacts = [...whole.paths].filter((path) => parseStorePath(path)?.kind === 'artifact').length;
    const counts = { records: whole.records.length - signatures.length, artifacts, signatures: signatures.length };
    return {
      ok: problems.length === 0,
      ...counts,
      second_reading: second,
      problems,
      recovery: problems.length > 0 ? RECOVERY : [],
    };
  });
}
