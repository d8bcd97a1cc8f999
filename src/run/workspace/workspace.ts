import { existsSync, mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { OUT_DIR } from '../../core/model/paths.js';
import type { Policy } from '../../core/model/policy.js';
import { unique } from '../../core/util/collections.js';
import { digestOf } from '../../core/util/digest.js';
import { listSome } from '../../core/util/phrases.js';
import { Checkout, listFiles } from '../../git/checkout.js';
import { gitSettingsOf } from '../../git/environment.js';
import type { Environment } from '../../git/git.js';
import type { Ref } from '../../git/object-reader.js';
import type { TreeEntry } from '../../git/objects.js';
import { MODE } from '../../git/objects.js';
import { listRefs } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import { checkoutRoots } from '../../git/worktrees.js';
import { joined } from '../../process/bounded-output.js';
import { fullDisk, fullDiskError } from '../../process/disk-space.js';
import { labelled } from '../../process/labelled-echo.js';
import { isInside, realPath } from '../../process/paths.js';
import type { Command, CommandOptions, CommandResult, Echo } from '../../process/run-command.js';
import { refuseLinkOut } from '../../process/write-file.js';
import { lastLines } from '../output.js';
import type { Purpose, Sandbox } from '../sandbox/sandbox.js';
import { BuildCaches } from './build-cache.js';
import { copyFolders } from './copy-folders.js';
import { dependencyKey } from './dependencies.js';
import { type IgnoredFile, placeIgnoredFiles } from './ignored-files.js';
import { Isolation } from './isolation/isolation.js';
import { WaysBack } from './isolation/ways-back.js';
import { adoptKeptFolders, areKeptFoldersIntact } from './kept-folders.js';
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
  /** Starts each echoed line with its command's name. */
  labelsOutput?: boolean | undefined;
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
  /** Those of them that `setup` gets all the same. */
  setupEnv?: readonly string[] | undefined;
}

/** Why nothing can run in a workspace. */
export interface SetupFailure {
  outcome: 'not-started' | 'interrupted' | 'changed-files';
  explanation: string;
  result: CommandResult;
}

/** What a workspace is for. It keeps its dependency folders between trees, so each role has one of its own. */
export interface Role {
  where: Step['where'];
  /** The commit that its own repository is at. */
  head: string | undefined;
  paths: readonly string[] | undefined;
  /** No check runs in it: it is for the commands of services, or for trying `setup` with nothing kept or copied. */
  purpose?: 'services' | 'setup' | undefined;
}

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
}

/** A clean copy of one tree, outside the user's checkout. Only its dependency folders and build caches outlive a run. */
export class Workspace {
  readonly root: string;
  files: TreeEntry[] = [];
  use: Use = { kind: 'altered', of: '' };
  tree = '';
  private readonly slot: Slot;
  private readonly places: ReturnType<typeof Slot.placesIn>;
  private readonly checkout: Checkout;
  private refs: Ref[] = [];
  private caches!: BuildCaches;
  /** The key of its dependency folders, if they are all that `setup` made. Only then can they be copied. */
  completeKey: string | undefined;
  /** What `setup` made outside the dependency folders. It stays between the checks of this one `verify`. */
  private setupOutputs: string[] = [];
  private isUsed = false;
  private isolation!: Isolation;
  /** The tree's links into a checkout, which lead into the workspace instead. */
  private repointed: string[] = [];

  constructor(
    private readonly repo: Repo,
    private readonly policy: Policy,
    readonly role: Role,
    private readonly watcher: Watcher,
    private readonly ignoredFiles: readonly IgnoredFile[],
    private readonly sandbox: Sandbox,
  ) {
    const name = role.purpose ?? role.where;
    this.slot = Slot.take(repo, role.paths ? `${name}-${digestOf(role.paths).slice(0, 8)}` : name);
    this.places = Slot.placesIn(this.slot.folder, basename(repo.places.root ?? 'repository'));
    this.root = this.places.root;
    this.checkout = new Checkout(repo, this.root, this.places.index);
    // It expires by this time.
    utimesSync(this.root, new Date(), new Date());
  }

  get links(): string[] {
    return this.files.filter(({ mode }) => mode === MODE.symlink).map(({ name }) => name);
  }

  /** The part of its path that shows a file to be about this workspace, however the path starts. */
  get tellTale(): string {
    return relative(dirname(dirname(this.slot.folder)), this.slot.folder);
  }

  get cacheFolders(): string[] {
    return this.caches.folders();
  }

  /** False if a run has deleted or changed what `setup` installed. */
  get hasItsDependencies(): boolean {
    return this.policy.setup === undefined || areKeptFoldersIntact(this.root, this.places.kept);
  }

