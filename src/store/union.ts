import { writeCommit } from '../git/fast-import.js';
import { isAncestor } from '../git/history.js';
import { MODE, type Objects, type TreeEntry } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { diffTrees, type FileChange } from '../git/tree-diff.js';
import { unique } from '../model/collections.js';
import { sha256 } from '../model/digest.js';
import { LIMITS } from '../model/limits.js';
import { clip } from '../model/phrases.js';
import { advanceStore } from './advance.js';
import { isWellFormed } from './decode.js';
import { malformedStore, storeRoot } from './format.js';
import { EVIDENCE_REF, FORMAT_PATH, parseStorePath } from './layout.js';

/** Says what is wrong with a file of a store, reading each blob once. */
function fileInspector(objects: Objects): (path: string, entry: TreeEntry) => Promise<string | undefined> {
  const verdicts = new Map<string, Promise<string | undefined>>();
  return async (path, { mode, oid }) => {
    if (path === FORMAT_PATH) return undefined;
    const expected = parseStorePath(path);
    if (!expected || mode !== MODE.file) return 'has no place in a store';
    const key = `${oid} ${expected.kind} ${expected.sha256}`;
    if (!verdicts.has(key)) {
      const limit = expected.kind === 'record' ? LIMITS.recordBytes : LIMITS.artifactBytes;
      const verdict = objects.reader.read(oid, limit).then((blob) => {
        if (blob?.type !== 'blob') return 'cannot be read';
        if (blob.size > limit) return 'is too large';
        if (sha256(blob.bytes) !== expected.sha256) return 'does not match its name';
        return expected.kind === 'record' && !isWellFormed(blob.bytes) ? 'is not a record' : undefined;
      });
      verdicts.set(key, verdict);
    }
    return verdicts.get(key);
  };
}

export interface Difference {
  /** Sound files that the other side lacks, or has damaged: blob ids by path. */
  gains: Map<string, string>;
  /** Whether the other side has anything that this one would lose or spoil by standing in for it. */
  lacksSomething: boolean;
  /** Paths that are damaged here and that the other side has a copy of. */
  damaged: string[];
}

/** What the store at `source` adds to the one at `other`. It refuses a source that would add anything unsound. */
export async function examine(
  objects: Objects,
  source: { commit: string; where: string },
  other: { commit: string; where: string } | undefined,
): Promise<Difference> {
  const [sourceRoot, otherRoot] = await Promise.all([
    storeRoot(objects, source.commit, source.where),
    other && storeRoot(objects, other.commit, other.where),
  ]);
  const inspect = fileInspector(objects);
  const difference: Difference = { gains: new Map(), lacksSomething: false, damaged: [] };
  const consider = async ({ path, before, after }: FileChange): Promise<void> => {
    const problem = after && (await inspect(path, after));
    if (problem && !before) throw malformedStore(source.where, `"${clip(path, 200)}" ${problem}`);
    if (problem) difference.damaged.push(path);
    if (after && !problem) difference.gains.set(path, after.oid);
    else difference.lacksSomething = true;
  };
  await Promise.all((await diffTrees(objects, otherRoot, sourceRoot)).map(consider));
  return difference;
}

export function countRecords(paths: Iterable<string>): number {
  return unique([...paths].map(parseStorePath).flatMap((file) => (file?.kind === 'record' ? [file.sha256] : [])))
    .length;
}

export interface Union {
  tip: string;
  addedRecords: number;
  damaged: string[];
}

/** Adds to the local store all that another one has. Nothing is ever taken away: git's own merge would pass deletions on. */
export async function unionInto(repo: Repo, theirs: string, where: string): Promise<Union> {
  const { git, objects } = repo;
  let last: Difference | undefined;
  const tip = await advanceStore(repo, 'Union', async (ours) => {
    last = await examine(objects, { commit: theirs, where }, ours ? { commit: ours, where: EVIDENCE_REF } : undefined);
    if (!ours) return theirs;
    // Their commit must end up in our history, or a push to them would need force.
    const contained = await isAncestor(git, theirs, ours);
    if (contained && last.gains.size === 0) return ours;
    if (!last.lacksSomething && (await isAncestor(git, ours, theirs))) return theirs;
    return writeCommit(git, {
      message: 'Union',
      parents: contained ? [ours] : [ours, theirs],
      blobs: [],
      files: last.gains,
    });
  });
  return { tip, addedRecords: countRecords(last?.gains.keys() ?? []), damaged: last?.damaged ?? [] };
}
