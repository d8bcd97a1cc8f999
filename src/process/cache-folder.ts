import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

// The launcher loads only this module.
export { makeFolder } from './make-folder.js';

/** It holds the workspaces, and the launcher's bytecode. Deleting it loses nothing. */
export function cacheFolder(): string {
  const { GIT_FABLE_CACHE, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (GIT_FABLE_CACHE) return resolve(GIT_FABLE_CACHE);
  const own =
    process.platform === 'darwin' ? join(homedir(), 'Library', 'Caches') : (LOCALAPPDATA ?? join(homedir(), '.cache'));
  return join(XDG_CACHE_HOME || own, 'git-fable');
}
