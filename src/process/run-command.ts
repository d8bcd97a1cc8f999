import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { MIB } from '../core/util/limits.js';
import { BoundedOutput, type KeptOutput, LineBuffer, type OutputLimits } from './bounded-output.js';
import { heldBack, startLastResort } from './last-resort.js';
import { sendSignal, watchMemory } from './process-tree.js';
import type { Restrictions, ServiceOrder } from './sandbox/order.js';
import { instruct, supervisorLaunch } from './sandbox/supervised.js';
import { shellArgv } from './shell.js';
import { SYSTEM } from './systems.js';

/** A line for the shell, or a program with its arguments. */
export type Command = string | readonly string[];

export interface Echo {
  stdout: Writable;
  stderr: Writable;
}

export interface CommandOptions {
  cwd: string;
  env: Record<string, string | undefined>;
  limits: OutputLimits;
  timeoutSeconds?: number | undefined;
  /** Its standard input. Default: none. */
  input?: string | undefined;
  /** The exit code is the proof, so a failure inside a pipeline counts. */
  strictPipeline: boolean;
  echo?: Echo | undefined;
  onStart?(pid: number): void;
  onStdout?(chunk: Buffer): void;
  onOutput?(stream: keyof Echo, chunk: Buffer): void;
  /** The user's interruption. */
  signal?: AbortSignal | undefined;
  /** Ends a command that runs until it is told to stop. */
  stop?: AbortSignal | undefined;
  /** A supervisor holds it to these, and to its time limit, even if this process is killed. */
  restrictions?: Restrictions | undefined;
  /** A supervisor ends it if this process is killed, though it has no restrictions. */
  isSupervised?: boolean | undefined;
  /** It starts a service, and counts as running until it has failed or been stopped. */
  service?: (Omit<ServiceOrder, 'stop'> & { stop: string | undefined; onReturn(): void }) | undefined;
  /** It is a check's own run. Its memory is measured, and its process group ends if this process is killed. */
  isWatched?: boolean | undefined;
}

export interface CommandResult {
  ending: 'exited' | 'killed' | 'timed-out' | 'out-of-memory' | 'interrupted' | 'not-started';
  exitCode: number | undefined;
  /** The ending in words, as in "exited with 1". */
  description: string;
  /** Standard output and error, as they arrived. */
  output: KeptOutput;
  durationMs: number;
  /** The most memory that it held at once, if that was measured. */
  peakBytes?: number | undefined;
  /** The name of the system's sandbox that it ran in. */
  sandbox?: string | undefined;
  /** All that it could change there. */
  writable?: readonly string[] | undefined;
  /** Why the system gives no sandbox. It was then not started. */
  noSandbox?: string | undefined;
  hasStopFailed?: boolean | undefined;
}

const UNRESTRICTED: Restrictions = { writable: undefined, memoryBytes: Number.MAX_SAFE_INTEGER };
const GRACE_MS = 2000;
const DRAIN_MS = 250;
const SHELL_COULD_NOT_START = /(?:not found|No such file or directory|Permission denied|[Cc]annot execute)/;

const SHELL_COULD_NOT_PARSE = /^\/\S*sh: (?:-c: )?(?:line )?\d+: (?:syntax error|unexpected EOF).*/i;

/** All that `python -m pytest` prints where pytest is not installed. */
const PYTHON_COULD_NOT_START = /^(.*python[\d.]*(?:\.exe)?: No module named \S+)\s*$/;

/** The result of a command that was not started. */
export function notRun(description: string): CommandResult {
  const output = new BoundedOutput({ outputHeadBytes: 1, outputTailBytes: 1 }).result();
  return { ending: 'not-started', exitCode: undefined, description, output, durationMs: 0 };
}

/** Shows a stream live. A reader that falls behind slows the command; one that goes away does not stop it. */
function echoTo(sink: Writable, source: Readable, chunk: Buffer): void {
  if (!sink.writable || sink.write(chunk) || !sink.writable || source.isPaused()) return;
  source.pause();
  const resume = (): void => {
    sink.off('drain', resume).off('close', resume).off('error', resume);
    source.resume();
  };
  sink.on('drain', resume).on('close', resume).on('error', resume);
}

