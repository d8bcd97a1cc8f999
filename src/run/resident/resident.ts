import { randomUUID } from 'node:crypto';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellWord } from '../../core/util/phrases.js';
import { jsonIfAny } from '../../core/util/text.js';
import type { KeptOutput } from '../../process/bounded-output.js';
import { BoundedOutput, LineBuffer } from '../../process/bounded-output.js';
import { ProcessTree } from '../../process/process-tree.js';
import { removeFolder } from '../../process/remove-folder.js';
import type { CommandOptions, CommandResult } from '../../process/run-command.js';
import { makeTemporaryFolder } from '../../process/temporary-folders.js';
import type { Entered, Grounds } from '../sandbox/sandbox.js';
import { MarkedStream } from './marked-output.js';

/** Node would cut a longer one, and so make the socket outside its folder. */
const LONGEST_ADDRESS = 103;

/** A file that is not as it was at the last run. */
export interface FileChange {
  path: string;
  /** It was there before, and still is. */
  isEdit: boolean;
  /** A runner may have read it at its start. */
  isSettings: boolean;
}

/** What the scripts in hooks/resident say at the end of a run. */
interface Answer {
  exitCode?: number;
  /** It ran nothing, because it holds an old version of a changed file. */
  isStale?: boolean;
  /** The run has left something behind, so it must not run another. */
  isLast?: boolean;
  /** The processes that it keeps for itself. */
  helpers?: number[];
}

type Stream = 'stdout' | 'stderr';
export type RunOfResident = Pick<CommandOptions, 'limits' | 'timeoutSeconds' | 'onStdout' | 'echo' | 'signal'> & {
  isQuick: boolean;
};
export type ResidentLaunch = (
  argument: string,
  options: Pick<CommandOptions, 'stop' | 'onStart' | 'onOutput'> & Pick<Grounds, 'onEnter'>,
) => Promise<CommandResult>;

/** How long the processes of a run have to end after it. */
const SETTLING_MS = 300;

/** A runner that stays up in the sandbox, and runs one experiment after another. Each gets an empty home folder. */
export class Resident {
  /** It takes no more runs. */
  isSpent = false;
  private readonly folder = makeTemporaryFolder();
  private readonly mark = `\0${randomUUID()}`;
  private readonly stopper = new AbortController();
  private readonly server: Server;
  private readonly connection: Promise<{ socket: Socket; answers: AsyncIterator<string>; own: Set<number> }>;
  private readonly ended: Promise<undefined>;
  private processes: ProcessTree | undefined;
  private entered: Entered | undefined;
  private onOutput: (stream: Stream, chunk: Buffer) => void = () => {};
  private onMark: () => void = () => {};

  constructor(
    launch: ResidentLaunch,
    /** Matches what it keeps in its temporary folder. */
    private readonly temporary: RegExp | undefined,
  ) {
    const address = join(this.folder, 's');
    // A failure to listen shows as a runner that cannot connect.
    this.server = createServer().on('error', () => {});
    if (Buffer.byteLength(address) <= LONGEST_ADDRESS) this.server.listen(address);
    this.connection = new Promise((resolve) =>
      this.server.once('connection', (socket) => {
        const answers = createInterface({ input: socket })
          .on('error', () => {})
          [Symbol.asyncIterator]();
        resolve({ socket, answers, own: new Set(this.running()) });
      }),
    );
    const marked = (stream: Stream): MarkedStream =>
      new MarkedStream(
        Buffer.from(this.mark),
        (chunk) => this.onOutput(stream, chunk),
        () => this.onMark(),
      );
    const streams = { stdout: marked('stdout'), stderr: marked('stderr') };
    const end = (): undefined => {
      this.isSpent = true;
    };
    // Whatever keeps it from starting stops the plain command too, which then says so.
    this.ended = launch(shellWord(`--git-fable-resident=${address}`), {
      stop: this.stopper.signal,
      onStart: (pid) => (this.processes = new ProcessTree(pid)),
      onEnter: (entered) => (this.entered = entered),
      onOutput: (stream, chunk) => streams[stream].add(chunk),
    }).then(end, end);
  }

  /** `stale` if it must start anew for these changes, and `lost` if it ended without an answer. */
  async run(
    args: readonly string[],
    changes: readonly FileChange[],
    options: RunOfResident,
  ): Promise<CommandResult | 'stale' | 'lost'> {
    const { timeoutSeconds, signal } = options;
    const [started, kept, done] = [performance.now(), this.collectOutput(options), new AbortController()];
    const limit = timeoutSeconds === undefined ? [] : [sleep(timeoutSeconds * 1000, 'timed-out' as const, done)];
    const answer = await Promise.race([
      this.ask({ args, changes, isQuick: options.isQuick }),
      this.ended,
      ...limit,
    ]).catch(() => undefined);
    done.abort();
    const result = (ending: CommandResult['ending'], description: string, exitCode?: number): CommandResult => ({
      ending,
      description,
      exitCode,
      output: kept(),
      durationMs: Math.round(performance.now() - started),
      writable: this.entered?.writable,
    });
    if (typeof answer === 'object' && answer.exitCode !== undefined) {
      const ended = result('exited', `exited with ${answer.exitCode}`, answer.exitCode);
      if (answer.isLast || !(await this.isAlone(answer)) || !this.entered?.home.renew(this.temporary))
        await this.stop();
      return ended;
    }
    await this.stop();
    if (signal?.aborted) return result('interrupted', 'was interrupted');
    if (answer === 'timed-out') return result(answer, `timed out after ${timeoutSeconds} s`);
    return answer?.isStale ? 'stale' : 'lost';
  }

  async stop(): Promise<void> {
    this.stopper.abort();
    await this.ended;
    this.server.close();
    removeFolder(this.folder);
  }

  private async ask(request: object): Promise<Answer | undefined> {
    let marks = 0;
    const hasAllOutput = new Promise<void>((resolve) => {
      this.onMark = () => ++marks === 2 && resolve();
    });
    const { socket, answers } = await this.connection;
    socket.write(`${JSON.stringify({ ...request, mark: this.mark })}\n`);
    const { value } = await answers.next();
    await hasAllOutput;
    return jsonIfAny(value ?? '') as Answer | undefined;
  }

  private collectOutput({ limits, onStdout, echo }: RunOfResident): () => KeptOutput {
    const output = new BoundedOutput(limits);
    const lines = { stdout: new LineBuffer(output), stderr: new LineBuffer(output) };
    this.onOutput = (stream, chunk) => {
      lines[stream].add(chunk);
      if (stream === 'stdout') onStdout?.(chunk);
      if (echo?.[stream].writable) echo[stream].write(chunk);
    };
    return () => {
      this.onOutput = () => {};
      for (const buffer of Object.values(lines)) buffer.flush();
      return output.result();
    };
  }

  private running(): number[] {
    return this.processes?.look().flatMap(({ pid, isZombie }) => (isZombie ? [] : [pid])) ?? [];
  }

  /** Whether the tests have left no process running. One could hold a port, and make the next run's tests fail. */
  private async isAlone({ helpers = [] }: Answer): Promise<boolean> {
    const { own } = await this.connection;
    const hasOthers = (): boolean => this.running().some((pid) => !own.has(pid) && !helpers.includes(pid));
    for (const until = performance.now() + SETTLING_MS; hasOthers(); await sleep(10))
      if (performance.now() > until) return false;
    return true;
  }
}
