import { spawn } from 'node:child_process';
import { SYSTEM } from './systems.js';

/** If this process is killed, a shell that waits on it ends the process group whose id it was given. */
export function startLastResort() {
  if (!SYSTEM.hasProcessGroups) return undefined;
  const script = 'read group; read nothing; [ -z "$group" ] || kill -s KILL -- "-$group"';
  return spawn('/bin/sh', ['-c', script], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
}

/** A shell's arguments, made to wait for a line of input. If this process is killed before it sends that, nothing runs. */
export function heldBack(shellArgv: readonly string[]): string[] {
  const [shell = ''] = shellArgv;
  return [shell, '-c', 'read go && exec "$@" </dev/null', shell, ...shellArgv];
}
