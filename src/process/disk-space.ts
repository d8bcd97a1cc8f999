import { statfsSync } from 'node:fs';
import { FableError } from '../core/model/errors.js';
import { MIB } from '../core/util/limits.js';

const SAYS_FULL = /ENOSPC|no space left on device|not enough space on the disk/i;

/** A program that hits a full disk removes what it was writing, so some room can be free again afterwards. */
const [NO_ROOM, LITTLE_ROOM] = [MIB / 16, 512 * MIB];

/** The first of some folders whose disk is full, going by its free room and by what a failed program said. */
export function fullDisk(folders: readonly string[], said: string): string | undefined {
  const least = SAYS_FULL.test(said) ? LITTLE_ROOM : NO_ROOM;
  return folders.find((folder) => {
    try {
      const { bavail, bsize, blocks, files, ffree } = statfsSync(folder);
      return (blocks > 0 && bavail * bsize < least) || (files > 0 && ffree === 0);
    } catch {
      return false;
    }
  });
}

export function fullDiskError(folder: string): FableError {
  return new FableError(
    'system',
    `The disk that holds ${folder} is full.`,
    'free some disk space, or set GIT_FABLE_CACHE and TMPDIR to folders on another disk, then run the command again',
  );
}
