import { mkdtempSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entriesAt, isAmong } from '../../change/check-paths.js';
import { checksOf, type NamedCheck, neededBy } from '../../core/model/checks.js';
import { OUT_DIR, PLANS_DIR } from '../../core/model/paths.js';
import type { Policy } from '../../core/model/policy.js';
import { memo } from '../../core/util/collections.js';
import { folderOf } from '../../core/util/source-text.js';
import type { TreeEntry } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { isInside, realPath } from '../../process/paths.js';
import { removeFolder } from '../../process/remove-folder.js';
import { type Execution, excerptOf } from '../checks/execute-check.js';
import { checkJob, type Job } from '../jobs.js';
import type { Watcher } from '../watcher.js';
import { copyFolders } from '../workspace/copy-folders.js';
import { isDependencyFile } from '../workspace/dependencies.js';
import type { Workspace } from '../workspace/workspace.js';
import { FileUse } from './file-use.js';

/** One run of a check that another one needs. */
interface Build {
  execution: Execution;
  /** The files that it could see, those that it read, and the folders that it listed. */
  files: TreeEntry[];
  read: TreeEntry[];
  listed: ReadonlySet<string>;
  /** The builds that it ran on. */
  on: readonly Build[];
  /** What it wrote, and the folder that holds a copy. */
  written: string[];
  copy: string;
  workspace: Workspace;
  /** False if its output holds that workspace's path, and would run that one's code anywhere else. */
  isPortable: boolean;
  isOwn: boolean;
}

/** Tools keep these for themselves, and no test runs them. */
const TOOL_CACHE = /(?:^|\/)(?:node_modules\/\.(?:cache|vite)|__pycache__)$/;

/** What the needed checks of one `verify` have built. One runs again only for files that differ in what it read. */
export class Builds {
  private readonly checks: Map<string, NamedCheck>;
  private readonly needed: Set<string>;
  private readonly builds = new Map<string, Build[]>();
  private readonly latest = new Map<string, Build>();
  private readonly read = new Map<string, Set<string>>();

  constructor(
    private readonly repo: Repo,
    private readonly policy: Policy,
    private readonly watcher: Watcher,
  ) {
    this.checks = new Map(checksOf(policy).map((check) => [check.name, check]));
    const all = [...this.checks.values(), ...Object.values(policy.captures ?? {})];
    this.needed = new Set(all.flatMap(({ needs = [] }) => needs));
  }

  /** Runs a job on what the checks that it needs build. What the own run of a needed check builds is kept too. */
  async run(workspace: Workspace, job: Job): Promise<Execution> {
    const made = new Map<string, Build>();
    const below = (check: NamedCheck): Build[] =>
      neededBy(this.policy, check).checks.map((each) => made.get(each) as Build);
    for (const each of neededBy(this.policy, job).checks) {
      const check = this.checks.get(each) as NamedCheck;
      const build =
        (await this.restore(workspace, check, below(check))) ?? (await this.make(workspace, check, below(check)));
      made.set(each, build);
      const stopped = stoppedBy(check, build.execution, workspace.use.kind === 'own');
      if (stopped) return stopped;
    }
    const own = workspace.use.kind === 'own' && this.needed.has(job.name) ? this.checks.get(job.name) : undefined;
    if (!own) return job.execute(workspace);
    return (await this.watch(workspace, own, below(own), job)).execution;
  }

  /** The files that the builds of a job have read, on any tree. */
  readFor(job: Job): string[] {
    return neededBy(this.policy, job).checks.flatMap((name) => [...(this.read.get(name) ?? [])]);
  }

  private async restore(workspace: Workspace, check: NamedCheck, on: readonly Build[]): Promise<Build | undefined> {
    // A service is reset before each run, and loses what the check did to it.
    if (neededBy(this.policy, check).services.length > 0) return undefined;
    const [{ root, use }, files] = [workspace, await this.filesSeenBy(check, workspace)];
    const fits = (build: Build): boolean =>
      (build.isOwn || use.kind !== 'own') &&
      (build.isPortable || build.workspace === workspace) &&
      build.on.every((each, at) => each === on[at]) &&
      wouldBeTheSame(build, files) &&
      // One that leaves no file has its effect elsewhere, where a later run may have replaced it.
      (build.written.length > 0 || (build === this.latest.get(check.name) && build.workspace === workspace));
    for (const build of (this.builds.get(check.name) ?? []).filter(fits)) {
      if (build.written.some((path) => !isInside(root, realPath(dirname(join(root, path)))))) continue;
      for (const path of build.written) rmSync(join(root, path), { force: true, recursive: true });
      if (await copyFolders(build.copy, root, build.written, { signal: this.watcher.signal })) return build;
    }
    return undefined;
  }

