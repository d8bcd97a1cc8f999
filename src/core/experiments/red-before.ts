// The base's code with the target's tests.

import type { Facts } from '../gate/index.js';
import { recordedAtBase } from '../gate/index.js';
import { hasRun, isDecided, NAMES_PER_CRITERION, passingKeys } from '../model/criterion-tests.js';
import type { CriterionRef, CriterionTests } from '../model/records.js';
import { keyOf, titlesByKey } from '../test-reports/keys.js';
import type { TestResult } from '../test-reports/report.js';
import { hasFailed } from '../test-reports/report.js';
import { lacksName } from '../toolchains/table.js';
import { unique } from '../util/collections.js';
import { digestOf } from '../util/digest.js';
import { listSome } from '../util/phrases.js';
import type { Baseline } from './baseline.js';
import { baselineFor } from './baseline.js';
import { wholeCommand } from './commands.js';
import type { FileText, Planning, RunResult, Suite } from './experiment.js';
import { failedIn, run } from './experiment.js';
import type { Seen, TestOutcome } from './outcomes.js';
import { idsOf, notPassing, seenIn } from './outcomes.js';
import { probedBaselineFor } from './probed-runs.js';
import type { UnbuiltCode } from './unbuilt.js';
import { isUnbuiltIn, runPruned, unloadedFiles, withCuts, withoutFiles } from './unbuilt.js';

/** Each round settles a criterion or leaves a file out, so only a very large change gets near this. */
const MOST_ROUNDS = 40;

/** A criterion, with its tests that pass on the target. */
export interface Wanted {
  ref: CriterionRef;
  mapping: string;
  tests: TestResult[];
}

export const isRed = ({ failed, loadFailure }: CriterionTests): boolean => failed.length > 0 || loadFailure === true;

/** The test or hook around a test counts for it only if it carries the same ids. Otherwise it may fail for another's sake. */
const hasFailedAtBase = (test: TestResult, { outcome, reported }: Seen): boolean =>
  outcome === 'failed' ||
  (outcome === 'stopped' && reported.some((other) => idsOf(test).every((id) => idsOf(other).includes(id))));

function tallyOf({ mapping, tests }: Wanted, seen: (test: TestResult) => Seen): CriterionTests {
  const keys = (matches: (test: TestResult) => boolean): string[] => unique(tests.filter(matches).map(keyOf));
  const having = (outcome: TestOutcome): string[] => keys((test) => seen(test).outcome === outcome);
  const failed = tests.filter((test) => hasFailedAtBase(test, seen(test)));
  const failures = failed.flatMap((test) => seen(test).reported).filter(hasFailed);
  return {
    mapping,
    passed: having('passed'),
    failed: unique(failed.map(keyOf)),
    flaky: having('flaky'),
    skipped: having('skipped').length,
    loadFailure: having('unbuilt').length > 0 || undefined,
    missingName: (failures.length > 0 && failures.every(({ message }) => lacksName(message))) || undefined,
  };
}

/** One search for red: all that its runs have shown, and what had to be taken out for them. */
class Search {
  readonly seen = new Map<string, Seen>();
  readonly unbuilt: UnbuiltCode[] = [];
  readonly leftOut: string[] = [];
  cuts: FileText[] = [];
  private readonly tried = new Set<string>();
  private wasCutOff = false;

  constructor(private readonly suite: Suite) {}

  readonly of = (test: TestResult): Seen => this.seen.get(keyOf(test)) ?? { outcome: 'not-run', reported: [] };

  openTests({ tests }: Wanted): TestResult[] {
    return tests.filter((test) => ['not-run', 'skipped', 'stopped'].includes(this.of(test).outcome));
  }

