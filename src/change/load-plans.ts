import type { Change } from '../core/model/change.js';
import { criteriaOf } from '../core/model/plan.js';
import type { Target } from '../core/model/target.js';
import { slugOf } from '../core/plan/parse.js';
import { sha256 } from '../core/util/digest.js';
import type { TreeEntry } from '../git/objects.js';
import type { ResolvedBase } from './base.js';
import type { FableFiles } from './fable-files.js';
import type { PlanChoice } from './plan-files.js';

/** With no more plans than this, all are read, and a run lists each landed criterion. */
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
  const shared = (await files.own.shared(target.tree, baseTree)).filter(
    ({ name }) => !base.newest || slugOf(name) !== base.newest,
  );
  if (shared.length <= FEW_PLANS) return read();

  const digest = sha256(shared.map(({ name, oid }) => `${oid} ${name}\0`).join(''));
  const slugs = shared.map(({ name }) => slugOf(name));
  if (readsAllPlans) return { ...(await read()), settled: { digest, slugs, unread: new Set() } };

  const differs = await files.own.differing(target.tree, baseTree);
  const edited = await read(differs);
  const own = [...edited.plans, ...edited.basePlans];
  const named = new Set([...concerns.slugs, ...own.map(({ slug }) => slug)]);
  const chosen = new Set(shared.filter((_, at) => named.has(slugs[at] ?? '')).map(({ name }) => name));
  const isNewest = ({ name }: TreeEntry): boolean => base.newest !== undefined && slugOf(name) === base.newest;
  const isChosen: PlanChoice = (file) => chosen.has(file.name) || differs(file) || isNewest(file);
  const { plans, basePlans } = chosen.size > 0 || base.newest ? await read(isChosen) : edited;
  const ids = [...concerns.ids, ...criteriaOf([...plans, ...basePlans]).map(({ id }) => id)];
  for (const { name } of await files.own.mentioning(shared, ids)) chosen.add(name);
  const unread = new Set(slugs.filter((_, at) => !chosen.has(shared[at]?.name ?? '')));
  return { ...(await read(isChosen)), settled: { digest, slugs, unread } };
}
