// A process of its own that runs one experiment, app or service, and holds it to its limits. It ends all of that
// when its standard input closes, as that does however git fable itself ends.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { systemCode } from '../../core/model/errors.js';
import { startLastResort } from '../last-resort.js';
import { bytesOf, type LiveProcess, ProcessTree, SAMPLE_MS, sendSignal } from '../process-tree.js';
import { SYSTEM } from '../systems.js';
import { enterSandbox } from './facility.js';
import { type Libc, loadLibc } from './libc.js';
import { type Order, type Outcome, RETURNED } from './order.js';

const PR_SET_CHILD_SUBREAPER = 36;
const GRACE_MS = 1500;
const SERVICE_GRACE_MS = 5000;
const MOST_KILL_ROUNDS = 200;

function report(outcome: Outcome): never {
  try {
    writeSync(3, JSON.stringify(outcome));
  } finally {
    process.exit();
  }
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

async function supervise({ argv, cwd, env, writable, memoryBytes, timeoutSeconds, service }: Order): Promise<void> {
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
  let stopper: ChildProcess | undefined;
  const running = (): LiveProcess[] => {
    const all = tree.look().filter((each) => each.pid !== process.pid && each.pid !== lastResort?.pid);
    for (const each of all) if (each.isZombie && each.pid !== pid && each.pid !== stopper?.pid) libc?.reap(each.pid);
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
  const finish = async (hasStopFailed?: boolean): Promise<void> => {
    const [exitCode, signal] = [child.exitCode ?? undefined, child.signalCode ?? undefined];
    // A process can start another between a look and its signal.
    for (let round = 0; round < MOST_KILL_ROUNDS && signalAll('SIGKILL') > 0; round++) await sleep(2);
    report({ sandbox: sandbox?.name, exitCode, signal, exceeded, peakBytes, hasStopFailed });
  };
  const whenAbandoned = (act: () => void): void => {
    if (process.stdin.readableEnded) act();
    process.stdin.on('end', act).on('error', act);
  };
  if (!service) {
    process.on('SIGTERM', () => endGently());
    whenAbandoned(() => end());
    child.on('exit', () => finish());
    return;
  }

  let isStopping = false;
  const stopService = async (): Promise<void> => {
    if (isStopping) return;
    isStopping = true;
    const [stop, ...words] = ((!service.mayStopOther || child.exitCode === 0) && service.stop) || [];
    const timeout = service.stopSeconds * 1000;
    // Nobody may be left to read what it prints.
    if (stop) stopper = spawn(stop, words, { cwd, env, stdio: 'ignore', timeout, killSignal: 'SIGKILL' });
    const [code] = stopper ? await once(stopper, 'exit').catch(() => [1]) : [0];
    signalAll('SIGTERM');
    for (const until = Date.now() + SERVICE_GRACE_MS; Date.now() < until && running().length > 0; ) await sleep(10);
    signalAll('SIGKILL');
    if (child.exitCode === null && child.signalCode === null) await once(child, 'exit');
    await finish(code !== 0);
  };
  process.on('SIGTERM', () => stopService());
  whenAbandoned(() => stopService());
  child.on('exit', (exitCode) => {
    if (exitCode !== 0) void stopService();
    else if (!isStopping) writeSync(3, RETURNED);
  });
}

let received = '';
process.stdin.setEncoding('utf8').on('data', (text: string) => {
  received += text;
  if (received.endsWith('\n')) void supervise(JSON.parse(received));
});
