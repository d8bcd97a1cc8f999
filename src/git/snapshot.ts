import { copyFileSync, existsSync, mkdtempSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { badInput } from '../core/model/errors.js';
import { OUT_DIR } from '../core/model/paths.js';
import { detachedEnvironment } from './environment.js';
import { type Git, gitFailure, withConfig } from './git.js';
import { scanIndex } from './index-scan.js';
import { emptyTreeId, MODE } from './objects.js';
import { Repo, using } from './repo.js';

/** `keep` leaves the snapshot's objects in the repository, unreferenced; `discard` writes nothing there. */
export type Retention = 'keep' | 'discard';

// Settings that let git overlook an edit, or write beside the index.
export const THOROUGH = {
  'core.fsmonitor': 'false',
  'core.untrackedCache': 'false',
  'core.ignoreStat': 'false',
  'core.trustctime': 'true',
  'core.checkStat': 'default',
  'core.splitIndex': 'false',
  'core.safecrlf': 'false',
  'core.hooksPath': '/dev/null',
  // From git 2.54 a hook can also come from the config.
  'hook.post-index-change.enabled': 'false',
};
const STATUS = ['status', '--porcelain=v1', '-z', '--untracked-files=all', '--no-renames', '--ignore-submodules=none'];

// Paths are held as latin1, so that names in any encoding go back to git byte for byte.
const asBytes = (text: string): Buffer => Buffer.from(text, 'latin1');
const pathList = (paths: readonly string[]): Buffer => asBytes(paths.map((path) => `${path}\0`).join(''));

/** git rereads files as new as the index. A copy with a later time would hide an edit made in that instant. */
export function copyIndex(from: string, to: string): void {
  const seconds = Math.floor(statSync(from).mtimeMs / 1000);
  copyFileSync(from, to);
  utimesSync(to, seconds, seconds);
}

/** A git that works on a copy of the index. */
function onIndexCopy(repo: Repo, retention: Retention): Git {
  const { indexPath } = repo.places;
  const copy = join(mkdtempSync(join(repo.scratch(), 'index-')), 'index');
  if (existsSync(indexPath)) copyIndex(indexPath, copy);
  return (retention === 'keep' ? repo.git : repo.scratchGit()).with({ GIT_INDEX_FILE: copy });
}

/** What stands for a repository inside this one: its HEAD or, when it has uncommitted work, the tree of that work. */
async function nestedState(directory: string, retention: Retention): Promise<string | undefined> {
  const nested = existsSync(join(directory, '.git')) ? await Repo.find(directory, detachedEnvironment()) : undefined;
  if (!nested) return undefined;
  return using(nested, async () => {
    if (nested.places.root !== directory) return undefined;
    const [head, tree] = await Promise.all([nested.objects.commitIfAny('HEAD'), snapshotDisk(nested, retention)]);
    return head && (tree ?? head.tree) === head.tree ? head.oid : (tree ?? emptyTreeId(nested.places.oidLength));
  });
}

/** The tree of what is on disk, ignored files aside; undefined when that is HEAD's. The user's index is not touched. */
export async function snapshotDisk(repo: Repo, retention: Retention): Promise<string | undefined> {
  const { root } = repo;
  const [status, index] = await Promise.all([
    repo.git.fields(withConfig(THOROUGH, ...STATUS), 'latin1'),
    scanIndex(repo),
  ]);
  const lines = status.filter((line) => !line.startsWith(`?? ${OUT_DIR}/`));
  const differing = lines.filter((line) => line[1] !== ' ').map((line) => line.slice(3));

  // Submodules are always looked into: an edit can hide there as it can here.
  const nestedPaths = [
    ...index.submodules.keys(),
    ...differing.filter((path) => path.endsWith('/')).map((path) => path.slice(0, -1)),
  ];
  const links = new Map<string, string>();
  for (const path of nestedPaths) {
    const state = await nestedState(join(root, asBytes(path).toString()), retention);
    if (state) links.set(path, state.padEnd(repo.places.oidLength, '0').slice(0, repo.places.oidLength));
  }
  const linksMoved = [...links].some(([path, oid]) => index.submodules.get(path) !== oid);
  if (lines.length === 0 && index.hidden.length === 0 && !linksMoved) return undefined;

  const git = onIndexCopy(repo, retention);
  const updateIndex = (flags: string[], input: Buffer): Promise<unknown> | undefined =>
    input.length === 0 ? undefined : git.bytes(withConfig(THOROUGH, 'update-index', '-z', ...flags), input);
  await updateIndex(['--no-assume-unchanged', '--stdin'], pathList(index.hidden));
  await updateIndex(['--no-skip-worktree', '--stdin'], pathList(index.hidden));
  // Removals go first: a file may have taken a folder's place.
  const removed = new Set(
    lines.filter((line) => line.startsWith(' D') || /^[AMT]D/.test(line)).map((line) => line.slice(3)),
  );
  await updateIndex(['--force-remove', '--stdin'], pathList([...removed]));
  const present = [...differing, ...index.hidden].filter(
    (path) => !removed.has(path) && !path.endsWith('/') && !links.has(path),
  );
  await updateIndex(['--add', '--remove', '--replace', '--stdin'], pathList(present));
  await updateIndex(
    ['--replace', '--index-info'],
    pathList([...links].map(([path, oid]) => `${MODE.submodule} ${oid}\t${path}`)),
  );
  return git.text(withConfig(THOROUGH, 'write-tree'));
}

/** The tree that `git commit` would record now. */
export async function snapshotIndex(repo: Repo, retention: Retention): Promise<string> {
  const args = withConfig(THOROUGH, 'write-tree');
  const result = await onIndexCopy(repo, retention).attempt(args);
  if (result.ok) return result.stdout.toString().trim();
  if (!/unmerged/.test(result.stderr)) throw gitFailure(args, result.stderr);
  throw badInput('The index has unresolved conflicts.', 'resolve them, and mark each with: git add <file>');
}
