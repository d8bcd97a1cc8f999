import { accessSync, constants, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FableError, IF_SANDBOXED } from '../core/model/errors.js';
import { shellWord } from '../core/util/phrases.js';
import { gitFailure } from '../git/git.js';
import { refValue, swapRef } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { EVIDENCE_REF } from './layout.js';

const MOST_ATTEMPTS = 500;
/** git holds a ref's lock for milliseconds. */
const STALE_LOCK_MS = 10_000;
/** To another writer, or to a `git gc --prune=now` that took the new commit before a ref named it. */
const LOST_RACE = /but expected|nonexistent object|reference already exists|File exists|cannot lock references/;

/** Refuses when a git that died has left the store locked. Taking the lock away is the user's call. */
export function assertNotLocked(repo: Repo): void {
  for (const lock of [`${EVIDENCE_REF}.lock`, 'reftable/tables.list.lock']) {
    const path = join(repo.places.commonDir, lock);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats || Math.abs(Date.now() - stats.mtimeMs) < STALE_LOCK_MS) continue;
    throw new FableError(
      'store',
      `The evidence store is locked by ${path}, probably left by a git that was killed.`,
      `if no git is running: rm ${shellWord(path)}`,
    );
  }
}

/** This is called before a command runs, so that its result can be stored afterwards. */
export function assertCanRecord(repo: Repo): void {
  const { objectsDir } = repo.places;
  try {
    accessSync(objectsDir, constants.W_OK);
  } catch {
    throw new FableError(
      'store',
      `Nothing can be recorded, because ${objectsDir} is read-only.`,
      `give this user access to it, or work in a clone. Or, ${IF_SANDBOXED}`,
    );
  }
  assertNotLocked(repo);
}

export async function storeTip(repo: Repo): Promise<string | undefined> {
  const tip = await refValue(repo.git, EVIDENCE_REF);
  const has = (path: string): boolean =>
    Boolean(statSync(join(repo.places.commonDir, path), { throwIfNoEntry: false })?.size);
  // git deletes a reflog with its ref. A first writer has the reflog a moment sooner, and holds the lock until then.
  if (tip || !has(`logs/${EVIDENCE_REF}`) || has(`${EVIDENCE_REF}.lock`)) return tip;
  const written = await refValue(repo.git, EVIDENCE_REF);
  if (written) return written;
  throw new FableError(
    'store',
    `The ref ${EVIDENCE_REF} is gone, though its reflog is there.`,
    'git fable fsck --repair',
  );
}

export function backOff(attempt: number): Promise<void> {
  return sleep(Math.random() * Math.min(1500, 20 * 1.6 ** attempt));
}

/**
 * Moves the store to the commit that `build` makes from its tip, and builds again whenever another writer
 * got there first. The ref moves last, so a kill at any point leaves the store as it was.
 */
export async function advanceStore(
  repo: Repo,
  why: string,
  build: (tip: string | undefined) => Promise<string>,
): Promise<string> {
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const tip = await storeTip(repo);
    const next = await build(tip).catch((error: unknown) => {
      // It names the cause better than git does.
      assertCanRecord(repo);
      throw error;
    });
    if (next === tip) return next;
    const swap = await swapRef(repo.git, EVIDENCE_REF, next, tip, why);
    if (swap.ok) return next;
    if (!LOST_RACE.test(swap.stderr)) throw gitFailure(['update-ref'], swap.stderr);
    assertNotLocked(repo);
    await backOff(attempt);
  }
  throw new FableError(
    'store',
    `Other writers got to the store first ${MOST_ATTEMPTS} times.`,
    'run the command again',
  );
}
