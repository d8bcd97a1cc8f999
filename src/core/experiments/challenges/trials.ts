// Runs tests on faulty code, and keeps count of what each criterion has noticed.

import type { AnalysedPart } from '../../analysis/code-parts.js';
import { stemsOf } from '../../analysis/moves.js';
import type { Notice } from '../../model/challenges.js';
import { keyOf } from '../../test-reports/keys.js';
import type { TestResult } from '../../test-reports/report.js';
import { namesIn } from '../../toolchains/syntax/nodes.js';
import { lacksName, lacksValue } from '../../toolchains/table.js';
import { unique } from '../../util/collections.js';
import type { Baseline } from '../baseline.js';
import { baselineFor } from '../baseline.js';
import { commandForFilesOf, commandsFor } from '../commands.js';
import type { Planning } from '../experiment.js';
import type { Coverage, ProbedPlace } from './coverage.js';
import { isWorthNarrowing, passingTrial, reactionsUntil, timedFor } from './fewer-tests.js';
import type { FaultyCode, Proof, Reactions } from './proof.js';
import { reactionsTo } from './proof.js';
import type { Switchboard } from './switchboard.js';

/** How the tests did on one fault. `notice` is undefined if it did not build, load or take effect. */
export interface Trial {
  notice: Notice | undefined;
  tests: TestResult[];
  /** The tests that did nothing but crash on a value that the fault took away. */
  crashed?: TestResult[];
}

export interface FaultyPart extends FaultyCode {
  /** Where it is in one part's code, the tests that execute that part are tried first. */
  part?: AnalysedPart;
  /** It has taken effect only if a probe fires. */
  hasProbe?: boolean;
  /** It is the base's code, which can crash for a name that the change has added, renamed or removed. */
  isUndo?: boolean;
  /** It leaves a name or a result with no value, so a crash on that is our doing too. */
  takesValue?: boolean;
}

export const UNTRIED: Trial = { notice: undefined, tests: [] };
const WRONG_ARGUMENTS = /keyword argument|positional argument/;

export class Trials {
  /** By position: the criteria that have failed for a fault in some part. */
  readonly noticing = new Set<number>();
  /** Whether a fault has been tried on only some of the criteria, and whether that may be. */
  hasLeftOut = false;
  mayLeaveOut = true;
  private readonly red: ReadonlySet<string>;
  private readonly changedNames: ReadonlySet<string>;

  constructor(
    private readonly proof: Proof,
    private readonly coverage: Coverage,
    readonly switchboard: Switchboard,
  ) {
    const { parts, moves } = proof.suite.analysis;
    this.red = new Set(proof.criteria.flatMap(({ redKeys }) => redKeys));
    this.changedNames = new Set([
      ...moves.names,
      ...parts.flatMap(({ addedNames = [], goneNames = [], change, name, path }) => [
        ...addedNames,
        ...goneNames,
        ...(change === 'removed' && name ? [name] : []),
        ...(change === 'removed' || change === 'added' ? stemsOf(path) : []),
      ]),
    ]);
  }

  /** Whether a test failed only for a name that is not there, which is our doing and no test noticing. */
  missesName({ messagesOf }: Reactions, test: TestResult): boolean {
    const isOurs = (line: string): boolean =>
      lacksName(line) && (WRONG_ARGUMENTS.test(line) || namesIn(line).some((name) => this.changedNames.has(name)));
    const messages = messagesOf(test);
    return messages.length > 0 && messages.every((message) => message.split('\n', 200).some(isOurs));
  }

  *runCriteria(code: FaultyCode): Planning<Reactions> {
    return yield* reactionsTo(
      this.proof.suite,
      unique(this.proof.tests.flat()),
      code,
      yield* this.coverage.ofCriteria(),
    );
  }

  /** `passing` are the criteria, by position, whose tests all passed. */
  *byCriteria(fault: FaultyPart): Planning<Trial & { passing: number[] }> {
    if (this.isBase(fault)) {
      for (const at of this.proof.tests.keys()) this.noticing.add(at);
      return {
        notice: 'proven',
        tests: this.proof.tests.flat().filter((test) => this.red.has(keyOf(test))),
        passing: [],
      };
    }
    const all = unique(this.proof.tests.flat());
    const reactions =
      (yield* this.provenByOwnTests(fault, all)) ??
      (yield* this.runUntilProven(fault, all, yield* this.coverage.ofCriteria()));
    const trial = this.trialOf(reactions, all, fault);
    const failed = new Set(trial.tests);
    const passing: number[] = [];
    for (const [at, own] of this.proof.tests.entries()) {
      if (own.some((test) => failed.has(test))) this.noticing.add(at);
      if (own.every(reactions.hasPassed) && (!fault.hasProbe || reactions.result.fired.size > 0)) passing.push(at);
    }
    return { ...trial, passing };
  }

