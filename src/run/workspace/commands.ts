import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Policy } from '../../core/model/policy.js';
import { directStart } from '../../core/toolchains/direct-start.js';
import { withArguments } from '../../core/toolchains/selection.js';
import type { Runner } from '../../core/toolchains/toolchain.js';
import type { Environment } from '../../git/git.js';
import { joined } from '../../process/bounded-output.js';
import { fullDisk, fullDiskError } from '../../process/disk-space.js';
import { labelled } from '../../process/labelled-echo.js';
import type { Command, CommandOptions, CommandResult } from '../../process/run-command.js';
import { notRun } from '../../process/run-command.js';
import { WarmRunner } from '../resident/warm-runner.js';
import type { Grounds, Purpose, Sandbox } from '../sandbox/sandbox.js';
import type { Step, Watcher } from '../watcher.js';
import type { FileEntry } from './contents.js';
import type { Isolation } from './isolation/isolation.js';
import { textIfAny } from './isolation/manifests.js';
import { outcomeOfEnding } from './leftovers.js';
import type { Slot } from './slots.js';

export type RunSettings = Pick<
  CommandOptions,
  'timeoutSeconds' | 'onStdout' | 'onStart' | 'stop' | 'isSupervised' | 'service'
> & {
  env?: Environment;
  use?: Partial<Use>;
  /** Neither the command nor its output is shown. */
  isQuiet?: boolean;
};

/** Why a workspace is in use just now. */
export interface Use extends Purpose {
  /** Further folders that its commands write to. */
  writable?: readonly string[] | undefined;
  /** For an experiment that may take the fast path. */
  fast?: FastPath | undefined;
  isExperiment?: boolean | undefined;
}

/** How an experiment may save time. Its files are patched, and its runner starts with no package manager. */
export interface FastPath {
  runner: Runner | undefined;
  /** Its runner may stay up, or be one that has. */
  staysUp: boolean;
  /** It needs no build, so its files can be patched. */
  patches: boolean;
  isQuick: boolean;
  /** It says how a run ended that a resident runner has made. */
  onWarm(ending: CommandResult['ending'] | 'lost'): void;
}

/** The workspace as it is when a command starts. */
interface Conditions {
  use: Use;
  where: Step['where'];
  isolation: Isolation;
  files: readonly FileEntry[];
  /** The run goes through this, so that the workspace can see what it reads and writes. */
  observe(run: () => Promise<CommandResult>): Promise<CommandResult>;
}

/** Starts the commands of one workspace: as they are written, with no package manager, or in a runner that stays up. */
export class WorkspaceCommands {
  readonly warm: WarmRunner;

  constructor(
    private readonly root: string,
    private readonly slot: Slot,
    private readonly limits: Policy['limits'],
    private readonly watcher: Watcher,
    private readonly sandbox: Sandbox,
  ) {
    this.warm = new WarmRunner(root);
  }

  async run(name: string, command: Command, options: RunSettings, conditions: Conditions): Promise<CommandResult> {
    const { echo, onStart } = options.isQuiet ? {} : this.watcher;
    const { use, where, isolation } = conditions;
    const { fast } = use;
    const direct =
      fast?.runner && typeof command === 'string' ? this.startedDirectly(command, fast.runner, isolation) : undefined;
    const [text, env] = [direct?.command ?? command, { ...isolation.env, ...direct?.env, ...options.env }];
    if (typeof text === 'string') await onStart?.({ name, where, command: text, isExperiment: use.isExperiment });
    const shared = {
      limits: this.limits,
      echo: echo && this.watcher.labelsOutput ? labelled(echo, name) : echo,
      signal: this.watcher.signal,
    };
    const isolated = typeof text === 'string' ? isolation.command(text) : text;
    const result = await conditions.observe(async () => {
      const warm =
        fast?.runner && fast.staysUp && typeof isolated === 'string'
          ? await this.warm.run(
              isolated,
              fast.runner,
              (line, settings) =>
                this.start(
                  line,
                  { ...conditions, use: { ...use, kind: 'altered' } },
                  { ...shared, ...settings, echo: undefined, env },
                ),
              { ...options, ...shared, isQuick: fast.isQuick },
            )
          : undefined;
      if (!warm) return this.start(isolated, conditions, { ...options, ...shared, env });
      fast?.onWarm(warm === 'lost' ? warm : warm.ending);
      return warm === 'lost' ? notRun('gave no result, because its runner ended') : warm;
    });
    // Such a failure says nothing about the code, so it is not recorded.
    const hasFailed = outcomeOfEnding(result) === 'failed' && result.ending !== 'timed-out';
    const full = hasFailed && fullDisk([this.root, tmpdir()], joined(result.output).toString('latin1'));
    if (full) throw fullDiskError(full);
    return result;
  }

  private start(
    command: Command,
    { use, isolation, files }: Conditions,
    { onEnter, ...options }: Omit<CommandOptions, 'cwd' | 'strictPipeline'> & Pick<Grounds, 'onEnter'>,
  ): Promise<CommandResult> {
    const onStart = (pid: number): void => {
      this.slot.claimFor(pid);
      options.onStart?.(pid);
    };
    return this.sandbox.run(command, { ...options, cwd: this.root, strictPipeline: true, onStart }, use, {
      writable: [this.root, ...isolation.ownFolders, ...(use.writable ?? [])],
      checkouts: isolation.checkouts,
      files: files.map((file) => file.name),
      ...(onEnter && { onEnter }),
    });
  }

  private startedDirectly(
    command: string,
    runner: Runner,
    isolation: Isolation,
  ): { command: string; env: Environment } {
    const at = (path: string): string => join(this.root, path);
    const direct = directStart(command, runner, {
      has: (path) => existsSync(at(path)),
      read: (path) => textIfAny(at(path)),
    });
    const { linkingTo } = runner;
    const linking = linkingTo && ((args: string[]) => linkingTo(args, join(isolation.scratch, 'linked')));
    return {
      command: withArguments(direct.command, runner, linking),
      env: { PATH: [...direct.programs.map(at), isolation.env.PATH].join(delimiter) },
    };
  }
}
