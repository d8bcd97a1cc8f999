import { stoppedBySandbox } from '../core/experiments/stopped-tests.js';
import { neededBy } from '../core/model/checks.js';
import type { Policy } from '../core/model/policy.js';
import type { Repo } from '../git/repo.js';
import type { Execution } from './checks/execute-check.js';
import { unstarted } from './checks/execute-check.js';
import { adviceOnMissingFiles } from './checks/missing-files.js';
import type { Job } from './jobs.js';
import { Builds } from './needs/builds.js';
import { Services } from './needs/services.js';
import { textOf } from './output.js';
import type { RunOptions } from './run-options.js';
import type { RunKind } from './sandbox/sandbox.js';
import type { Place, WorkspacePool } from './workspace/pool.js';
import type { SetupFailure } from './workspace/workspace.js';

/** The target's tree, and the commit that the workspaces of each side are at. */
export interface Sides {
  tree: string;
  heads: Record<Place['where'], string | undefined>;
}

/** Where a job runs, and why. */
export type JobPlace = Pick<Place, 'where' | 'tree' | 'overlay' | 'use'>;

/** What a job did, and the files of the tree that it ran on. */
export interface Attempt {
  execution: Execution;
  files: ReadonlySet<string>;
  /** Those that it may have read. Undefined if that may be any. */
  read?: ReadonlySet<string> | undefined;
}

/** How the end of a job is shown. */
export interface Ending {
  summary: string;
  ok: boolean;
  excerpt?: string;
  /** It is of an experiment, and says what the verdict will not. */
  isNews?: boolean;
}

/** The only code that starts a check or a capture, for the user's own runs and for experiments alike. */
export class Runner {
  private setupTrial: Promise<void> | undefined;
  private readonly builds: Builds;
  private readonly services: Services;

  constructor(
    private readonly repo: Repo,
    private readonly policy: Policy,
    private readonly sides: Sides,
    private readonly pool: WorkspacePool,
    private readonly options: RunOptions,
  ) {
    this.builds = new Builds(repo, policy, options);
    this.services = new Services(repo, policy, pool, { tree: sides.tree, head: sides.heads.target }, options);
  }

  /** `finish` gets the attempt while its workspace is as the job left it, and gives no ending for one that will be made again. False if it could not start. */
  async run(where: JobPlace, job: Job, finish: (attempt: Attempt) => Promise<Ending | undefined>): Promise<boolean> {
    if (this.options.signal?.aborted) return false;
    const place = { ...where, head: this.sides.heads[where.where], paths: job.paths };
    const { services } = neededBy(this.policy, job);
    return (
      (await this.services.during(services, (assertReady) => this.runIn(place, job, finish, assertReady))) ?? false
    );
  }

  async close(): Promise<void> {
    await this.services.stopAll();
    await this.pool.close();
  }

  private runIn(
    place: Place,
    job: Job,
    finish: (attempt: Attempt) => Promise<Ending | undefined>,
    assertServicesAreReady: () => Promise<void>,
  ): Promise<boolean> {
    return this.pool.use(place, async (workspace, failure) => {
      await (failure ? this.assertSandboxAllowsSetup(place, failure) : workspace.tidy());
      const execution = failure
        ? unstarted(failure)
        : ((await job.stoppedIn?.(workspace)) ?? (await this.builds.run(workspace, job)));
      if (execution.outcome === 'failed' || execution.unmetNeed) await assertServicesAreReady();
      if (place.use.kind === 'own' && (execution.outcome === 'failed' || execution.outcome === 'not-started'))
        execution.advice ??= await adviceOnMissingFiles(this.repo, workspace.root, execution);
      const [files, read] = [new Set(workspace.files.map(({ name }) => name)), workspace.filesRead];
      const ending = await finish({ execution, files, read: read && new Set([...read, ...this.builds.readFor(job)]) });
      if (failure || !ending) return false;
      // The needed check has shown its own output.
      if (execution.unmetNeed) ending.excerpt = '';
      await this.options.onEnd?.(
        { name: job.name, where: place.where, isExperiment: place.use.isExperiment },
        { excerpt: '', ...ending, durationMs: execution.result.durationMs },
      );
      return true;
    });
  }

  /** Throws if `setup` fails in the sandbox on the target's own files too, and works there outside it. */
  private async assertSandboxAllowsSetup(failed: Place, { outcome }: SetupFailure): Promise<void> {
    if (failed.use.kind === 'own' || outcome !== 'not-started') return;
    const { tree, heads } = this.sides;
    const place = { where: 'target', tree, head: heads.target, paths: failed.paths, purpose: 'setup' } as const;
    const failureAs = (kind: RunKind) =>
      this.pool.use({ ...place, use: { kind, of: 'setup' } }, async (_, failure) => failure);
    this.setupTrial ??= failureAs('trial').then(async (inside) => {
      if (inside?.outcome === 'not-started' && !(await failureAs('own')))
        throw stoppedBySandbox('"setup"', { tests: [], output: () => textOf(inside.result.output) });
    });
    await this.setupTrial;
  }
}
