// The dependency folders outlive a run, and experiments can write to them.
import {
  constants,
  copyFileSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  type Stats,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

/** Looking at this many takes about ten milliseconds. */
const SAMPLED = 3000;
/** Tests may change these. */
const CACHE = /^(?:\.(?!bin$|pnpm$)|__pycache__$)/;

type Sample = [path: string, state: string][];

const stateOf = (stats: Stats | undefined): string =>
  !stats ? '' : stats.isFile() ? `${stats.mode} ${stats.size}` : String(stats.mode);

/** Package managers link one file into their cache and every environment, the checkout's too. A write would change them all. */
function unshare(path: string, { atime, mtime }: Stats): void {
  const copy = `${path}.git-fable`;
  copyFileSync(path, copy, constants.COPYFILE_FICLONE);
  utimesSync(copy, atime, mtime);
  renameSync(copy, path);
}

/** Gives a workspace its own copy of each file that `setup` has put in some folders, and notes what is there. */
export function adoptKeptFolders(root: string, folders: readonly string[], notePath: string): void {
  const sample: Sample = [];
  // The highest come first, because a deletion that takes a whole folder is the common accident.
  const queue = folders.map((path) => ({ path: path.replace(/\/$/, ''), isCache: false }));
  for (const { path, isCache } of queue) {
    const full = join(root, path);
    const stats = lstatSync(full, { throwIfNoEntry: false });
    if (!isCache && sample.length < SAMPLED) sample.push([path, stateOf(stats)]);
    if (stats?.isFile() && stats.nlink > 1) unshare(full, stats);
    for (const name of stats?.isDirectory() ? readdirSync(full) : [])
      queue.push({ path: join(path, name), isCache: isCache || CACHE.test(name) });
  }
  writeFileSync(notePath, JSON.stringify(sample));
}

export function areKeptFoldersIntact(root: string, notePath: string): boolean {
  try {
    const sample: Sample = JSON.parse(readFileSync(notePath, 'utf8'));
    return sample.every(([path, state]) => stateOf(lstatSync(join(root, path), { throwIfNoEntry: false })) === state);
  } catch {
    return false;
  }
}
