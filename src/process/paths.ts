import { type Dirent, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';

export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return !/^\.\.(?:[\\/]|$)/.test(steps) && !isAbsolute(steps);
}

/** Where a path really is, as far as it exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** A folder, and each one above it. */
export function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

/** What a folder holds; nothing where it cannot be listed. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

export interface Where {
  /** Any folder of the repository. Default: the process's. */
  cwd?: string | undefined;
}

export function cwdOf({ cwd }: Where): string {
  return resolve(cwd ?? '.');
}
