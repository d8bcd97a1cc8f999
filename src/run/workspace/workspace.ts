import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { OUT_DIR } from '../../core/model/paths.js';
import type { Policy } from '../../core/model/policy.js';
import { unique } from '../../core/util/collections.js';
import { listSome } from '../../core/util/phrases.js';
import { Checkout, listFiles } from '../../git/checkout.js';
import type { Ref } from '../../git/object-reader.js';
import type { TreeEntry } from '../../git/objects.js';
import { MODE } from '../../git/objects.js';
import { listRefs } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import { checkoutRoots } from '../../git/worktrees.js';
import {
  type Command,
  type CommandOptions,
  type CommandResult,
  type Echo,
  runCommand,
} from '../../process/run-command.js';
import { refuseLinkOut } from '../../process/write-file.js';
import { lastLines } from '../output.js';
import { dependencyKey } from './dependencies.js';
import { Isolation } from './isolation/isolation.js';
import { WaysBack } from './isolation/ways-back.js';
import { ignorePattern, outcomeOfEnding } from './leftovers.js';
import { Slot } from './slots.js';

export interface Step {
  /** `setup`, or a check's name. */
  name: string;
  where: 'target' | 'base';
  command: string;
}

/** How a caller follows a `verify`, and stops it. */
export interface Watcher {
  echo?: Echo | undefined;
  signal?: AbortSignal | undefined;
  onStart?: ((step: Step) => unknown) | undefined;
  onEnd?:
    | ((
        step: Omit<Step, 'command'>,
        ending: { summary: string; ok: boolean; durationMs: number; excerpt: string },
      ) => unknown)
    | undefined;
  onNote?: ((note: string) => void) | undefined;
  /** Variables of the environment that no command gets. */
  withheld?: readonly string[] | undefined;
}

/** Why nothing can run in a workspace. */
export interface SetupFailure {
  outcome: 'not-started' | 'interrupted' | 'changed-files';
  explanation: string;
  result: CommandResult;
}

/** A clean copy of one tree, outside the user's checkout. Only its dependency folders outlive a run. */
export class Workspace {
  readonly root: string;
  files: TreeEntry[] = [];
  private readonly slot: Slot;
  private readonly checkout: Checkout;
  private refs: Ref[] = [];
  /** What `setup` made outside the dependency folders. It stays between the checks of this one `verify`. */
  private setupOutputs: string[] = [];
  private isUsed = false;
  private isolation!: Isolation;
  /** The tree's links into a checkout, which lead into the workspace instead. */
  private repointed: string[] = [];

  constructor(
    private readonly repo: Repo,
    private readonly policy: Policy,
    private readonly source: { where: Step['where']; tree: string; head: string | undefined },
    private readonly watcher: Watcher,
  ) {
    this.slot = Slot.take(repo, source.where);
    // Tools name things after the project's folder, so it keeps its name.
    this.root = join(this.slot.folder, 'tree', basename(repo.places.root ?? 'repository'));
    this.checkout = new Checkout(repo, this.root, join(this.slot.folder, `index-${basename(this.root)}`));
  }

  get links(): string[] {
    return this.files.filter(({ mode }) => mode === MODE.symlink).map(({ name }) => name);
  }

  async prepare(fresh: boolean): Promise<SetupFailure | undefined> {
    const { git } = this.repo;
    [this.files, this.refs] = await Promise.all([
      listFiles(git, this.source.tree),
      listRefs(git, ['refs/heads/', 'refs/tags/', 'refs/remotes/']),
    ]);
    const statePath = join(this.slot.folder, `dependencies-${basename(this.root)}`);
    const key = await dependencyKey(this.repo.objects, this.policy, this.files);
    const state = !fresh && existsSync(statePath) ? readFileSync(statePath, 'utf8') : '';
    const { setup, keep } = this.policy;
    // With no setup, what is in those folders was put there by an earlier run's tests.
    const isWarm = setup !== undefined && state.startsWith(key);
    await this.checkout.dropOutdatedFiles(this.files);
    const absent = await this.reset(isWarm ? keep : []);
    if (absent.length > 0)
      this.watcher.onNote?.(
        `Left empty, because this clone has not checked them out: the submodules ${listSome(absent)}`,
      );
    await this.isolate(isWarm);
    if (setup === undefined || state === `${key} complete`) return undefined;

    rmSync(statePath, { force: true });
    const failure = await this.runSetup(setup);
    if (failure) return failure;
    const [made, outside] = await Promise.all([this.checkout.untrackedFiles(), this.checkout.untrackedFiles(keep)]);
    this.setupOutputs = outside.map(ignorePattern);
    // A setup that also builds something, or whose effect is elsewhere, must run every time.
    const isComplete = made.length > 0 && outside.length === 0 && !this.isolation.hasInstalled();
    writeFileSync(statePath, `${key} ${isComplete ? 'complete' : 'partial'}`);
    return undefined;
  }

