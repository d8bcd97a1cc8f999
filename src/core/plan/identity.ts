import type { Change } from '../model/change.js';
import type { Plan } from '../model/plan.js';
import type { PlanRecord, Stored } from '../model/records.js';
import { ofKind } from '../model/records.js';
import { textHash } from './line-hash.js';
import { openPlans } from './open-lines.js';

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
