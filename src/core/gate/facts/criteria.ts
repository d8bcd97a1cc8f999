import type { Change } from '../../model/change.js';
import { failingKeys } from '../../model/criterion-tests.js';
import type { GateInput } from '../../model/evidence.js';
import { criteriaOf, type PlanCriterion } from '../../model/plan.js';
import type { Policy } from '../../model/policy.js';
import type { CriterionRef, CriterionTests } from '../../model/records.js';
import { criterionRef } from '../../model/records.js';
import { marksOf, testsOfMark } from '../../model/settled-marks.js';
import { type CriterionMapping, mappingDigest } from '../../model/test-map.js';
import { captureOf, isCaptured, type NamedCapture } from '../../plan/captures.js';
import { criterionMappings } from '../../plan/criterion-mappings.js';
import { flatMap, groupBy, unique } from '../../util/collections.js';
import { type CriterionMatcher, type Mention, mentionFinder } from './criterion-identity.js';
import type { KnownFailures } from './known-failures.js';
import type { Review } from './reviews.js';
import type { Run, RunIndex } from './runs.js';

/** What one run of a test check found for one criterion. */
export interface TestResults {
  run: Run;
  tests: CriterionTests;
}

/** A criterion, with every record that is about it. */
export interface CriterionFacts {
  criterion: PlanCriterion;
  /** What commands call it. */
  ref: string;
  isOpen: boolean;
  mapping: CriterionMapping & { code: string[] };
  mappingDigest: string;
  /** The capture that it asks for, or why it cannot have that one. */
  capture: NamedCapture | { problem: string } | undefined;
  /** Its runs on the target's content, under any wording. */
  mentions: readonly Mention[];
  baseMentions: readonly Mention[];
  /** Its tests in every run on this content, whether it was open at the time or had landed. */
  testResults: readonly TestResults[];
  reviews: readonly Review[];
}

/** A run is made before its tests are known to be criteria, so a summary says which of its tests are whose. */
function mentionsOfTest(forms: readonly PlanCriterion[], runs: readonly Run[]): Mention[] {
  const keys = unique(forms.flatMap(({ test }) => test?.keys ?? []));
  return runs.flatMap((run) => {
    const failed = keys.filter((key) => run.record.check?.failed?.includes(key));
    const passed =
      forms.find(({ test }) => test?.run === run.name)?.test?.keys.filter((key) => !failed.includes(key)) ?? [];
    const tests = { mapping: '', passed, failed, flaky: [], skipped: 0 };
    return forms[0] && passed.length + failed.length > 0 ? [{ run, entry: { ...criterionRef(forms[0]), tests } }] : [];
  });
}

/** A test that is set aside proves no open criterion. A landed criterion is not failed by it. */
function withoutKnownFailures(
  tests: CriterionTests,
  { approvals, mayFail }: KnownFailures,
  isOpen: boolean,
): CriterionTests {
  if (approvals.size === 0) return tests;
  if (isOpen) return { ...tests, passed: tests.passed.filter((key) => !approvals.has(key)) };
  const stands = (key: string): boolean => !mayFail(key);
  const passed = [...tests.passed, ...failingKeys(tests).filter(mayFail)];
  return { ...tests, passed, failed: tests.failed.filter(stands), flaky: tests.flaky.filter(stands) };
}

/** What each run's marks say of a criterion of a settled plan. */
function markFinder(
  change: Change,
  runs: readonly Run[],
): (criterion: PlanCriterion, mapping: string) => TestResults[] {
  const marked = runs
    .map((run) => ({ run, marks: marksOf(run.record, change) }))
    .filter(({ marks }) => marks.length > 0);
  if (marked.length === 0) return () => [];
  const places = new Map(change.settled?.slugs.map((slug, at) => [slug, at]));
  const found = new Map<PlanCriterion, [number, number]>();
  for (const { slug, lines } of change.plans) {
    const at = places.get(slug);
    if (at !== undefined) for (const [position, criterion] of lines.entries()) found.set(criterion, [at, position]);
  }
  return (criterion, mapping) => {
    const place = found.get(criterion);
    return flatMap(marked, ({ run, marks }) => {
      const tests = place && testsOfMark(marks[place[0]]?.[place[1]], mapping);
      return tests ? [{ run, tests }] : [];
    });
  };
}

export function indexCriteria(
  { change }: GateInput,
  policy: Policy,
  {
    runs,
    reviews,
    matchCriteria,
    refOf,
    testCriteria,
    known,
  }: {
    runs: RunIndex;
    reviews: readonly Review[];
    matchCriteria: CriterionMatcher;
    refOf: (criterion: PlanCriterion) => string;
    testCriteria: readonly PlanCriterion[];
    known: KnownFailures;
  },
): Map<PlanCriterion, CriterionFacts> {
  const [criteria, open] = [criteriaOf(change.plans), new Set(change.openCriteria)];
  const mappingOf = criterionMappings(change.map, criteria, (criterion) => open.has(criterion));
  const [mentionsOf, baseMentionsOf] = [
    mentionFinder(matchCriteria, runs.onTarget),
    mentionFinder(matchCriteria, runs.atBase),
  ];
  const reviewsOf = matchCriteria(
    reviews.filter(({ record }) => record.line),
    ({ record }) => record.line as CriterionRef,
  );
  const asLanded = groupBy(
    runs.onTarget.flatMap((run) => (run.record.check?.landed ?? []).map(({ hash, tests }) => ({ hash, run, tests }))),
    ({ hash }) => hash,
  );

  const markedFor = markFinder(change, runs.onTarget);
  const index = new Map<PlanCriterion, CriterionFacts>();
  const cases = groupBy(testCriteria, ({ hash }) => hash);
  for (const criterion of [...criteria, ...Array.from(cases.values(), ([first]) => first as PlanCriterion)]) {
    const mapping = mappingOf(criterion);
    const found = criterion.test
      ? mentionsOfTest(cases.get(criterion.hash) ?? [], runs.onTarget)
      : mentionsOf(criterion);
    const isOpen = criterion.test !== undefined || open.has(criterion);
    const counted = (tests: CriterionTests): CriterionTests => withoutKnownFailures(tests, known, isOpen);
    const mentions =
      known.approvals.size === 0
        ? found
        : found.map(({ run, entry }) => ({ run, entry: { ...entry, tests: entry.tests && counted(entry.tests) } }));
    const testResults: TestResults[] = [];
    for (const { run, entry } of mentions) if (entry.tests) testResults.push({ run, tests: entry.tests });
    for (const { run, tests } of asLanded.get(criterion.hash) ?? []) testResults.push({ run, tests: counted(tests) });
    const digest = mappingDigest(mapping);
    // A criterion that had a map entry at the time is never marked.
    testResults.push(...markedFor(criterion, mapping.entries.length > 0 ? '' : digest));
    index.set(criterion, {
      criterion,
      ref: refOf(criterion),
      isOpen,
      mapping,
      mappingDigest: digest,
      capture: criterion.types.some(isCaptured) ? captureOf(policy, criterion) : undefined,
      mentions,
      baseMentions: baseMentionsOf(criterion),
      testResults,
      reviews: reviewsOf(criterion),
    });
  }
  return index;
}

export function usableCapture({ capture }: CriterionFacts): NamedCapture | undefined {
  return capture && 'digest' in capture ? capture : undefined;
}
