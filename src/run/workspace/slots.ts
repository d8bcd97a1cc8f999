import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { sha256 } from '../../core/util/digest.js';
import type { Repo } from '../../git/repo.js';
import { isAlive } from '../../process/ancestors.js';
import { workspacesOf } from './location.js';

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
    const parent = workspacesOf(repo);
    for (let number = 1; ; number++) {
      const slot = Slot.takeIfFree(join(parent, `${role}-${number}`));
      if (slot) return slot;
    }
  }

  static takeIfFree(folder: string): Slot | undefined {
    const slot = new Slot(folder);
    mkdirSync(folder, { recursive: true });
    slot.claimFor(process.pid);
    const others = readdirSync(folder).filter((name) => name.startsWith('claim_') && !slot.claims.includes(name));
    if (others.some(isLive)) return void slot.release();
    for (const name of others) rmSync(join(folder, name), { force: true });
    return slot;
  }

  /** All that a slot holds for the worktree of some name. Tools name things after the project's folder, so the copy keeps it. */
  static placesIn(
    folder: string,
    name: string,
  ): Record<'dependencies' | 'index' | 'installed' | 'kept' | 'root', string> {
    const own = (kind: string): string => join(folder, `${kind}-${name}`);
    return {
      dependencies: own('dependencies'),
      index: own('index'),
      installed: own('installed'),
      kept: own('kept'),
      root: join(folder, 'tree', name),
    };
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
