// What a command reads and writes in a workspace, as the times of its files show.

import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { OUT_DIR } from '../../core/model/paths.js';
import { unique } from '../../core/util/collections.js';
import { folderOf } from '../../core/util/source-text.js';
import { MODE, type TreeEntry } from '../../git/objects.js';
import { LONG_AGO } from '../workspace/file-watch.js';

const timeOf = (path: string, kind: 'atimeMs' | 'ctimeMs'): number | undefined =>
  lstatSync(path, { throwIfNoEntry: false })?.[kind];
const wasRead = (path: string): boolean => timeOf(path, 'atimeMs') !== LONG_AGO.getTime();

export class FileUse {
  /** By the file system's own clock. */
  private readonly since: number;
  private readonly recordsReads: boolean;
  private readonly recordsListings: boolean;

  /** Every file gets a new time of change too, so that no tool's cache spares it from being read. */
  constructor(
    private readonly root: string,
    private readonly files: readonly TreeEntry[],
  ) {
    const [now, sample] = [new Date(), join(root, OUT_DIR, 'clock')];
    for (const { name, mode } of files)
      if (mode !== MODE.symlink && mode !== MODE.submodule && lstatSync(join(root, name), { throwIfNoEntry: false }))
        utimesSync(join(root, name), LONG_AGO, now);
    for (const folder of this.folders()) utimesSync(join(root, folder), LONG_AGO, now);
    writeFileSync(sample, '.');
    utimesSync(sample, LONG_AGO, now);
    this.since = timeOf(sample, 'ctimeMs') ?? 0;
    const isSet = !wasRead(sample);
    readFileSync(sample);
    this.recordsReads = isSet && wasRead(sample);
    utimesSync(dirname(sample), LONG_AGO, now);
    readdirSync(dirname(sample));
    this.recordsListings = this.recordsReads && wasRead(dirname(sample));
    rmSync(sample);
  }

  /** The tree's files that may have been read since. Where the system does not record reads, that is all of them. */
  read(countsAnyway: (path: string) => boolean): TreeEntry[] {
    return this.files.filter(({ name }) => !this.recordsReads || countsAnyway(name) || wasRead(join(this.root, name)));
  }

  /** The same for the folders whose entries may have been listed. Each is empty, or ends in a slash. */
  listed(): Set<string> {
    return new Set(this.folders().filter((folder) => !this.recordsListings || wasRead(join(this.root, folder))));
  }

  private folders(): string[] {
    return unique(this.files.map(({ name }) => folderOf(name))).filter((folder) => existsSync(join(this.root, folder)));
  }

  /** The other files that were written since, and the new folders that are empty. */
  written(isLeftOut: (path: string) => boolean): string[] {
    const own = new Set(this.files.map(({ name }) => name));
    const isNew = (path: string): boolean => (timeOf(join(this.root, path), 'ctimeMs') ?? 0) >= this.since;
    const below = (folder: string): string[] => {
      const entries = readdirSync(join(this.root, folder), { withFileTypes: true });
      if (entries.length === 0) return folder && isNew(folder) ? [folder] : [];
      return entries.flatMap((entry) => {
        const path = folder ? `${folder}/${entry.name}` : entry.name;
        if (own.has(path) || path === '.git' || isLeftOut(path)) return [];
        return entry.isDirectory() ? below(path) : isNew(path) ? [path] : [];
      });
    };
    return below('');
  }
}
