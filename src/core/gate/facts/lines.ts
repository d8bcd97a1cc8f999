import type { GateInput } from '../../model/evidence.js';
import { type Line, linesOf } from '../../model/plan.js';
import type { Policy } from '../../model/policy.js';
import type { LineRef, LineTests } from '../../model/records.js';
import { type LineMapping, mappingDigest } from '../../model/test-map.js';
import { captureOf, isCaptured, type NamedCapture } from '../../plan/captures.js';
import { lineMappings } from '../../plan/line-mappings.js';
import { groupBy } from '../../util/collections.js';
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

export function indexLines(
  { change }: GateInput,
  policy: Policy,
  {
    runs,
    reviews,
    matchLines,
    refOf,
  }: { runs: RunIndex; reviews: readonly Review[]; matchLines: LineMatcher; refOf: (line: Line) => string },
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

  const index = new Map<Line, LineFacts>();
  for (const line of lines) {
    const [mapping, mentions] = [mappingOf(line), mentionsOf(line)];
    const testResults: TestResults[] = [];
    for (const { run, entry } of mentions) if (entry.tests) testResults.push({ run, tests: entry.tests });
    for (const results of asLanded.get(line.hash) ?? []) testResults.push(results);
    index.set(line, {
      line,
      ref: refOf(line),
      isOpen: open.has(line),
      mapping,
      mappingDigest: mappingDigest(mapping),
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
