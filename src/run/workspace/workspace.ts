import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { OUT_DIR } from '../../core/model/paths.js';
import type { Policy } from '../../core/model/policy.js';
import { unique } from '../../core/util/collections.js';
import { digestOf } from '../../core/util/digest.js';
import { listSome } from '../../core/util/phrases.js';
import { Checkout, listFiles } from '../../git/checkout.js';
import { gitSettingsOf } from '../../git/environment.js';
import type { Ref } from '../../git/object-reader.js';
import { MODE } from '../../git/objects.js';
import { listRefs } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import { checkoutRoots } from '../../git/worktrees.js';
import { entriesOf, isInside, realPath } from '../../process/paths.js';
import { removeFolder } from '../../process/remove-folder.js';
import type { Command, CommandResult } from '../../process/run-command.js';
import { refuseLinkOut } from '../../process/write-file.js';
import { lastLines } from '../output.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import type { Step, Watcher } from '../watcher.js';
import { BuildCaches } from './build-cache.js';
import { type RunSettings, type Use, WorkspaceCommands } from './commands.js';
import type { FileEntry } from './contents.js';
import { differences } from './contents.js';
import { copyFolders } from './copy-folders.js';
import { dependencyKey, installInputs, isDependencyFile } from './dependencies.js';
import { type IgnoredFile, placeIgnoredFiles } from './ignored-files.js';
import { Isolation } from './isolation/isolation.js';
import { WaysBack } from './isolation/ways-back.js';
import { adoptKeptFolders, areKeptFoldersIntact } from './kept-folders.js';
import { ignorePattern, outcomeOfEnding } from './leftovers.js';
import { GIT_HEAD, Series } from './series.js';
import { Slot } from './slots.js';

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

/** What an isolation reads, beside the files of dependencies, and what decides how git writes the others. */
export const SHAPES_WORKSPACE = /(?:^|\/)(?:\.gitattributes|\.lfsconfig|\.cargo\/.*|Makefile)$|\.sh$/;

/** A clean copy of one tree, outside the user's checkout. Only its dependency folders and build caches outlive a run. */
export class Workspace {
  readonly root: string;
  files: FileEntry[] = [];
  use: Use = { kind: 'altered', of: '' };
  /** The tree that git last wrote to it. */
  tree = '';
  /** The side whose code it has now. */
  side: Pick<Role, 'where' | 'head'>;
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
  private series: Series | undefined;
  private readonly commands: WorkspaceCommands;
  /** Whether tests have asked git about the workspace, so that its repository must follow each patch. */
  private usesGit = false;
  private isInstallInput: ((path: string) => boolean) | undefined;
  private wasPrepared = false;

  constructor(
    private readonly repo: Repo,
    private readonly policy: Policy,
    readonly role: Role,
    private readonly watcher: Watcher,
    private readonly ignoredFiles: readonly IgnoredFile[],
    sandbox: Sandbox,
  ) {
    const name = role.purpose ?? role.where;
    this.slot = Slot.take(repo, role.paths ? `${name}-${digestOf(role.paths).slice(0, 8)}` : name);
    this.places = Slot.placesIn(this.slot.folder, basename(repo.places.root ?? 'repository'));
    this.root = this.places.root;
    this.side = role;
    this.commands = new WorkspaceCommands(this.root, this.slot, policy.limits, watcher, sandbox);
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
    return (
      this.policy.setup === undefined ||
      areKeptFoldersIntact(this.root, this.places.kept, this.wasPrepared ? 'sample' : 'all')
    );
  }

  /** The files that its experiments have read so far. Undefined where that cannot be seen. */
  get filesRead(): ReadonlySet<string> | undefined {
    return this.isSetUpForGood && this.series?.watch.recordsReads ? this.series.watch.read : undefined;
  }

  private get isSetUpForGood(): boolean {
    return this.policy.setup === undefined || this.completeKey !== undefined;
  }

  /** Whether it can get other files with no new `prepare`. */
  async canPatch(files: readonly FileEntry[]): Promise<boolean> {
    const { setup } = this.policy;
    if (!this.isSetUpForGood || this.series?.isSound === false || files.some(({ mode }) => mode === MODE.submodule))
      return false;
    this.isInstallInput ??= (await installInputs(this.repo.objects, setup ?? '', this.files)).isInput;
    const needsPreparing = (path: string): boolean =>
      SHAPES_WORKSPACE.test(path) ||
      isDependencyFile(path) ||
      this.isInstallInput?.(path) === true ||
      this.ignoredFiles.some((file) => file.path === path);
    if (differences(this.files, files).some(({ path }) => needsPreparing(path)) || !this.hasItsDependencies)
      return false;
    if (!this.series) await this.tidy();
    return this.currentSeries().patches.canWrite(files);
  }

