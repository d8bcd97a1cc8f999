import type { Change } from '../../model/change.js';
import type { GateInput } from '../../model/evidence.js';
import { failingKeys } from '../../model/line-tests.js';
import { type Line, linesOf } from '../../model/plan.js';
import type { Policy } from '../../model/policy.js';
import type { LineRef, LineTests } from '../../model/records.js';
import { lineRef } from '../../model/records.js';
import { marksOf, testsOfMark } from '../../model/settled-marks.js';
import { type LineMapping, mappingDigest } from '../../model/test-map.js';
import { captureOf, isCaptured, type NamedCapture } from '../../plan/captures.js';
import { lineMappings } from '../../plan/line-mappings.js';
import { flatMap, groupBy, unique } from '../../util/collections.js';
import type { KnownFailures } from './known-failures.js';
import { type LineMatcher, type Mention, mentionFinder } from './line-identity.js';
import type { Review } from './reviews.js';
import type { Run, RunIndex } from './runs.js';

/** What one run of a test check found for one line. */
export interface TestResults {
  run: Run;
  tests: LineTests;
}

/** A line, with every record that is about it. */
export interface LineFacts {
  line: Line;
  /** What commands call it. */
  ref: string;
  isOpen: boolean;
  mapping: LineMapping & { code: string[] };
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

/** A run is made before its tests are known to be lines, so a survey says which of its tests are whose. */
function mentionsOfTest(forms: readonly Line[], runs: readonly Run[]): Mention[] {
  const keys = unique(forms.flatMap(({ test }) => test?.keys ?? []));
  return runs.flatMap((run) => {
    const failed = keys.filter((key) => run.record.check?.failed?.includes(key));
    const passed =
      forms.find(({ test }) => test?.run === run.name)?.test?.keys.filter((key) => !failed.includes(key)) ?? [];
    const tests = { mapping: '', passed, failed, flaky: [], skipped: 0 };
    return forms[0] && passed.length + failed.length > 0 ? [{ run, entry: { ...lineRef(forms[0]), tests } }] : [];
  });
}

/** A test that is set aside proves no open line. A landed line is not failed by it. */
function withoutKnownFailures(tests: LineTests, { approvals, mayFail }: KnownFailures, isOpen: boolean): LineTests {
  if (approvals.size === 0) return tests;
  if (isOpen) return { ...tests, passed: tests.passed.filter((key) => !approvals.has(key)) };
  const stands = (key: string): boolean => !mayFail(key);
  const passed = [...tests.passed, ...failingKeys(tests).filter(mayFail)];
  return { ...tests, passed, failed: tests.failed.filter(stands), flaky: tests.flaky.filter(stands) };
}

/** What each run's marks say of a line of a settled plan. */
function markFinder(change: Change, runs: readonly Run[]): (line: Line, mapping: string) => TestResults[] {
  const marked = runs
    .map((run) => ({ run, marks: marksOf(run.record, change) }))
    .filter(({ marks }) => marks.length > 0);
  if (marked.length === 0) return () => [];
  const places = new Map(change.settled?.slugs.map((slug, at) => [slug, at]));
  const found = new Map<Line, [number, number]>();
  for (const { slug, lines } of change.plans) {
    const at = places.get(slug);
    if (at !== undefined) for (const [position, line] of lines.entries()) found.set(line, [at, position]);
  }
  return (line, mapping) => {
    const place = found.get(line);
    return flatMap(marked, ({ run, marks }) => {
      const tests = place && testsOfMark(marks[place[0]]?.[place[1]], mapping);
      return tests ? [{ run, tests }] : [];
    });
  };
}

export function indexLines(
  { change }: GateInput,
  policy: Policy,
  {
    runs,
    reviews,
    matchLines,
    refOf,
    testLines,
    known,
  }: {
    runs: RunIndex;
    reviews: readonly Review[];
    matchLines: LineMatcher;
    refOf: (line: Line) => string;
    testLines: readonly Line[];
    known: KnownFailures;
  },
): Map<Line, LineFacts> {
  const [lines, open] = [linesOf(change.plans), new Set(change.openLines)];
  const mappingOf = lineMappings(change.map, lines, (line) => open.has(line));
  const [mentionsOf, baseMentionsOf] = [
    mentionFinder(matchLines, runs.onTarget),
    mentionFinder(matchLines, runs.atBase),
  ];
  const reviewsOf = matchLines(
    reviews.filter(({ record }) => record.line),
    ({ record }) => record.line as LineRef,
  );
  const asLanded = groupBy(
    runs.onTarget.flatMap((run) => (run.record.check?.landed ?? []).map(({ hash, tests }) => ({ hash, run, tests }))),
    ({ hash }) => hash,
  );

  const markedFor = markFinder(change, runs.onTarget);
  const index = new Map<Line, LineFacts>();
  const cases = groupBy(testLines, ({ hash }) => hash);
  for (const line of [...lines, ...Array.from(cases.values(), ([first]) => first as Line)]) {
    const mapping = mappingOf(line);
    const found = line.test ? mentionsOfTest(cases.get(line.hash) ?? [], runs.onTarget) : mentionsOf(line);
    const isOpen = line.test !== undefined || open.has(line);
    const counted = (tests: LineTests): LineTests => withoutKnownFailures(tests, known, isOpen);
    const mentions =
      known.approvals.size === 0
        ? found
        : found.map(({ run, entry }) => ({ run, entry: { ...entry, tests: entry.tests && counted(entry.tests) } }));
    const testResults: TestResults[] = [];
    for (const { run, entry } of mentions) if (entry.tests) testResults.push({ run, tests: entry.tests });
    for (const { run, tests } of asLanded.get(line.hash) ?? []) testResults.push({ run, tests: counted(tests) });
    const digest = mappingDigest(mapping);
    // A line that had a map row at the time is never marked.
    testResults.push(...markedFor(line, mapping.rows.length > 0 ? '' : digest));
    index.set(line, {
      line,
      ref: refOf(line),
      isOpen,
      mapping,
      mappingDigest: digest,
      capture: line.types.some(isCaptured) ? captureOf(policy, line) : undefined,
      mentions,
      baseMentions: baseMentionsOf(line),
      testResults,
      reviews: reviewsOf(line),
    });
  }
  return index;
}

export function usableCapture({ capture }: LineFacts): NamedCapture | undefined {
  return capture && 'digest' in capture ? capture : undefined;
}
