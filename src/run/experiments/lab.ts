import type { Case } from '../../change/case.js';
import type { Experiment } from '../../core/experiments/experiment.js';
import { neededBy } from '../../core/model/checks.js';
import { FableError } from '../../core/model/errors.js';
import type { Policy } from '../../core/model/policy.js';
import type { Redactor } from '../../core/secrets/redactor.js';
import { withArguments } from '../../core/toolchains/selection.js';
import { runnerOf } from '../../core/toolchains/table.js';
import { memo } from '../../core/util/collections.js';
import { digestOf, sha256 } from '../../core/util/digest.js';
import { notRun } from '../../process/run-command.js';
import { unstarted } from '../checks/execute-check.js';
import { checkJob } from '../jobs.js';
import type { Attempt, Runner } from '../runner.js';
import type { ExperimentCounts } from '../watcher.js';
import type { FastPath } from '../workspace/commands.js';
import type { Contents } from '../workspace/contents.js';
import type { KeptResults } from './kept-results.js';
import type { Marks } from './marks.js';
import type { Observed } from './observed.js';
import { endingOf, observe } from './observed.js';
import { leaveRequest } from './requests.js';
import type { ExperimentTrees } from './trees.js';

/** What a plan was made from may be wrong, so it must be made again. */
export const START_OVER = Symbol('start over');

/** Turns experiments into results. The same experiment runs once. */
export class Lab {
  /** By a check's digest: the commands of the trials with probes that have passed. */
  readonly probedCommands = new Map<string, string[]>();
  private readonly results = new Map<string, Observed>();
  /** The keys of the trials whose results are from an earlier `verify`. */
  private readonly keptTrials = new Set<string>();
  private readonly reused = new Set<string>();
  private trustsKeptTrials = true;
  private runs = 0;
  private isFast = true;
  private hasRunFast = false;

  constructor(
    readonly current: Case,
    private readonly policy: Policy,
    private readonly runner: Runner,
    readonly trees: ExperimentTrees,
    readonly marks: Marks,
    readonly redactor: () => Redactor,
    private readonly kept: KeptResults | undefined,
  ) {}

  get counts(): ExperimentCounts {
    return { ran: this.runs, reused: this.reused.size };
  }

  /** Leaves the fast path for good, and forgets what it has shown. False if it was never taken. */
  slowDown(): boolean {
    if (!this.isFast || !this.hasRunFast) return false;
    this.isFast = false;
    this.results.clear();
    this.reused.clear();
    this.kept?.forget();
    return true;
  }

  /** Undefined if it was interrupted. */
  async run(experiment: Experiment): Promise<Observed | typeof START_OVER | undefined> {
    const { check, command, tests, isTrial } = experiment;
    const result = await this.resultOf(experiment);
    if (
      typeof result === 'object' &&
      isTrial &&
      tests === 'target' &&
      result.outcome === 'passed' &&
      result.fired.size > 0
    )
      memo(this.probedCommands, check.digest, () => []).push(command);
    return result;
  }

  private async resultOf(experiment: Experiment): Promise<Observed | typeof START_OVER | undefined> {
    const { check, code, tests, command, edits = [], reverted = [], cuts = [], variant } = experiment;
    const { isRepeat, isOwn, isPlain, isTrial } = experiment;
    // The folder of the marks is another in each `verify`.
    const texts = edits.map(({ path, text }) => [path, this.marks.withoutFolder(text)]);
    const key = digestOf([
      experiment.request && sha256(experiment.request),
      check.digest,
      code,
      tests,
      command,
      texts,
      reverted,
      cuts,
      variant,
      isOwn,
      isPlain,
      experiment.isQuick,
    ]);
    if (this.results.has(key) && !isRepeat) return this.results.get(key);
    this.results.delete(key);
    const contents = await this.trees.of(experiment);
    const isFast = this.isFast && !isOwn && !isPlain;
    const kept = isFast && !isRepeat ? this.kept : undefined;
    // A failure counts only beside a trial that passes now, on this machine as it is.
    const found = isTrial && !this.trustsKeptTrials ? undefined : await kept?.find(key, experiment, contents);
    if (found) {
      this.results.set(key, found);
      this.reused.add(key);
      if (isTrial) this.keptTrials.add(key);
      return found;
    }
    this.trustsKeptTrials = false;
    if (this.keptTrials.size > 0) return this.forgetKeptTrials();
    this.runs++;
    const ran = await this.attempt(experiment, contents, isFast, true);
    if (!ran || ran.result.outcome === 'interrupted') return undefined;
    this.results.set(key, ran.result);
    await kept?.keep(key, experiment, contents, ran.result, ran.read);
    return ran.result;
  }

  private forgetKeptTrials(): typeof START_OVER {
    for (const key of this.keptTrials) for (const known of [this.results, this.reused]) known.delete(key);
    this.keptTrials.clear();
    return START_OVER;
  }

  private async attempt(
    experiment: Experiment,
    contents: Contents,
    isFast: boolean,
    mayStayUp: boolean,
  ): Promise<(Attempt & { result: Observed }) | undefined> {
    const { check, code, command, edits = [], label, timeoutSeconds, isOwn, isExtra } = experiment;
    const [runner, folder] = [runnerOf(check), this.marks.folder()];
    const writingTo = edits.length > 0 ? runner?.writingTo : undefined;
    const job = checkJob(this.policy, {
      ...check,
      name: label ? `${check.name} (${label})` : check.name,
      command: runner && writingTo ? withArguments(command, runner, (args) => writingTo(args, folder)) : command,
      timeout: timeoutSeconds ?? check.timeout,
    });
    const needsBuild = neededBy(this.policy, check).checks.length > 0;
    let isInDoubt = false;
    const fast: FastPath = {
      runner,
      staysUp: mayStayUp && !needsBuild && (!experiment.endsProcess || runner?.resident?.hasWorkers === true),
      patches: !needsBuild,
      isQuick: experiment.isQuick === true,
      // A run that a resident does not finish may be that runner's fault, and no test noticing.
      onWarm: (ending) => (isInDoubt = ending === 'lost' || (ending === 'timed-out' && !isExtra)),
    };
    this.hasRunFast ||= isFast;
    const kind = isOwn ? 'own' : code === 'target' && !contents.overlay?.size ? 'trial' : 'altered';
    const use = {
      kind,
      of: check.name,
      writable: [folder],
      fast: isFast ? fast : undefined,
      isExperiment: true,
    } as const;
    let ran: (Attempt & { result: Observed }) | undefined;
    this.marks.choose(experiment.variant);
    if (experiment.request !== undefined) leaveRequest(folder, experiment.request);
    try {
      await this.runner.run({ where: code, ...contents, use }, job, async (attempt) => {
        ran = { ...attempt, result: await observe(this, experiment, contents, attempt) };
        return isInDoubt ? undefined : endingOf(experiment, ran.result);
      });
    } catch (error) {
      if (!(experiment.isOptional && error instanceof FableError && error.code === 'sandbox')) throw error;
      const execution = unstarted({
        outcome: 'not-started',
        explanation: error.message,
        result: notRun(error.message),
      });
      const attempt = { execution, files: new Set<string>() };
      return { ...attempt, result: await observe(this, experiment, contents, attempt) };
    }
    return isInDoubt ? this.attempt(experiment, contents, isFast, false) : ran;
  }
}
