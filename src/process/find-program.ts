import { accessSync, constants, statSync } from 'node:fs';
import { SYSTEM } from './systems.js';

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findProgram(name: string, path = process.env.PATH ?? ''): string | undefined {
  return SYSTEM.programPaths(name, path).find(isExecutable);
}