  /** What it lacks is copied from a `donor` that has it, where that is safe. Nothing may run in those meanwhile. */
  async prepare(tree: string, fresh: boolean, donors: readonly Workspace[]): Promise<SetupFailure | undefined> {
    const { git, objects } = this.repo;
    Object.assign(this, { tree, isUsed: false, setupOutputs: [], completeKey: undefined });
    [this.files, this.refs] = await Promise.all([
      listFiles(git, tree),
      listRefs(git, ['refs/heads/', 'refs/tags/', 'refs/remotes/']),
    ]);
    this.caches = new BuildCaches(
      this.root,
      this.files.map(({ name }) => name),
    );
    const statePath = this.places.dependencies;
    const key = await dependencyKey(objects, this.policy, this.files, this.copiedFiles());
    const state = !fresh && existsSync(statePath) && this.hasItsDependencies ? readFileSync(statePath, 'utf8') : '';
    const { setup, keep } = this.policy;
    // With no setup, what is in those folders was put there by an earlier run's tests.
    const isWarm = setup !== undefined && state.startsWith(key);
    if (!isWarm) rmSync(statePath, { force: true });
    await this.checkout.dropOutdatedFiles(this.files);
    const absent = await this.reset([...(isWarm ? keep : []), ...(fresh ? [] : this.cachePatterns())]);
    if (absent.length > 0)
      this.watcher.onNote?.(
        `Left empty, because this clone has not checked them out: the submodules ${listSome(absent)}`,
      );
    await this.takeBuildCaches(donors);
    await this.isolate(isWarm);
    if (setup === undefined) return undefined;

    let isComplete = state === `${key} complete` || (!isWarm && (await this.takeDependencies(donors, key)));
    if (!isComplete) {
      rmSync(statePath, { force: true });
      const failure = await this.runSetup(setup);
      if (failure) return failure;
      const ours = [...this.cachePatterns(), ...this.copiedFiles().map(({ path }) => ignorePattern(path))];
      const [made, outside] = await Promise.all([
        this.checkout.untrackedFiles(ours),
        this.checkout.untrackedFiles([...keep, ...ours]),
      ]);
      this.setupOutputs = outside.map(ignorePattern);
      if (state.endsWith(' partial') && outside.length > 0)
        this.watcher.onNote?.(`The setup runs every time, because it builds as well as installs: ${listSome(outside)}`);
      // A setup that also builds something, or whose effect is elsewhere, must run every time.
      isComplete = made.length > 0 && outside.length === 0 && !this.isolation.hasInstalled();
    }
    if (state !== `${key} complete`) adoptKeptFolders(this.root, await this.checkout.keptFiles(keep), this.places.kept);
    writeFileSync(statePath, `${key} ${isComplete ? 'complete' : 'partial'}`);
    if (isComplete) this.completeKey = key;
    return undefined;
  }

  /** Undoes what the last check did, so that no check depends on another having run. */
  async tidy(): Promise<void> {
    if (this.isUsed) await this.reset([...this.policy.keep, ...this.setupOutputs, ...this.cachePatterns()]);
    this.isUsed = true;
    this.repointLinks();
  }

  async run(name: string, command: Command, options: RunSettings): Promise<CommandResult> {
    const { signal } = this.watcher;
    const { echo, onStart } = options.isQuiet ? {} : this.watcher;
    if (typeof command === 'string') await onStart?.({ name, where: this.role.where, command });
    const use = { ...this.use, ...options.use };
    const all: CommandOptions = {
      ...options,
      cwd: this.root,
      env: { ...this.isolation.env, ...options.env },
      limits: this.policy.limits,
      strictPipeline: true,
      echo: echo && this.watcher.labelsOutput ? labelled(echo, name) : echo,
      signal,
      onStart: (pid) => {
        this.slot.claimFor(pid);
        options.onStart?.(pid);
      },
    };
    const result = await this.sandbox.run(
      typeof command === 'string' ? this.isolation.command(command) : command,
      all,
      use,
      {
        writable: [this.root, ...this.isolation.ownFolders, ...(use.writable ?? [])],
        checkouts: this.isolation.checkouts,
        files: this.files.map((file) => file.name),
      },
    );
    // Such a failure says nothing about the code, so it is not recorded.
    const hasFailed = outcomeOfEnding(result) === 'failed' && result.ending !== 'timed-out';
    const full = hasFailed && fullDisk([this.root, tmpdir()], joined(result.output).toString('latin1'));
    if (full) throw fullDiskError(full);
    return result;
  }