  private async filesSeenBy({ paths }: NamedCheck, { files, tree }: Workspace): Promise<TreeEntry[]> {
    const isSeen = paths ? isAmong(await entriesAt(this.repo.objects, tree, paths)) : () => true;
    return files.filter(({ name }) => isSeen(name) && !name.startsWith(PLANS_DIR));
  }

  private async make(workspace: Workspace, check: NamedCheck, on: readonly Build[]): Promise<Build> {
    const { use } = workspace;
    // Its limit of memory is its own.
    workspace.use = { ...use, of: check.name, fast: undefined };
    const build = await this.watch(workspace, check, on, checkJob(this.policy, check));
    workspace.use = use;
    const { outcome, explanation, result } = build.execution;
    await this.watcher.onEnd?.(
      { name: check.name, where: workspace.side.where, isExperiment: use.isExperiment },
      {
        summary: explanation,
        ok: outcome === 'passed',
        durationMs: result.durationMs,
        excerpt: excerptOf(build.execution),
      },
    );
    return build;
  }

  private async watch(workspace: Workspace, check: NamedCheck, on: readonly Build[], job: Job): Promise<Build> {
    const { root, files, use } = workspace;
    const [fileUse, caches] = [new FileUse(root, files), new Set([OUT_DIR, ...workspace.cacheFolders])];
    let [read, listed] = [files, new Set(files.map(({ name }) => folderOf(name)))];
    const execution = await job.execute(workspace, () => {
      [read, listed] = [fileUse.read(isDependencyFile), fileUse.listed()];
    });
    const written = fileUse.written((path) => caches.has(path) || TOOL_CACHE.test(path));
    const copy = mkdtempSync(join(this.repo.scratch(), 'build-'));
    const keep = (forbidden?: string): Promise<boolean> =>
      copyFolders(root, copy, written, { forbidden, signal: this.watcher.signal });
    const isPortable = await keep(workspace.tellTale);
    const seen = await this.filesSeenBy(check, workspace);
    const build = {
      execution,
      files: seen,
      read,
      listed,
      on,
      written,
      copy,
      workspace,
      isPortable,
      isOwn: use.kind === 'own',
    };
    this.latest.set(check.name, build);
    for (const { name } of read) memo(this.read, check.name, () => new Set()).add(name);
    const kept = memo(this.builds, check.name, () => []);
    // Each workspace keeps its first build, which is of unaltered code, and its latest.
    const outdated = kept.filter((each) => each.workspace === workspace)[1];
    if (outdated) removeFolder(kept.splice(kept.indexOf(outdated), 1)[0]?.copy ?? '');
    if (isPortable || (await keep())) kept.push(build);
    return build;
  }
}

/** A tool can look for a file and leave no trace, so any file that is new to a build counts. */
function wouldBeTheSame({ files: before, read, listed }: Build, files: readonly TreeEntry[]): boolean {
  const [had, has] = [before, files].map((all) => new Map(all.map(({ name, mode, oid }) => [name, `${mode} ${oid}`])));
  const folders = new Set(files.map(({ name }) => folderOf(name)));
  const isMissed = (name: string): boolean => listed.has(folderOf(name)) || !folders.has(folderOf(name));
  return (
    files.every(({ name }) => had?.has(name)) &&
    read.every(({ name }) => had?.get(name) === has?.get(name)) &&
    before.every(({ name }) => has?.has(name) || !isMissed(name))
  );
}

/** What becomes of a run whose needed check has not passed. Altered code need not satisfy a linter, but it must build. */
function stoppedBy({ name, type }: NamedCheck, execution: Execution, isOwn: boolean): Execution | undefined {
  const { outcome, explanation } = execution;
  if (outcome === 'passed' || (outcome === 'failed' && !isOwn && type !== 'build')) return undefined;
  return {
    ...execution,
    outcome: outcome === 'failed' && isOwn ? 'not-started' : outcome,
    cause: outcome === 'failed' && !isOwn ? 'ending' : undefined,
    explanation: `could not start, because it needs ${name}, which ${explanation}`,
    tests: undefined,
    unmetNeed: name,
  };
}
