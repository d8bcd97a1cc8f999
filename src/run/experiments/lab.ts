import type { Case } from '../../change/case.js';
import { exactTextIn } from '../../change/source-files.js';
import type { Experiment, RefusedFile, RunResult } from '../../core/experiments/experiment.js';
import { failedIn } from '../../core/experiments/experiment.js';
import { FableError } from '../../core/model/errors.js';
import type { Policy } from '../../core/model/policy.js';
import { readCrashedTape } from '../../core/test-reports/formats/tap.js';
import { withArguments } from '../../core/toolchains/selection.js';
import { runnerOf } from '../../core/toolchains/table.js';
import { once } from '../../core/util/collections.js';
import { digestOf } from '../../core/util/digest.js';
import { notRun } from '../../process/run-command.js';
import { type Execution, unstarted } from '../checks/execute-check.js';
import { checkJob } from '../jobs.js';
import { textOf } from '../output.js';
import type { Attempt, Ending, Runner } from '../runner.js';
import { compileErrorsOf } from './compile-errors.js';
import type { Marks } from './marks.js';
import type { ExperimentTrees } from './trees.js';

/** A result, with the run that it was read from. */
export type Observed = RunResult & { execution: Execution };

function endingOf({ wantsFailure, code }: Experiment, result: RunResult): Ending {
  const failures = failedIn(result).filter(({ isUnbuilt, deniedPath }) => !isUnbuilt && !deniedPath);
  if (!wantsFailure)
    return {
      summary: result.explanation,
      ok: result.outcome === 'passed' || (result.tests !== undefined && failedIn(result).length === 0),
    };
  if (code === 'base') return { summary: result.explanation, ok: result.outcome === 'failed' };
  const isNoticed =
    failures.some(({ loadFailure }) => !loadFailure) ||
    result.ending === 'timed-out' ||
    result.ending === 'out-of-memory';
  if (isNoticed) return { summary: 'the tests notice', ok: true };
  const denied = result.tests?.find(({ deniedPath }) => deniedPath)?.deniedPath;
  if (denied)
    return {
      summary: `the tests fail only because the sandbox stopped a write to ${denied}, which counts as passing`,
      ok: false,
    };
  return {
    summary:
      result.tests && failedIn(result).length === 0
        ? 'the tests still pass'
        : `no result, because it ${result.explanation}`,
    ok: false,
  };
}

/** Turns experiments into results. The same experiment runs once. */
export class Lab {
  private readonly results = new Map<string, Observed>();

  constructor(
    private readonly current: Case,
    private readonly policy: Policy,
    private readonly runner: Runner,
    readonly trees: ExperimentTrees,
    readonly marks: Marks,
  ) {}

  /** Undefined if it was interrupted. */
  async run(experiment: Experiment): Promise<Observed | undefined> {
    const {
      check,
      code,
      tests,
      command,
      edits = [],
      reverted = [],
      cuts = [],
      label,
      timeoutSeconds,
      isRepeat,
      isOwn,
    } = experiment;
    const key = digestOf([check.digest, code, tests, command, edits, reverted, cuts, isOwn]);
    if (this.results.has(key) && !isRepeat) return this.results.get(key);
    this.results.delete(key);
    const tree = await this.trees.of(experiment);
    const name = label ? `${check.name} (${label})` : check.name;
    const runner = edits.length > 0 ? runnerOf(check) : undefined;
    const { writingTo } = runner ?? {};
    const allowed =
      runner && writingTo ? withArguments(command, runner, (args) => writingTo(args, this.marks.folder())) : command;
    const job = checkJob(this.policy, { ...check, name, command: allowed, timeout: timeoutSeconds ?? check.timeout });
    const kind = isOwn ? 'own' : tree === this.current.change.target.tree && code === 'target' ? 'trial' : 'altered';
    const use = { kind, of: check.name, writable: edits.length > 0 ? [this.marks.folder()] : [] } as const;
    try {
      await this.runner.run({ where: code, tree, use }, job, async (attempt) => {
        const result = await this.read(experiment, tree, attempt);
        if (result.outcome !== 'interrupted') this.results.set(key, result);
        return endingOf(experiment, result);
      });
    } catch (error) {
      if (!(experiment.isOptional && error instanceof FableError && error.code === 'sandbox')) throw error;
      const execution = unstarted({
        outcome: 'not-started',
        explanation: error.message,
        result: notRun(error.message),
      });
      return this.read(experiment, tree, { execution, files: new Set() });
    }
    return this.results.get(key);
  }

  private async read({ check, edits }: Experiment, tree: string, { execution, files }: Attempt): Promise<Observed> {
    const { outcome, explanation, tainted, result } = execution;
    const output = once(() => textOf(result.output));
    const refused: RefusedFile[] = [];
    for (const [path, errors] of outcome === 'failed' ? compileErrorsOf(check, output, files) : []) {
      const file = await exactTextIn(this.current.repo.objects, tree, path);
      if (file) refused.push({ path, ...file, errors, isAllTests: this.trees.isAllTests(path) });
    }
    // A run that died in the middle of its tests did load them: those before the crash have results of their own.
    const tests =
      execution.tests ?? (outcome === 'failed' && result.ending === 'exited' ? readCrashedTape(output()) : undefined);
    return {
      outcome: tainted && outcome === 'failed' ? 'changed-files' : outcome,
      explanation,
      ending: result.ending,
      exitCode: result.exitCode,
      durationMs: result.durationMs,
      tests: tainted ? undefined : tests,
      output,
      fired: edits?.length ? await this.marks.take(files) : new Map(),
      refused,
      execution,
    };
  }
}
