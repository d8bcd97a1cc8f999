import type { CheckFacts } from '../core/gate/index.js';
import {
  captureWork,
  currentPass,
  type Facts,
  factsOf,
  isSigned,
  type LineFacts,
  provingChecks,
  type RedWork,
  redWork,
  reusablePasses,
} from '../core/gate/index.js';
import { isSkipped, type NamedCheck } from '../core/model/checks.js';
import { idOf } from '../core/model/record-ids.js';
import { overlayOf } from '../core/plan/comparison.js';
import { hasFailed } from '../core/test-reports/report.js';
import { memo } from '../core/util/collections.js';
import { listFiles, overlayTree } from '../git/checkout.js';
import { targetDrafts } from './checks/check-records.js';
import { type Execution, excerptOf, unstarted } from './checks/execute-check.js';
import { adviceOnMissingFiles } from './checks/missing-files.js';
import { captureJob, checkJob, type Job, type TargetJob } from './jobs.js';
import type { Journal } from './journal.js';
import type { Task } from './lanes.js';
import { BaseTree } from './red/base-tree.js';
import { type Attempter, RedSearch } from './red/search.js';
import { replayed, wouldCount } from './reuse.js';
import type { RunKind } from './sandbox/sandbox.js';
import { stoppedBySandbox } from './sandbox/stopped-tests.js';
import type { IgnoredFiles } from './workspace/ignored-files.js';
import { type Place, treeOfPaths, type WorkspacePool } from './workspace/pool.js';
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

/** A run of a check's command in the sandbox, with its tests and the files of its tree. */
export interface Trial {
  execution: Execution;
  files: ReadonlySet<string>;
}

/** The runs that a change still needs, as tasks. Each records what it finds. */
export class Tasks {
  /** The evidence as it was found, with the runs that no longer count for this head. */
  private storedFacts: Facts | undefined;
  private setupTrial: Promise<void> | undefined;
  private readonly trials = new Map<string, Promise<Trial | undefined>>();

  constructor(
    private readonly journal: Journal,
    private readonly pool: WorkspacePool,
    private readonly ignored: IgnoredFiles | undefined,
    private readonly options: RunOptions,
  ) {}

  async targetTasks(isChosen: (name: string) => boolean): Promise<Task[]> {
    const { rerun, repeat } = this.options;
    const { tree } = this.journal.current.change.target;
    const checks = this.journal.facts.checks.filter((check) => isChosen(check.name) && this.isDue(check));
    const captures = captureWork(this.journal.facts).filter(
      (work) => isChosen(work.capture.name) && (rerun || !work.isTaken),
    );
    const tasks: Task[] = [];
    for (const job of [
      ...checks.map((check) => checkJob(this.journal.facts.policy, check, targetDrafts)),
      ...captures.map((work) => captureJob(this.journal.current.repo, this.journal.facts.policy, work, false)),
    ]) {
      if (!rerun && repeat === undefined && (await this.reuse(job))) continue;
      const run = async (): Promise<void> => {
        const times = checks.some(({ digest }) => digest === job.command) ? (repeat ?? 1) : 1;
        const place = { where: 'target', tree, use: { kind: 'own', of: job.name } } as const;
        for (let count = 0; count < times && (await this.runJob(place, job)); ) count++;
      };
      tasks.push({ ...job, run });
    }
    return tasks;
  }

  baseTasks(isChosen: (name: string) => boolean): Task[] {
    const { repo, position, change } = this.journal.current;
    const { baseTree } = position;
    if (!baseTree) return [];
    const befores = captureWork(this.journal.facts)
      .filter(
        ({ capture, isTaken, hasBefore }) => isChosen(capture.name) && isTaken && (this.options.rerun || !hasBefore),
      )
      .map((work) => captureJob(this.journal.current.repo, this.journal.facts.policy, work, true))
      .map((job) => ({
        ...job,
        run: async (): Promise<void> => {
          const tree = await overlayTree(repo, baseTree, overlayOf(change, this.journal.facts.policy));
          await this.runJob({ where: 'base', tree, use: { kind: 'altered', of: job.name } }, job);
        },
      }));
    return [
      ...this.redTasks(
        isChosen,
        this.journal.facts.openLines.filter(({ line }) => !line.test),
      ),
      ...befores,
    ];
  }

  redTasks(isChosen: (name: string) => boolean, lines: readonly LineFacts[]): Task[] {
    const { facts, current } = this.journal;
    const { baseTree } = current.position;
    return provingChecks(facts, 'test').flatMap((check) =>
      baseTree && isChosen(check.name)
        ? [{ name: check.name, mayShareThings: true, run: () => this.showRed(facts, check, lines, baseTree) }]
        : [],
    );
  }

  private async showRed(
    facts: Facts,
    check: CheckFacts,
    wanted: readonly LineFacts[],
    baseTree: string,
  ): Promise<void> {
    const { options } = this;
    const { current } = this.journal;
    const { name } = check;
    const work = redWork(facts, check, wanted);
    const green = work[0]?.green;
    if (!green || options.signal?.aborted) return;
    const base = await BaseTree.of(current, facts.policy, check, baseTree);
    const isDone = ({ decidedBy }: RedWork): boolean =>
      decidedBy.some(({ record }) => record.testParts || base.withParts.size === 0);
    const lines = work.filter((each) => options.rerun || !isDone(each)).map(({ line }) => line);
    if (lines.length === 0) return;
    const attempt: Attempter = async (tree, command, toDrafts) => {
      const job = checkJob(facts.policy, { ...check, command }, toDrafts);
      await this.runJob({ where: 'base', tree, use: { kind: 'altered', of: name } }, job);
    };
    const trial = (tree: string, command: string) => this.trial(check, command, tree);
    const search = new RedSearch({ current, facts, attempt, trial, signal: options.signal }, check, base, lines);
    await search.run(await this.journal.testsOf(green));
  }

