import { mkdtempSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checksOf, type NamedCheck, neededBy } from '../../core/model/checks.js';
import { OUT_DIR } from '../../core/model/paths.js';
import type { Policy } from '../../core/model/policy.js';
import { memo } from '../../core/util/collections.js';
import { digestOf } from '../../core/util/digest.js';
import { globMatcher } from '../../core/util/globs.js';
import type { TreeEntry } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { isInside, realPath } from '../../process/paths.js';
import { removeFolder } from '../../process/remove-folder.js';
import { type Execution, excerptOf, executeCheck } from '../checks/execute-check.js';
import type { Job } from '../jobs.js';
import { copyFolders } from '../workspace/copy-folders.js';
import { isDependencyFile } from '../workspace/dependencies.js';
import type { Watcher, Workspace } from '../workspace/workspace.js';
import { FileUse } from './file-use.js';

/** One run of a check that another one needs. */
interface Build {
  execution: Execution;
  /** A digest of the names of the files that it could see, and the files that it read. */
  names: string;
  read: TreeEntry[];
  /** The builds that it ran on. */
  on: readonly Build[];
  /** What it wrote, and the folder that holds a copy. */
  written: string[];
  copy: string;
  workspace: Workspace;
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
    return (await this.watch(workspace, own, below(own), (onEnd) => job.execute(workspace, onEnd))).execution;
  }

  private async restore(workspace: Workspace, check: NamedCheck, on: readonly Build[]): Promise<Build | undefined> {
    // A service is reset before each run, and loses what the check did to it.
    if (neededBy(this.policy, check).services.length > 0) return undefined;
    const [{ root, files, use }, names] = [workspace, namesSeenBy(check, workspace)];
    const oids = new Map(files.map(({ name, oid }) => [name, oid]));
    const fits = (build: Build): boolean =>
      build.names === names &&
      (build.isOwn || use.kind !== 'own') &&
      build.on.every((each, at) => each === on[at]) &&
      build.read.every(({ name, oid }) => (oids.get(name) ?? oid) === oid) &&
      // One that leaves no file has its effect elsewhere, where a later run may have replaced it.
      (build.written.length > 0 || (build === this.latest.get(check.name) && build.workspace === workspace));
    for (const build of (this.builds.get(check.name) ?? []).filter(fits)) {
      if (build.written.some((path) => !isInside(root, realPath(dirname(join(root, path)))))) continue;
      for (const path of build.written) rmSync(join(root, path), { force: true, recursive: true });
      // Output that holds another workspace's path would run that one's code.
      const forbidden = build.workspace === workspace ? undefined : build.workspace.tellTale;
      if (await copyFolders(build.copy, root, build.written, { forbidden, signal: this.watcher.signal })) return build;
    }
    return undefined;
  }

  private async make(workspace: Workspace, check: NamedCheck, on: readonly Build[]): Promise<Build> {
    const { use } = workspace;
    // Its limit of memory is its own.
    workspace.use = { ...use, of: check.name };
    const build = await this.watch(workspace, check, on, (onEnd) => executeCheck(workspace, check, this.policy, onEnd));
    workspace.use = use;
    const { outcome, explanation, result } = build.execution;
    await this.watcher.onEnd?.(
      { name: check.name, where: workspace.role.where },
      {
        summary: explanation,
        ok: outcome === 'passed',
        durationMs: result.durationMs,
        excerpt: excerptOf(build.execution),
      },
    );
    return build;
  }

  private async watch(
    workspace: Workspace,
    check: NamedCheck,
    on: readonly Build[],
    execute: (onEnd: () => void) => Promise<Execution>,
  ): Promise<Build> {
    const { root, files, use } = workspace;
    const [fileUse, caches] = [new FileUse(root, files), new Set([OUT_DIR, ...workspace.cacheFolders])];
    let read = files;
    const execution = await execute(() => {
      read = fileUse.read(isDependencyFile);
    });
    const written = fileUse.written((path) => caches.has(path) || TOOL_CACHE.test(path));
    const copy = mkdtempSync(join(this.repo.scratch(), 'build-'));
    const names = namesSeenBy(check, workspace);
    const build = { execution, names, read, on, written, copy, workspace, isOwn: use.kind === 'own' };
    this.latest.set(check.name, build);
    const kept = memo(this.builds, check.name, () => []);
    // Each workspace keeps its first build, which is of unaltered code, and its latest.
    const outdated = kept.filter((each) => each.workspace === workspace)[1];
    if (outdated) removeFolder(kept.splice(kept.indexOf(outdated), 1)[0]?.copy ?? '');
    if (await copyFolders(root, copy, written, { signal: this.watcher.signal })) kept.push(build);
    return build;
  }
}

/** A tool can find out that a file is there without reading it. */
function namesSeenBy({ paths }: NamedCheck, { files }: Workspace): string {
  const isSeen = paths ? globMatcher(paths.flatMap((path) => [path, `${path.replace(/\/$/, '')}/`])) : () => true;
  return digestOf(files.flatMap(({ name, mode }) => (isSeen(name) ? [name, mode] : [])));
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
