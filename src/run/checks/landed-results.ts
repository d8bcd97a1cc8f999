import type { Facts } from '../../core/gate/index.js';
import type { Line } from '../../core/model/plan.js';
import type { CheckRun, LineTests } from '../../core/model/records.js';
import { MARK, markOf } from '../../core/model/settled-marks.js';

interface Entry {
  line: Line;
  tests: LineTests;
}

/** What a run's record says of the landed lines. With many plans, an ordinary line gets one mark and no entry. */
export function landedFields(facts: Facts, entries: readonly Entry[]): Pick<CheckRun, 'landed' | 'settled'> {
  const { checks, change } = facts;
  const hasOneSuite = checks.filter(({ type }) => type === 'test').length === 1;
  const { settled } = change;
  const bySlug = new Map(change.plans.map((plan) => [plan.slug, plan.lines]));
  const plans = settled?.slugs.map((slug) => bySlug.get(slug) ?? []) ?? [];
  const settledLines = new Set(plans.flat());
  const marks = new Map<Line, string>();
  const landed: NonNullable<CheckRun['landed']> = [];
  for (const { line, tests } of entries) {
    const mark = settledLines.has(line) ? markOf(tests) : MARK.other;
    if (mark === MARK.green || (mark === MARK.absent && !hasOneSuite)) marks.set(line, mark);
    else landed.push({ hash: line.hash, id: change.settled && line.id, tests });
  }
  const wordOf = (lines: readonly Line[]): string => lines.map((line) => marks.get(line) ?? MARK.other).join('');
  return {
    landed: landed.length > 0 ? landed : undefined,
    settled: settled && marks.size > 0 ? { digest: settled.digest, marks: plans.map(wordOf).join(' ') } : undefined,
  };
}