  /** A command that has not run with these files. After a crash, each criterion gets one of its own. */
  *nextBaseline(pending: readonly Wanted[]): Planning<Baseline | undefined> {
    const each = pending.map((wanted) => this.openTests(wanted));
    const narrowed = [each.flat(), ...(this.wasCutOff ? each : [])].map((tests) =>
      (this.tried.size === 0 ? probedBaselineFor : baselineFor)(this.suite, tests),
    );
    for (const choice of [...narrowed, baselineFor(this.suite, each.flat(), [wholeCommand(this.suite)])]) {
      const baseline = yield* choice;
      if (!this.tried.has(this.keyOf(baseline.command))) return baseline;
    }
    return undefined;
  }

  /** `files` are all that the command runs, where that is known. */
  *attempt(pending: readonly Wanted[], command: string, files?: readonly string[]): Planning<RunResult> {
    const { suite } = this;
    const experiment = { code: 'base', tests: 'target', command, wantsFailure: true } as const;
    const { result, cuts, unbuilt } = yield* runPruned(suite, { ...experiment, cuts: this.cuts });
    this.cuts = cuts;
    this.tried.add(this.keyOf(command));
    const unloaded = unloadedFiles(suite, result).filter(({ path }) => !this.leftOut.includes(path));
    this.unbuilt.push(...unbuilt, ...unloaded);
    const hasLoadedNone = files?.every((path) => unloaded.some((file) => file.path === path));
    const groups = pending.map((wanted) => this.openTests(wanted));
    const now = seenIn(suite, result, groups);
    const seen = (test: TestResult): Seen => {
      const { outcome, reported } = now(test);
      const isUnbuilt =
        (outcome === 'not-run' || outcome === 'skipped') && (hasLoadedNone || isUnbuiltIn(suite, this.unbuilt, test));
      return { outcome: isUnbuilt ? 'unbuilt' : outcome, reported };
    };
    const failed = groups.flat().filter((test) => hasFailedAtBase(test, now(test)));
    const notLoaded = groups.flat().filter((test) => seen(test).outcome === 'unbuilt');
    const leftOut = cuts.filter(({ path }) => this.leftOut.includes(path));
    const spurious = new Set([
      ...(yield* this.failingWithout(cuts, failed, command)),
      ...(yield* this.failingWithout(leftOut, notLoaded, command)),
    ]);
    for (const test of groups.flat()) if (!spurious.has(test)) this.seen.set(keyOf(test), seen(test));
    this.wasCutOff ||= result.tests?.some(({ isCutOff }) => isCutOff) === true;
    return result;
  }

  /** Goes on without the files that did not load, as far as the other tests can do without them. */
  leaveOutUnloaded(): void {
    const files = withoutFiles(
      this.suite,
      this.unbuilt.filter(({ path, isWhole }) => isWhole && !this.leftOut.includes(path)),
    );
    this.leftOut.push(...files.map(({ path }) => path));
    this.cuts = withCuts(this.cuts, files);
  }

  /** The tests that fail on the target too, once the same test code is missing there. */
  private *failingWithout(
    all: readonly FileText[],
    failed: readonly TestResult[],
    command: string,
  ): Planning<TestResult[]> {
    const { suite } = this;
    // In any other file, the cut is made in the base's code.
    const cuts = all.filter(({ path }) => suite.analysis.roleOf(path) === 'test');
    if (failed.length === 0 || cuts.length === 0) return [];
    return notPassing(
      suite,
      yield* run(suite, { code: 'target', tests: 'target', command, cuts, label: 'trial', isTrial: true }),
      failed,
    );
  }

  private keyOf(command: string): string {
    return digestOf([command, this.cuts]);
  }
}

