import { spawnSync } from 'node:child_process';
import { messageOf, systemCode } from '../../core/model/errors.js';
import { guardAttributes } from './attribute-guard.js';
import { enterLandlock } from './landlock.js';
import type { Libc } from './libc.js';
import type { Facility } from './order.js';
import { SANDBOX_EXEC, seatbeltArgv } from './seatbelt.js';

const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty', 'ptmx', 'pts'].map((name) => `/dev/${name}`);

const WITHOUT_LANDLOCK: Record<string, string> = {
  ENOSYS: 'this Linux has no Landlock, which came with version 5.13',
  EOPNOTSUPP: 'Landlock is switched off in this Linux',
  ENOTSUP: 'Landlock is switched off in this Linux',
};

function onLinux(libc: Libc, argv: readonly string[], writable: readonly string[]): Facility | string {
  // A browser sets up a sandbox of its own through /proc, where only root could do harm.
  const own = process.getuid?.() === 0 ? DEVICES : [...DEVICES, '/proc'];
  try {
    const version = enterLandlock(libc, [...writable, ...own]);
    const guard = guardAttributes(libc, [...writable, '/dev/pts'])
      ? 'and seccomp'
      : "alone, which does not protect a file's mode, owner and times";
    return { name: `Landlock ${version} ${guard}`, argv };
  } catch (error) {
    return WITHOUT_LANDLOCK[systemCode(error) ?? ''] ?? `Linux refused to use Landlock (${messageOf(error)})`;
  }
}

function onMacOs(argv: readonly string[], writable: readonly string[]): Facility | string {
  // It cannot be nested, and its own failure would look like the command's.
  const tried = spawnSync(SANDBOX_EXEC, seatbeltArgv(['/usr/bin/true'], writable).slice(1), { encoding: 'utf8' });
  return tried.status === 0
    ? { name: 'sandbox-exec', argv: seatbeltArgv(argv, writable) }
    : `sandbox-exec does not work here (${tried.error?.message ?? tried.stderr.trim()})`;
}

/** Sets up the system's sandbox for a command, or says why there is none. On Linux this process enters it too. */
export function enterSandbox(
  libc: Libc | Error | undefined,
  argv: readonly string[],
  writable: readonly string[],
): Facility | string {
  if (process.platform === 'darwin') return onMacOs(argv, writable);
  if (!libc) return `git fable knows no sandbox for ${process.platform === 'win32' ? 'Windows' : process.platform}`;
  if (libc instanceof Error)
    return `the package koffi, which reaches Landlock, did not load (${libc.message.split('\n', 1)[0]})`;
  return onLinux(libc, argv, writable);
}
