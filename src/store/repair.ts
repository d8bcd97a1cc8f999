import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { asFableError, FableError, NewerStoreError } from '../core/model/errors.js';
import { unique } from '../core/util/collections.js';
import { writeCommit } from '../git/fast-import.js';
import { LITTLE_MEMORY, withConfig } from '../git/git.js';
import type { TreeEntry } from '../git/objects.js';
import { MODE } from '../git/objects.js';
import { deleteRefs, listRefs, reflogValues } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { diffTrees } from '../git/tree-diff.js';
import { writeOutput } from '../process/write-file.js';
import { advanceStore, storeTip } from './advance.js';
import { contentsOf } from './append.js';
import { decodeRecord } from './decode.js';
import { storeRoot } from './format.js';
import { EVIDENCE_REF, FORMAT_PATH, isTrackingRef, parseStorePath, recordPaths } from './layout.js';
import { fileInspector, finishPurges, unionInto } from './union.js';

const REFLOG_DEPTH = 50;

export function earlierValues(repo: Repo): Promise<string[]> {
  return reflogValues(repo.git, EVIDENCE_REF, REFLOG_DEPTH);
}

/** Whether git has every object of a commit and of its history. Without one, it can neither push nor collect. */
export async function hasAllObjects(repo: Repo, commit: string, whole?: string): Promise<boolean> {
  return (
    await repo.git.attempt(
      withConfig(LITTLE_MEMORY, 'rev-list', '--objects', '--quiet', commit, ...(whole ? [`^${whole}`] : []), '--'),
    )
  ).ok;
}

async function isWholeStore(repo: Repo, commit: string): Promise<boolean> {
  const root = await storeRoot(repo.objects, commit, EVIDENCE_REF).catch(asFableError);
  if (root instanceof NewerStoreError) throw root;
  return !(root instanceof FableError) && hasAllObjects(repo, commit);
}

/** A crash can leave the ref's file empty, or lose it. git then neither reads nor updates it, nor shows its reflog. */
function restoreRefFile({ places }: Repo): void {
  const [file, log] = [join(places.commonDir, EVIDENCE_REF), join(places.commonDir, 'logs', EVIDENCE_REF)];
  const last = existsSync(log) && [...readFileSync(log, 'latin1').matchAll(/^[0-9a-f]+ ([0-9a-f]+) /gm)].at(-1)?.[1];
  if (last) writeOutput(undefined, file, `${last}\n`);
  else rmSync(file, { force: true });
}

/** git does not fetch or write an object while it has a file for it, however damaged. */
async function setCorruptObjectsAside({ objects, places }: Repo, commits: readonly string[]): Promise<void> {
  const seen = new Set<string>();
  const visit = async (oid: string, type: 'commit' | 'tree' | 'blob'): Promise<void> => {
    if (seen.has(oid)) return;
    seen.add(oid);
    const file = join(places.objectsDir, oid.slice(0, 2), oid.slice(2));
    if (type === 'blob' && !existsSync(file)) return;
    if (!(await objects.reader.read(oid, 0))) {
      if (existsSync(file)) renameSync(file, join(places.commonDir, `corrupt-object-${oid}`));
    } else if (type === 'commit') {
      const tree = (await objects.commitIfAny(oid))?.tree;
      if (tree) await visit(tree, 'tree');
    } else if (type === 'tree') {
      const entries = [...(await objects.tree(oid)).values()];
      await Promise.all(entries.map((entry) => visit(entry.oid, entry.mode === MODE.tree ? 'tree' : 'blob')));
    }
  };
  for (const commit of commits) await visit(commit, 'commit');
}

/** What was found of some stores that have lost objects. */
export interface Salvage {
  /** The damaged tip, if not even its list of files could be read. */
  unreadTip?: string | undefined;
  /** The paths of records whose bytes are gone. */
  missing: string[];
}