  /** Undoes what the last check did, so that no check depends on another having run. */
  async tidy(): Promise<void> {
    if (this.isUsed) await this.reset([...this.policy.keep, ...this.setupOutputs]);
    this.isUsed = true;
    this.repointLinks();
  }

  async run(
    name: string,
    command: Command,
    options: Pick<CommandOptions, 'timeoutSeconds' | 'onStdout' | 'stop'> & { env?: Record<string, string> },
  ): Promise<CommandResult> {
    const { echo, signal, onStart } = this.watcher;
    if (typeof command === 'string') await onStart?.({ name, where: this.source.where, command });
    return runCommand(typeof command === 'string' ? this.isolation.command(command) : command, {
      ...options,
      cwd: this.root,
      env: { ...this.isolation.env, ...options.env },
      limits: this.policy.limits,
      strictPipeline: true,
      echo,
      signal,
      onStart: (pid) => this.slot.claimFor(pid),
    });
  }

  async changedFiles(): Promise<string[]> {
    return (await this.checkout.changedFiles()).filter((path) => !this.repointed.includes(path));
  }

  /** Why the last command proves nothing about this tree, if it used the user's checkout. */
  takeEscape(): string | undefined {
    return this.isolation.takeEscape();
  }

  close(): void {
    this.slot.release();
  }

  private async isolate(keepsInstalled: boolean): Promise<void> {
    const { setup, checks } = this.policy;
    const names = this.files.map(({ name }) => name);
    const ways = new WaysBack(await checkoutRoots(this.repo), this.root, this.slot.folder, names);
    const commands = [setup ?? '', ...Object.values(checks).map(({ command }) => command)].join('\n');
    this.isolation = await Isolation.of(ways, { setup, commands }, { withheld: this.watcher.withheld, keepsInstalled });
  }

  private repointLinks(): void {
    this.repointed = unique([...this.repointed, ...this.isolation.repointLinks(this.links)]);
  }

  private async runSetup(command: string): Promise<SetupFailure | undefined> {
    this.repointLinks();
    const result = await this.run('setup', command, { timeoutSeconds: this.policy.timeout });
    const ending = outcomeOfEnding(result);
    const changed = ending === 'passed' ? await this.changedFiles() : [];
    const escaped = this.takeEscape();
    const ok = ending === 'passed' && changed.length === 0 && !escaped;
    const summary = ok ? 'done' : changed.length > 0 ? `changed ${listSome(changed)}` : (escaped ?? result.description);
    await this.watcher.onEnd?.(
      { name: 'setup', where: this.source.where },
      { summary, ok, durationMs: result.durationMs, excerpt: lastLines(result.output) },
    );
    if (ok) return undefined;
    const outcome = ending === 'interrupted' ? ending : changed.length > 0 ? 'changed-files' : 'not-started';
    return { outcome, explanation: `could not start, because setup ${summary}`, result };
  }

  private async reset(kept: readonly string[]): Promise<string[]> {
    await this.checkout.reset(this.source.tree, kept);
    const absent = await this.checkout.fillSubmodules(this.files);
    this.checkout.attachRepository(this.source.head, this.refs);
    refuseLinkOut(this.root, join(this.root, OUT_DIR));
    mkdirSync(join(this.root, OUT_DIR), { recursive: true });
    return absent;
  }
}