  async changedFiles(): Promise<string[]> {
    // Cargo adds what the target's tests depend on to the base's lockfile.
    const isCompleted = (path: string): boolean => this.role.where === 'base' && basename(path) === 'Cargo.lock';
    return (await this.checkout.changedFiles()).filter((path) => !this.repointed.includes(path) && !isCompleted(path));
  }

  /** Why the last command proves nothing about this tree, if it used the user's checkout. */
  takeEscape(): string | undefined {
    return this.isolation.takeEscape();
  }

  close(): void {
    for (const { path } of this.copiedFiles())
      if (isInside(this.root, realPath(dirname(join(this.root, path)))))
        rmSync(join(this.root, path), { force: true, recursive: true });
    this.slot.release();
  }

  /** A tree's own file is never replaced. */
  private copiedFiles(): IgnoredFile[] {
    return this.ignoredFiles.filter(({ path }) => !this.files.some(({ name }) => name === path));
  }

  private cachePatterns(): string[] {
    return this.cacheFolders.map(ignorePattern);
  }

  private async takeBuildCaches(donors: readonly Workspace[]): Promise<void> {
    const donor = this.caches.folders().length === 0 && donors.find(({ caches }) => caches.folders().length > 0);
    if (donor) await copyFolders(donor.root, this.root, donor.caches.folders(), { signal: this.watcher.signal });
    await this.caches.dropOwnPackages();
  }

  /** Dependencies that hold their workspace's path, as a virtual environment does, would run the other one's code. */
  private async takeDependencies(donors: readonly Workspace[], key: string): Promise<boolean> {
    const donor = donors.find((other) => other.completeKey === key && other.hasItsDependencies);
    const paths = (await donor?.checkout.keptFiles(this.policy.keep)) ?? [];
    const rules = {
      forbidden: donor?.tellTale,
      signal: this.watcher.signal,
    };
    return donor !== undefined && paths.length > 0 && copyFolders(donor.root, this.root, paths, rules);
  }

  private async isolate(keepsInstalled: boolean): Promise<void> {
    const { setup, checks } = this.policy;
    const names = this.files.map(({ name }) => name);
    const ways = new WaysBack(await checkoutRoots(this.repo), this.root, this.slot.folder, names);
    const commands = [setup ?? '', ...Object.values(checks).map(({ command }) => command)].join('\n');
    this.isolation = await Isolation.of(
      ways,
      { setup, commands, installed: this.places.installed },
      { withheld: this.watcher.withheld, keepsInstalled },
    );
  }

  private repointLinks(): void {
    this.repointed = unique([...this.repointed, ...this.isolation.repointLinks(this.links)]);
  }

  private async runSetup(command: string): Promise<SetupFailure | undefined> {
    this.repointLinks();
    const { withheld = [], setupEnv = [] } = this.watcher;
    const lacked = withheld.filter((name) => !setupEnv.includes(name));
    // Such settings are a common way to reach a private git dependency.
    const env = {
      ...Object.fromEntries(
        withheld.filter((name) => setupEnv.includes(name)).map((name) => [name, process.env[name]]),
      ),
      ...gitSettingsOf(process.env, lacked),
    };
    const result = await this.run('setup', command, { timeoutSeconds: this.policy.timeout, env, use: { of: 'setup' } });
    const ending = outcomeOfEnding(result);
    const changed = ending === 'passed' ? await this.changedFiles() : [];
    const escaped = this.takeEscape();
    const ok = ending === 'passed' && changed.length === 0 && !escaped;
    const summary = ok ? 'done' : changed.length > 0 ? `changed ${listSome(changed)}` : (escaped ?? result.description);
    await this.watcher.onEnd?.(
      { name: 'setup', where: this.role.where },
      { summary, ok, durationMs: result.durationMs, excerpt: lastLines(result.output) },
    );
    if (ok) return undefined;
    const outcome = ending === 'interrupted' ? ending : changed.length > 0 ? 'changed-files' : 'not-started';
    const tokens = outcome === 'not-started' ? lacked.filter((name) => !/^GITHUB_(?!TOKEN)|^ACTIONS_/.test(name)) : [];
    const hint =
      tokens.length > 0 ? `. It did not get ${listSome(tokens, 8)}: if it needs one, name that with --setup-env` : '';
    return { outcome, explanation: `could not start, because setup ${summary}${hint}`, result };
  }

  private async reset(kept: readonly string[]): Promise<string[]> {
    await this.checkout.reset(this.tree, kept);
    const absent = await this.checkout.fillSubmodules(this.files);
    this.checkout.attachRepository(this.role.head, this.refs);
    refuseLinkOut(this.root, join(this.root, OUT_DIR));
    mkdirSync(join(this.root, OUT_DIR), { recursive: true });
    placeIgnoredFiles(this.root, this.copiedFiles());
    return absent;
  }
}
