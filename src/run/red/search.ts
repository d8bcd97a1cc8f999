import type { Case } from '../../change/case.js';
import { type Facts, lineFacts } from '../../core/gate/index.js';
import type { NamedCheck } from '../../core/model/checks.js';
import { hasFailingTest, hasRun, isDecided } from '../../core/model/line-tests.js';
import type { Line } from '../../core/model/plan.js';
import type { RunRecord } from '../../core/model/records.js';
import { hasFailed, type TestResult } from '../../core/test-reports/report.js';
import { unique } from '../../core/util/collections.js';
import { globMatcher } from '../../core/util/globs.js';
import { listSome } from '../../core/util/phrases.js';
import { listFiles } from '../../git/checkout.js';
import type { Draft } from '../../store/draft.js';
import type { CheckAttempt } from '../checks/check-records.js';
import { keyOf, Tally } from '../checks/line-tests.js';
import { namesOfTests, stoppedBySandbox, stoppedTests } from '../sandbox/stopped-tests.js';
import { baseDraft, isRed, type LineAtBase, resultsAtBase, voidDraft } from './base-run.js';
import type { BaseTree } from './base-tree.js';
import { canBeLeftOut, hasUnloadedTest, testFilesOf, testsBeforeCrash } from './load-failures.js';
import { Narrower } from './wanted-tests.js';

/** Each round takes some test code out or settles a line, so only a very large change gets near this. */
const MOST_ROUNDS = 40;

/** Runs a command of the check on a tree of the base, and records the drafts that come of it. */
export type Attempter = (
  tree: string,
  command: string,
  toDrafts: (attempt: CheckAttempt) => Promise<Draft<RunRecord>[]>,
) => Promise<void>;

interface Context {
  current: Case;
  facts: Facts;
  attempt: Attempter;
  /** Runs a command on a tree of the target, in the sandbox, and records nothing. */
  trial(tree: string, command: string): Promise<Pick<CheckAttempt, 'execution' | 'files'> | undefined>;
  signal: AbortSignal | undefined;
}

interface Round {
  command: string;
  lines: readonly Line[];
}

/**
 * Finds out, for each line, whether its own tests fail at the base. A run that is in the sandbox, is narrowed or lacks
 * some test code can fail for that reason alone. So its failures count only if the same run passes on the target.
 */
export class RedSearch {
  private pending: readonly Line[];
  /** The tests of each line that pass on the target. Empty if that run's results are not at hand. */
  private readonly wanted = new Map<Line, TestResult[]>();
  private narrower: Narrower | undefined;
  private readonly tried = new Set<string>();
  private wasCutOff = false;

  constructor(
    private readonly context: Context,
    private readonly check: NamedCheck,
    private readonly base: BaseTree,
    lines: readonly Line[],
  ) {
    this.pending = lines;
  }

  async run(greenTests: readonly TestResult[] | undefined): Promise<void> {
    const { attempt, signal } = this.context;
    // Tests that are only affected are many, and are red only by an assertion, so they are not chased far.
    const mostRounds = this.pending.every(({ test }) => test?.origin === 'affected') ? 4 : MOST_ROUNDS;
    if (greenTests) await this.learnWanted(greenTests);
    for (let count = 1; count <= mostRounds && this.pending.length > 0; count++) {
      const tree = await this.base.write();
      const round = await this.nextRound(tree);
      if (!round || signal?.aborted) return;
      await attempt(tree, round.command, (made) => this.judge(made, tree, round, count === mostRounds));
    }
  }

  private async learnWanted(greenTests: readonly TestResult[]): Promise<void> {
    const { current, facts } = this.context;
    const files = (await listFiles(current.repo.git, facts.change.target.tree)).map(({ name }) => name);
    const tally = new Tally(facts, greenTests, new Set(files));
    for (const line of this.pending)
      this.wanted.set(
        line,
        tally.mapped(line).tests.filter(({ status }) => status === 'passed'),
      );
    const edited = this.base.overlay.flatMap(({ path, now }) => (now ? [path] : []));
    const all = unique([...files.filter(globMatcher(facts.policy.tests)), ...edited]);
    this.narrower = new Narrower(current, this.check, { all, edited }, greenTests.length);
  }

  /** Without a `runner` the whole command comes first, and a narrowed one is only for the tests that it never reached. */
  private async nextRound(tree: string): Promise<Round | undefined> {
    const { pending, check } = this;
    const narrowed = [pending, ...(this.wasCutOff ? pending.map((line) => [line]) : [])];
    for (const lines of [pending, undefined, ...narrowed]) {
      const command = lines
        ? await this.narrower?.commandFor(lines.flatMap((line) => this.wanted.get(line) ?? []))
        : check.command;
      if (!command || this.tried.has(tree + command)) continue;
      this.tried.add(tree + command);
      if (!lines) {
        await this.tryWholeCommand();
        return this.pending.length > 0 ? { command, lines: this.pending } : undefined;
      }
      // Without the code that does not compile at the base, some of these tests would not be there.
      const target =
        this.base.unbuilt.length > 0 ? this.context.facts.change.target.tree : await this.base.writeTarget();
      const passing = await this.trial(target, command);
      if (lines.every((line) => passing(line).length > 0 && this.hasAllWanted(line, passing(line))))
        return { command, lines };
    }
    return undefined;
  }

