import type { CriterionInCheck, Facts } from '../../gate/index.js';
import { criteriaToChallenge } from '../../gate/index.js';
import type { ChallengedCriterion, Reaction } from '../../model/challenges.js';
import { keyOf } from '../../test-reports/keys.js';
import type { TestResult } from '../../test-reports/report.js';
import { withProbes } from '../../toolchains/syntax/probes.js';
import { groupBy, once } from '../../util/collections.js';
import type { Baseline } from '../baseline.js';
import { baselineFor } from '../baseline.js';
import { commandsFor } from '../commands.js';
import type { Experiment, Found, Planning, RunResult, Suite } from '../experiment.js';
import { run } from '../experiment.js';
import { isGreen, notPassing, seenIn } from '../outcomes.js';
import type { AlteredCode } from './altered.js';
import { alter } from './altered.js';

/** Altered code can loop for ever. A run that takes this much longer than the same tests on the target has failed. */
const SLOWDOWN = 5;
const LEAST_SECONDS = 20;
const SLOW_SUITE_MS = 15_000;
const EXTRAS_MS = 5000;

/** The criteria that one check proves, and their tests. */
export interface Proof {
  facts: Facts;
  suite: Suite;
  criteria: readonly CriterionInCheck[];
  /** The tests of each. */
  tests: TestResult[][];
  /** The changed code, with a probe in each function and statement. */
  probed(): AlteredCode;
}

/** A finding, with how each criterion's tests did. */
export type FoundOfCriteria = Found & { reactions?: Pick<ChallengedCriterion, 'emptied' | 'wrongValue'>[] };

export function proofOf(facts: Facts, suite: Suite): Proof {
  const [criteria, byKey] = [criteriaToChallenge(facts, suite.check), groupBy(suite.tests, keyOf)];
  const tests = criteria.map(({ keys }) =>
    keys.flatMap((key) => byKey.get(key)?.filter(({ status }) => status === 'passed') ?? []),
  );
  return { facts, suite, criteria, tests, probed: once(() => alter(suite, withProbes({ ofStatements: true }))) };
}

const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];

/** Says which criteria a finding is about, and whether their tests name the code that the change adds. A comment names nothing. */
export function withCriteria({ suite, criteria, tests }: Proof, { reactions, ...found }: FoundOfCriteria): Found {
  const { analysis } = suite;
  const tried = new Set(found.fields.probes?.map(({ key, rows }) => `${found.details.files?.[key]}:${rows}`));
  const added = analysis.parts().parts.filter(({ isAdded, path, line }) => isAdded && tried.has(`${path}:${line}`));
  const names = new Set(added.map(({ name = '' }) => wordsIn(name).at(-1)).filter((name) => name !== 'default'));
  const namesAdded = (test: TestResult): boolean =>
    wordsIn(analysis.tests().editOf(test)?.body ?? '').some((word) => names.has(word));
  const entries = criteria.map(({ subject }, at) => ({
    subject,
    namesAdded: tests[at]?.some(namesAdded) ?? false,
    ...reactions?.[at],
  }));
  // Code that could not be altered is no excuse for a test of code that could.
  const isPartial = (found.fields.isPartial && !entries.some(({ namesAdded }) => namesAdded)) || undefined;
  return { ...found, fields: { ...found.fields, isPartial, lines: entries } };
}

/** Whether there is time for some runs that only add detail. They may add a quarter to a slow suite. */
export function canAfford({ durationMs: suiteMs }: Suite, runs: number, durationMs: number): boolean {
  return runs * durationMs <= (suiteMs < SLOW_SUITE_MS ? EXTRAS_MS : (suiteMs / 4 - 5 * durationMs) / 2);
}

export const secondsFor = ({ result }: Baseline): number =>
  Math.max(LEAST_SECONDS, Math.ceil((SLOWDOWN * result.durationMs) / 1000));

export const runProbed = ({ suite, probed }: Proof, command: string, label = 'with probes'): Planning<RunResult> =>
  run(suite, { code: 'target', tests: 'target', command, edits: probed().edits, label });

/** The criteria's tests with probes. Where they pass so, that run is their baseline too. */
export function* probedRun(proof: Proof): Planning<{ baseline: Baseline; result: RunResult; hasPassed: boolean }> {
  const [{ suite }, tests] = [proof, proof.tests.flat()];
  const passes = (result: RunResult): boolean => notPassing(suite, result, tests).length === 0;
  const [command] = commandsFor(suite, tests);
  const first = yield* runProbed(proof, command);
  if (passes(first)) return { baseline: { command, result: first }, result: first, hasPassed: true };
  const baseline = yield* baselineFor(suite, tests);
  const result = yield* runProbed(proof, baseline.command);
  return { baseline, result, hasPassed: passes(result) };
}

/** Runs the criteria's tests on faulty code. A criterion whose tests did not build, load or run has no reaction. */
export function* reactionsTo(
  { suite, tests }: Proof,
  { label, edits, timeoutSeconds }: Pick<Experiment, 'label' | 'edits' | 'timeoutSeconds'>,
  baseline: Baseline,
): Planning<{ result: RunResult; reactions: (Reaction | undefined)[] }> {
  const seconds = timeoutSeconds ?? secondsFor(baseline);
  const faulty = { label, edits, timeoutSeconds: seconds, wantsFailure: true };
  const result = yield* run(suite, { code: 'target', tests: 'target', command: baseline.command, ...faulty });
  const ranAway =
    result.ending === 'out-of-memory' || (result.ending === 'timed-out' && seconds >= secondsFor(baseline));
  const seen = seenIn(suite, result, [tests.flat()]);
  const reactions = tests.map((own): Reaction | undefined => {
    const all = own.map(seen);
    if (ranAway || all.some(({ outcome }) => outcome === 'failed' || outcome === 'stopped')) return 'red';
    // A test that only the sandbox stopped has noticed nothing. With no reaction at all, a hollow change would pass.
    return all.length > 0 && all.every((each) => isGreen(each) || each.outcome === 'denied') ? 'green' : undefined;
  });
  return { result, reactions };
}
