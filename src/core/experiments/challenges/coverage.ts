// Which tests execute the changed code of each part.

import type { AnalysedPart } from '../../analysis/code-parts.js';
import { describePart } from '../../model/parts.js';
import { isInFile, namesOf } from '../../test-reports/naming.js';
import type { TestResult } from '../../test-reports/report.js';
import type { Probe } from '../../toolchains/syntax/probes.js';
import { withProbes } from '../../toolchains/syntax/probes.js';
import { groupBy, indexBy, once, unique } from '../../util/collections.js';
import { listSome } from '../../util/phrases.js';
import type { Baseline } from '../baseline.js';
import { baselineFor } from '../baseline.js';
import { commandsFor, wholeCommand } from '../commands.js';
import type { Experiment, FileText, Planning, Witness } from '../experiment.js';
import { run } from '../experiment.js';
import { isGreen, notPassing, seenIn } from '../outcomes.js';
import type { Proof } from './proof.js';

/** Each run of a search for the probes that make tests fail settles one part at best. */
const MOST_RUNS_APART = 24;

type PartCode = NonNullable<AnalysedPart['code']> & { part: AnalysedPart };

export interface ProbedPlace extends Pick<Probe<PartCode>, 'kind' | 'lines'> {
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

interface ProbedRun extends Baseline {
  probes: Probe<PartCode>[];
}

export function* runProbed(
  { suite }: Proof,
  parts: readonly AnalysedPart[],
  command: string,
  { label = 'with probes', tests = 'target' }: Partial<Pick<Experiment, 'label' | 'tests'>> = {},
): Planning<ProbedRun | undefined> {
  const [probes, edits]: [Probe<PartCode>[], FileText[]] = [[], []];
  const codes = parts.flatMap((part) =>
    part.code && part.isCode && suite.sees(part.path) ? [{ ...part.code, part }] : [],
  );
  for (const own of groupBy(codes, ({ path }) => path).values()) {
    const [file] = own as [PartCode];
    const made = withProbes(suite.analysis.reader, file, own, { folder: suite.marks(), first: probes.length });
    if (made.probes.length > 0) edits.push({ path: file.path, encoding: file.encoding, text: made.text });
    for (const probe of made.probes) probes.push(probe);
  }
  if (probes.length === 0) return undefined;
  return { command, probes, result: yield* run(suite, { code: 'target', tests, command, edits, label }) };
}

export const firedIn = (probed: ProbedRun | undefined): Set<AnalysedPart> =>
  new Set(probed?.probes.flatMap(({ number, code }) => (probed.result.fired.has(number) ? [code.part] : [])));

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

export class Coverage {
  readonly parts = new Map<AnalysedPart, PartCoverage>();
  /** The probed runs of the criteria's tests, and of all tests. */
  private narrow: ProbedRun | undefined;
  private whole: ProbedRun | undefined;
  private runsApart = 0;

  private constructor(private readonly proof: Proof) {}

  /** The criteria's tests run first. The whole suite runs only for what they leave out. */
  static *of(proof: Proof): Planning<Coverage> {
    const coverage = new Coverage(proof);
    yield* coverage.find();
    return coverage;
  }

  get hasRunAll(): boolean {
    return this.whole !== undefined;
  }

  /** A command in which the criteria's tests pass in the sandbox. */
  *ofCriteria(): Planning<Baseline> {
    const [{ suite }, tests] = [this.proof, this.proof.tests.flat()];
    return this.narrow && notPassing(suite, this.narrow.result, tests).length === 0
      ? this.narrow
      : yield* baselineFor(suite, tests);
  }

  /** The same for the whole suite, with the tests that pass there and those that do not. */
  *ofAll(): Planning<Baseline & { tests: TestResult[]; stopped: TestResult[] }> {
    const { suite, passing } = this.proof;
    const command = wholeCommand(suite);
    const hasPassed = this.whole && stoppedIn(this.proof, this.whole).length === 0;
    const result =
      hasPassed && this.whole
        ? this.whole.result
        : yield* run(suite, { code: 'target', tests: 'target', command, label: 'trial' });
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
    const first = tests.length > 0 ? yield* runProbed(proof, parts, commandsFor(suite, tests)[0]) : undefined;
    // They may fail merely for running without their neighbours.
    const narrow =
      first && stoppedIn(proof, first, tests).length > 0
        ? yield* runProbed(proof, parts, (yield* baselineFor(suite, tests)).command)
        : first;
    const reached = firedIn(narrow);
    const leavesOut = ({ number, kind, code }: Probe<PartCode>): boolean =>
      kind === 'nearby' ? !reached.has(code.part) : !narrow?.result.fired.has(number);
    const isAll = narrow?.command === wholeCommand(suite);
    const whole = isAll
      ? narrow
      : narrow && !narrow.probes.some(leavesOut)
        ? undefined
        : yield* runProbed(proof, parts, wholeCommand(suite), { label: 'with probes, all tests' });
    [this.narrow, this.whole] = [narrow, whole];
    const isNarrowSound = narrow !== undefined && stoppedIn(proof, narrow, tests).length === 0;
    for (const part of parts)
      this.parts.set(part, {
        ran: part.code && part.isCode && !suite.sees(part.path) ? false : undefined,
        places: [],
        mayBeOfCriteria: tests.length > 0 && suite.sees(part.path),
        limit: part.limit ?? 'No probe can run in this code',
      });
    this.note(whole ?? narrow, narrow);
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
      found.places = probes.map(({ number, kind, lines }) => {
        const [early, late] = [narrow, probed].map((each) => each?.result.fired.get(number));
        return {
          kind,
          lines,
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
      this.runsApart++ < MOST_RUNS_APART ? yield* runProbed(this.proof, parts, command, { label }) : undefined;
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
