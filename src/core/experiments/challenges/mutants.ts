import type { AnalysedPart } from '../../analysis/code-parts.js';
import { asksFor } from '../../gate/index.js';
import type { MutantResult } from '../../model/challenges.js';
import type { TestResult } from '../../test-reports/report.js';
import type { Mutant } from '../../toolchains/syntax/mutants.js';
import { editOfMutant, MUTANT_FIXES, mutantsOf } from '../../toolchains/syntax/mutants.js';
import { runnerOf } from '../../toolchains/table.js';
import { groupBy, interleaved, isPresent } from '../../util/collections.js';
import { digestOf } from '../../util/digest.js';
import { plural } from '../../util/phrases.js';
import { lineAt, squeezed } from '../../util/source-text.js';
import type { Baseline } from '../baseline.js';
import { baselineFor } from '../baseline.js';
import { commandForFilesOf, commandsFor } from '../commands.js';
import type { Planning } from '../experiment.js';
import { nothingFound } from '../experiment.js';
import type { PartCoverage, ProbedPlace } from './coverage.js';
import { Coverage } from './coverage.js';
import { holdersOf, isWorthNarrowing, passingTrial, reactionsUntil, timedFor } from './fewer-tests.js';
import type { FaultyCode, FoundOfCriteria, Proof, Reactions } from './proof.js';
import type { PlannedFault } from './switchboard.js';
import { Switchboard } from './switchboard.js';

const MOST_MUTANTS = 300;

/** Many mutants share a trial, so it pays for tests that take this long. */
const WORTH_LEAVING_OUT_MS = 30;

const budgetFor = (suiteMs: number): number => Math.max(60_000, 2 * suiteMs);

type Whole = Baseline & { tests: TestResult[] };

interface Candidate extends Mutant, PlannedFault {
  part: AnalysedPart;
  /** The probes that fire when its code runs. */
  places: ProbedPlace[];
}

/** The mutants of a part that some test may execute. */
function candidatesIn({ suite }: Proof, part: AnalysedPart, { places: all, ran }: PartCoverage): Candidate[] {
  const { code } = part;
  if (!code || !ran) return [];
  const sizeOf = ({ span }: ProbedPlace): number => span[1] - span[0];
  return mutantsOf(suite.analysis.reader, code).flatMap((mutant) => {
    const around = all.filter(
      ({ span, kind }) => kind !== 'nearby' && span[0] <= mutant.span[0] && mutant.span[1] <= span[1],
    );
    // Code beside the changed statements has no probe of its own.
    const places = around.sort((a, b) => sizeOf(a) - sizeOf(b)).slice(0, 1);
    const isExecuted = places[0] ? places[0].ofAll !== undefined : true;
    return isExecuted ? [{ ...mutant, part, code, places, edits: [editOfMutant(mutant, code.text)] }] : [];
  });
}

/** Tries each mutant on the likeliest tests, and then on all that it can affect. */
class Hunt {
  spentMs = 0;
  /** By part: the test that killed its last mutant. */
  private readonly killers = new Map<AnalysedPart, TestResult>();

  constructor(
    private readonly proof: Proof,
    private readonly coverage: Coverage,
    private readonly whole: Whole,
  ) {}

  *stateOf({ part, places }: Candidate, fault: FaultyCode): Planning<MutantResult['state']> {
    const [{ suite }, { whole }] = [this.proof, this];
    const affected = (yield* this.coverage.affectedBy(places)) ?? whole.tests;
    const pays = (few: TestResult[], all: TestResult[], leastMs?: number): boolean =>
      isWorthNarrowing(suite, few, all, whole, leastMs);
    const [likely, neighbours] = this.likeliest(part, places, affected);
    const first = pays(likely, neighbours, WORTH_LEAVING_OUT_MS) ? likely : neighbours;
    const commandOfFirst = (): string =>
      (first === neighbours && commandForFilesOf(suite, first)) || commandsFor(suite, first)[0];
    const attempts: [TestResult[], string | false | undefined][] = [
      [first, pays(first, affected, WORTH_LEAVING_OUT_MS) && commandOfFirst()],
      [affected, pays(affected, whole.tests) && commandForFilesOf(suite, affected)],
      [whole.tests, whole.command],
    ];
    for (const [tests, command] of attempts) {
      const reactions = command && (yield* this.tryOn(tests, command, fault));
      if (!reactions) continue;
      const [killer] = reactions.failed;
      if (killer) {
        this.killers.set(part, killer);
        return 'killed';
      }
      if (!tests.every(reactions.hasPassed)) break;
      if (tests.length >= affected.length) return 'survived';
    }
    return 'unviable';
  }

  /** The tests of one file that execute the part, and all of that file. Its mutants share them, and so share a trial. */
  private likeliest(
    part: AnalysedPart,
    places: readonly ProbedPlace[],
    affected: readonly TestResult[],
  ): [TestResult[], TestResult[]] {
    const holderOf = ({ file, groups }: TestResult): string => file ?? groups[0] ?? '';
    const [ofPart, here] = [this.coverage.parts.get(part)?.places ?? [], places].map(
      (some) => new Set(some.flatMap(({ ofAll = [] }) => ofAll)),
    ) as [Set<TestResult>, Set<TestResult>];
    const executing = affected.filter((test) => here.size === 0 || here.has(test));
    const holders = groupBy(executing, holderOf);
    const favourites = [this.killers.get(part), ...this.proof.tests.flat()].filter(isPresent).map(holderOf);
    const holder =
      favourites.find((each) => holders.has(each)) ?? [...holders].sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
    const neighbours = affected.filter((test) => holderOf(test) === holder);
    return [here.size === 0 ? neighbours : neighbours.filter((test) => ofPart.has(test)), neighbours];
  }

