import type { LineInCheck } from '../../core/gate/index.js';
import type { Reaction } from '../../core/model/challenges.js';
import type { TestResult } from '../../core/test-reports/report.js';
import { groupBy, isPresent } from '../../core/util/collections.js';
import type { Execution } from '../checks/execute-check.js';
import { keyOf } from '../checks/line-tests.js';
import { testsBeforeCrash } from '../red/load-failures.js';
import { type Challenger, type Finding, nothingFound } from './challenger.js';

/** Altered code can loop for ever. A run that takes this much longer than the same tests on the target has failed. */
const SLOWDOWN = 5;
const LEAST_SECONDS = 20;
const SLOW_SUITE_MS = 15_000;
const OPTIONAL_MS = 5000;

/** A command in which the lines' tests pass on the target, and how long it takes. */
export interface Baseline {
  command: string;
  durationMs: number;
}

const pathOf = ({ groups, name }: TestResult): string[] => [...groups, name];
const startsWith = (path: readonly string[], start: readonly string[]): boolean =>
  start.every((part, at) => path[at] === part);

/** A test that only the sandbox stopped has noticed nothing. With no result at all, a hollow change would pass. */
const withoutDenials = (execution: Execution): Execution => ({
  ...execution,
  tests: execution.tests?.map((test) => (test.deniedPath ? { ...test, status: 'passed' } : test)),
});

export const secondsFor = ({ durationMs }: Baseline): number =>
  Math.max(LEAST_SECONDS, Math.ceil((SLOWDOWN * durationMs) / 1000));

/** The tests of the open lines in one check, and how they do on altered code. */
export class LineTrial {
  /** The tests of each line. */
  readonly tests: TestResult[][];
  /** The changed functions that they execute, as `path:row`. Undefined unless probes have just shown that. */
  executed: Set<string> | undefined;
  private readonly known: Set<string>;
  private baseline: Baseline | undefined;

  constructor(
    readonly challenger: Challenger,
    readonly lines: readonly LineInCheck[],
    /** The files whose edit may change what the program does. */
    readonly paths: readonly string[],
  ) {
    const byKey = groupBy(challenger.tests, keyOf);
    this.known = new Set(byKey.keys());
    this.tests = lines.map(({ keys }) => keys.flatMap((key) => byKey.get(key) ?? []));
  }

  get isWholeSuite(): boolean {
    return new Set(this.tests.flat()).size === this.challenger.tests.length;
  }

  /** Whether there is time for some optional runs. Those of a slow suite, with the five that it needs, stay within a quarter of its time. */
  canAfford(runs: number, durationMs: number): boolean {
    const { suiteMs } = this.challenger;
    return runs * durationMs <= (suiteMs < SLOW_SUITE_MS ? OPTIONAL_MS : (suiteMs / 4 - 5 * durationMs) / 2);
  }

  /** The commands that may serve, the narrowest first. */
  async commands(): Promise<string[]> {
    const { challenger } = this;
    const narrowed = await (await challenger.narrower()).commandFor(this.tests.flat());
    return [narrowed, challenger.isQuick || this.isWholeSuite ? challenger.check.command : undefined].filter(isPresent);
  }

  /** Takes a run of code that behaves as the target's does. False unless every line is green in it. */
  accept(command: string, execution: Execution): boolean {
    const isGreen = this.reactionsIn(execution).every((reaction) => reaction === 'green');
    if (isGreen) this.baseline ??= { command, durationMs: execution.result.durationMs };
    return isGreen;
  }

  /** A test can fail only for the sandbox, or for running without its neighbours. So it must first pass there unaltered. */
  async findBaseline(): Promise<Baseline | undefined> {
    for (const command of await this.commands())
      if (!this.baseline) this.accept(command, await this.challenger.trial(command));
    return this.baseline;
  }

  /** Why no run can be made. */
  async noBaseline(): Promise<Finding> {
    if ((await this.commands()).length === 0)
      return nothingFound(
        'unsupported',
        "the check's runner cannot be told to run only the lines' tests, and the whole suite is slow",
      );
    await this.challenger.assertSandboxAllows(this.tests.flat());
    return nothingFound('void', "the lines' tests do not pass when they run by themselves");
  }

  /** Undefined for a line whose tests did not build, load or run. */
  reactionsIn(execution: Execution): (Reaction | undefined)[] {
    if (execution.tainted) return this.lines.map(() => undefined);
    const results = execution.tests ?? testsBeforeCrash(execution) ?? [];
    const byKey = groupBy(results, keyOf);
    const failures = results.filter((test) => test.status === 'failed' && !test.isUnbuilt && !test.loadFailure);
    // A test that was cut off has failed by itself only if no other can have ended its process.
    const culprits = failures.some(({ isCutOff }) => !isCutOff)
      ? failures.filter(({ isCutOff }) => !isCutOff)
      : failures;
    const failedKeys = new Set(culprits.map(keyOf));
    // A parent or a hook can fail before the test starts.
    const outer = culprits.filter((test) => !this.known.has(keyOf(test)));
    const hasFailedAround = (test: TestResult): boolean =>
      outer.some(
        (other) =>
          startsWith(pathOf(test), pathOf(other)) || (other.groups.length > 0 && startsWith(test.groups, other.groups)),
      );
    const hasPassed = (test: TestResult): boolean =>
      byKey.get(keyOf(test))?.every(({ status }) => status === 'passed' || status === 'flaky') === true;
    return this.tests.map((own) => {
      if (own.some((test) => failedKeys.has(keyOf(test)) || (!hasPassed(test) && hasFailedAround(test)))) return 'red';
      return own.length > 0 && own.every(hasPassed) ? 'green' : undefined;
    });
  }

  /** Runs the lines' tests on altered code, where a failure is what is wanted. */
  async tryOn(
    how: string,
    { tree, folder: probes }: { tree: string; folder?: string },
    baseline: Baseline,
    timeoutSeconds = secondsFor(baseline),
  ): Promise<{ execution: Execution; reactions: (Reaction | undefined)[] }> {
    const reactionsIn = (execution: Execution): (Reaction | undefined)[] =>
      execution.result.ending === 'out-of-memory' ||
      (execution.result.ending === 'timed-out' && timeoutSeconds >= secondsFor(baseline))
        ? this.lines.map(() => 'red')
        : this.reactionsIn(withoutDenials(execution));
    const ending = (execution: Execution): { summary: string; ok: boolean } => {
      const reactions = reactionsIn(execution);
      const ok = reactions.includes('red');
      if (ok) return { ok, summary: 'the tests notice' };
      if (!reactions.includes('green')) return { ok, summary: `no result, because it ${execution.explanation}` };
      const denied = execution.tests?.find(({ deniedPath }) => deniedPath)?.deniedPath;
      const summary = denied
        ? `the tests fail only because the sandbox stopped a write to ${denied}, which counts as passing`
        : 'the tests still pass';
      return { ok, summary };
    };
    const execution = await this.challenger.execute({
      how,
      tree,
      command: baseline.command,
      timeoutSeconds,
      ending,
      probes,
    });
    return { execution, reactions: reactionsIn(execution) };
  }
}
