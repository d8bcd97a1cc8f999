import { type Case, withFreshFindings } from '../change/case.js';
import { planDrafts } from '../change/record/plan-records.js';
import type { CheckFacts } from '../core/gate/index.js';
import {
  type CaptureWork,
  captureWork,
  currentPass,
  explainFindings,
  type Facts,
  factsOf,
  guardRuns,
  isSigned,
  provingChecks,
  redWork,
  wouldGoStale,
} from '../core/gate/index.js';
import { isSkipped, type NamedCheck } from '../core/model/checks.js';
import type { FindingRef } from '../core/model/guards.js';
import type { Line } from '../core/model/plan.js';
import { idOf } from '../core/model/record-ids.js';
import type { RunRecord } from '../core/model/records.js';
import { overlayOf } from '../core/plan/comparison.js';
import { openPlans } from '../core/plan/open-lines.js';
import { listSome, plural } from '../core/util/phrases.js';
import { overlayTree } from '../git/checkout.js';
import type { Draft } from '../store/draft.js';
import type { Recorder } from '../store/recorder.js';
import { type CheckAttempt, captureDraft, targetDrafts } from './checks/check-records.js';
import { type Execution, excerptOf, executeCheck, unstarted } from './checks/execute-check.js';
import { guardDraft } from './checks/guard-record.js';
import { suppliedDrafts } from './checks/supplied-evidence.js';
import { baseRun, passingLines } from './red/base-run.js';
import { type Step, type Watcher, Workspace } from './workspace/workspace.js';

export interface RunOptions extends Watcher {
  /** Run what is proven already too, from a fresh `setup`. */
  rerun?: boolean | undefined;
  /** Run each check this many times on the target, to find flakes. */
  repeat?: number | undefined;
}

/** A check or a capture. The first of its drafts is the run itself. */
interface Job {
  name: string;
  execute(workspace: Workspace): Promise<Execution>;
  drafts(attempt: Omit<CheckAttempt, 'check'>): Promise<Draft<RunRecord>[]>;
}

interface RedWork {
  check: NamedCheck;
  lines: readonly Line[];
}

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

/** One `verify`: it records as it goes, so an interruption loses no finished run. */
export class Verification {
  facts: Facts;
  /** All that it has recorded. */
  readonly made: Draft[] = [];
  private current: Case;
  private readonly prepared = new Set<Step['where']>();
  private readonly options: RunOptions;

  constructor(
    private readonly opened: Case,
    private readonly recorder: Recorder,
    options: RunOptions,
  ) {
    this.options = { ...options, ...redacting(options, recorder) };
    // A signer runs again whatever is unsigned. Without a key, that would add nothing.
    const { change, evidence } = opened;
    const records = evidence.records.filter(
      (stored) => (!recorder.signs || isSigned(opened, stored)) && !wouldGoStale(stored, change),
    );
    this.current = { ...opened, evidence: { ...evidence, records } };
    this.facts = factsOf(this.current);
  }

  /** The guards always run, because they are quick. A result that is recorded already is not recorded again. */
  async guard(): Promise<void> {
    const { facts, recorder, options } = this;
    const { guards } = facts.policy;
    if (guards.length === 0 || facts.change.openLines.length === 0) return;
    const started = performance.now();
    const examined = await withFreshFindings(this.opened, guards);
    const findings = examined.evidence.freshFindings ?? [];
    const keys = (list: readonly FindingRef[]): string => list.map(({ key }) => key).join();
    const known = guardRuns(facts).find(
      ({ record, artifactProblems }) =>
        artifactProblems.length === 0 &&
        keys(record.findings) === keys(findings) &&
        guards.every((name) => record.guards.includes(name)),
    );
    const fresh = known && !options.rerun ? [] : [await guardDraft(recorder, facts, findings)];
    await this.record(fresh);
    const standing = explainFindings(examined).findings.filter(({ approval }) => !approval).length;
    const approved = findings.length > standing ? `, ${findings.length - standing} approved` : '';
    const run = fresh[0] ?? known;
    const summary = `${standing === 0 ? 'no finding' : plural(standing, 'finding')}${approved} (${run && idOf(run)})`;
    await options.onEnd?.(
      { name: 'guards', where: 'target' },
      { summary, ok: standing === 0, durationMs: performance.now() - started, excerpt: '' },
    );
  }

  /** Runs the checks and captures that `isChosen` by name: on the target, and then what shows the change on its base. */
  async run(isChosen: (name: string) => boolean): Promise<void> {
    const { rerun, repeat } = this.options;
    const { change } = this.current;
    const chosenCaptures = (): CaptureWork[] => captureWork(this.facts).filter(({ capture }) => isChosen(capture.name));
    const checks = this.facts.checks.filter((check) => isChosen(check.name) && this.isDue(check));
    await this.runAt('target', change.target.tree, [
      ...checks.flatMap((check) => Array<Job>(repeat ?? 1).fill(this.checkJob(check, targetDrafts))),
      ...chosenCaptures().flatMap((work) => (rerun || !work.isTaken ? [this.captureJob(work, false)] : [])),
    ]);

    const reds = provingChecks(this.facts, 'test').flatMap((check) => {
      const { lines, done } = redWork(this.facts, check);
      return isChosen(check.name) && lines.length > 0 && (rerun || !done) ? [{ check, lines }] : [];
    });
    const befores = chosenCaptures().filter(({ isTaken, hasBefore }) => isTaken && (rerun || !hasBefore));
    await this.runAtBase(
      reds,
      befores.map((work) => this.captureJob(work, true)),
      [],
    );
  }

