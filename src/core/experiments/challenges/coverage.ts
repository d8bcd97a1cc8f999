// Which tests execute the changed code of each part.

import type { AnalysedPart } from '../../analysis/code-parts.js';
import { describePart } from '../../model/parts.js';
import { isInFile, namesOf } from '../../test-reports/naming.js';
import type { TestResult } from '../../test-reports/report.js';
import type { Probe } from '../../toolchains/syntax/probes.js';
import { runnerOf } from '../../toolchains/table.js';
import { groupBy, indexBy, isPresent, once, unique } from '../../util/collections.js';
import { listSome } from '../../util/phrases.js';
import type { Baseline } from '../baseline.js';
import { baselineFor } from '../baseline.js';
import { commandForFilesOf, commandsFor, wholeCommand } from '../commands.js';
import type { Planning, Witness } from '../experiment.js';
import { run } from '../experiment.js';
import { isGreen, notPassing, seenIn } from '../outcomes.js';
import type { PartCode, ProbedRun } from '../probed-runs.js';
import { firedIn, runProbed } from '../probed-runs.js';
import type { Proof } from './proof.js';

/** Each run of a search for the probes that make tests fail settles one part at best. */
const MOST_RUNS_APART = 24;

export interface ProbedPlace extends Pick<Probe<PartCode>, 'number' | 'kind' | 'lines' | 'span'> {
  /** The tests that its probe saw, in the run of the criteria's tests and in any run. Undefined if it never fired there. */
  ofCriteria: TestResult[] | undefined;
  ofAll: TestResult[] | undefined;
}

export interface PartCoverage {
  /** Undefined if no run can tell, and `limit` then says why. */
  ran: boolean | undefined;
  limit?: string;
  places: ProbedPlace[];
  /** False if the criteria's tests are known not to get there. */
  mayBeOfCriteria: boolean;
}

function testFinder({ passing }: Proof): (witnesses: readonly Witness[] | undefined) => TestResult[] | undefined {
  const byName = once(() => indexBy(passing, namesOf));
  return (witnesses) =>
    witnesses &&
    unique(
      witnesses.flatMap(({ name, file }) =>
        (byName().get(name) ?? []).filter((test) => !file || isInFile(test, file) !== false),
      ),
    );
}

/** A test that skips itself in the sandbox has not failed for a probe. */
function stoppedIn(
  { suite, passing }: Proof,
  { result }: Baseline,
  tests: readonly TestResult[] = passing,
): TestResult[] {
  const seen = seenIn(suite, result, [tests]);
  return tests.filter((test) => !isGreen(seen(test)) && seen(test).outcome !== 'skipped');
}

/** Whether some changed code was executed in neither of two runs. */
function leavesOut(probed: ProbedRun, other: ProbedRun | undefined): boolean {
  const reached = new Set([...firedIn(probed), ...firedIn(other)]);
  return probed.probes.some(({ number, kind, code }) =>
    kind === 'nearby' ? !reached.has(code.part) : !probed.result.fired.has(number) && !other?.result.fired.has(number),
  );
}

export class Coverage {
  readonly parts = new Map<AnalysedPart, PartCoverage>();
  /** The probed runs of the criteria's tests, and of all tests. */
  private narrow: ProbedRun | undefined;
  private whole: ProbedRun | undefined;
  private widest: ProbedRun | undefined;
  /** The tests that skip themselves in the run of all. False if any has failed there. */
  private skipped: Set<TestResult> | false | undefined;
  private runsApart = 0;
  private baseline: Baseline | undefined;

  private constructor(private readonly proof: Proof) {}

  /** The criteria's tests run first. The whole suite runs only for what they leave out. */
  static *of(proof: Proof): Planning<Coverage> {
    const coverage = new Coverage(proof);
    yield* coverage.find();
    return coverage;
  }

  /** Whether other tests than the criteria's have run. */
  hasRunOthers = false;

  /** The test files that were seen to execute a part. */
  filesExecuting(part: AnalysedPart): string[] {
    const numbers = this.parts.get(part)?.places.map(({ number }) => number) ?? [];
    return [this.narrow, this.widest]
      .flatMap((probed) => numbers.flatMap((number) => probed?.result.fired.get(number) ?? []))
      .flatMap(({ file }) => file ?? []);
  }

  /** All the tests that a fault at some places can affect. Undefined if that may be any. */
  *affectedBy(places: readonly ProbedPlace[]): Planning<TestResult[] | undefined> {
    const { suite, parts, passing } = this.proof;
    if (!runnerOf(suite.check)?.isolatesFiles || places.length === 0 || this.runsApart > 0) return undefined;
    this.whole ??= yield* runProbed(suite, parts, wholeCommand(suite), { label: 'with probes, all tests' });
    this.skipped ??=
      this.whole &&
      stoppedIn(this.proof, this.whole).length === 0 &&
      new Set(notPassing(suite, this.whole.result, passing));
    const { skipped } = this;
    if (!this.whole || !skipped) return undefined;
    const { fired } = this.whole.result;
    const files = unique(places.flatMap(({ number }) => fired.get(number) ?? []).map(({ file }) => file));
    return files.length > 0 && files.every(isPresent)
      ? passing.filter((test) => !skipped.has(test) && files.some((file) => isInFile(test, file) !== false))
      : undefined;
  }

  /** A command in which the criteria's tests pass in the sandbox. */
  *ofCriteria(): Planning<Baseline> {
    const [{ suite }, tests] = [this.proof, this.proof.tests.flat()];
    const isSound = !this.baseline && this.narrow && notPassing(suite, this.narrow.result, tests).length === 0;
    this.baseline ??= this.narrow && isSound ? this.narrow : yield* baselineFor(suite, tests);
    return this.baseline;
  }

