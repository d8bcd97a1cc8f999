import { chmodSync, lstatSync, mkdtempSync, realpathSync, utimesSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, sep } from 'node:path';
import { unique } from '../../core/util/collections.js';
import { sha256 } from '../../core/util/digest.js';
import type { Repo } from '../../git/repo.js';
import { cacheFolder } from '../../process/cache-folder.js';
import { makeFolder } from '../../process/make-folder.js';
import { isInside, realPath } from '../../process/paths.js';

export const REPOSITORY_FOLDER = /^repo-[0-9a-f]{16}$/;

/** Backup programs leave out a folder that has this file. */
const CACHE_TAG =
  'Signature: 8a477f597d28d172789f06886806bc55\n# The workspaces of git fable. They are safe to delete.\n';

/**
 * The folders that can hold workspaces, the better one first. Neither is below a shared one such as /var/tmp, where
 * another user could put the node_modules or the settings that tools look for in every folder above.
 */
export function workspaceRoots(): string[] {
  return unique([cacheFolder(), ...(process.env.GIT_FABLE_CACHE ? [] : [join(homedir(), 'git-fable-workspaces')])]);
}

/** Static file servers and test runners pass over a path with such a part. */
const isHidden = (path: string): boolean => path.split(sep).some((part) => part.startsWith('.'));

function claim(root: string, repo: Repo): string | undefined {
  const folder = join(root, `repo-${sha256(repo.places.commonDir).slice(0, 16)}`);
  try {
    makeFolder(folder, 0o700);
    const stats = lstatSync(folder);
    if (!stats.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid)) return undefined;
    chmodSync(folder, 0o700);
    writeFileSync(join(folder, 'CACHEDIR.TAG'), CACHE_TAG);
    utimesSync(folder, new Date(), new Date());
    return realpathSync.native(folder);
  } catch {
    return undefined;
  }
}

/** The folder of a repository's workspaces. It is never inside the checkout, whose dependencies tools would find from there. */
export function workspacesOf(repo: Repo): string {
  const isSuitable = (root: string): boolean =>
    !(repo.places.root && isInside(repo.places.root, root)) &&
    (Boolean(process.env.GIT_FABLE_CACHE) || !isHidden(root));
  for (const root of repo.isTemporary ? [] : workspaceRoots().map(realPath).filter(isSuitable)) {
    const folder = claim(root, repo);
    if (folder) return folder;
  }
  return realpathSync.native(mkdtempSync(join(repo.scratch(), 'workspaces-')));
}

/** The folder of the results that experiments have left for later ones. */
export const keptResultsOf = (repo: Repo): string => join(workspacesOf(repo), 'results');
