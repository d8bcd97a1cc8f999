import type { Case } from '../change/case.js';
import { stoppedBySandbox } from '../core/experiments/stopped-tests.js';
import type { Execution } from './checks/execute-check.js';
import { unstarted } from './checks/execute-check.js';
import { adviceOnMissingFiles } from './checks/missing-files.js';
import type { Job } from './jobs.js';
import { textOf } from './output.js';
import type { RunKind } from './sandbox/sandbox.js';
import type { Place, WorkspacePool } from './workspace/pool.js';
import type { SetupFailure, Watcher } from './workspace/workspace.js';

export interface RunOptions extends Watcher {
  /** Run what is proven already too, from a fresh `setup`. */
  rerun?: boolean | undefined;
  /** Run each check this many times on the target, to find flakes. */
  repeat?: number | undefined;
  /** How many checks may run at once. If it is given, test checks run beside each other too. */
  jobs?: number | undefined;
  /** Claim that a change with no plan leaves the behaviour as it was. */
  refactor?: boolean | undefined;
  /** Try mutants of the changed code too. */
  mutants?: boolean | undefined;
}

/** Where a job runs, and why. */
export type JobPlace = Pick<Place, 'where' | 'tree' | 'use'>;

/** What a job did, and the files of the tree that it ran on. */
export interface Attempt {
  execution: Execution;
  files: ReadonlySet<string>;
}

/** How the end of a job is shown. */
export interface Ending {
  summary: string;
  ok: boolean;
  excerpt?: string;
}

/** The only code that starts a check or a capture, for the user's own runs and for experiments alike. */
export class Runner {
  private setupTrial: Promise<void> | undefined;

  constructor(
    private readonly current: Case,
    private readonly pool: WorkspacePool,
    private readonly options: RunOptions,
  ) {}

  /** `finish` gets the attempt while its workspace is as the job left it. False if it could not start. */
  async run(where: JobPlace, job: Job, finish: (attempt: Attempt) => Promise<Ending>): Promise<boolean> {
    if (this.options.signal?.aborted) return false;
    const { repo, change } = this.current;
    const head = (where.where === 'base' ? change.base.commit : change.target.commit?.oid) ?? undefined;
    const place = { ...where, head, paths: job.paths };
    return this.pool.use(place, async (workspace, failure) => {
      if (failure) await this.assertSandboxAllowsSetup(place, failure);
      const execution = failure ? unstarted(failure) : await job.execute(workspace);
      if (place.use.kind === 'own' && (execution.outcome === 'failed' || execution.outcome === 'not-started'))
        execution.advice = await adviceOnMissingFiles(repo, workspace.root, execution);
      const ending = await finish({ execution, files: new Set(workspace.files.map(({ name }) => name)) });
      if (failure) return false;
      await this.options.onEnd?.(
        { name: job.name, where: place.where },
        { excerpt: '', ...ending, durationMs: execution.result.durationMs },
      );
      return true;
    });
  }

  /** Throws if `setup` fails in the sandbox on the target's own files too, and works there outside it. */
  private async assertSandboxAllowsSetup(failed: Place, { outcome }: SetupFailure): Promise<void> {
    if (failed.use.kind === 'own' || outcome !== 'not-started') return;
    const { tree, commit } = this.current.change.target;
    const place = { where: 'target', tree, head: commit?.oid, paths: failed.paths, repeatsSetup: true } as const;
    const failureAs = (kind: RunKind) =>
      this.pool.use({ ...place, use: { kind, of: 'setup' } }, async (_, failure) => failure);
    this.setupTrial ??= failureAs('trial').then(async (inside) => {
      if (inside?.outcome === 'not-started' && !(await failureAs('own')))
        throw stoppedBySandbox('"setup"', { tests: [], output: () => textOf(inside.result.output) });
    });
    await this.setupTrial;
  }
}