  /** Undoes what the last experiment did, and writes the files that differ. */
  async patch(files: FileEntry[], side: Workspace['side']): Promise<void> {
    const series = this.currentSeries();
    await series.clean([...this.keptPatterns(), `/${OUT_DIR}/`], this.cacheFolders.length > 0);
    const changes = await series.patches.write(files);
    for (const { path, was, now } of changes)
      this.commands.warm.noteChange(path, was !== undefined && now !== undefined);
    if (changes.length > 0) await this.caches.dropOwnPackages();
    this.usesGit ||= !series.watch.recordsReads || series.watch.read.has(GIT_HEAD);
    const isOtherSide = side.head !== this.side.head;
    Object.assign(this, { files, side, isUsed: false });
    if (this.usesGit || isOtherSide) this.attachRepository();
    if (this.usesGit) await this.checkout.stageInAttached(series.patches.all.map(({ path }) => path));
    this.placeOwnFiles();
  }

  /** What it lacks is copied from a `donor` that has it, where that is safe. Nothing may run in those meanwhile. */
  async prepare(tree: string, fresh: boolean, donors: readonly Workspace[]): Promise<SetupFailure | undefined> {
    const { git, objects } = this.repo;
    Object.assign(this, {
      tree,
      isUsed: false,
      setupOutputs: [],
      completeKey: undefined,
      side: this.role,
      isInstallInput: undefined,
    });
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
    this.wasPrepared = true;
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
        this.watcher.onNote?.(
          `The setup runs every time, because it builds as well as installs: ${listSome(outside)}. To save that time, make the build a check: git fable help workspace`,
        );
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
    if (this.isUsed) await this.reset(this.keptPatterns());
    this.isUsed = true;
    if (!this.series) this.repointLinks();
  }

  run(name: string, command: Command, options: RunSettings): Promise<CommandResult> {
    const use = { ...this.use, ...options.use };
    return this.commands.run(name, command, options, {
      use,
      where: this.side.where,
      isolation: this.isolation,
      files: this.files,
      observe: (run) => {
        if (use.fast) return this.currentSeries().watching(this.files, run);
        this.series?.noteUnwatchedRun();
        return run();
      },
    });
  }

  async changedFiles(): Promise<string[]> {
    // Cargo adds what the target's tests depend on to the base's lockfile.
    const isCompleted = (path: string): boolean => this.role.where === 'base' && basename(path) === 'Cargo.lock';
    return (await (this.series ?? this.checkout).changedFiles()).filter(
      (path) => !this.repointed.includes(path) && !isCompleted(path),
    );
  }

  /** Why the last command proves nothing about this tree, if it used the user's checkout. */
  takeEscape(): string | undefined {
    return this.isolation.takeEscape();
  }

  async close(): Promise<void> {
    await this.commands.warm.stop();
    for (const { path } of this.copiedFiles())
      if (isInside(this.root, realPath(dirname(join(this.root, path)))))
        rmSync(join(this.root, path), { force: true, recursive: true });
    this.slot.release();
  }

  private currentSeries(): Series {
    this.series ??= new Series(this.repo, this.checkout, this.files, this.slot.folder);
    return this.series;
  }

  private keptPatterns(): string[] {
    return [...this.policy.keep, ...this.setupOutputs, ...this.cachePatterns()];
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
      { name: 'setup', where: this.role.where, isExperiment: this.use.isExperiment },
      { summary, ok, durationMs: result.durationMs, excerpt: lastLines(result.output), isNews: !ok },
    );
    if (ok) return undefined;
    const outcome = ending === 'interrupted' ? ending : changed.length > 0 ? 'changed-files' : 'not-started';
    const tokens = outcome === 'not-started' ? lacked.filter((name) => !/^GITHUB_(?!TOKEN)|^ACTIONS_/.test(name)) : [];
    const hint =
      tokens.length > 0 ? `. It did not get ${listSome(tokens, 8)}: if it needs one, name that with --setup-env` : '';
    return { outcome, explanation: `could not start, because setup ${summary}${hint}`, result };
  }

  private async reset(kept: readonly string[]): Promise<string[]> {
    await this.commands.warm.stop();
    this.series = undefined;
    const head = lstatSync(join(this.root, GIT_HEAD), { throwIfNoEntry: false });
    this.usesGit ||= this.isUsed && head !== undefined && head.atimeMs > head.mtimeMs;
    await this.checkout.reset(this.tree, kept);
    const absent = await this.checkout.fillSubmodules(this.files);
    this.attachRepository();
    this.placeOwnFiles();
    return absent;
  }

  private attachRepository(): void {
    rmSync(join(this.root, '.git'), { recursive: true, force: true });
    this.checkout.attachRepository(this.side.head, this.refs);
  }

  /** An empty folder for reports, and the ignored files. */
  private placeOwnFiles(): void {
    const out = join(this.root, OUT_DIR);
    refuseLinkOut(this.root, out);
    mkdirSync(out, { recursive: true });
    const tracked = (name: string): boolean =>
      this.files.some((file) => `${file.name}/`.startsWith(`${OUT_DIR}/${name}/`));
    for (const { name } of realPath(out) === out ? entriesOf(out) : [])
      if (!tracked(name)) removeFolder(join(out, name));
    placeIgnoredFiles(this.root, this.copiedFiles());
  }
}
