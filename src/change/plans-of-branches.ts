import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Change } from '../core/model/change.js';
import { PLANS_DIR } from '../core/model/paths.js';
import type { Plan } from '../core/model/plan.js';
import { highestNumber } from '../core/plan/lookup.js';
import { emptyPlan, PLAN_EXTENSION, scanPlan, slugOf } from '../core/plan/parse.js';
import { unique } from '../core/util/collections.js';
import { LIMITS } from '../core/util/limits.js';
import { LITTLE_MEMORY, withConfig } from '../git/git.js';
import { branchNameOf, type RefInfo } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import type { Position } from './load-change.js';
import type { PlanFile } from './plan-files.js';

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
async function planFilesAt({ git }: Repo, tips: readonly string[]): Promise<PlanFile[]> {
  const found = await git.text(
    ['cat-file', '--batch-check=%(objecttype) %(objectname)'],
    tips.map((oid) => `${oid}:${PLANS_DIR}\n`).join(''),
  );
  const folders = unique(Array.from(found.matchAll(/^tree (\w+)$/gm), ([, oid]) => `${oid}\n`));
  const listed = await git.text(withConfig(LITTLE_MEMORY, 'rev-list', '--objects', '--stdin'), folders.join(''));
  const files = Array.from(listed.matchAll(/^(\w+) ([^/\n]+)$/gm), ([, oid = '', name = '']) => ({ oid, name }));
  return files.filter(({ name }) => PLAN_EXTENSION.test(name));
}

/** A folder can be called like a plan. */
const planOf = ({ files }: Position, { name, oid }: PlanFile): Promise<Plan> =>
  files.pastPlan(name, oid).catch(() => emptyPlan(name));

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

/** The plans at some refs, and on disk in the other worktrees. Those in `files` are not read yet. */
async function summary(position: Position, refs: readonly RefInfo[]): Promise<{ files: PlanFile[]; plans: Plan[] }> {
  const { repo, files } = position;
  const tips = unique(refs.filter(({ name }) => !name.startsWith('refs/fable/')).map(({ oid }) => oid));
  if (!repo.hasGit) return { files: [], plans: await plansOfEach(position, tips, (tree) => files.pastPlans(tree)) };
  const specsIn = async (tree: string): Promise<Plan[]> => (await files.sources.scansOf(tree)).map(({ plan }) => plan);
  const specs = await plansOfEach(position, files.sources.isEmpty ? [] : tips, specsIn);
  const { root } = repo.places;
  const fields = root ? await repo.git.fields(['worktree', 'list', '--porcelain', '-z']) : [];
  const worktrees = fields.flatMap((field) => (field.startsWith('worktree ') ? [field.slice('worktree '.length)] : []));
  const others = worktrees.filter((folder) => relative(folder, root ?? '') !== '');
  return { files: await planFilesAt(repo, tips), plans: [...specs, ...others.flatMap(plansOnDisk)] };
}

async function plansAt(position: Position, refs: readonly RefInfo[]): Promise<Plan[]> {
  const { files, plans } = await summary(position, refs);
  return [...(await Promise.all(files.map((file) => planOf(position, file)))), ...plans];
}

/** A new plan must not take the name or the numbers of any of these. */
export async function plansOnAllBranches({ position }: { position: Position }): Promise<Plan[]> {
  return unique([
    ...(await position.files.pastPlans(position.target.tree)),
    ...(await plansAt(position, position.refs)),
  ]);
}

/** Of the same plans: their slugs, and the highest number that any has, but for one plan. It parses few of them. */
export async function takenOnAllBranches(
  { position, change }: { position: Position; change: Change },
  leftOut: string | undefined,
): Promise<{ slugs: string[]; highest: number }> {
  const { own } = position.files;
  const found = await summary(position, position.refs);
  const files = [...found.files, ...(await own.list(position.target.tree))];
  const plans = [...found.plans, ...change.plans];
  let highest = plans.reduce((most, plan) => (plan.slug === leftOut ? most : Math.max(most, highestNumber(plan))), 0);
  for (const { file, most } of await own.byHighestMention(files)) {
    if (most <= highest) break;
    if (slugOf(file.name) !== leftOut) highest = Math.max(highest, highestNumber(await planOf(position, file)));
  }
  return { slugs: [...files.map(({ name }) => slugOf(name)), ...plans.map(({ slug }) => slug)], highest };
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
