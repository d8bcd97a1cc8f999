import type { Change } from '../model/change.js';
import type { Line, Plan } from '../model/plan.js';
import { linesOf } from '../model/plan.js';
import { ofKind, type PlanRecord, type PromisedLine, type Stored } from '../model/records.js';
import { textHash } from '../plan/line-hash.js';
import { unique } from '../util/collections.js';

export function openLinesOf(plans: readonly Plan[], basePlans: readonly Plan[], newest: string | undefined): Line[] {
  const landed = new Set(basePlans.flatMap((plan) => plan.lines.map((line) => line.hash)));
  return linesOf(plans).filter((line) => line.plan === newest || !landed.has(line.hash));
}

export function promisedLine({ id, hash, textHash, types, unchanged }: Line): PromisedLine {
  return { id, hash, textHash, types, unchanged };
}

/** In any order. */
export function areSameLines(a: readonly { hash: string }[], b: readonly { hash: string }[]): boolean {
  const sorted = (lines: typeof a): string =>
    lines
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
    return !now || !areSameLines(now.lines, plan.lines);
  });
  const plans = [...openPlans(change), ...altered, ...change.history.planVersions.map(({ plan }) => plan)];
  return unique(plans.map((plan) => plan.slug));
}

export function branchHashOf({ branch }: Change): string | undefined {
  return branch === undefined ? undefined : textHash(branch);
}

/** On a detached HEAD it cannot be told, and is taken to be so: that errs towards keeping a promise. */
function isSameBranch(recorded: { branchHash?: string }, change: Change): boolean {
  return (
    recorded.branchHash === undefined || change.branch === undefined || recorded.branchHash === branchHashOf(change)
  );
}

/** Whether a plan on record is this plan under another name. One common line, or a common goal, is not enough. */
export function isSamePlan(recorded: PlanRecord, plan: Plan, change: Change): boolean {
  const [texts, ids] = [new Set(plan.lines.map((line) => line.textHash)), new Set(plan.lines.map((line) => line.id))];
  const shared = recorded.lines.filter((line) => texts.has(line.textHash)).length;
  const [sameGoal, sameBranch] = [recorded.goalHash === textHash(plan.goal), isSameBranch(recorded, change)];
  if (shared > 0) return sameGoal || sameBranch || shared === recorded.lines.length;
  return sameGoal && sameBranch && recorded.lines.some((line) => ids.has(line.id));
}

/**
 * Two clones can pick one slug for different plans. This leaves out the promises and blockers of another
 * branch whose plan has no commit and no line in common with the change.
 */
export function withoutNamesakes(records: readonly Stored[], change: Change): Stored[] {
  const plans = ofKind(records, 'plan').map(({ record }) => record);
  const isOwn = (record: PlanRecord): boolean =>
    isSameBranch(record, change) || change.history.commits.includes(record.commit);
  if (plans.every(isOwn)) return [...records];
  const versions = [
    ...openPlans(change),
    ...change.history.planVersions.map(({ plan }) => plan),
    ...plans.filter(isOwn),
  ];
  const texts = new Set(versions.flatMap(({ lines }) => lines.map((line) => line.textHash)));
  const keyOf = ({ plan, branchHash }: { plan: string; branchHash?: string }): string => `${branchHash} ${plan}`;
  const strangers = new Set(plans.map(keyOf));
  for (const record of plans)
    if (isOwn(record) || record.lines.some((line) => texts.has(line.textHash))) strangers.delete(keyOf(record));
  return records.filter(
    ({ record }) => (record.kind !== 'plan' && record.kind !== 'blocker') || !strangers.has(keyOf(record)),
  );
}
