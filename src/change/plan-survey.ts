import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PLANS_DIR } from '../core/model/paths.js';
import type { Plan } from '../core/model/plan.js';
import { PLAN_EXTENSION, scanPlan } from '../core/plan/parse.js';
import { unique } from '../core/util/collections.js';
import { LIMITS } from '../core/util/limits.js';
import type { Case } from './case.js';

function plansOnDisk(root: string): Plan[] {
  const folder = join(root, PLANS_DIR);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder).flatMap((name) => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    const isPlan = PLAN_EXTENSION.test(name) && stats?.isFile() && stats.size <= LIMITS.planBytes;
    return isPlan ? [scanPlan(name, readFileSync(join(folder, name))).plan] : [];
  });
}

/** The plans of every branch and worktree: a new plan must not take their names or numbers. */
export async function plansEverywhere({ repo, position: { refs, files }, change }: Case): Promise<Plan[]> {
  const tips = unique(refs.filter(({ name }) => !name.startsWith('refs/fable/')).map(({ oid }) => oid));
  const committed = await Promise.all(
    tips.map(async (oid) => {
      const commit = await repo.objects.commitIfAny(oid);
      return commit ? files.pastPlans(commit.tree) : [];
    }),
  );
  const fields = await repo.git.fields(['worktree', 'list', '--porcelain', '-z']);
  const worktrees = fields.flatMap((field) => (field.startsWith('worktree ') ? [field.slice('worktree '.length)] : []));
  return unique([...change.plans, ...committed.flat(), ...worktrees.flatMap(plansOnDisk)]);
}
