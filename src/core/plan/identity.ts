import type { Change } from '../model/change.js';
import type { Plan } from '../model/plan.js';
import { ofKind, type PlanRecord, type Stored } from '../model/records.js';
import { groupBy, memoised } from '../util/collections.js';
import { textHash } from './criterion-hash.js';
import { touchedSlugs } from './open-criteria.js';

export function branchHashOf({ branch }: Change): string | undefined {
  return branch === undefined ? undefined : textHash(branch);
}

function isOfThisBranch({ branchHash }: PlanRecord, change: Change): boolean {
  return branchHash !== undefined && branchHash === branchHashOf(change);
}

/** How many of the recorded criteria a plan has, word for word. */
function sharedCriteria(recorded: PlanRecord, plan: Plan): number {
  const texts = new Set(plan.lines.map((criterion) => criterion.textHash));
  return recorded.lines.filter((criterion) => texts.has(criterion.textHash)).length;
}

/** Whether a record is of a plan. Ids decide if both have one. Otherwise they must share a criterion and one more thing. */
function isRecordOf(recorded: PlanRecord, plan: Plan): boolean {
  if (recorded.planId && plan.id) return recorded.planId === plan.id;
  const shared = sharedCriteria(recorded, plan);
  const isAlike = recorded.plan === plan.slug || recorded.goalHash === textHash(plan.goal);
  return shared > 0 && (isAlike || shared === recorded.lines.length);
}

/** Whether a plan that is recorded under another slug may have been renamed to this one, or deleted and planned again. */
export function mayHaveBecome(recorded: PlanRecord, plan: Plan, change: Change): boolean {
  const [shared, hasSameGoal] = [sharedCriteria(recorded, plan), recorded.goalHash === textHash(plan.goal)];
  // A title such as "Update dependencies" is used again and again, so it counts only for work that started here.
  const startedHere = [change.base.commit, ...change.history.commits].includes(recorded.commit);
  if (isRecordOf(recorded, plan) || (hasSameGoal && (startedHere || isOfThisBranch(recorded, change)))) return true;
  const lacksId = !plan.id || !recorded.planId;
  return shared > 0 && (lacksId || hasSameGoal || shared === recorded.lines.length || isOfThisBranch(recorded, change));
}

/** The records of one plan have the same key. Without an id, that holds for one branch only. */
function planKey({ record }: Stored): string | undefined {
  if (record.kind !== 'plan' && record.kind !== 'blocker') return undefined;
  return `${record.planId ?? record.branchHash} ${record.plan}`;
}

/** The recorded plans, by key, that nothing but their slug or a likeness connects with the change. */
export function doubtfulPlans(records: readonly Stored[], change: Change): Map<string, Stored<PlanRecord>[]> {
  const touched = new Set(touchedSlugs(change));
  const versions = [
    ...change.plans,
    ...change.basePlans,
    ...change.history.planVersions.map(({ plan }) => plan),
  ].filter(({ slug }) => touched.has(slug));
  const isCertain = ({ record }: Stored<PlanRecord>): boolean =>
    isOfThisBranch(record, change) ||
    change.history.commits.includes(record.commit) ||
    versions.some(
      (plan) => isRecordOf(record, plan) || (plan.slug === record.plan && sharedCriteria(record, plan) > 0),
    );
  return new Map([...groupBy(ofKind(records, 'plan'), planKey)].filter(([, group]) => !group.some(isCertain)));
}

/**
 * The records that bind a change. Two branches can choose one slug for different plans, so the promises and blockers
 * of a doubtful plan are left out if that plan is found on another branch. In every other case they count.
 */
export function ownRecords(records: readonly Stored[], change: Change, otherBranchPlans: readonly Plan[]): Stored[] {
  const doubtful = doubtfulPlans(records, change);
  const isElsewhere = memoised((key: string | undefined) =>
    doubtful.get(key ?? '')?.some(({ record }) => otherBranchPlans.some((plan) => isRecordOf(record, plan))),
  );
  return records.filter((stored) => !isElsewhere(planKey(stored)));
}
