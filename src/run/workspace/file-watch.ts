// What the experiments in a workspace read and change, as the times of its files show. It starts no process.

import type { Stats } from 'node:fs';
import { lstatSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../../core/util/collections.js';
import { folderOf, foldersAbove } from '../../core/util/source-text.js';

export const LONG_AGO = new Date('2001-01-01');

const statsOf = (path: string): Stats | undefined => {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    // A run has put a file in the place of a folder, or locked one.
    return undefined;
  }
};

const isUntouched = (a: Stats | undefined, b: Stats | undefined): boolean =>
  a !== undefined && a.ctimeMs === b?.ctimeMs && a.mtimeMs === b.mtimeMs && a.ino === b.ino && a.size === b.size;

/** Whether the system notes the next read of a file that was last read at some time. */
function notesRead(sample: string, lastRead: Date, written: Date): boolean {
  writeFileSync(sample, '.');
  utimesSync(sample, lastRead, written);
  const before = statsOf(sample)?.atimeMs;
  readFileSync(sample);
  const isNoted = statsOf(sample)?.atimeMs !== before;
  rmSync(sample);
  return isNoted;
}

export class FileWatch {
  readonly recordsReads: boolean;
  /** A runner that stays up does not read a file twice, so this only grows. */
  readonly read = new Set<string>();
  /** Whether the last run has made or removed a file. */
  hasLitter = false;
  /** Whether it has changed a folder's mode, or put something else in its place. */
  hasOtherFolders = false;
  /** Most systems note a read only while the last one is no later than the last write. Some want it to be earlier. */
  private readonly needsEarlierRead: boolean;
  private files = new Map<string, Stats | undefined>();
  private folders = new Map<string, Stats | undefined>();

  /** `scratch` is a folder of ours on the same file system. */
  constructor(
    private readonly root: string,
    scratch: string,
  ) {
    const sample = join(scratch, 'clock');
    this.recordsReads = notesRead(sample, LONG_AGO, new Date());
    this.needsEarlierRead = !notesRead(sample, LONG_AGO, LONG_AGO);
  }

  /** Call it before a run. A file keeps its time of change, which the caches of tools go by. */
  arm(paths: readonly string[]): void {
    const armed = (name: string): Stats | undefined => {
      const [path, stats] = [join(this.root, name), statsOf(join(this.root, name))];
      if (!stats?.isFile() || !this.recordsReads || this.read.has(name)) return stats;
      // A read in the very moment of the write would leave the time as it is.
      const isNew = Date.now() - stats.atimeMs < 100;
      if (stats.atimeMs < stats.mtimeMs && !isNew) return stats;
      if (stats.atimeMs === stats.mtimeMs && !isNew && !this.needsEarlierRead) return stats;
      utimesSync(path, LONG_AGO, stats.mtimeMs / 1000);
      return statsOf(path);
    };
    this.files = new Map(paths.map((name) => [name, armed(name)]));
    this.folders = new Map(
      unique(['', ...unique(paths.map(folderOf)).flatMap(foldersAbove)]).map((name) => [
        name,
        statsOf(join(this.root, name)),
      ]),
    );
  }

  /** Call it after a run. It gives the files that may have been changed. */
  look(): string[] {
    const folders = Array.from(this.folders, ([name, was]) => ({ was, now: statsOf(join(this.root, name)) }));
    this.hasLitter = folders.some(({ was, now }) => !isUntouched(was, now));
    this.hasOtherFolders = folders.some(({ was, now }) => was?.mode !== now?.mode || was?.ino !== now?.ino);
    return [...this.files].flatMap(([name, was]) => {
      const now = statsOf(join(this.root, name));
      if (!now?.isFile() || now.atimeMs !== was?.atimeMs) this.read.add(name);
      return isUntouched(was, now) ? [] : [name];
    });
  }
}
