import type { Change } from '../model/change.js';
import { unique } from '../model/collections.js';
import type { Line, Plan } from '../model/plan.js';
import type { PlanRecord, PromisedLine } from '../model/records.js';
import { textHash } from '../plan/line-hash.js';

export function openLinesOf(plans: readonly Plan[], basePlans: readonly Plan[], newest: string | undefined): Line[] {
  const landed = new Set(basePlans.flatMap((plan) => plan.lines.map((line) => line.hash)));
  return plans.flatMap((plan) => plan.lines).filter((line) => line.plan === newest || !landed.has(line.hash));
}

export function promisedLine({ id, hash, textHash, types, unchanged }: Line): PromisedLine {
  return { id, hash, textHash, types, unchanged };
}

export function linesKey(lines: readonly { hash: string }[]): string {
  return lines
    .map((line) => line.hash)
    .sort()
    .join();
}

/** The plans that the base does not have. */
export function newPlans({ plans, basePlans }: Pick<Change, 'plans' | 'basePlans'>): Plan[] {
  const landed = new Set(basePlans.map((plan) => plan.slug));
  return plans.filter((plan) => !landed.has(plan.slug));
}

/** The plans that the change is judged by: the new ones, and any other with an open line. */
export function openPlans(change: Change): Plan[] {
  const slugs = new Set([...change.openLines.map((line) => line.plan), ...newPlans(change).map((plan) => plan.slug)]);
  return change.plans.filter((plan) => slugs.has(plan.slug));
}

/** The slugs that git alone ties to the change: its open plans, and those that it edited, renamed or deleted. */
export function touchedSlugs(change: Change): string[] {
  const kept = new Map(change.plans.map((plan) => [plan.slug, plan]));
  const altered = change.basePlans.filter((plan) => {
    const now = kept.get(plan.slug);
    return !now || (now !== plan && linesKey(now.lines) !== linesKey(plan.lines));
  });
  const plans = [...openPlans(change), ...altered, ...change.history.planVersions.map(({ plan }) => plan)];
  return unique(plans.map((plan) => plan.slug));
}

/** Whether a plan on record is this plan under another name: it shares a line, or the goal and an id or a text. */
export function isSamePlan(recorded: PlanRecord, plan: Plan): boolean {
  const sameGoal = recorded.goalHash === textHash(plan.goal);
  const marks = new Set(plan.lines.flatMap((line) => (sameGoal ? [line.id, line.textHash] : [line.hash])));
  return recorded.lines.some((line) => marks.has(line.hash) || marks.has(line.id) || marks.has(line.textHash));
}
