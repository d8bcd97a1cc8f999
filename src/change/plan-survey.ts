import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Change } from '../core/model/change.js';
import { PLANS_DIR } from '../core/model/paths.js';
import type { Plan } from '../core/model/plan.js';
import { emptyPlan, PLAN_EXTENSION, scanPlan } from '../core/plan/parse.js';
import { unique } from '../core/util/collections.js';
import { LIMITS } from '../core/util/limits.js';
import { LITTLE_MEMORY, withConfig } from '../git/git.js';
import { branchNameOf, type RefInfo } from '../git/refs.js';
import type { Position } from './load-change.js';

function plansOnDisk(root: string): Plan[] {
  const folder = join(root, PLANS_DIR);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder).flatMap((name) => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    const isPlan = PLAN_EXTENSION.test(name) && stats?.isFile() && stats.size <= LIMITS.planBytes;
    return isPlan ? [scanPlan(name, readFileSync(join(folder, name))).plan] : [];
  });
}

/** Every version of a plan that some commits have. git leaves out those that it has listed, which is nearly all. */
async function committedPlans({ repo, files }: Position, tips: readonly string[]): Promise<Plan[]> {
  const found = await repo.git.text(
    ['cat-file', '--batch-check=%(objecttype) %(objectname)'],
    tips.map((oid) => `${oid}:${PLANS_DIR}\n`),
  );
  const folders = unique(Array.from(found.matchAll(/^tree (\w+)$/gm), ([, oid]) => `${oid}\n`));
  const listed = await repo.git.text(withConfig(LITTLE_MEMORY, 'rev-list', '--objects', '--stdin'), folders);
  const plans = Array.from(listed.matchAll(/^(\w+) ([^/\n]+)$/gm), ([, oid = '', name = '']) => ({ oid, name }))
    .filter(({ name }) => PLAN_EXTENSION.test(name))
    // A folder can be called like a plan.
    .map(({ name, oid }) => files.pastPlan(name, oid).catch(() => emptyPlan(name)));
  return Promise.all(plans);
}

async function plansOfEach(
  { repo }: Position,
  tips: readonly string[],
  plansIn: (tree: string) => Promise<Plan[]>,
): Promise<Plan[]> {
  const plans = new Set<Plan>();
  for (const oid of tips) {
    const commit = await repo.objects.commitIfAny(oid);
    for (const plan of commit ? await plansIn(commit.tree) : []) plans.add(plan);
  }
  return [...plans];
}

/** The plans at some refs, and on disk in the other worktrees. */
async function plansAt(position: Position, refs: readonly RefInfo[]): Promise<Plan[]> {
  const { repo, files } = position;
  const tips = unique(refs.filter(({ name }) => !name.startsWith('refs/fable/')).map(({ oid }) => oid));
  const specsIn = async (tree: string): Promise<Plan[]> => (await files.sources.scansOf(tree)).map(({ plan }) => plan);
  const committed = repo.hasGit
    ? [await committedPlans(position, tips), await plansOfEach(position, files.sources.isEmpty ? [] : tips, specsIn)]
    : [await plansOfEach(position, tips, (tree) => files.pastPlans(tree))];
  const { root } = repo.places;
  const fields = root ? await repo.git.fields(['worktree', 'list', '--porcelain', '-z']) : [];
  const worktrees = fields.flatMap((field) => (field.startsWith('worktree ') ? [field.slice('worktree '.length)] : []));
  const others = worktrees.filter((folder) => relative(folder, root ?? '') !== '');
  return unique([...committed.flat(), ...others.flatMap(plansOnDisk)]);
}

/** A new plan must not take the name or the numbers of any of these. */
export async function plansOnAllBranches({
  position,
  change,
}: {
  position: Position;
  change: Change;
}): Promise<Plan[]> {
  return unique([...change.plans, ...(await plansAt(position, position.refs))]);
}

/** The change's own branch does not count, here or on a remote: it may only be an earlier state of the change. */
export function otherBranchPlans(position: Position): Promise<Plan[]> {
  const { refs, branch } = position;
  const upstream = refs.find(({ name }) => name === `refs/heads/${branch}`)?.upstream;
  const isOwn = ({ name }: RefInfo): boolean =>
    name === upstream || (branch !== undefined && branchNameOf(name) === branch);
  return plansAt(
    position,
    refs.filter((ref) => !ref.symref && !isOwn(ref)),
  );
}
