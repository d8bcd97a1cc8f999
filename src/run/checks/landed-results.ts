import type { Facts } from '../../core/gate/index.js';
import type { PlanCriterion } from '../../core/model/plan.js';
import type { CheckRun, CriterionTests } from '../../core/model/records.js';
import { MARK, markOf } from '../../core/model/settled-marks.js';

interface Entry {
  criterion: PlanCriterion;
  tests: CriterionTests;
}

/** What a run's record says of the landed criteria. With many plans, an ordinary criterion gets one mark and no entry. */
export function landedFields(facts: Facts, entries: readonly Entry[]): Pick<CheckRun, 'landed' | 'settled'> {
  const { checks, change } = facts;
  const hasOneSuite = checks.filter(({ type }) => type === 'test').length === 1;
  const { settled } = change;
  const bySlug = new Map(change.plans.map((plan) => [plan.slug, plan.lines]));
  const plans = settled?.slugs.map((slug) => bySlug.get(slug) ?? []) ?? [];
  const settledCriteria = new Set(plans.flat());
  const marks = new Map<PlanCriterion, string>();
  const landed: NonNullable<CheckRun['landed']> = [];
  for (const { criterion, tests } of entries) {
    const mark = settledCriteria.has(criterion) ? markOf(tests) : MARK.other;
    if (mark === MARK.green || (mark === MARK.absent && !hasOneSuite)) marks.set(criterion, mark);
    else landed.push({ hash: criterion.hash, id: change.settled && criterion.id, tests });
  }
  const wordOf = (criteria: readonly PlanCriterion[]): string =>
    criteria.map((criterion) => marks.get(criterion) ?? MARK.other).join('');
  return {
    landed: landed.length > 0 ? landed : undefined,
    settled: settled && marks.size > 0 ? { digest: settled.digest, marks: plans.map(wordOf).join(' ') } : undefined,
  };
}
