import { join } from 'node:path';
import type { Repo } from '../git/repo.js';
import { canShareConnection } from '../process/ssh.js';

const IDLE_SECONDS = 10;
/** A socket's path has 104 bytes at most, and ssh adds 55. */
const MOST_PATH_BYTES = 48;

function sshHostOf(url: string): string | undefined {
  return (/^ssh:\/\/(?:[^/@]+@)?(\w[\w.-]*)/.exec(url) ?? /^(?:[^/@:]+@)?(\w[\w.-]*):(?!\/\/)/.exec(url))?.[1];
}

/** Makes this command's fetches and pushes share one ssh connection, unless the user has set ssh up in their own way. */
export async function shareConnection(repo: Repo, url: string | undefined): Promise<void> {
  const { env } = repo.git;
  const host = url && sshHostOf(url);
  if (!host || env.GIT_SSH || env.GIT_SSH_COMMAND) return;
  if ((await repo.config('core.sshCommand')) !== undefined || !canShareConnection(host)) return;
  const socket = join(repo.scratch(), '%C');
  if (socket.length > MOST_PATH_BYTES || !/^[\w/.-]+%C$/.test(socket)) return;
  env.GIT_SSH_COMMAND = `ssh -o ControlMaster=auto -o ControlPersist=${IDLE_SECONDS} -o ControlPath=${socket}`;
}
