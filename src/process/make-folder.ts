import { existsSync, mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { systemCode } from '../core/model/errors.js';
import { foldersUpFrom } from './paths.js';

/** Makes a folder and those above it. Node's own `recursive` never returns where a file system refuses as /proc does. */
export function makeFolder(path: string, mode?: number): void {
  for (const folder of foldersUpFrom(resolve(path)).reverse()) {
    try {
      if (!existsSync(folder)) mkdirSync(folder, mode);
    } catch (error) {
      if (systemCode(error) !== 'EEXIST') throw error;
    }
  }
}
