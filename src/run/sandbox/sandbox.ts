import { mkdirSync } from 'node:fs';
import { homedir, totalmem } from 'node:os';
import { basename, relative, resolve, sep } from 'node:path';
import { FableError } from '../../core/model/errors.js';
import { MIB } from '../../core/util/limits.js';
import type { Repo } from '../../git/repo.js';
import { withHome } from '../../process/home.js';
import { isInside, realPath } from '../../process/paths.js';
import { type Command, type CommandOptions, type CommandResult, runCommand } from '../../process/run-command.js';
import { ThrowawayHome } from './throwaway-home.js';
import { homeFolders, type ToolFolder, toolFolders } from './tool-folders.js';

/** `own` is the user's command on the user's files. A `trial` has those files, in the sandbox. Any other run is `altered`. */
export type RunKind = 'own' | 'trial' | 'altered';

export interface Purpose {
  kind: RunKind;
  /** The check, the capture or `setup`. Runs of one name have one memory limit. */
  of: string;
}

/** What a workspace gives a run in the sandbox. */
export interface Grounds {
  /** Its own folders. */
  writable: readonly string[];
  /** The user's checkouts. */
  checkouts: readonly string[];
  files: readonly string[];
  onEnter?(entered: Entered): void;
}

/** What a run has in the sandbox. `writable` is undefined where the system restricts nothing. */
export interface Entered {
  home: ThrowawayHome;
  writable: readonly string[] | undefined;
}

export const SANDBOX_OFF = 'git config fable.sandbox off';

/** Named semaphores live here, and Python's multiprocessing needs them. */
const SHARED_MEMORY = '/dev/shm';
const SPARE_BYTES = 1024 * MIB;

export async function isSandboxOff(repo: Repo): Promise<boolean> {
  return /^(?:off|false|no|0)$/i.test((await repo.config('fable.sandbox')) ?? '');
}

/** A container that has no limit reports none, or a huge one. */
const machineBytes = (): number => Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);

/** A cache that was never used has no folder yet, and the system can only allow one that exists. */
function makeCache(path: string): void {
  try {
    if (!/^\.|\.lock$/.test(basename(path))) mkdirSync(path);
  } catch {
    // It is there already, or its tool is not installed.
  }
}

/** Starts the commands of one `verify`: the user's own as they are, and every experiment in the sandbox. */
export class Sandbox {
  private readonly neededBytes = new Map<string, number>();
  private isMissing = false;

  constructor(
    private readonly repo: Repo,
    /** The policy's `writable`. */
    private readonly named: readonly string[],
    private readonly options: { isOptional?: boolean | undefined; onNote?: ((note: string) => void) | undefined },
  ) {}

  async run(
    command: Command,
    options: CommandOptions,
    { kind, of }: Purpose,
    grounds: Grounds,
  ): Promise<CommandResult> {
    const started = performance.now();
    const result = await (kind === 'own'
      ? runCommand(command, { ...options, isWatched: !options.isSupervised })
      : this.runInside(command, options, this.memoryLimit({ kind, of }), grounds));
    const needed = this.neededBytes.get(of);
    // A run with probes may be the first, and it passes only if it behaves as the unaltered code does.
    if (kind !== 'altered' || (needed === undefined && result.exitCode === 0))
      this.neededBytes.set(of, Math.max(needed ?? 0, result.peakBytes ?? 0));
    return { ...result, durationMs: Math.round(performance.now() - started) };
  }

  private memoryLimit({ kind, of }: Purpose): number {
    const [needed, most] = [this.neededBytes.get(of), 0.9 * machineBytes()];
    if (needed === undefined) return kind === 'trial' ? most : most / 2;
    return Math.min(most, 2 * needed + SPARE_BYTES);
  }

  private async runInside(
    command: Command,
    options: CommandOptions,
    memoryBytes: number,
    grounds: Grounds,
  ): Promise<CommandResult> {
    const [tools, named] = [toolFolders(options.env), this.namedFolders()];
    const home = new ThrowawayHome([...named, ...tools]);
    // A variable can put a cache anywhere. A folder that holds the user's own files is never taken for one.
    const precious = [...homeFolders(), ...grounds.checkouts, this.repo.places.commonDir].map(realPath);
    const caches = [...tools.flatMap(({ writable }) => writable), SHARED_MEMORY]
      .map(realPath)
      .filter((cache) => !precious.some((path) => isInside(cache, path)));
    for (const cache of caches) if (cache !== SHARED_MEMORY) makeCache(cache);
    const writable = [home.folder, ...grounds.writable, ...caches, ...named.map(({ path }) => path)].map(realPath);
    const isOff = this.isMissing || (await isSandboxOff(this.repo));
    grounds.onEnter?.({ home, writable: isOff ? undefined : writable });
    const result = await runCommand(command, {
      ...options,
      env: home.environment(options.env, grounds.files),
      restrictions: { writable: isOff ? undefined : writable, memoryBytes },
    }).finally(() => home.remove());
    if (result.noSandbox === undefined) return isOff ? result : { ...result, writable };

    if (!this.options.isOptional)
      throw new FableError(
        'sandbox',
        `There is no sandbox here: ${result.noSandbox}. So verify did not run the base's code or altered code, which nobody has reviewed and which could delete your files.`,
        `run git fable verify on a system that has one, or accept that risk with: ${SANDBOX_OFF}`,
      );
    if (!this.isMissing) this.options.onNote?.(`Experiments run with no sandbox, because ${result.noSandbox}`);
    this.isMissing = true;
    return this.runInside(command, options, memoryBytes, grounds);
  }

  /** What `writable` names in the home folder is at the same place in the throw-away one. */
  private namedFolders(): ToolFolder[] {
    return this.named.map((entry) => {
      const path = resolve(this.repo.places.root ?? this.repo.places.commonDir, withHome(entry));
      const at = isInside(homedir(), path) ? relative(homedir(), path).replaceAll(sep, '/') : undefined;
      return { path, at, variable: undefined, writable: [path] };
    });
  }
}