  /**
   * One file that does not load can stop the others: all of a Go package, or all of Mocha's run.
   * Their lines get another run with that file as the base has it, so that each is red, or not, by its own tests.
   */
  private async runAtBase(reds: readonly RedWork[], others: readonly Job[], leftOut: readonly string[]): Promise<void> {
    const { repo, position, change } = this.current;
    if (reds.length + others.length === 0 || !position.baseTree) return;
    const retries: { work: RedWork; without: string[] }[] = [];
    const jobs = reds.map(({ check, lines }) =>
      this.checkJob(check, async (attempt) => {
        const { draft, undecided, blockingFiles } = await baseRun(attempt, lines, leftOut);
        if (undecided.length > 0 && blockingFiles.length > 0)
          retries.push({ work: { check, lines: undecided }, without: [...leftOut, ...blockingFiles] });
        return [draft];
      }),
    );
    const overlay = overlayOf(change, this.facts.policy).filter(({ path }) => !leftOut.includes(path));
    await this.runAt('base', await overlayTree(repo, position.baseTree, overlay), [...jobs, ...others]);
    for (const { work, without } of retries) {
      const lines = await this.passingWithout(work, without, position.baseTree);
      if (lines.length > 0) await this.runAtBase([{ ...work, lines }], [], without);
    }
  }

  /**
   * The lines whose tests pass on the target without the change's edits of some test files. The other lines need those
   * edits, and would fail at the base for that reason alone. This run is not recorded.
   */
  private async passingWithout({ check, lines }: RedWork, paths: readonly string[], baseTree: string): Promise<Line[]> {
    const { repo, change } = this.current;
    const asAtBase = await Promise.all(
      paths.map(async (path) => ({ path, now: await repo.objects.entryAt(baseTree, path) })),
    );
    this.options.onNote?.(
      `${listSome(paths)} stopped other tests at the base. Trying those without it, on the change first`,
    );
    let passing: Line[] = [];
    const trial = this.checkJob(check, async (attempt) => {
      passing = passingLines(attempt, lines);
      return [];
    });
    await this.runAt('target', await overlayTree(repo, change.target.tree, asAtBase), [trial]);
    return passing;
  }

  async supply(): Promise<void> {
    if (!this.options.signal?.aborted) await this.record(await suppliedDrafts(this.recorder, this.current, this.facts));
  }

  private isDue(check: CheckFacts): boolean {
    const { rerun, repeat, onNote } = this.options;
    const pass = rerun || repeat !== undefined ? undefined : currentPass(this.facts, check);
    if (isSkipped(check)) onNote?.(`${check.name}: SKIPPED, because no routes are configured`);
    else if (pass) onNote?.(`${check.name} has passed here already (${idOf(pass)}); --rerun runs it again`);
    return !pass && !isSkipped(check);
  }

  private checkJob(check: NamedCheck, toDrafts: (attempt: CheckAttempt) => Promise<Draft<RunRecord>[]>): Job {
    return {
      name: check.name,
      execute: (workspace) => executeCheck(workspace, check, this.facts.policy),
      drafts: (attempt) => toDrafts({ ...attempt, check }),
    };
  }

  private captureJob(work: CaptureWork, isBase: boolean): Job {
    return {
      name: `capture ${work.capture.name}`,
      execute: async (workspace) =>
        (await import('./app/capture.js')).executeCapture(
          this.current.repo,
          workspace,
          work,
          this.facts.policy,
          isBase,
        ),
      drafts: async (attempt) => [await captureDraft(attempt, work, isBase)],
    };
  }

  private async runAt(where: Step['where'], tree: string, jobs: readonly Job[]): Promise<void> {
    const { signal, onEnd, rerun } = this.options;
    if (jobs.length === 0 || signal?.aborted) return;
    const { repo, change } = this.current;
    const head = (where === 'base' ? change.base.commit : change.target.commit?.oid) ?? undefined;
    const workspace = new Workspace(repo, this.facts.policy, { where, tree, head }, this.options);
    this.recorder.redactor = this.recorder.redactor.withCheckout(workspace.root);
    try {
      const failure = await workspace.prepare(rerun === true && !this.prepared.has(where));
      this.prepared.add(where);
      const files = new Set(workspace.files.map(({ name }) => name));
      for (const job of failure ? new Set(jobs) : jobs) {
        const execution = failure ? unstarted(failure) : await job.execute(workspace);
        const drafts = await job.drafts({
          current: this.current,
          recorder: this.recorder,
          facts: this.facts,
          execution,
          files,
        });
        await this.record(drafts);
        const [run] = drafts;
        if (!failure) {
          const { outcome } = run?.record ?? execution;
          const ok = outcome === 'passed' || outcome === 'reproduced';
          const summary = `${execution.explanation} (${run ? idOf(run) : 'a trial, not recorded'})`;
          await onEnd?.(
            { name: job.name, where },
            { summary, ok, durationMs: execution.result.durationMs, excerpt: excerptOf(execution) },
          );
        }
        if (signal?.aborted) return;
      }
    } finally {
      workspace.close();
    }
  }

  private async record(drafts: readonly Draft[]): Promise<void> {
    if (drafts.length === 0) return;
    const { change, evidence, options } = this.current;
    // A plan that is borrowed from another repository is recorded there.
    const plans = change.borrowed ? [] : openPlans(change);
    const all = [...drafts, ...(await planDrafts(this.recorder, this.current, plans, true))];
    await this.recorder.append(all);
    this.made.push(...all);
    const ciRunNames = options.ciRunNames && new Set([...options.ciRunNames, ...all.map(({ name }) => name)]);
    this.current = {
      ...this.current,
      evidence: { ...evidence, records: [...evidence.records, ...all] },
      options: { ...options, ciRunNames },
    };
    this.facts = factsOf(this.current);
  }
}
