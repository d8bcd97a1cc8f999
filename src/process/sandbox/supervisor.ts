// A process of its own that runs one experiment in the sandbox, and holds it to its limits. It ends the experiment
// when its standard input closes, as that does however git fable itself ends.
import { spawn, spawnSync } from 'node:child_process';
import { writeFileSync, writeSync } from 'node:fs';
import { systemCode } from '../../core/model/errors.js';
import { bytesOf, type LiveProcess, ProcessTree, SAMPLE_MS, sendSignal } from '../process-tree.js';
import { SYSTEM } from '../systems.js';
import { enterSandbox } from './facility.js';
import { type Libc, loadLibc } from './libc.js';
import type { Order, Outcome } from './order.js';

const PR_SET_CHILD_SUBREAPER = 36;
const GRACE_MS = 1500;
const MOST_KILL_ROUNDS = 200;

function report(outcome: Outcome): never {
  try {
    writeSync(3, JSON.stringify(outcome));
  } finally {
    process.exit();
  }
}

/** If this process is killed too, a shell that waits on it ends the process group whose id it was given. */
function startLastResort() {
  if (!SYSTEM.hasProcessGroups) return undefined;
  const script = 'read group; read nothing; [ -z "$group" ] || kill -s KILL -- "-$group"';
  return spawn('/bin/sh', ['-c', script], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
}

/** Whatever loses its parent becomes a child of this process, and so stays in sight. */
function adoptOrphans(libc: Libc): void {
  try {
    libc.prctl(PR_SET_CHILD_SUBREAPER, 1);
    // If the machine runs out of memory between two looks, Linux is to end the experiment, and nothing of the user's.
    writeFileSync('/proc/self/oom_score_adj', '1000');
  } catch {
    // The limits hold without these.
  }
}

async function supervise({ argv, cwd, env, writable, memoryBytes, timeoutSeconds }: Order): Promise<void> {
  const loaded = process.platform === 'linux' ? await loadLibc().catch((error: Error) => error) : undefined;
  const libc = loaded instanceof Error ? undefined : loaded;
  if (libc) adoptOrphans(libc);
  const lastResort = startLastResort();
  const sandbox = writable && enterSandbox(loaded, argv, writable);
  if (typeof sandbox === 'string') report({ noSandbox: sandbox });

  const [file = '', ...args] = sandbox?.argv ?? argv;
  const child = spawn(file, args, {
    cwd,
    env,
    detached: SYSTEM.hasProcessGroups,
    stdio: ['ignore', 'inherit', 'inherit'],
    windowsHide: true,
  });
  child.on('error', (error) => report({ code: systemCode(error) }));
  const { pid } = child;
  if (pid === undefined) return;
  lastResort?.stdin.write(`${pid}\n`);

  const tree = new ProcessTree(process.pid);
  const running = (): LiveProcess[] => {
    const all = tree.look().filter((each) => each.pid !== process.pid && each.pid !== lastResort?.pid);
    for (const each of all) if (each.isZombie && each.pid !== pid) libc?.reap(each.pid);
    return all.filter(({ isZombie }) => !isZombie);
  };
  const signalAll = (signal: NodeJS.Signals): number => {
    if (!SYSTEM.hasProcessGroups) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
    const left = running();
    for (const each of left) if (each.group !== pid) sendSignal(each.pid, signal);
    sendSignal(-pid, signal);
    return left.length;
  };
  let peakBytes = 0;
  let exceeded: Outcome['exceeded'];
  const end = (limit?: Outcome['exceeded']): void => {
    exceeded ??= limit;
    signalAll('SIGKILL');
  };
  const endGently = (limit?: Outcome['exceeded']): void => {
    exceeded ??= limit;
    signalAll('SIGTERM');
    setTimeout(end, GRACE_MS);
  };

  setInterval(() => {
    peakBytes = Math.max(peakBytes, bytesOf(running()));
    if (peakBytes > memoryBytes) end('memory');
  }, SAMPLE_MS);
  if (timeoutSeconds !== undefined) setTimeout(() => endGently('time'), timeoutSeconds * 1000);
  process.on('SIGTERM', () => endGently());
  if (process.stdin.readableEnded) end();
  process.stdin.on('end', () => end()).on('error', () => end());
  child.on('exit', async (exitCode, signal) => {
    const outcome = { sandbox: sandbox?.name, exitCode: exitCode ?? undefined, signal: signal ?? undefined, exceeded };
    // A process can start another between a look and its signal.
    for (let round = 0; round < MOST_KILL_ROUNDS && signalAll('SIGKILL') > 0; round++)
      await new Promise((resolve) => setTimeout(resolve, 2));
    report({ ...outcome, peakBytes });
  });
}

let received = '';
process.stdin.setEncoding('utf8').on('data', (text: string) => {
  received += text;
  if (received.endsWith('\n')) void supervise(JSON.parse(received));
});