/** Runs a command in a process group of its own, which does not outlive it. */
export async function runCommand(command: Command, options: CommandOptions): Promise<CommandResult> {
  const { execa } = await import('execa');
  const { cwd, env, echo, signal, timeoutSeconds, service } = options;
  const restrictions = options.restrictions ?? (options.isSupervised ? UNRESTRICTED : undefined);
  const windows = !SYSTEM.hasProcessGroups;
  const argv = typeof command === 'string' ? shellArgv(command, options.strictPipeline) : command;
  if (!argv) return notRun("could not start, because Git for Windows' bash was not found beside git");
  // It must not begin before the last resort knows of it.
  const waits =
    options.isWatched && !windows && !restrictions && options.input === undefined && typeof command === 'string';
  const own = { argv: waits ? heldBack(argv) : argv, env };
  const launch = restrictions ? supervisorLaunch() : own;
  const [file = '', ...args] = launch.argv;
  const started = performance.now();
  const child = execa(file, args, {
    cwd,
    env: launch.env,
    extendEnv: false,
    detached: !windows,
    stdio: [
      restrictions || waits || options.input !== undefined ? 'pipe' : 'ignore',
      'pipe',
      'pipe',
      restrictions ? 'pipe' : 'ignore',
    ],
    input: options.input,
    buffer: false,
    reject: false,
  });

  const ofService = service && { ...service, stop: service.stop ? shellArgv(service.stop, true) : undefined };
  const supervised =
    restrictions &&
    instruct(child, { ...own, ...restrictions, cwd, timeoutSeconds, service: ofService }, service?.onReturn);
  const peakOfOwn = options.isWatched && child.pid !== undefined ? watchMemory(child.pid) : undefined;
  if (child.pid !== undefined) options.onStart?.(child.pid);
  const lastResort = options.isWatched && child.pid !== undefined ? startLastResort() : undefined;
  lastResort?.stdin.on('error', () => {}).write(`${child.pid}\n`);
  if (waits) child.stdin?.on('error', () => {}).end('\n');

  const output = new BoundedOutput(options.limits);
  const lines = { stdout: new LineBuffer(output), stderr: new LineBuffer(output) };
  let lastError = '';
  let lastData = started;
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.on('data', (chunk: Buffer) => {
      lastData = performance.now();
      lines[name].add(chunk);
      options.onOutput?.(name, chunk);
      if (name === 'stdout') options.onStdout?.(chunk);
      else lastError = (lastError + chunk.subarray(-2000).toString()).slice(-2000);
      if (echo) echoTo(echo[name], child[name], chunk);
    });
  }

  const endGroup = (how: NodeJS.Signals): void => {
    if (child.pid === undefined) return;
    if (windows) void execa('taskkill', ['/pid', String(child.pid), '/t', '/f'], { reject: false });
    else sendSignal(-child.pid, how);
  };
  let stoppedAs: 'timed-out' | 'interrupted' | undefined;
  const timers: NodeJS.Timeout[] = [];
  const stop = (as: 'timed-out' | 'interrupted'): void => {
    if (child.exitCode !== null || child.signalCode !== null) return;
    stoppedAs ??= as;
    // Its supervisor takes the time that `stop` needs.
    if (service) return void child.stdin?.end();
    endGroup('SIGTERM');
    timers.push(setTimeout(() => endGroup('SIGKILL'), GRACE_MS));
  };
  const interrupt = (): void => stop('interrupted');
  if (timeoutSeconds !== undefined && !supervised)
    timers.push(setTimeout(() => stop('timed-out'), timeoutSeconds * 1000));
  for (const source of [signal, options.stop]) {
    source?.addEventListener('abort', interrupt);
    if (source?.aborted) interrupt();
  }

  // What the command left running would hold the pipes open for ever.
  let done = false;
  child.once('exit', async () => {
    const exited = performance.now();
    if (!windows) endGroup('SIGKILL');
    const isDraining = (): boolean =>
      child.stdout.isPaused() ||
      child.stderr.isPaused() ||
      (performance.now() - lastData < DRAIN_MS && performance.now() - exited < GRACE_MS);
    do await sleep(DRAIN_MS, undefined, { ref: false });
    while (!done && isDraining());
    child.stdout.destroy();
    child.stderr.destroy();
  });
  const result = await child;
  done = true;
  lastResort?.kill('SIGKILL');
  for (const timer of timers) clearTimeout(timer);
  signal?.removeEventListener('abort', interrupt);

  lines.stdout.flush();
  lines.stderr.flush();
  const kept = output.result();
  const reported = supervised?.();
  const { exitCode, signal: killedBy, code } = reported ?? result;
  const peakBytes = reported?.peakBytes ?? peakOfOwn?.();
  const ended = (ending: CommandResult['ending'], description: string): CommandResult => ({
    ending,
    description,
    exitCode,
    output: kept,
    durationMs: Math.round(performance.now() - started),
    peakBytes,
    sandbox: reported?.sandbox,
    noSandbox: reported?.noSandbox,
    hasStopFailed: reported?.hasStopFailed,
  });
  if (stoppedAs === 'interrupted') return ended(stoppedAs, 'was interrupted');
  if (stoppedAs || reported?.exceeded === 'time') return ended('timed-out', `timed out after ${timeoutSeconds} s`);
  if (restrictions && reported?.exceeded === 'memory')
    return ended(
      'out-of-memory',
      `was stopped at its memory limit of ${Math.round(restrictions.memoryBytes / MIB)} MiB`,
    );
  if (supervised && !reported)
    return ended(
      'not-started',
      `gave no result, because its supervisor ${killedBy ? `was killed by ${killedBy}` : `exited with ${exitCode ?? code}`}`,
    );
  if (killedBy) return ended('killed', `was killed by ${killedBy}`);
  if (exitCode === undefined)
    return ended('not-started', `could not start (${code === 'ENOENT' ? 'command not found' : code})`);
  // The code alone is not enough: a test suite can exit with 127 too.
  const complaint = lastError.split('\n').findLast((line) => SHELL_COULD_NOT_START.test(line));
  if ((exitCode === 126 || exitCode === 127) && complaint)
    return ended('not-started', `could not start (${complaint.trim()})`);
  const unparsed =
    exitCode === 2 &&
    typeof command === 'string' &&
    SHELL_COULD_NOT_PARSE.exec(kept.head.toString('latin1', 0, 1000))?.[0];
  if (unparsed) return ended('not-started', `could not start (${unparsed})`);
  const noModule = exitCode === 1 && kept.head.length < 1000 && PYTHON_COULD_NOT_START.exec(kept.head.toString())?.[1];
  if (noModule) return ended('not-started', `could not start (${noModule})`);
  return ended('exited', `exited with ${exitCode}`);
}

/** What a short helper program prints. It is empty if the program fails. */
export async function outputOf(argv: readonly string[], cwd: string, env: CommandOptions['env']): Promise<string> {
  const { execa } = await import('execa');
  const [file = '', ...args] = argv;
  const { failed, stdout } = await execa(file, args, {
    cwd,
    env,
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
    timeout: 60_000,
  });
  return failed ? '' : stdout;
}
