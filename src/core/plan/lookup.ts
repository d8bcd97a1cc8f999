import type { Change } from '../model/change.js';
import { badInput } from '../model/errors.js';
import { criteriaOf, type Plan, type PlanCriterion, qualifiedId } from '../model/plan.js';
import { clip, listSome } from '../util/phrases.js';
import { idNumber, isAt, isDerived, parseAddress } from './ids.js';
import { openPlans } from './open-criteria.js';

const PLAN_FIRST = 'git fable plan "<goal>"';

/** The criterion that `AC-5` or `<slug>/AC-5` means. Where plans share an id, a bare one means the open criterion. */
export function findCriterion({ plans, openCriteria }: Change, asked: string): PlanCriterion {
  const address = parseAddress(asked);
  const all = criteriaOf(plans);
  const matches = address ? all.filter((criterion) => isAt(address, criterion)) : [];
  const open = matches.filter((criterion) => openCriteria.includes(criterion));
  const [criterion, rival] = open.length > 0 ? open : matches;
  if (criterion && !rival) return criterion;
  if (criterion)
    throw badInput(`${criterion.id} is in more than one plan.`, `name one of: ${matches.map(qualifiedId).join(', ')}`);
  if (all.length === 0) throw badInput(`Unknown criterion "${clip(asked, 60)}": there is no plan.`, PLAN_FIRST);
  const known =
    openCriteria.length > 0
      ? ` The open criteria are ${listSome(
          openCriteria.map(({ id }) => id),
          8,
        )}.`
      : '';
  throw badInput(`Unknown criterion "${clip(asked, 60)}".${known}`, 'git fable status');
}

export function highestNumber({ lines }: Plan): number {
  return lines.reduce((most, { id }) => (isDerived(id) ? most : Math.max(most, idNumber(id))), 0);
}

/** Ids only grow, so of several plans the one with the highest is the latest. */
export function latestPlan(plans: readonly Plan[]): Plan | undefined {
  return plans.toSorted((a, b) => highestNumber(a) - highestNumber(b)).at(-1);
}

/** The plan with a slug or, with none asked for, the one that the change is about. */
export function findPlan(change: Change, slug: string | undefined): Plan {
  const plan =
    slug === undefined ? latestPlan(openPlans(change)) : change.plans.find((candidate) => candidate.slug === slug);
  if (plan) return plan;
  if (slug === undefined) throw badInput('This change has no plan.', PLAN_FIRST);
  throw badInput(`There is no criterion or plan "${clip(slug, 60)}".`, 'git fable status');
}