  /** Undefined if those tests do not pass by themselves. */
  private *tryOn(tests: readonly TestResult[], command: string, fault: FaultyCode): Planning<Reactions | undefined> {
    const { suite } = this.proof;
    const isWhole = command === this.whole.command;
    // Few mutants get as far as a large suite, so its trial would cost more than the quick way saves.
    const mayBeQuick = runnerOf(suite.check)?.resident?.hasQuickWay && (!isWhole || holdersOf(tests) === 1);
    for (const isQuick of mayBeQuick ? [true, undefined] : [undefined]) {
      if (isWhole && !isQuick) return yield* this.run(tests, fault, this.whole);
      const trial = yield* passingTrial(suite, tests, command, { ...fault, isQuick });
      if (trial) return yield* this.run(tests, { ...fault, isQuick }, timedFor(fault, trial, this.whole));
    }
    return undefined;
  }

  private *run(tests: readonly TestResult[], fault: FaultyCode, baseline: Baseline): Planning<Reactions> {
    const reactions = yield* reactionsUntil(
      this.proof.suite,
      tests,
      fault,
      baseline,
      ({ failed }) => failed.length > 0,
    );
    this.spentMs += reactions.result.durationMs;
    return reactions;
  }
}

/** An approval must outlast edits of other lines, so a key has the line's text and not its number. */
function keysOf(candidates: readonly Candidate[]): Map<Candidate, string> {
  const identityOf = ({ code, span, edits }: Candidate): unknown[] => [
    code.path,
    squeezed(lineAt(code.text, span[0])),
    edits[0]?.[1],
  ];
  const inOrder = candidates.toSorted((a, b) => a.span[0] - b.span[0] || a.span[1] - b.span[1]);
  const alike = groupBy(inOrder, (each) => digestOf(identityOf(each))).values();
  return new Map(
    [...alike].flatMap((same) => same.map((each, at) => [each, digestOf([identityOf(each), at])] as const)),
  );
}

function explanationOf(total: number, tried: readonly MutantResult[], budgetMs: number): string {
  const counts = Array.from(
    groupBy(tried, ({ state }) => state),
    ([state, same]) => `${same.length} ${state === 'unviable' ? 'did not build or load' : state}`,
  );
  const limit = tried.length === MOST_MUTANTS ? `the limit of ${MOST_MUTANTS}` : `the ${Math.round(budgetMs / 1000)} s`;
  const left = total > tried.length ? [`${total - tried.length} left untried after ${limit}`] : [];
  return `of ${plural(total, 'mutant')}, ${[...counts, ...left].join(', ')}`;
}

/** Puts one small fault at a time into the changed lines that the tests execute. */
export function* mutants(proof: Proof): Planning<FoundOfCriteria> {
  const { facts, suite, parts } = proof;
  if (parts.every(({ code }) => !code || mutantsOf(suite.analysis.reader, code).length === 0))
    return nothingFound('idle', 'no changed line can be mutated');
  // Any test may kill a mutant, so the criteria's need no run of their own.
  const coverage = yield* Coverage.of({ ...proof, tests: [] });
  const all = interleaved(Array.from(coverage.parts, ([part, found]) => candidatesIn(proof, part, found)));
  if (all.length === 0) return nothingFound('idle', 'the tests execute no changed line that can be mutated');
  const whole = yield* coverage.ofAll();
  if (whole.tests.length === 0) yield* baselineFor(suite, proof.passing);
  const [chosen, keys] = [all.slice(0, MOST_MUTANTS), keysOf(all)];
  const switchboard = yield* Switchboard.of(proof, chosen, whole.tests, () => coverage.ofAll());
  // Where a survivor fails the change, the machine's speed must not decide which are tried.
  const isExtra = !asksFor(facts, 'mutants');
  const budget = isExtra ? budgetFor(suite.durationMs) : Number.POSITIVE_INFINITY;
  const [hunt, tried] = [new Hunt(proof, coverage, whole), [] as MutantResult[]];
  const details: Record<'files' | 'messages' | 'fixes' | 'now', Record<string, string>> = {
    files: {},
    messages: {},
    fixes: {},
    now: {},
  };
  // One that needs a build of its own would make the switches need another.
  const needsBuild = (mutant: Candidate): number => Number(!switchboard.holds(mutant));
  for (const [at, mutant] of chosen.sort((a, b) => needsBuild(a) - needsBuild(b)).entries()) {
    if (hunt.spentMs > budget) break;
    const { code, line, span, kind, change, template } = mutant;
    const label = `mutant ${at + 1} of ${chosen.length}, in ${code.path}:${line}`;
    const state = yield* hunt.stateOf(mutant, { label, isExtra, ...switchboard.codeWith(mutant) });
    const key = keys.get(mutant) ?? '';
    tried.push({ key, row: line, state, span: [...span], kind });
    [details.files[key], details.messages[key], details.now[key]] = [code.path, change, template];
    if (state === 'survived') details.fixes[key] = MUTANT_FIXES[kind];
  }
  return {
    fields: { outcome: 'passed', mutants: tried, untried: all.length - tried.length },
    details: { ...details, explanation: explanationOf(all.length, tried, budget) },
  };
}
