import { type ChildProcessWithoutNullStreams, type SpawnOptionsWithoutStdio, spawn } from 'node:child_process';
import { FableError, IF_SANDBOXED, messageOf, systemCode } from '../core/model/errors.js';
import { findProgram } from '../process/find-program.js';
import { SYSTEM, WINDOWS } from '../process/systems.js';
import { wasStopped } from './signals.js';

export type Environment = Record<string, string | undefined>;
export type GitInput = string | Uint8Array | readonly (string | Uint8Array)[];

export interface GitResult {
  ok: boolean;
  exitCode: number | null;
  stdout: Buffer;
  stderr: string;
}

/** These make git speak English, read objects as they are stored, and leave the index alone. */
const NEUTRAL: Environment = {
  LC_ALL: 'C',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: undefined,
  GIT_GLOB_PATHSPECS: undefined,
  GIT_NOGLOB_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
};

/** Ctrl-C reaches our git processes too. One that it ends is started again, so that a finished run is still recorded. */
export const MOST_STARTS = 20;

/** For a git that reads a great many objects. By default it keeps all of each pack that it has mapped. */
export const LITTLE_MEMORY = {
  'core.packedGitLimit': '64m',
  'core.packedGitWindowSize': '16m',
  'core.deltaBaseCacheLimit': '48m',
};

let foundGit: string | undefined;

/** Windows looks for a bare name in the working folder first, where a checkout could have a git.exe of its own. */
function gitProgram(): string {
  foundGit ??= SYSTEM === WINDOWS ? findProgram('git') : 'git';
  if (foundGit === undefined) throw startFailure({ code: 'ENOENT' });
  return foundGit;
}

export function stoppedFailure(): FableError {
  return new FableError('git', 'git was stopped before it had finished.', 'run the command again');
}

export function withConfig(settings: Record<string, string>, ...args: string[]): string[] {
  return [...Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${value}`]), ...args];
}

export function startFailure(error: unknown): FableError {
  return systemCode(error) === 'ENOENT'
    ? new FableError('git', 'The git program was not found.', 'install git 2.39 or newer, and put it on PATH')
    : new FableError('git', `git could not be started: ${messageOf(error)}`, 'git --version');
}

export function gitFailure(args: readonly string[], stderr: string): FableError {
  const verb = args.find((arg, at) => !arg.startsWith('-') && args[at - 1] !== '-c');
  const next = /No space left|Out of diskspace|quota exceeded/i.test(stderr)
    ? 'free some disk space, then run the command again'
    : /Permission denied|Read-only file system|insufficient permission|Operation not permitted/i.test(stderr)
      ? `give this user access to the path that git names, then run the command again. Or, ${IF_SANDBOXED}`
      : /safe\.bareRepository/.test(stderr)
        ? 'name the repository: git --git-dir=. fable …'
        : 'fix the git error above, then run the command again';
  return new FableError('git', `git ${verb} failed: ${stderr.trim() || 'it gave no reason'}`, next);
}

/** The git program, in one folder with one environment. Every git process starts here. */
export class Git {
  private constructor(
    readonly cwd: string,
    readonly env: Environment,
    private readonly mostStarts = MOST_STARTS,
  ) {}

  static at(cwd: string, env: Environment = process.env): Git {
    return new Git(cwd, { ...env, ...NEUTRAL });
  }

  in(cwd: string): Git {
    return new Git(cwd, this.env, this.mostStarts);
  }

  with(env: Environment): Git {
    return new Git(this.cwd, { ...this.env, ...env }, this.mostStarts);
  }

  /** For commands that can take long, and that no record waits for: Ctrl-C ends them. */
  stoppable(): Git {
    return new Git(this.cwd, this.env, 1);
  }

  /** For commands that run the user's own hooks and helpers, which expect the user's environment. */
  asUser(): Git {
    return this.stoppable().with({
      ...Object.fromEntries(Object.keys(NEUTRAL).map((name) => [name, process.env[name]])),
      LANGUAGE: 'C',
    });
  }

  private get options(): SpawnOptionsWithoutStdio {
    return { cwd: this.cwd, env: this.env, windowsHide: true };
  }

  start(args: readonly string[]): ChildProcessWithoutNullStreams {
    const child = spawn(gitProgram(), args, this.options);
    // A git that stops reading early reports why through its exit code.
    child.stdin.on('error', () => {});
    return child;
  }

  /** With `onOutput`, standard output goes there and is not held. */
  async attempt(args: readonly string[], input?: GitInput, onOutput?: (chunk: Buffer) => void): Promise<GitResult> {
    // What has been handed on cannot be taken back.
    for (let left = onOutput ? 1 : this.mostStarts; left > 0; left--) {
      const result = await this.runOnce(args, input, onOutput);
      if (result) return result;
    }
    throw stoppedFailure();
  }

  /** Undefined if git was stopped, which is neither a yes nor a no. */
  private runOnce(
    args: readonly string[],
    input?: GitInput,
    onOutput?: (chunk: Buffer) => void,
  ): Promise<GitResult | undefined> {
    return new Promise((resolve, reject) => {
      const child =
        input === undefined
          ? spawn(gitProgram(), args, { ...this.options, stdio: ['ignore', 'pipe', 'pipe'] })
          : this.start(args);
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      child.stdout.on('data', onOutput ?? ((chunk: Buffer) => stdout.push(chunk)));
      child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
      child.on('error', (error) => reject(startFailure(error)));
      child.on('close', (exitCode, signal) =>
        resolve(
          wasStopped(exitCode, signal)
            ? undefined
            : {
                ok: exitCode === 0,
                exitCode,
                stdout: Buffer.concat(stdout),
                stderr: Buffer.concat(stderr).toString(),
              },
        ),
      );
      if (input === undefined || !child.stdin) return;
      child.stdin.cork();
      for (const chunk of typeof input === 'string' || input instanceof Uint8Array ? [input] : input)
        child.stdin.write(chunk);
      child.stdin.end();
    });
  }

  async bytes(args: readonly string[], input?: GitInput): Promise<Buffer> {
    const result = await this.attempt(args, input);
    if (!result.ok) throw gitFailure(args, result.stderr);
    return result.stdout;
  }

  /** The output without its last line end. */
  async text(args: readonly string[], input?: GitInput): Promise<string> {
    return (await this.bytes(args, input)).toString().replace(/\n$/, '');
  }

  /** The same, for questions that git answers with a failure when the answer is "none". */
  async textIfAny(args: readonly string[]): Promise<string | undefined> {
    const result = await this.attempt(args);
    return result.ok ? result.stdout.toString().replace(/\n$/, '') : undefined;
  }

  /** The fields of a `-z` output. */
  async fields(args: readonly string[], encoding: BufferEncoding = 'utf8'): Promise<string[]> {
    return (await this.bytes(args)).toString(encoding).split('\0').slice(0, -1);
  }
}
