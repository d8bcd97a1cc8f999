import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { SYSTEM } from './systems.js';

export interface LiveProcess {
  pid: number;
  parent: number;
  group: number;
  /** The memory that it holds. */
  bytes: number;
  /** It has ended, and its parent has not collected it yet. */
  isZombie: boolean;
}

const HAS_PROC = existsSync('/proc/self/status');

/** How often memory is measured. Where there is no /proc, each look starts a program. */
export const SAMPLE_MS = HAS_PROC ? 40 : 250;

function fromProc(pid: number): LiveProcess[] {
  try {
    const status = readFileSync(`/proc/${pid}/status`, 'latin1');
    const field = (name: string): number => Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(status)?.[1] ?? 0);
    const bytes = 1024 * (field('VmRSS') + field('VmSwap'));
    const isZombie = /^State:\s*Z/m.test(status) && field('Threads') <= 1;
    return [{ pid, parent: field('PPid'), group: field('NSpgid'), bytes, isZombie }];
  } catch {
    // It ended after it was listed.
    return [];
  }
}

export const PS_ARGUMENTS = ['-A', ...['pid=', 'ppid=', 'pgid=', 'rss=', 'stat='].flatMap((field) => ['-o', field])];

export function parsePs(listing: string): LiveProcess[] {
  return Array.from(
    listing.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\d+) +(\S)/gm),
    ([, pid, parent, group, rss, state]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      bytes: 1024 * Number(rss),
      isZombie: state === 'Z',
    }),
  );
}

/** A process and all that it has started, also those that have left its group or lost their parent since the last look. */
export class ProcessTree {
  private members: Set<number>;
  /** The other processes of the machine, which need not be read again. */
  private strangers = new Set<number>();

  constructor(private readonly root: number) {
    this.members = new Set([root]);
  }

  look(): LiveProcess[] {
    const found = new Set<LiveProcess>();
    const listed = this.list();
    for (let before = -1; found.size > before; ) {
      before = found.size;
      for (const each of listed) {
        if (![each.pid, each.parent, each.group].some((pid) => this.members.has(pid))) continue;
        found.add(each);
        this.members.add(each.pid);
      }
    }
    for (const each of listed) if (!found.has(each)) this.strangers.add(each.pid);
    // The system gives the id of a process that has ended to another.
    this.members = new Set([
      this.root,
      ...[...found].flatMap(({ pid, group }) => (this.members.has(group) ? [pid, group] : [pid])),
    ]);
    return [...found];
  }

  private list(): LiveProcess[] {
    if (!SYSTEM.hasProcessGroups) return [];
    if (!HAS_PROC) {
      const ps = spawnSync('/bin/ps', PS_ARGUMENTS, { encoding: 'latin1' });
      return parsePs(ps.stdout ?? '').filter(({ pid }) => pid !== ps.pid);
    }
    const pids = readdirSync('/proc').map(Number).filter(Boolean);
    this.strangers = new Set(pids.filter((pid) => this.strangers.has(pid)));
    return pids.flatMap((pid) => (this.strangers.has(pid) ? [] : fromProc(pid)));
  }
}

export const bytesOf = (processes: readonly LiveProcess[]): number =>
  processes.reduce((sum, { bytes }) => sum + bytes, 0);

/** Follows the memory of a command until the returned function is called, which gives the most that it held at once. */
export function watchMemory(pid: number): () => number {
  const tree = new ProcessTree(pid);
  let peak = 0;
  const timer = setInterval(() => {
    peak = Math.max(peak, bytesOf(tree.look()));
  }, 3 * SAMPLE_MS);
  return () => {
    clearInterval(timer);
    return peak;
  };
}

/** A negative id stands for a process group. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It is gone already.
  }
}
