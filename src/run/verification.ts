import { type Case, withFreshFindings } from '../change/case.js';
import { explainFindings, type Facts, guardRuns } from '../core/gate/index.js';
import type { FindingRef } from '../core/model/guards.js';
import { idOf } from '../core/model/record-ids.js';
import { listSome, plural } from '../core/util/phrases.js';
import type { Draft } from '../store/draft.js';
import type { Recorder } from '../store/recorder.js';
import { guardDraft } from './checks/guard-record.js';
import { suppliedDrafts } from './checks/supplied-evidence.js';
import { Journal } from './journal.js';
import { assertJobs, defaultJobs, runInLanes, type Task } from './lanes.js';
import { Sandbox } from './sandbox/sandbox.js';
import { Surveyor } from './survey/surveyor.js';
import { type RunOptions, Tasks } from './tasks.js';
import { expireLeftovers } from './workspace/expiry.js';
import { type IgnoredFiles, readIgnoredFiles } from './workspace/ignored-files.js';
import { WorkspacePool } from './workspace/pool.js';
import type { Watcher } from './workspace/workspace.js';

/** Progress messages come from commands and their output, so they are redacted like records. */
function redacting({ onStart, onEnd }: Watcher, recorder: Recorder): Watcher {
  const safe = (text: string): Promise<string> => recorder.redactor.text(text);
  return {
    onStart: async (step) => onStart?.({ ...step, command: await safe(step.command) }),
    onEnd: async (step, ending) =>
      onEnd?.(step, {
        ...ending,
        summary: await safe(ending.summary),
        excerpt: ending.ok ? '' : await safe(ending.excerpt),
      }),
  };
}

interface VerificationOptions extends RunOptions {
  /** Experiments go ahead where the system has no sandbox, as on a pipeline's throw-away machine. */
  runsWithoutSandbox?: boolean | undefined;
}

/** One `verify`: it records as it goes, so an interruption loses no finished run. */
export class Verification {
  private readonly journal: Journal;
  private readonly options: VerificationOptions;
  private readonly surveyor: Surveyor;

  constructor(opened: Case, recorder: Recorder, options: VerificationOptions) {
    assertJobs(options.jobs);
    this.options = { ...options, ...redacting(options, recorder) };
    this.journal = new Journal(opened, recorder);
    this.surveyor = new Surveyor(this.journal, this.options);
  }

  get facts(): Facts {
    return this.journal.facts;
  }

  /** All that it has recorded. */
  get made(): Draft[] {
    return this.journal.made;
  }

  /** The guards always run, because they are quick. A result that is recorded already is not recorded again. */
  async guard(): Promise<void> {
    await this.surveyor.start();
    const { facts, options } = this;
    const { recorder, opened } = this.journal;
    const { guards } = facts.policy;
    if (guards.length === 0 || !facts.hasWork) return;
    const started = performance.now();
    const examined = await withFreshFindings(
      { ...opened, evidence: { ...opened.evidence, freshSurvey: facts.evidence.freshSurvey } },
      guards,
    );
    const findings = examined.evidence.freshFindings ?? [];
    const keys = (list: readonly FindingRef[]): string => list.map(({ key }) => key).join();
    const known = guardRuns(facts).find(
      ({ record, artifactProblems }) =>
        artifactProblems.length === 0 &&
        keys(record.findings) === keys(findings) &&
        guards.every((name) => record.guards.includes(name)),
    );
    const fresh = known && !options.rerun ? [] : [await guardDraft(recorder, facts, findings)];
    await this.journal.record(fresh);
    const views = explainFindings(examined).findings;
    const standing = views.filter(({ approval }) => !approval).length;
    const approved = views.length > standing ? `, ${views.length - standing} approved` : '';
    const run = fresh[0] ?? known;
    const summary = `${standing === 0 ? 'no finding' : plural(standing, 'finding')}${approved} (${run && idOf(run)})`;
    await options.onEnd?.(
      { name: 'guards', where: 'target' },
      { summary, ok: standing === 0, durationMs: performance.now() - started, excerpt: '' },
    );
  }

  /** Runs the checks and captures that `isChosen` by name: on the target, and then what shows the change on its base. */
  async run(isChosen: (name: string) => boolean): Promise<void> {
    const { journal, options } = this;
    const { recorder, opened } = journal;
    const { policy, checks } = this.facts;
    const [ignored] = await Promise.all([this.takeIgnoredFiles(), expireLeftovers(opened.repo)]);
    await this.surveyor.start();
    const jobs = options.jobs ?? defaultJobs();
    const watcher = { ...options, labelsOutput: jobs > 1 && checks.length > 1 };
    const sandbox = new Sandbox(opened.repo, policy.writable ?? [], {
      isOptional: options.runsWithoutSandbox,
      onNote: options.onNote,
    });
    const pool = new WorkspacePool(opened.repo, policy, watcher, sandbox, {
      fresh: options.rerun === true,
      ignoredFiles: ignored?.files ?? [],
      onOpen(root) {
        recorder.redactor = recorder.redactor.withCheckout(root);
      },
    });
    const tasks = new Tasks(journal, pool, ignored, options);
    try {
      const inLanes = (some: readonly Task[]): Promise<void> => runInLanes(some, jobs, options.jobs === undefined);
      await inLanes(await tasks.targetTasks(isChosen));
      await inLanes(tasks.baseTasks(isChosen));
      if (!options.signal?.aborted)
        await this.surveyor.finish({ tasks, isChosen, showRed: (lines) => inLanes(tasks.redTasks(isChosen, lines)) });
    } finally {
      pool.close();
    }
  }

  /** In place of `run`, where other jobs have run the checks. */
  survey(): Promise<void> {
    return this.surveyor.finish(undefined);
  }

  async supply(): Promise<void> {
    const { journal } = this;
    if (!this.options.signal?.aborted)
      await journal.record(await suppliedDrafts(journal.recorder, journal.current, journal.facts));
  }

  private async takeIgnoredFiles(): Promise<IgnoredFiles | undefined> {
    const { opened, recorder } = this.journal;
    const { ignoredFiles } = this.facts.policy;
    if (!ignoredFiles) return undefined;
    const ignored = await readIgnoredFiles(opened.repo, ignoredFiles, opened.evidence.records);
    recorder.redactor = recorder.redactor.withSecrets(ignored.values);
    if (ignored.files.length === 0 && ignoredFiles.length > 0)
      this.options.onNote?.(`This checkout has none of the "ignoredFiles": ${listSome(ignoredFiles)}`);
    // A run with other ignored files says nothing about those that are in the checkout now.
    this.journal.without(
      ({ record }) => record.kind === 'run' && record.ignored !== undefined && record.ignored.key !== ignored.key,
    );
    return ignored;
  }
}
