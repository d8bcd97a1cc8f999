// The dependency folders outlive a run, and experiments can write to them.
import { createHash, type Hash } from 'node:crypto';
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

interface Note {
  folders: readonly string[];
  sample: Sample;
  /** Of the name, mode, size and time of all that is in them. */
  digest: string;
}

/** The highest come first, because a deletion that takes a whole folder is the common accident. */
function* entriesIn(
  root: string,
  folders: readonly string[],
  withCaches: boolean,
): Generator<[path: string, stats: Stats | undefined]> {
  const queue = folders.map((path) => path.replace(/\/$/, ''));
  for (const path of queue) {
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    yield [path, stats];
    for (const name of stats?.isDirectory() ? readdirSync(join(root, path)).sort() : [])
      if (withCaches || !CACHE.test(name)) queue.push(join(path, name));
  }
}

function noteOf(root: string, folders: readonly string[]): Note {
  const [sample, hash]: [Sample, Hash] = [[], createHash('sha256')];
  for (const [path, stats] of entriesIn(root, folders, false)) {
    if (sample.length < SAMPLED) sample.push([path, stateOf(stats)]);
    hash.update(`${path}\0${stateOf(stats)} ${stats?.isFile() && Math.floor(stats.mtimeMs)}\0`);
  }
  return { folders, sample, digest: hash.digest('hex') };
}

/** Gives a workspace its own copy of each file that `setup` has put in some folders, and notes what is there. */
export function adoptKeptFolders(root: string, folders: readonly string[], notePath: string): void {
  for (const [path, stats] of entriesIn(root, folders, true))
    if (stats?.isFile() && stats.nlink > 1) unshare(join(root, path), stats);
  writeFileSync(notePath, JSON.stringify(noteOf(root, folders)));
}

/** A sample serves between experiments. An edit that an earlier `verify` left behind must be found wherever it is. */
export function areKeptFoldersIntact(root: string, notePath: string, depth: 'sample' | 'all'): boolean {
  try {
    const { folders, sample, digest }: Note = JSON.parse(readFileSync(notePath, 'utf8'));
    return depth === 'all'
      ? noteOf(root, folders).digest === digest
      : sample.every(([path, state]) => stateOf(lstatSync(join(root, path), { throwIfNoEntry: false })) === state);
  } catch {
    return false;
  }
}
