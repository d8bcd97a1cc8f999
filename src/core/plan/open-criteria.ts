import type { Change } from '../model/change.js';
import { criteriaOf, type Plan, type PlanCriterion } from '../model/plan.js';
import type { PromisedCriterion } from '../model/records.js';
import { unique } from '../util/collections.js';

export function openCriteriaOf(
  plans: readonly Plan[],
  basePlans: readonly Plan[],
  newest: string | undefined,
): PlanCriterion[] {
  const landed = new Set(basePlans.flatMap((plan) => plan.lines.map((criterion) => criterion.hash)));
  return criteriaOf(plans).filter((criterion) => criterion.plan === newest || !landed.has(criterion.hash));
}

export function promisedCriterion({ id, hash, textHash, types, unchanged }: PlanCriterion): PromisedCriterion {
  return { id, hash, textHash, types, unchanged };
}

/** In any order. */
export function areSameCriteria(a: readonly { hash: string }[], b: readonly { hash: string }[]): boolean {
  const sorted = (criteria: typeof a): string =>
    criteria
      .map(({ hash }) => hash)
      .sort()
      .join();
  return a.length === b.length && (a.every(({ hash }, at) => hash === b[at]?.hash) || sorted(a) === sorted(b));
}

/** The plans that the base does not have. */
export function newPlans({ plans, basePlans }: Pick<Change, 'plans' | 'basePlans'>): Plan[] {
  const landed = new Set(basePlans.map((plan) => plan.slug));
  return plans.filter((plan) => !landed.has(plan.slug));
}

/** The plans that the change is judged by: the new ones, and any other with an open criterion. */
export function openPlans(change: Change): Plan[] {
  const slugs = new Set([
    ...change.openCriteria.map((criterion) => criterion.plan),
    ...newPlans(change).map((plan) => plan.slug),
  ]);
  return change.plans.filter((plan) => slugs.has(plan.slug));
}

/** The slugs that git alone ties to the change: its open plans, and those that it edited, renamed or deleted. */
export function touchedSlugs(change: Change): string[] {
  const kept = new Map(change.plans.map((plan) => [plan.slug, plan]));
  const altered = change.basePlans.filter((plan) => {
    const now = kept.get(plan.slug);
    return !now || !areSameCriteria(now.lines, plan.lines);
  });
  const plans = [...openPlans(change), ...altered, ...change.history.planVersions.map(({ plan }) => plan)];
  return unique(plans.map((plan) => plan.slug));
}