  /** The user's own run differs from this one only by the sandbox. An old test that fails there is merely no proof. */
  private async tryWholeCommand(): Promise<void> {
    const { facts } = this.context;
    const trial = await this.context.trial(facts.change.target.tree, this.check.command);
    if (!trial) return;
    const { execution, files } = trial;
    const tally = new Tally(facts, execution.tests ?? [], files);
    const stoppedOf = (line: Line): TestResult[] =>
      this.wanted.has(line)
        ? stoppedTests(this.wanted.get(line) ?? [], execution)
        : tally.mapped(line).tests.filter(hasFailed);
    const stopped = this.pending.filter((line) => !execution.tests || stoppedOf(line).length > 0);
    this.pending = this.pending.filter((line) => !stopped.includes(line));
    if (stopped.length === 0 || (this.pending.length > 0 && stopped.every(({ test }) => test?.origin === 'affected')))
      return;
    throw stoppedBySandbox(
      execution.tests ? namesOfTests(stopped.flatMap(stoppedOf)) : `the check ${this.check.name}`,
      execution,
    );
  }

  /** Runs a command on a tree of the target. It gives the keys of a line's tests, or none if one of them failed. */
  private async trial(tree: string, command: string): Promise<(line: Line) => string[]> {
    const { execution, files = new Set<string>() } = (await this.context.trial(tree, command)) ?? {};
    const tally =
      execution?.tests && !execution.tainted ? new Tally(this.context.facts, execution.tests, files) : undefined;
    return (line) => {
      const tests = tally?.of(line);
      return tests && !hasFailingTest(tests) ? tests.passed : [];
    };
  }

  private hasAllWanted(line: Line, keys: readonly string[]): boolean {
    const seen = new Set(keys);
    return (this.wanted.get(line) ?? []).every((test) => seen.has(keyOf(test)));
  }

  private async judge(
    attempt: CheckAttempt,
    tree: string,
    { command, lines }: Round,
    isLast: boolean,
  ): Promise<Draft<RunRecord>[]> {
    const { base } = this;
    const { current, facts, execution, files } = attempt;
    if ((execution.outcome !== 'passed' && execution.outcome !== 'failed') || execution.tainted) {
      this.pending = [];
      return [await voidDraft(attempt, base, lines)];
    }
    execution.tests ??= testsBeforeCrash(execution);
    const tally = new Tally(facts, execution.tests ?? [], files);
    const trialTree = await base.writeTarget();
    const asRun = resultsAtBase(attempt, tally, lines, []);
    if (!isLast && asRun.some(({ tests }) => !isRed(tests)) && (await base.prune(tree, attempt))) {
      const reached = await this.confirmed(
        asRun.filter(({ tests }) => hasRun(tests)),
        trialTree,
        command,
      );
      this.settle(reached.filter(({ tests }) => isRed(tests)));
      if (reached.length === 0)
        execution.explanation = 'has tests that do not compile there, so it runs again without them';
      return reached.length > 0 ? [await baseDraft(attempt, base, tally, reached)] : [];
    }

    const laidOver = base.overlay
      .filter(({ path, now }) => now && !base.leftOut.includes(path))
      .map(({ path }) => path);
    const testFiles = await testFilesOf(current.repo, tree, execution, laidOver);
    const unloaded = testFiles.flatMap(({ path, isLoaded }) => (isLoaded ? [] : [path]));
    if (!execution.tests && unloaded.length > 0) execution.explanation = `could not load ${listSome(unloaded)}`;
    const found = resultsAtBase(attempt, tally, lines, [...testFiles, ...base.unbuilt]);
    const results = await this.confirmed(found, trialTree, command);
    const draft = await baseDraft(attempt, base, tally, results);
    const isWhole = command === this.check.command;
    this.settle(
      found.filter(
        ({ line, tests }) =>
          isRed(tests) ||
          (isWhole && tests.skipped > 0) ||
          (isDecided(tests) && this.hasAllWanted(line, [...tests.passed, ...tests.flaky])),
      ),
    );
    this.wasCutOff ||= execution.tests?.some(({ isCutOff }) => isCutOff) === true;
    // Another run would only take as long again.
    if (execution.result.ending === 'timed-out' || execution.result.ending === 'out-of-memory') this.pending = [];
    // One file that does not load can stop all of Mocha's run, or of a build.
    await base.leaveOut(this.pending.length > 0 ? testFiles.filter(canBeLeftOut).map(({ path }) => path) : []);
    return [draft];
  }

  /** Takes the red from a line that fails on the target too, once the same test code is missing there. */
  private async confirmed(results: readonly LineAtBase[], tree: string, command: string): Promise<LineAtBase[]> {
    const { facts } = this.context;
    const isUnbuilt = (line: Line): boolean =>
      hasUnloadedTest(this.base.unbuilt, line, lineFacts(facts, line).mapping.rows);
    const doubtful = results.filter(
      ({ line, tests }) => isRed(tests) && !(isUnbuilt(line) && tests.failed.length === 0),
    );
    if (doubtful.length === 0 || tree === facts.change.target.tree) return [...results];
    const passing = await this.trial(tree, command);
    return results.map((result) => {
      const { line, tests } = result;
      if (!doubtful.includes(result) || passing(line).length > 0) return result;
      return { line, tests: { ...tests, failed: [], loadFailure: isUnbuilt(line) || undefined } };
    });
  }

  private settle(results: readonly LineAtBase[]): void {
    const settled = new Set(results.map(({ line }) => line));
    this.pending = this.pending.filter((line) => !settled.has(line));
  }
}
