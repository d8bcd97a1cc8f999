import type { Change } from '../core/model/change.js';
import { criteriaOf, type Plan, type PlanCriterion } from '../core/model/plan.js';
import { criterionMappings } from '../core/plan/criterion-mappings.js';

/** Replaces a change's open criteria with those criteria of another repository for which its map names a test. */
export function withBorrowedCriteria(
  change: Change,
  plans: readonly Plan[],
  criteria: readonly PlanCriterion[],
): Change {
  const own = change.plans.filter(({ slug }) => !plans.some((plan) => plan.slug === slug));
  const asked = new Set(criteria.filter(({ types }) => types.includes('test')));
  const mappingOf = criterionMappings(change.map, [...criteriaOf(own), ...asked], (criterion) => asked.has(criterion));
  const openCriteria = [...asked]
    .filter((criterion) => mappingOf(criterion).entries.length > 0)
    .map((criterion): PlanCriterion => ({ ...criterion, types: ['test'] }));
  const borrowed = plans.map((plan) => ({
    ...plan,
    lines: openCriteria.filter((criterion) => criterion.plan === plan.slug),
  }));
  // Work that has landed there is judged under its current policy.
  const { proposed } = change.policies;
  const policies =
    change.base.mode === 'fork'
      ? change.policies
      : { trusted: proposed, proposed, atBase: undefined, origin: undefined };
  return { ...change, plans: [...own, ...borrowed], basePlans: own, openCriteria, policies, borrowed: true };
}
