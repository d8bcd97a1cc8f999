import {
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { realPath } from '../../process/paths.js';

export interface CopyRules {
  /** The copy is given up if a file or a link holds this text. */
  forbidden?: string | undefined;
  signal?: AbortSignal | undefined;
}

async function copy(from: string, to: string, rules: CopyRules): Promise<boolean> {
  const stats = lstatSync(from);
  if (stats.isDirectory()) {
    mkdirSync(to, { recursive: true });
    for (const name of (await readdir(from)).sort())
      if (rules.signal?.aborted || !(await copy(join(from, name), join(to, name), rules))) return false;
    return true;
  }
  if (!stats.isFile() && !stats.isSymbolicLink()) return true;
  const bytes = stats.isFile() ? readFileSync(from) : readlinkSync(from, 'buffer');
  if (rules.forbidden && bytes.includes(rules.forbidden)) return false;
  if (stats.isSymbolicLink()) symlinkSync(bytes, to);
  else {
    writeFileSync(to, bytes, { mode: stats.mode, flag: 'wx' });
    utimesSync(to, stats.atime, stats.mtime);
  }
  return true;
}

/** Copies all of some paths from one workspace to another, with their times, or none. The caller can do without them. */
export async function copyFolders(
  from: string,
  to: string,
  paths: readonly string[],
  rules: CopyRules,
): Promise<boolean> {
  const copyAll = async (): Promise<boolean> => {
    for (const path of paths) {
      mkdirSync(dirname(join(to, path)), { recursive: true });
      if (!(await copy(join(from, path), join(to, path), rules))) return false;
    }
    return true;
  };
  const isFree = (path: string): boolean =>
    !lstatSync(join(to, path), { throwIfNoEntry: false }) && realPath(join(to, path)) === join(to, path);
  if (!paths.every(isFree)) return false;
  if (await copyAll().catch(() => false)) return true;
  for (const path of paths) rmSync(join(to, path), { recursive: true, force: true });
  return false;
}