function explanationOf({ unbuilt, leftOut }: Search, result: RunResult): string {
  const pathsOf = (isWhole: boolean): string[] =>
    unique(unbuilt.flatMap((code) => (code.isWhole === isWhole && !leftOut.includes(code.path) ? [code.path] : [])));
  const [unloaded, cut] = [pathsOf(true), pathsOf(false)];
  const unreported =
    unloaded.length > 0 ? `could not load ${listSome(unloaded)}` : cut.length > 0 && 'had no test left';
  return [
    (!result.tests && unreported) || result.explanation,
    leftOut.length > 0 && `without the change's ${listSome(leftOut)}, which did not load`,
    cut.length > 0 && `without the tests in ${listSome(cut)} that do not compile there`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** How a search starts, where its tests were found by running some files. It is not chased far, because they are many. */
export interface Start {
  command: string;
  files: readonly string[] | undefined;
}

/** Finds out, for each criterion, whether one of its own tests fails at the base, and records that. */
export function* redBefore(
  suite: Suite,
  wanted: readonly Wanted[],
  start?: Start,
): Planning<{ tallies: Map<Wanted, CriterionTests>; explanation: string }> {
  const search = new Search(suite);
  const results: RunResult[] = [];
  let [pending, command] = [wanted, ''];
  for (let round = 0; round < (start ? 4 : MOST_ROUNDS) && pending.length > 0; round++) {
    if (round > 0) search.leaveOutUnloaded();
    const next = start && round === 0 ? start : yield* search.nextBaseline(pending);
    if (!next) break;
    command = next.command;
    const result = yield* search.attempt(pending, command, round === 0 ? start?.files : undefined);
    results.push(result);
    // Another run would only end in the same way.
    if (result.ending !== 'exited' && result.ending !== 'killed') break;
    if (result.outcome !== 'passed' && result.outcome !== 'failed') break;
    pending = pending.filter((each) => !isRed(tallyOf(each, search.of)) && search.openTests(each).length > 0);
  }
  const result = results.at(-1) as RunResult;
  const tallies = new Map(wanted.map((each) => [each, tallyOf(each, search.of)]));
  const all = [...tallies.values()];
  const hasResult = result.outcome === 'passed' || result.outcome === 'failed' || all.some(isDecided);
  const criteria = wanted.map((each) => ({
    ref: each.ref,
    tests: hasResult ? tallies.get(each) : undefined,
    reported: each.tests.flatMap((test) => search.of(test).reported),
  }));
  const named = wanted.flatMap(({ tests }) => [
    ...tests.filter((test) => hasFailedAtBase(test, search.of(test))).slice(0, NAMES_PER_CRITERION),
    ...tests.slice(0, NAMES_PER_CRITERION),
  ]);
  const unloaded = results.flatMap(failedIn).filter(({ loadFailure }) => loadFailure);
  const explanation = explanationOf(search, result);
  yield {
    kind: 'red',
    suite,
    command,
    outcome: !hasResult ? result.outcome : all.some(isRed) ? 'reproduced' : result.tests ? 'not-reproduced' : 'empty',
    criteria,
    details: { explanation, tests: Object.assign({}, ...named.map((test) => titlesByKey([test]))) },
    failures: all.every((tests) => hasRun(tests) && !isRed(tests))
      ? undefined
      : unique([...criteria.flatMap(({ reported }) => reported.filter(hasFailed)), ...unloaded]),
    // The first failure says more than a later run of what was left.
    result: results.find(({ tests, outcome }) => outcome === 'failed' && !tests) ?? result,
  };
  return { tallies, explanation };
}

/** What is on record for some criteria, where another run would add nothing. */
export function recordedTallies(facts: Facts, suite: Suite, wanted: readonly Wanted[]): Map<Wanted, CriterionTests> {
  const recorded = recordedAtBase(facts, suite.run);
  return new Map(
    wanted.flatMap((each) => {
      const found = (recorded.get(each.ref.hash) ?? []).flatMap(({ run: { record }, entry: { tests } }) =>
        tests?.mapping === each.mapping && isDecided(tests) && (record.testParts || !suite.hasTestParts) ? [tests] : [],
      );
      // A test that has passed there once is not red, however often it fails afterwards.
      const passed = new Set(found.flatMap(passingKeys));
      const stillRed = (tests: CriterionTests): CriterionTests => ({
        ...tests,
        failed: tests.failed.filter((key) => !passed.has(key)),
      });
      const [best] = [...found.map(stillRed).filter(isRed), ...found.map(stillRed)];
      return best ? [[each, best] as const] : [];
    }),
  );
}
