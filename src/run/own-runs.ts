import type { CheckFacts } from '../core/gate/index.js';
import { captureWork, currentPass, factsOf, failedAsTheBaseDid, isSigned, reusablePasses } from '../core/gate/index.js';
import { isSkipped, neededBy, reportsTests } from '../core/model/checks.js';
import { idOf } from '../core/model/record-ids.js';
import type { RunRecord } from '../core/model/records.js';
import { ofKind } from '../core/model/records.js';
import { once } from '../core/util/collections.js';
import { listFiles } from '../git/checkout.js';
import type { Draft } from '../store/draft.js';
import type { CheckAttempt } from './checks/check-records.js';
import { type Execution, excerptOf } from './checks/execute-check.js';
import { stoppedByVersions } from './checks/installed-versions.js';
import type { ExperimentTrees } from './experiments/trees.js';
import type { RecordedJob } from './jobs.js';
import { captureJob, checkJob } from './jobs.js';
import type { Journal } from './journal.js';
import type { Task } from './lanes.js';
import { replayed, wouldCount } from './reuse.js';
import type { RunOptions } from './run-options.js';
import type { JobPlace, Runner } from './runner.js';
import { treeOfPaths } from './workspace/contents.js';

/** The checks and captures that a change still needs on the target, and the captures of its base. Each is recorded as it ends. */
export class OwnRuns {
  /** The evidence as it was found, with the runs that no longer count for this head. */
  private readonly storedFacts = once(() => factsOf(this.journal.opened));

  constructor(
    private readonly journal: Journal,
    private readonly runner: Runner,
    private readonly given: Pick<CheckAttempt, 'ignored' | 'newNames'>,
    private readonly options: RunOptions,
  ) {}

  async onTarget(isChosen: (name: string) => boolean): Promise<Task[]> {
    const { rerun, repeat } = this.options;
    const { facts, current } = this.journal;
    const jobs: RecordedJob[] = [];
    for (const check of facts.checks)
      if (isChosen(check.name) && (await this.isDue(check))) jobs.push(this.jobOf(check));
    const checks = new Set(jobs);
    for (const work of captureWork(facts))
      if (isChosen(work.capture.name) && (rerun || !work.isTaken))
        jobs.push(captureJob(current.repo, facts.policy, work, false));
    const tasks: Task[] = [];
    for (const job of jobs) {
      if (!rerun && repeat === undefined && (await this.reuse(job))) continue;
      const place = { where: 'target', tree: current.change.target.tree, use: { kind: 'own', of: job.name } } as const;
      const run = async (): Promise<void> => {
        const times = checks.has(job) ? (repeat ?? 1) : 1;
        for (let count = 0; count < times && (await this.runAndRecord(place, job)); ) count++;
      };
      tasks.push({ ...job, after: neededBy(facts.policy, job).checks, run });
    }
    return tasks;
  }

  /** The pictures of before. */
  onBase(isChosen: (name: string) => boolean, trees: ExperimentTrees): Task[] {
    const { facts, current } = this.journal;
    return captureWork(facts)
      .filter(
        ({ capture, isTaken, hasBefore }) => isChosen(capture.name) && isTaken && (this.options.rerun || !hasBefore),
      )
      .map((work) => captureJob(current.repo, facts.policy, work, true))
      .map((job) => ({
        ...job,
        run: async (): Promise<void> => {
          const contents = await trees.of({ code: 'base', tests: 'target' });
          await this.runAndRecord({ where: 'base', ...contents, use: { kind: 'altered', of: job.name } }, job);
        },
      }));
  }

  private jobOf(check: CheckFacts): RecordedJob {
    const { opened, facts } = this.journal;
    return {
      ...checkJob(facts.policy, check),
      stoppedIn: (workspace) => stoppedByVersions(opened, facts.policy, check, workspace),
    };
  }

  private async isDue(check: CheckFacts): Promise<boolean> {
    const { rerun, repeat, onNote } = this.options;
    const found = rerun || repeat !== undefined ? undefined : currentPass(this.journal.facts, check);
    // Experiments are made from the names of a run's tests, and some stored runs lack them.
    const pass = found && (!reportsTests(check) || (await this.journal.testsOf(found))) ? found : undefined;
    if (isSkipped(check)) onNote?.(`${check.name}: SKIPPED, because no routes are configured`);
    else if (pass)
      onNote?.(
        `${check.name} has ${pass.record.outcome === 'passed' ? 'passed' : 'run'} here already (${idOf(pass)}); --rerun runs it again`,
      );
    return !pass && !isSkipped(check);
  }

  /** Records an earlier pass of the same files again, if there is one. */
  private async reuse(job: RecordedJob): Promise<boolean> {
    const { current, recorder, facts, opened } = this.journal;
    const hasRuns = opened.evidence.records.some(
      ({ record }) => record.kind === 'run' && record.command === job.command,
    );
    if (!facts.policy.reuse || job.readsFableFolder || !hasRuns) return false;
    const sources = reusablePasses(this.storedFacts(), job.command).filter(
      (pass) => pass.record.ignored?.key === this.given.ignored?.key && (!recorder.signs || isSigned(opened, pass)),
    );
    for (const source of sources) {
      const execution = await replayed(current, facts, source, job.reportsTests);
      if (!execution) continue;
      const tree = await treeOfPaths(current.repo, current.change.target.tree, job.paths);
      const files = new Set((await listFiles(current.repo.git, tree)).map(({ name }) => name));
      const [draft] = await job.drafts({ ...this.given, current, recorder, facts, execution, files, source });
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

  /** The earlier failures that came from a broken set-up. A run with a result of its own replaces them. */
  private replacedBy({ command }: RecordedJob, { outcome }: Execution): string[] | undefined {
    const { opened } = this.journal;
    const failures = ofKind(outcome === 'passed' || outcome === 'failed' ? opened.evidence.records : [], 'run').filter(
      (run) => run.record.outcome === 'failed' && run.record.command === command && failedAsTheBaseDid(opened, run),
    );
    return failures.length > 0 ? failures.map(({ name }) => name) : undefined;
  }

  private runAndRecord(place: JobPlace, job: RecordedJob): Promise<boolean> {
    return this.runner.run(place, job, async ({ execution, files }) => {
      const { current, recorder, facts } = this.journal;
      const drafts = await job.drafts({
        ...this.given,
        current,
        recorder,
        facts,
        execution,
        files,
        replaces: this.replacedBy(job, execution),
      });
      await this.journal.record(drafts);
      const [run] = drafts as [Draft<RunRecord>];
      if (execution.tests) this.journal.noteTests(run.name, execution.tests);
      if (execution.outcome === 'failed' && execution.result.ending === 'exited')
        this.journal.failures.set(run.name, execution);
      return {
        summary: `${run.details.explanation} (${idOf(run)})${execution.advice ? `. ${execution.advice}` : ''}`,
        ok: run.record.outcome === 'passed',
        excerpt: excerptOf(execution),
      };
    });
  }
}
