import { spawnSync } from 'node:child_process';
import { findProgram } from './find-program.js';

/** The OpenSSH of Linux and macOS. That of Windows cannot share a connection, and any other ssh is the user's choice. */
const SYSTEM_SSH = '/usr/bin/ssh';

/** Whether `ssh` can share a connection to a host, and the user's settings do not do so already. */
export function canShareConnection(host: string): boolean {
  if (findProgram('ssh') !== SYSTEM_SSH) return false;
  const { status, stdout } = spawnSync(SYSTEM_SSH, ['-G', host], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return status === 0 && !/^controlpath (?!none$)/m.test(stdout);
}
