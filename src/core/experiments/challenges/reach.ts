import type { ProbeResult } from '../../model/challenges.js';
import { keyOf } from '../../test-reports/keys.js';
import type { TestResult } from '../../test-reports/report.js';
import { indexBy, unique } from '../../util/collections.js';
import { plural } from '../../util/phrases.js';
import type { Planning } from '../experiment.js';
import { Coverage } from './coverage.js';
import type { FoundOfCriteria, Proof } from './proof.js';
import { partFindings } from './proof.js';
/** Finds out which tests execute each part, and each of its changed statements, branches and callbacks. */
export function* reach(proof: Proof): Planning<FoundOfCriteria> {
  const coverage = yield* Coverage.of(proof);
  const owners = indexBy(proof.tests.keys(), (at) => proof.tests[at]?.map(keyOf) ?? []);
  const criteriaOf = (tests: readonly TestResult[]): number[] =>
    proof.criteria.length === 1
      ? [0]
      : unique(tests.flatMap((test) => owners.get(keyOf(test)) ?? [])).sort((a, b) => a - b);
  const probes = [...coverage.parts].flatMap(([{ key }, { places, ran }]) =>
    places
      .filter(({ kind, lines }) => ran !== undefined && lines.length > 0 && (kind === 'statement' || kind === 'arm'))
      .map(
        ({ lines, ofCriteria, ofAll }): ProbeResult => ({
          key,
          kind: 'statement',
          rows: lines,
          ran: ofCriteria !== undefined,
          by: ofCriteria && criteriaOf(ofCriteria),
          ranInSuite: coverage.hasRunOthers ? ofAll !== undefined : undefined,
        }),
      ),
  );
  const { parts, details } = partFindings(
    new Map(
      Array.from(coverage.parts, ([part, { ran, places, limit }]) => [
        part,
        { ran, tests: places.flatMap(({ ofAll = [] }) => ofAll), limit: ran === undefined ? limit : undefined },
      ]),
    ),
  );
  const probed = parts.filter(({ ran }) => ran !== undefined);
  const hasCode = proof.parts.some(({ isCode }) => isCode);
  const [outcome, explanation] =
    probed.length > 0
      ? ([
          'passed',
          `the tests execute ${probed.filter(({ ran }) => ran).length} of ${plural(probed.length, 'part')}`,
        ] as const)
      : hasCode
        ? (['unsupported', 'git fable cannot see a test execute the changed code'] as const)
        : (['idle', 'the change edits no code that runs'] as const);
  return { fields: { outcome, parts, probes }, details: { ...details, explanation } };
}
