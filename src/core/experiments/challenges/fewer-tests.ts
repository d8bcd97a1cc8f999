// Tries a fault on some of the tests first. That needs a trial of its own, since a test can fail for running alone.

import { keyOf } from '../../test-reports/keys.js';
import type { TestResult } from '../../test-reports/report.js';
import { languageOf, runnerOf } from '../../toolchains/table.js';
import { weaklyMemoised } from '../../util/collections.js';
import type { Baseline } from '../baseline.js';
import { stoppingEarly } from '../commands.js';
import type { Planning, RunResult, Suite } from '../experiment.js';
import { run } from '../experiment.js';
import { notPassing } from '../outcomes.js';
import type { FaultyCode, Reactions } from './proof.js';
import { reactionsTo } from './proof.js';

/** So many tests that give no times count as slow. */
const MANY_TESTS = 20;

export const holdersOf = (tests: readonly TestResult[]): number =>
  new Set(tests.map(({ file, groups }) => file ?? groups[0])).size;

const durationsIn = weaklyMemoised(
  ({ tests = [] }: RunResult) => new Map(tests.map((test) => [keyOf(test), test.durationMs])),
);

/**
 * Whether leaving tests out saves more than the further trial costs. It decides which runs are made, and no result.
 * `leastMs` is how long the other tests must take for that.
 */
export function isWorthNarrowing(
  { check }: Suite,
  few: readonly TestResult[],
  all: readonly TestResult[],
  { result }: Baseline,
  leastMs = result.durationMs / 3,
): boolean {
  if (few.length === 0 || few.length >= all.length) return false;
  // Where each file has a worker of its own, the files are the cost. Elsewhere it is the runner's start.
  if (holdersOf(all) > (runnerOf(check)?.isolatesFiles ? 2 : 5) * holdersOf(few)) return true;
  const [wanted, durations] = [new Set(few), durationsIn(result)];
  const others = all.flatMap((test) => (wanted.has(test) ? [] : (durations.get(keyOf(test)) ?? [])));
  return others.length > 0
    ? others.reduce((sum, ms) => sum + ms, 0) > leastMs
    : all.length >= MANY_TESTS && all.length >= 4 * few.length;
}

/** A trial of a command. Undefined if its tests do not all pass. `fault` says which code to try, with its switch off. */
export function* passingTrial(
  suite: Suite,
  tests: readonly TestResult[],
  command: string,
  { edits, variant, isQuick }: FaultyCode,
): Planning<Baseline | undefined> {
  const own = variant === undefined ? undefined : edits;
  const result = yield* run(suite, {
    code: 'target',
    tests: 'target',
    command,
    edits: own,
    label: 'trial',
    isTrial: true,
    isQuick,
  });
  return notPassing(suite, result, tests).length === 0 ? { command, result } : undefined;
}

/** A fault needs a build where its trial may have had none, so there the wider run says how long it may take. */
export function timedFor(fault: FaultyCode, trial: Baseline, wider: Baseline): Baseline {
  const isBuilt = fault.variant === undefined && (fault.edits ?? []).some(({ path }) => languageOf(path)?.compiling);
  return isBuilt || !fault.isExtra
    ? { ...trial, result: { ...trial.result, durationMs: wider.result.durationMs } }
    : trial;
}

/** Runs tests on a fault until the first fails. If that failure is not `enough`, they all run. */
export function* reactionsUntil(
  suite: Suite,
  tests: readonly TestResult[],
  fault: FaultyCode,
  baseline: Baseline,
  isEnough: (reactions: Reactions) => boolean,
): Planning<Reactions> {
  const command = tests.length > 1 ? stoppingEarly(suite, baseline.command) : baseline.command;
  const first = yield* reactionsTo(suite, tests, fault, { ...baseline, command });
  const isWhole = command === baseline.command || tests.every(first.hasPassed);
  const hasRunNone = first.result.tests?.every(({ loadFailure }) => loadFailure) ?? first.result.refused.length > 0;
  return isWhole || isEnough(first) || (hasRunNone && fault.isExtra)
    ? first
    : yield* reactionsTo(suite, tests, fault, baseline);
}
