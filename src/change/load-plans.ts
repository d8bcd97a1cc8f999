import type { Change } from '../core/model/change.js';
import { PLANS_DIR } from '../core/model/paths.js';
import { linesOf, type Plan } from '../core/model/plan.js';
import type { Target } from '../core/model/target.js';
import { slugOf } from '../core/plan/parse.js';
import { sha256 } from '../core/util/digest.js';
import type { ResolvedBase } from './base.js';
import type { FableFiles } from './fable-files.js';
import type { PlanChoice } from './plan-files.js';

/** With no more plans than this, all are read, and a run lists each landed line. */
const FEW_PLANS = 40;

type Plans = Pick<Change, 'plans' | 'basePlans' | 'settled'>;

interface PlanSource {
  files: FableFiles;
  target: Target;
  base: ResolvedBase;
  baseTree: string | undefined;
  readsAllPlans: boolean;
}

/** What makes a settled plan matter to a change: it has one of these ids, or one of these slugs. */
export interface Concerns {
  ids: readonly string[];
  slugs: readonly string[];
}

/** The plans of the target and of the base. */
export async function loadPlans(
  { files, target, base, baseTree, readsAllPlans }: PlanSource,
  concerns: Concerns,
): Promise<Plans> {
  const read = async (isChosen?: PlanChoice): Promise<Plans> => {
    const plans = await files.plans(target.tree, isChosen);
    return { plans, basePlans: baseTree ? await files.pastPlans(baseTree, isChosen) : [] };
  };
  const shared = (await files.own.shared(target.tree, baseTree)).filter(({ name }) => slugOf(name) !== base.newest);
  if (shared.length <= FEW_PLANS) return read();

  const unread = new Set(readsAllPlans ? [] : shared.map(({ name }) => name));
  const isChosen: PlanChoice = ({ name }) => !unread.has(name);
  if (!readsAllPlans) {
    for (const name of concerns.slugs.length > 0 ? unread : [])
      if (concerns.slugs.includes(slugOf(name))) unread.delete(name);
    const { plans, basePlans } = await read(isChosen);
    const ids = [...concerns.ids, ...linesOf([...plans, ...basePlans]).map(({ id }) => id)];
    for (const { name } of await files.own.mentioning(shared, ids)) unread.delete(name);
  }
  const { plans, basePlans } = await read(isChosen);
  const byPath = new Map(plans.map((plan) => [plan.path, plan]));
  const settled = shared.map(({ name }) => byPath.get(`${PLANS_DIR}/${name}`) as Plan);
  return {
    plans,
    basePlans,
    settled: {
      digest: sha256(shared.map(({ name, oid }) => `${oid} ${name}\0`).join('')),
      plans: settled,
      unread: new Set(settled.filter((_, at) => unread.has(shared[at]?.name ?? ''))),
    },
  };
}