  /** The same for the whole suite, with the tests that pass there and those that do not. */
  *ofAll(): Planning<Baseline & { tests: TestResult[]; stopped: TestResult[] }> {
    const { suite, passing } = this.proof;
    const command = wholeCommand(suite);
    const hasPassed = this.whole && stoppedIn(this.proof, this.whole).length === 0;
    const result =
      hasPassed && this.whole
        ? this.whole.result
        : yield* run(suite, { code: 'target', tests: 'target', command, label: 'trial', isTrial: true });
    const absent = new Set(notPassing(suite, result, passing));
    return {
      command,
      result,
      tests: passing.filter((test) => !absent.has(test)),
      stopped: stoppedIn(this.proof, { command, result }),
    };
  }

  private *find(): Planning {
    const { proof } = this;
    const { suite, parts } = proof;
    const tests = proof.tests.flat();
    const byFiles = commandForFilesOf(suite, tests);
    // The search for the change's own tests may have run their files with probes already.
    const isKnown = byFiles && proof.facts.kind !== 'planned' && suite.probedCommands().includes(byFiles);
    const first =
      tests.length > 0 ? yield* runProbed(suite, parts, isKnown ? byFiles : commandsFor(suite, tests)[0]) : undefined;
    // They may fail merely for running without their neighbours.
    const narrow =
      first && stoppedIn(proof, first, tests).length > 0
        ? yield* runProbed(suite, parts, (yield* baselineFor(suite, tests)).command)
        : first;
    const reached = firedIn(narrow);
    let widest = narrow;
    // What those tests leave out, their neighbours most likely execute.
    const wider: [string | undefined, string][] = [
      [narrow && byFiles, "with probes, the tests' files"],
      [wholeCommand(suite), 'with probes, all tests'],
    ];
    for (const [command, label] of wider)
      if (command && (!widest || (widest.command !== wholeCommand(suite) && leavesOut(widest, narrow))))
        widest = yield* runProbed(suite, parts, command, { label });
    const whole = widest?.command === wholeCommand(suite) ? widest : undefined;
    [this.narrow, this.whole, this.hasRunOthers] = [
      narrow,
      whole,
      whole !== undefined || widest?.command !== narrow?.command,
    ];
    const isNarrowSound = narrow !== undefined && stoppedIn(proof, narrow, tests).length === 0;
    for (const part of parts)
      this.parts.set(part, {
        ran: part.code && part.isCode && !suite.sees(part.path) ? false : undefined,
        places: [],
        mayBeOfCriteria: tests.length > 0 && suite.sees(part.path),
        limit: part.limit ?? 'No probe can run in this code',
      });
    this.widest = widest;
    this.note(widest, narrow);
    for (const [part, found] of this.parts)
      if (found.ran !== undefined && isNarrowSound) found.mayBeOfCriteria = reached.has(part);

    const silent = parts.filter((part) => this.parts.get(part)?.ran === false && suite.sees(part.path));
    const stopped = whole && silent.length > 0 ? stoppedIn(proof, whole) : [];
    if (stopped.length > 0) yield* this.tryApart(silent, stopped, (yield* baselineFor(suite, stopped)).command);
  }

  private note(probed: ProbedRun | undefined, narrow?: ProbedRun): void {
    const testsOf = testFinder(this.proof);
    for (const probes of groupBy(probed?.probes ?? [], ({ code }) => code.part.key).values()) {
      const found = this.parts.get(probes[0]?.code.part as AnalysedPart) as PartCoverage;
      found.places = probes.map(({ number, kind, lines, span }) => {
        const [early, late] = [narrow, probed].map((each) => each?.result.fired.get(number));
        return {
          number,
          kind,
          lines,
          span,
          ofCriteria: testsOf(early),
          ofAll: testsOf((early || late) && [...(early ?? []), ...(late ?? [])]),
        };
      });
      const hasRun = found.places.some(({ ofAll }) => ofAll);
      // Declarations run nowhere. That the functions beside them do not run either says nothing about them.
      found.ran = hasRun || (probes[0]?.kind === 'nearby' ? undefined : false);
      if (found.ran === undefined)
        found.limit = 'It only declares something, and no test executes a function of its file';
    }
  }

  /** Tests failed with the probes, so they may not have got as far as they do without. A doubt belongs to one part alone. */
  private *tryApart(parts: readonly AnalysedPart[], stopped: readonly TestResult[], command: string): Planning {
    const label = `with probes in ${listSome(parts.map(describePart), 2)}`;
    const probed =
      this.runsApart++ < MOST_RUNS_APART ? yield* runProbed(this.proof.suite, parts, command, { label }) : undefined;
    this.note(probed);
    for (const part of firedIn(probed))
      (this.parts.get(part) as PartCoverage).mayBeOfCriteria = this.proof.tests.length > 0;
    const silent = parts.filter((part) => !this.parts.get(part)?.ran);
    if (silent.length === 0 || (probed && stoppedIn(this.proof, probed, stopped).length === 0)) return;
    if (probed && parts.length > 1) {
      const half = Math.ceil(silent.length / 2);
      for (const some of [silent.slice(0, half), silent.slice(half)])
        if (some.length > 0) yield* this.tryApart(some, stopped, command);
      return;
    }
    const limit =
      probed?.result.tests === undefined && probed
        ? 'The tests do not build or load with a probe in it'
        : 'Tests fail with a probe in it, as they do where it runs in a browser';
    for (const part of silent)
      this.parts.set(part, { ran: undefined, places: [], mayBeOfCriteria: this.proof.tests.length > 0, limit });
  }
}
