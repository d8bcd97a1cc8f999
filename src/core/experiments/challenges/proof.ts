import type { AnalysedPart } from '../../analysis/code-parts.js';
import type { CriterionInCheck, Facts } from '../../gate/index.js';
import { criteriaToChallenge } from '../../gate/index.js';
import type { PartResult, Reaction } from '../../model/challenges.js';
import type { Details } from '../../model/records.js';
import { keyOf, titlesByKey } from '../../test-reports/keys.js';
import type { TestResult } from '../../test-reports/report.js';
import { hasFailed } from '../../test-reports/report.js';
import type { TextEdit } from '../../toolchains/syntax/nodes.js';
import { withReplaced } from '../../toolchains/syntax/nodes.js';
import { groupBy } from '../../util/collections.js';
import type { Baseline } from '../baseline.js';
import type { Experiment, FileText, Found, Planning, RunResult, Suite } from '../experiment.js';
import { run } from '../experiment.js';
import { isGreen, seenIn } from '../outcomes.js';
import { examinableParts } from '../probed-runs.js';

/** Altered code can loop for ever. A run that takes this much longer than the same tests on the target has failed. */
const SLOWDOWN = 5;
const LEAST_SECONDS = 20;
const LEAST_SECONDS_OF_EXTRA = 5;
const MOST_TESTS_NAMED = 5;

/** What one check has to show: the change's parts, and the criteria that are red before. */
export interface Proof {
  facts: Facts;
  suite: Suite;
  parts: AnalysedPart[];
  criteria: readonly CriterionInCheck[];
  /** The tests of each. */
  tests: TestResult[][];
  /** All the tests that pass on the target. */
  passing: TestResult[];
}

/** A finding, with how each criterion's tests did. */
export type FoundOfCriteria = Found & { reactions?: (Reaction | undefined)[] };

export function proofOf(facts: Facts, suite: Suite): Proof {
  const passing = suite.tests.filter(({ status }) => status === 'passed');
  const [criteria, byKey] = [criteriaToChallenge(facts, suite.check), groupBy(passing, keyOf)];
  const tests = criteria.map(({ keys }) => keys.flatMap((key) => byKey.get(key) ?? []));
  return { facts, suite, parts: examinableParts(suite), criteria, tests, passing };
}

/** Says which criteria a finding is about. */
export function withCriteria({ criteria }: Proof, { reactions, ...found }: FoundOfCriteria): Found {
  const lines = criteria.map(({ subject, about }, at) => ({
    subject,
    hash: about.criterion.hash,
    emptied: reactions?.[at],
  }));
  return { ...found, fields: { ...found.fields, lines } };
}

/** What some runs have shown of a part. `limit` says why they showed less than they should. */
export type PartFinding = Omit<PartResult, 'key' | 'tests'> & {
  tests: readonly TestResult[];
  limit?: string | undefined;
};

export function partFindings(found: ReadonlyMap<AnalysedPart, PartFinding>): { parts: PartResult[]; details: Details } {
  const [titles, limits]: [Record<string, string>, Record<string, string>] = [{}, {}];
  const parts = Array.from(found, ([{ key }, { tests, limit, ...result }]) => {
    const named = titlesByKey(
      [...new Map(tests.map((test) => [keyOf(test), test])).values()].slice(0, MOST_TESTS_NAMED),
    );
    Object.assign(titles, named);
    if (limit) limits[key] = limit;
    return { key, ...result, tests: Object.keys(named) };
  });
  return { parts, details: { tests: titles, limits } };
}

const secondsFor = ({ result }: Baseline, isExtra: boolean | undefined): number =>
  Math.max(isExtra ? LEAST_SECONDS_OF_EXTRA : LEAST_SECONDS, Math.ceil((SLOWDOWN * result.durationMs) / 1000));

export type FaultyCode = Pick<Experiment, 'label' | 'edits' | 'reverted' | 'variant' | 'isExtra' | 'isQuick'>;

/** How some tests did on faulty code. One that did not build, load or run has neither failed nor passed. */
export interface Reactions {
  result: RunResult;
  failed: TestResult[];
  hasPassed(test: TestResult): boolean;
  messagesOf(test: TestResult): string[];
}

export function* reactionsTo(
  suite: Suite,
  tests: readonly TestResult[],
  code: FaultyCode,
  baseline: Baseline,
): Planning<Reactions> {
  const timeoutSeconds = secondsFor(baseline, code.isExtra);
  const experiment = { code: 'target', tests: 'target', command: baseline.command, wantsFailure: true } as const;
  const result = yield* run(suite, { ...experiment, ...code, timeoutSeconds });
  const ranAway = result.ending === 'out-of-memory' || result.ending === 'timed-out';
  const seen = seenIn(suite, result, [tests]);
  return {
    result,
    failed: tests.filter((test) => ranAway || ['failed', 'stopped'].includes(seen(test).outcome)),
    // A test that only the sandbox stopped has noticed nothing.
    hasPassed: (test) => isGreen(seen(test)) || seen(test).outcome === 'denied',
    messagesOf: (test) =>
      seen(test)
        .reported.filter(hasFailed)
        .map(({ message = '' }) => message),
  };
}

export function withEdits(
  { path, text, encoding }: NonNullable<AnalysedPart['code']>,
  edits: readonly TextEdit[],
): FileText {
  return { path, encoding, text: withReplaced(text, edits) };
}
