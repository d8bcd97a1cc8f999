import { analyseChange } from '../change/analyse.js';
import type { Finding, Planning, RunResult, Situation } from '../core/experiments/experiment.js';
import { STAGES } from '../core/experiments/plan.js';
import { FableError } from '../core/model/errors.js';
import { runGuards } from './checks/guard-record.js';
import { suppliedDrafts } from './checks/supplied-evidence.js';
import { unmentionedIn } from './checks/unmentioned.js';
import { KeptResults } from './experiments/kept-results.js';
import { Lab, START_OVER } from './experiments/lab.js';
import { Marks } from './experiments/marks.js';
import { recordFinding } from './experiments/records.js';
import { situationReader } from './experiments/situation.js';
import { ExperimentTrees } from './experiments/trees.js';
import type { Journal } from './journal.js';
import { assertJobs } from './lanes.js';
import { OwnRuns } from './own-runs.js';
import type { RunOptions } from './run-options.js';
import { openWorkspaces, redactedError, redacting } from './workspaces.js';

export interface VerifyRun extends RunOptions {
  /** Which checks and captures run. The records of the others still count. */
  isChosen(name: string): boolean;
  /** It is one of several jobs, and leaves the guards and the `diff` and `log` evidence to the last. */
  isPartial?: boolean | undefined;
  /** Experiments go ahead where the system has no sandbox, as on a pipeline's throw-away machine. */
  runsWithoutSandbox?: boolean | undefined;
}

/** Undefined where there is nothing to prove, or no base to compare with. */
async function analysed(
  { opened, facts }: Journal,
  { refactor }: RunOptions,
): Promise<Pick<Situation, 'analysis' | 'summary'> | undefined> {
  const { change } = opened;
  if (!facts.hasWork || change.baseContent === undefined || change.borrowed) return undefined;
  const { analysis, summary } = await analyseChange(opened, facts.policy);
  return { analysis, summary: { ...summary, claimsRefactor: summary.claimsRefactor || refactor === true } };
}

/** Takes the steps of one plan. */
async function follow(
  plan: Planning,
  lab: Lab,
  record: (finding: Finding) => Promise<void>,
  signal: AbortSignal | undefined,
): Promise<'done' | 'interrupted' | typeof START_OVER> {
  for (let result: RunResult | undefined; !signal?.aborted; ) {
    let step: ReturnType<Planning['next']>;
    try {
      step = plan.next(result);
    } catch (error) {
      // Tests that fail unaltered may fail only for the fast path.
      if (error instanceof FableError && error.code === 'sandbox' && lab.slowDown()) return START_OVER;
      throw error;
    }
    if (step.done) return 'done';
    const answer = step.value.kind === 'experiment' ? await lab.run(step.value) : void (await record(step.value));
    if (answer === START_OVER) return answer;
    if (step.value.kind === 'experiment' && !answer) break;
    result = answer;
  }
  return 'interrupted';
}

/** One `verify`, from the diff to the last record. It records as it goes, so an interruption loses no finished run. */
export async function runVerify(journal: Journal, given: VerifyRun): Promise<void> {
  assertJobs(given.jobs);
  const options = { ...given, ...redacting(given, journal.recorder) };
  const { isChosen, isPartial, signal } = options;
  const { opened } = journal;

  const change = await analysed(journal, options);
  if (!isPartial) await runGuards(journal, change?.summary, options);

  const { runner, ignored, inLanes } = await openWorkspaces(journal, options);
  try {
    const newNames = (): string[] => change?.analysis.tests().newNames ?? [];
    const ownRuns = new OwnRuns(journal, runner, { ignored, newNames }, options);
    await inLanes(await ownRuns.onTarget(isChosen));

    if (change) {
      const { policy } = journal.facts;
      const marks = new Marks(opened, (path) => change.analysis.roleOf(path) === 'test');
      // A signer vouches for runs, so it makes them.
      const reuses = policy.reuse && !options.rerun && options.repeat === undefined && !journal.recorder.signs;
      const kept = reuses ? new KeptResults(opened, policy, ignored, change.analysis, marks) : undefined;
      const lab = new Lab(
        opened,
        policy,
        runner,
        new ExperimentTrees(opened, change.analysis),
        marks,
        () => journal.recorder.redactor,
        kept,
      );
      const situation = situationReader(journal, lab, change, options);
      const record = (finding: Finding): Promise<void> => recordFinding(journal, finding, { ...options, ignored });
      await inLanes(ownRuns.onBase(isChosen, lab.trees));
      for (const stage of STAGES) {
        let ending: Awaited<ReturnType<typeof follow>>;
        do ending = await follow(stage(await situation()), lab, record, signal);
        while (ending === START_OVER);
        if (ending === 'interrupted') return;
      }
      options.onExperiments?.(lab.counts);
      await kept?.save(journal.recorder.redactor);
      const unmentioned = journal.facts.kind === 'planned' ? await unmentionedIn(opened, await situation()) : {};
      if (Object.keys(unmentioned).length > 0)
        await record({ kind: 'summary', summary: { ...change.summary, explanation: undefined, unmentioned } });
    }
  } catch (error) {
    throw await redactedError(error, journal.recorder.redactor);
  } finally {
    await runner.close();
  }
  if (!isPartial && !signal?.aborted)
    await journal.record(await suppliedDrafts(journal.recorder, journal.current, journal.facts));
}
