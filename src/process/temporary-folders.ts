import { lstatSync, mkdtempSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isAlive } from './ancestors.js';
import { removeFolder } from './remove-folder.js';

/** Containers can share a temporary folder, and a process id says nothing across them. So age counts too. */
const ABANDONED_MS = 24 * 3600 * 1000;

/** A private folder, with its owner's process id in its name. */
export function makeTemporaryFolder(): string {
  return mkdtempSync(join(tmpdir(), `git-fable-${process.pid}-`));
}

/** Removes the temporary folders that killed commands have left. */
export function removeAbandonedFolders(): void {
  for (const name of readdirSync(tmpdir())) {
    const pid = /^git-fable-(\d+)-[A-Za-z0-9]{6}$/.exec(name)?.[1];
    const stats = pid === undefined ? undefined : lstatSync(join(tmpdir(), name), { throwIfNoEntry: false });
    const isOurs = stats?.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid);
    if (stats && isOurs && Date.now() - stats.mtimeMs > ABANDONED_MS && !isAlive(Number(pid)))
      removeFolder(join(tmpdir(), name));
  }
}
