import { existsSync, lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Repo } from '../../git/repo.js';
import { removeAbandonedRefs } from '../../git/temporary-refs.js';
import { checkoutRoots } from '../../git/worktrees.js';
import { entriesOf } from '../../process/paths.js';
import { removeFolder } from '../../process/remove-folder.js';
import { removeAbandonedFolders } from '../../process/temporary-folders.js';
import { REPOSITORY_FOLDER, workspaceRoots, workspacesOf } from './location.js';
import { Slot } from './slots.js';

const UNUSED_MS = 30 * 24 * 3600 * 1000;

const namesIn = (folder: string): string[] => entriesOf(folder).map(({ name }) => name);

const isUnused = (path: string): boolean =>
  Date.now() - (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) > UNUSED_MS;

/** What cannot be removed only takes room, and must not stop a `verify`. */
function ifPossible(work: () => void): void {
  try {
    work();
  } catch {
    // The next `verify` tries again.
  }
}

function expireCopies(folder: string, worktrees: ReadonlySet<string>): void {
  const expired = namesIn(join(folder, 'tree')).filter(
    (name) => !worktrees.has(name) || isUnused(Slot.placesIn(folder, name).root),
  );
  const slot = expired.length > 0 ? Slot.takeIfFree(folder) : undefined;
  try {
    // The copy goes last, so that what is left after a kill is found again.
    for (const name of slot ? expired : []) {
      const { root, ...others } = Slot.placesIn(folder, name);
      for (const path of [...Object.values(others), `${others.index}-conversions`, root]) removeFolder(path);
    }
  } finally {
    slot?.release();
  }
}

/** Removes the copies that are unused or whose worktree is gone, and the folders and refs that killed commands have left. */
export async function expireLeftovers(repo: Repo): Promise<void> {
  const own = workspacesOf(repo);
  const [roots] = await Promise.all([checkoutRoots(repo), removeAbandonedRefs(repo.git)]);
  const worktrees = new Set(roots.filter(existsSync).map((root) => basename(root)));
  for (const slot of namesIn(own)) ifPossible(() => expireCopies(join(own, slot), worktrees));
  for (const root of workspaceRoots())
    for (const name of namesIn(root))
      if (REPOSITORY_FOLDER.test(name) && isUnused(join(root, name))) ifPossible(() => removeFolder(join(root, name)));
  ifPossible(removeAbandonedFolders);
}