/** The intact files that some commits add to a tree, from whichever folders can still be read. */
async function salvage({ objects }: Repo, commits: readonly string[], root: string | undefined) {
  const inspect = fileInspector(objects);
  const found = { files: new Map<string, string>(), missing: [] as string[], unread: new Set<string>() };
  for (const commit of commits) {
    const unread = (): Map<string, TreeEntry> => {
      found.unread.add(commit);
      return new Map();
    };
    const tree = (await objects.commitIfAny(commit))?.tree;
    if (!tree) unread();
    const readable = { tree: (oid: string) => objects.tree(oid).catch(unread) };
    for (const { path, before, after } of await diffTrees(readable, root, tree ?? root)) {
      const file = parseStorePath(path);
      if (!file || !after || before || found.files.has(path)) continue;
      if (await inspect(path, after)) found.missing.push(path);
      else if (file.kind === 'artifact') found.files.set(path, after.oid);
      else {
        // One copy says where the others belong, though their folders may be gone.
        const bytes = (await objects.reader.read(after.oid))?.bytes;
        const record = bytes && decodeRecord(bytes);
        for (const each of record ? recordPaths(file.sha256, record) : [path]) found.files.set(each, after.oid);
      }
    }
  }
  return found;
}

/** Builds the store again on its newest whole state, with all that is left of the later ones. */
async function rebuild(repo: Repo, tip: string, others: readonly string[]): Promise<Salvage> {
  const broken = [tip];
  let base: string | undefined;
  for (const value of unique(others).filter((other) => other !== tip)) {
    if (await isWholeStore(repo, value)) base = value;
    if (base) break;
    broken.push(value);
  }
  const { files, missing, unread } = await salvage(repo, broken, base && (await repo.objects.commit(base)).tree);
  const empty = contentsOf(repo, []);
  await advanceStore(repo, 'Repair', async (seen) => {
    if (seen !== tip) throw new FableError('store', 'The store changed during the repair.', 'git fable fsck --repair');
    const contents = { blobs: empty.blobs, files: new Map([...empty.files, ...files]) };
    return writeCommit(repo.git, { message: 'Repair the evidence', parents: base ? [base] : [], ...contents });
  });
  return { unreadTip: unread.has(tip) ? tip : undefined, missing };
}

async function dropStrayFiles(repo: Repo): Promise<void> {
  await advanceStore(repo, 'Repair', async (tip = '') => {
    const files = await diffTrees(repo.objects, undefined, await storeRoot(repo.objects, tip, EVIDENCE_REF));
    const removed = files.map(({ path }) => path).filter((path) => path !== FORMAT_PATH && !parseStorePath(path));
    return removed.length === 0
      ? tip
      : writeCommit(repo.git, { message: 'Repair the evidence', parents: [tip], removed });
  });
}

/** Restores all that this clone still has anywhere. It returns a salvage if the store had to be built again. */
export async function repairLocally(repo: Repo): Promise<Salvage | undefined> {
  const { git } = repo;
  const tip = await storeTip(repo).catch((error: unknown) => {
    if (asFableError(error).code !== 'store') throw error;
    restoreRefFile(repo);
    return storeTip(repo);
  });
  if (!tip) return undefined;
  const tracking = (await listRefs(git, ['refs/fable/'])).filter(({ name }) => isTrackingRef(name));
  const values = unique([...(await earlierValues(repo)), ...tracking.map(({ oid }) => oid)]);
  await setCorruptObjectsAside(repo, [tip, ...values]);
  const salvaged = (await isWholeStore(repo, tip)) ? undefined : await rebuild(repo, tip, values);

  for (const { name, oid } of tracking) if (!(await isWholeStore(repo, oid))) await deleteRefs(git, [name]);
  for (const value of values) {
    // A union may take the value as a parent, and with it any hole in its history.
    if (await hasAllObjects(repo, value, await storeTip(repo)))
      await unionInto(repo, value, 'the reflog').catch(asFableError);
  }
  // An entry that names a lost object stops git gc.
  const keepAllElse = ['--expire=never', '--expire-unreachable=never'];
  if (salvaged) await git.attempt(['reflog', 'expire', '--stale-fix', ...keepAllElse, EVIDENCE_REF]);
  await dropStrayFiles(repo);
  await finishPurges(repo);
  return salvaged;
}