  /** Runs a command on the target's code, in the sandbox, once for all that ask. Undefined if it was interrupted. */
  trial(
    check: NamedCheck,
    command: string,
    tree = this.journal.current.change.target.tree,
  ): Promise<Trial | undefined> {
    return memo(this.trials, [check.digest, tree, command].join(' '), async () => {
      let made: Trial | undefined;
      const job = checkJob(
        this.journal.facts.policy,
        { ...check, command, name: `${check.name} (trial)` },
        async (attempt) => {
          made = attempt;
          return [];
        },
      );
      await this.runJob({ where: 'target', tree, use: { kind: 'trial', of: check.name } }, job);
      return made?.execution.outcome === 'interrupted' || this.options.signal?.aborted ? undefined : made;
    });
  }

  private isDue(check: CheckFacts): boolean {
    const { rerun, repeat, onNote } = this.options;
    const pass = rerun || repeat !== undefined ? undefined : currentPass(this.journal.facts, check);
    if (isSkipped(check)) onNote?.(`${check.name}: SKIPPED, because no routes are configured`);
    else if (pass)
      onNote?.(
        `${check.name} has ${pass.record.outcome === 'passed' ? 'passed' : 'run'} here already (${idOf(pass)}); --rerun runs it again`,
      );
    return !pass && !isSkipped(check);
  }

  /** Records an earlier pass of the same files again, if there is one. */
  private async reuse(job: TargetJob): Promise<boolean> {
    const { ignored } = this;
    const { current, recorder, facts, opened } = this.journal;
    if (!facts.policy.reuse || job.readsFableFolder) return false;
    this.storedFacts ??= factsOf(opened);
    const sources = reusablePasses(this.storedFacts, job.command).filter(
      (pass) => pass.record.ignored?.key === ignored?.key && (!recorder.signs || isSigned(opened, pass)),
    );
    for (const source of sources) {
      const execution = await replayed(current, facts, source, job.reportsTests);
      if (!execution) continue;
      const tree = await treeOfPaths(current.repo, current.change.target.tree, job.paths);
      const files = new Set((await listFiles(current.repo.git, tree)).map(({ name }) => name));
      const [draft] = await job.drafts({ current, recorder, facts, execution, files, ignored, source });
      if (!draft || !wouldCount(facts, draft, source)) continue;
      if (execution.tests) this.journal.noteTests(draft.name, execution.tests);
      await this.journal.record([draft]);
      this.options.onNote?.(
        `${job.name} is reused from ${idOf(source)}, which passed on the same files (${idOf(draft)}); --rerun runs it again`,
      );
      return true;
    }
    return false;
  }

  /** False if it could not start. */
  async runJob(place: JobPlace, job: Job): Promise<boolean> {
    if (this.options.signal?.aborted) return false;
    const { change } = this.journal.current;
    const head = (place.where === 'base' ? change.base.commit : change.target.commit?.oid) ?? undefined;
    return this.runAndRecord({ ...place, head, paths: job.paths }, job);
  }

  /** Throws if `setup` fails in the sandbox on the target's own files too, and works there outside it. */
  private async assertSandboxAllowsSetup(failed: Place, { outcome }: SetupFailure): Promise<void> {
    if (failed.use.kind === 'own' || outcome !== 'not-started') return;
    const { tree, commit } = this.journal.current.change.target;
    const place = { where: 'target', tree, head: commit?.oid, paths: failed.paths, repeatsSetup: true } as const;
    const failureAs = (kind: RunKind) =>
      this.pool.use({ ...place, use: { kind, of: 'setup' } }, async (_, failure) => failure);
    this.setupTrial ??= failureAs('trial').then(async (inside) => {
      if (inside?.outcome === 'not-started' && !(await failureAs('own')))
        throw stoppedBySandbox('"setup"', { result: inside.result, tests: [] });
    });
    await this.setupTrial;
  }

  private runAndRecord(place: Place, job: Job): Promise<boolean> {
    const { where } = place;
    const { onEnd } = this.options;
    const { repo } = this.journal.current;
    return this.pool.use(place, async (workspace, failure) => {
      if (failure) await this.assertSandboxAllowsSetup(place, failure);
      const execution = failure ? unstarted(failure) : await job.execute(workspace);
      const isFailure = where === 'target' && (execution.outcome === 'failed' || execution.outcome === 'not-started');
      if (isFailure) execution.advice = await adviceOnMissingFiles(repo, workspace.root, execution);
      const { ignored } = this;
      const { current, recorder, facts } = this.journal;
      const files = new Set(workspace.files.map(({ name }) => name));
      const drafts = await job.drafts({ current, recorder, facts, execution, files, ignored });
      await this.journal.record(drafts);
      const [run] = drafts;
      if (run && execution.tests) this.journal.noteTests(run.name, execution.tests);
      if (failure) return false;
      const { outcome } = run?.record ?? execution;
      await onEnd?.(
        { name: job.name, where },
        {
          summary: `${run?.details.explanation ?? execution.explanation} (${run ? idOf(run) : 'not recorded'})${execution.advice ? `. ${execution.advice}` : ''}`,
          // A narrowed run can miss a coverage threshold, so only its tests count.
          ok: run
            ? outcome === 'passed' || outcome === 'reproduced'
            : execution.tests?.every((test) => !hasFailed(test)) === true,
          ...job.ending?.(execution),
          durationMs: execution.result.durationMs,
          excerpt: run?.record.kind === 'run' ? excerptOf(execution) : '',
        },
      );
      return true;
    });
  }
}
