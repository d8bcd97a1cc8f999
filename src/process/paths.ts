import { isAbsolute, relative, resolve } from 'node:path';

export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return !/^\.\.(?:[\\/]|$)/.test(steps) && !isAbsolute(steps);
}

export interface Where {
  /** Any folder of the repository. Default: the process's. */
  cwd?: string | undefined;
}

export function cwdOf({ cwd }: Where): string {
  return resolve(cwd ?? '.');
}
