import { randomUUID } from 'node:crypto';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { sha256 } from '../../core/util/digest.js';
import type { Repo } from '../../git/repo.js';
import { isAlive } from '../../process/ancestors.js';
import { cacheFolder } from '../../process/cache-folder.js';
import { makeFolder } from '../../process/make-folder.js';
import { isInside } from '../../process/paths.js';

const UNUSED_MS = 30 * 24 * 3600 * 1000;

/** Never inside the checkout: Node and others look for dependencies in the folders above. */
function folderFor(repo: Repo): string {
  const cache = cacheFolder();
  const folder = join(cache, `repo-${sha256(repo.places.commonDir).slice(0, 16)}`);
  const uncached = (): string => realpathSync.native(mkdtempSync(join(repo.scratch(), 'workspaces-')));
  if (repo.isTemporary || (repo.places.root && isInside(repo.places.root, cache))) return uncached();
  try {
    makeFolder(folder, 0o700);
    utimesSync(folder, new Date(), new Date());
  } catch {
    return uncached();
  }
  for (const name of readdirSync(cache).filter((entry) => /^repo-[0-9a-f]{16}$/.test(entry))) {
    const usedAt = statSync(join(cache, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - usedAt > UNUSED_MS) rmSync(join(cache, name), { recursive: true, force: true });
  }
  return realpathSync.native(folder);
}

const HOST = sha256(hostname()).slice(0, 8);

function isLive(claim: string): boolean {
  const [, host, pid] = claim.split('_');
  return host !== HOST || isAlive(Number(pid));
}

/**
 * A folder that only this process uses. Each user leaves a claim with its process id, and backs off on seeing
 * another live one, so there is no lock to go stale and none to be taken over twice.
 */
export class Slot {
  private readonly claims: string[] = [];

  private constructor(readonly folder: string) {}

  static take(repo: Repo, role: string): Slot {
    const parent = folderFor(repo);
    for (let number = 1; ; number++) {
      const slot = new Slot(join(parent, `${role}-${number}`));
      mkdirSync(slot.folder, { recursive: true });
      slot.claimFor(process.pid);
      const others = readdirSync(slot.folder).filter(
        (name) => name.startsWith('claim_') && !slot.claims.includes(name),
      );
      if (others.some(isLive)) slot.release();
      else {
        for (const name of others) rmSync(join(slot.folder, name), { force: true });
        return slot;
      }
    }
  }

  /** A command that outlives a killed `verify` must keep the folder from being reused. */
  claimFor(pid: number): void {
    const name = `claim_${HOST}_${pid}_${randomUUID()}`;
    writeFileSync(join(this.folder, name), '');
    this.claims.push(name);
  }

  release(): void {
    for (const name of this.claims.splice(0)) rmSync(join(this.folder, name), { force: true });
  }
}