  *byAll(fault: FaultyPart): Planning<Trial> {
    const { suite } = this.proof;
    const affected = yield* this.coverage.affectedBy(this.placesOf(fault));
    const whole = yield* this.coverage.ofAll();
    const command =
      affected && isWorthNarrowing(suite, affected, whole.tests, whole) && commandForFilesOf(suite, affected);
    const narrow = affected && command ? yield* passingTrial(suite, affected, command, fault) : undefined;
    const [tests, baseline] = affected && narrow ? [affected, timedFor(fault, narrow, whole)] : [whole.tests, whole];
    if (tests.length === 0) return UNTRIED;
    // The switches were tried only on the criteria's tests. They move lines, which another test may assert.
    const isSound = narrow || fault.variant === undefined || (yield* passingTrial(suite, tests, whole.command, fault));
    const labelled = { ...(isSound ? fault : this.switchboard.unswitched(fault)), label: `${fault.label}, all tests` };
    const isNoticed = (reactions: Reactions): boolean => this.trialOf(reactions, tests, fault).tests.length > 0;
    return this.trialOf(yield* reactionsUntil(suite, tests, labelled, baseline, isNoticed), tests, fault);
  }

  /** A test that cannot run in the sandbox may be the one that would notice, so that is said in place of a refusal. */
  *assertAllHaveRun(): Planning {
    const { stopped } = yield* this.coverage.ofAll();
    if (stopped.length > 0) yield* baselineFor(this.proof.suite, stopped);
  }

  private placesOf({ part }: FaultyPart): ProbedPlace[] {
    return (part && this.coverage.parts.get(part)?.places) || [];
  }

  /** Undefined unless the tests that are known to execute its part prove it by themselves. */
  private *provenByOwnTests(fault: FaultyPart, all: readonly TestResult[]): Planning<Reactions | undefined> {
    const { suite } = this.proof;
    const seen = new Set(this.placesOf(fault).flatMap(({ ofCriteria = [] }) => ofCriteria));
    const [own, wider] = [all.filter((test) => seen.has(test)), yield* this.coverage.ofCriteria()];
    const [command] = this.mayLeaveOut && isWorthNarrowing(suite, own, all, wider) ? commandsFor(suite, own) : [];
    const trial = command && command !== wider.command ? yield* passingTrial(suite, own, command, fault) : undefined;
    const reactions = trial && (yield* this.runUntilProven(fault, own, timedFor(fault, trial, wider)));
    if (!reactions || this.trialOf(reactions, own, fault).notice !== 'proven') return undefined;
    this.hasLeftOut = true;
    return reactions;
  }

  /** The run stops at the first failure, unless that could keep a criterion from being seen to notice. */
  private *runUntilProven(fault: FaultyPart, tests: readonly TestResult[], baseline: Baseline): Planning<Reactions> {
    const { suite } = this.proof;
    const running = new Set(tests);
    const criteria = [...this.proof.tests.keys()].filter((at) =>
      this.proof.tests[at]?.some((test) => running.has(test)),
    );
    const isProven = (reactions: Reactions): boolean => this.trialOf(reactions, tests, fault).notice === 'proven';
    // The failure of a test that only has a similar name would stop it too.
    const others = (baseline.result.tests?.filter(({ status }) => status !== 'skipped').length ?? 0) - tests.length;
    const mayStop = this.mayLeaveOut && others <= tests.length;
    return mayStop && (criteria.length === 1 || criteria.every((at) => this.noticing.has(at)))
      ? yield* reactionsUntil(suite, tests, fault, baseline, isProven)
      : yield* reactionsTo(suite, tests, fault, baseline);
  }

  /** Whether a fault makes the very files on which each criterion has failed before, so that it need not run again. */
  private isBase({ reverted = [], edits = [] }: FaultyPart): boolean {
    const { facts, suite, criteria } = this.proof;
    const { roleOf, behaviour } = suite.analysis;
    // With no plan, the base had every edit but those of behaviour.
    const undone = facts.kind === 'planned' ? facts.change.changedFiles.map(({ path }) => path) : behaviour;
    const differing = undone.filter((path) => roleOf(path) !== 'test' && suite.sees(path));
    return (
      edits.length === 0 &&
      criteria.every(({ red }) => red === 'assertion') &&
      differing.every((path) => reverted.includes(path) && roleOf(path) !== 'unclear') &&
      differing.length === reverted.length
    );
  }

  private trialOf(
    reactions: Reactions,
    tests: readonly TestResult[],
    { hasProbe, isUndo, takesValue }: FaultyPart,
  ): Trial {
    if (hasProbe && reactions.result.fired.size === 0) return UNTRIED;
    const crashed = new Set(
      takesValue ? reactions.failed.filter((test) => reactions.messagesOf(test).some(lacksValue)) : [],
    );
    const failed = reactions.failed.filter(
      (test) => !crashed.has(test) && !(isUndo && this.missesName(reactions, test)),
    );
    const red = failed.filter((test) => this.red.has(keyOf(test)));
    const notice =
      red.length > 0
        ? 'proven'
        : failed.length > 0
          ? 'noticed'
          : tests.every(reactions.hasPassed)
            ? 'missed'
            : undefined;
    return { notice, tests: unique([...red, ...failed]), crashed: [...crashed] };
  }
}
