import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Case, openCase, verdictOf } from '../../change/case.js';
import { assertTrackable, ensureFableFolder } from '../../change/fable-folder.js';
import { takenOnAllBranches } from '../../change/plans-of-branches.js';
import { replacementDrafts } from '../../change/record/plan-replacement.js';
import { recorderFor } from '../../change/record/recording.js';
import { inCase } from '../../change/session.js';
import { signedPolicy } from '../../core/gate/index.js';
import { checksOf } from '../../core/model/checks.js';
import { badInput } from '../../core/model/errors.js';
import { CONFIG_PATH, GOAL_PATH, isFablePath } from '../../core/model/paths.js';
import type { Plan } from '../../core/model/plan.js';
import { idOf } from '../../core/model/record-ids.js';
import { ofKind } from '../../core/model/records.js';
import { composePlan, type Goal, parseGoal, slugFor } from '../../core/plan/compose.js';
import { idNumber, isDerived } from '../../core/plan/ids.js';
import { latestPlan } from '../../core/plan/lookup.js';
import { newPlans } from '../../core/plan/open-criteria.js';
import { parsePlan } from '../../core/plan/parse.js';
import { type TemplateName, templateCriteria, templateFor } from '../../core/plan/templates.js';
import { decodeLoosely } from '../../core/util/text.js';
import type { Where } from '../../process/paths.js';
import { refuseLinkOut, writeInside } from '../../process/write-file.js';

export interface PlanOptions extends Where {
  /** Default: the text of `.fable/goal.md`. */
  goal?: string | undefined;
  /** Real criteria, in place of a template. Each may end in braces. */
  scenarios?: readonly string[] | undefined;
  /** Replace the change's plan. */
  force?: boolean | undefined;
  /** Start another plan beside it. */
  new?: boolean | undefined;
}

export interface PlanResult {
  outcome: 'created' | 'replaced' | 'unchanged';
  slug: string;
  path: string;
  goal: string;
  template: TemplateName | null;
  criteria: { id: string; description: string; evidence_required: string[]; unchanged: boolean }[];
  /** Recorded when the replaced plan had evidence. */
  approval: string | null;
  /** A test check is configured, so each `test` criterion needs a test that carries its id. */
  test_check: boolean;
  /** Policy lets the change's tests meet a criterion that none of them names. */
  infers_tests: boolean;
  /** `init` has not written a config yet. */
  needs_init: boolean;
}

function resultOf(outcome: PlanResult['outcome'], { slug, path, goal, lines }: Plan): PlanResult {
  const criteria = lines.map(({ id, text, types, unchanged }) => ({
    id,
    description: text,
    evidence_required: types,
    unchanged,
  }));
  return {
    outcome,
    slug,
    path,
    goal,
    template: null,
    criteria,
    approval: null,
    test_check: false,
    infers_tests: false,
    needs_init: false,
  };
}

function goalOf(options: PlanOptions, root: string): Goal {
  const file = join(root, GOAL_PATH);
  const goal =
    parseGoal(options.goal ?? '') ?? (existsSync(file) ? parseGoal(decodeLoosely(readFileSync(file))) : undefined);
  if (goal) return goal;
  throw badInput(`There is no goal: none was given, piped in or written in ${GOAL_PATH}.`, 'git fable plan "<goal>"');
}

/** With no remote only the newest plan is judged, so a second plan would hide an unproven first. */
async function assertMayStartAnother(current: Case, plan: Plan): Promise<void> {
  const { repo, change } = current;
  if (change.base.mode !== 'unshared' || (await verdictOf(current)).allowed) return;
  // Work on the next goal may have begun. What counts then is that the plan passed as it was committed.
  if (change.target.commit && change.target.uncommitted) {
    const committed = await verdictOf(await openCase(repo, { commit: change.target.commit.oid }));
    const hashes = new Set(committed.criteria.map((criterion) => criterion.line_hash));
    if (committed.allowed && plan.lines.length > 0 && plan.lines.every(({ hash }) => hashes.has(hash))) return;
  }
  throw badInput(
    `The plan "${plan.goal}" does not pass yet, and on a base branch with no remote a new plan would hide it.`,
    'git fable check (or replace it: git fable plan --force "<goal>")',
  );
}

async function freeSlug(
  current: Case,
  others: readonly string[],
  goal: Goal,
  replaced: Plan | undefined,
): Promise<string> {
  const taken = new Set([...others, ...(await current.store.planSlugs())].map((slug) => slug.toLowerCase()));
  const wanted = slugFor(goal.title);
  let slug = wanted;
  for (let count = 2; taken.has(slug) && slug !== replaced?.slug; count++) slug = `${wanted}-${count}`;
  return slug;
}

/** A replaced plan hands its numbers on only if nothing was recorded under them: new criteria start with no evidence. */
function firstNumber({ evidence }: Case, highest: number): number {
  const promised = ofKind(evidence.records, 'plan').flatMap(({ record }) => (record.promised ? record.lines : []));
  const spent = [highest, ...promised.flatMap(({ id }) => (isDerived(id) ? [] : [idNumber(id)]))];
  return spent.reduce((most, number) => Math.max(most, number), 0) + 1;
}

export async function createPlan(options: PlanOptions = {}): Promise<PlanResult> {
  if (options.force && options.new) throw badInput('--force replaces the plan and --new adds one.', 'give one of them');
  return inCase(
    { cwd: options.cwd },
    async (current) => {
      const { repo, change } = current;
      const goal = goalOf(options, repo.root);
      const hasLanded = change.base.mode === 'landed' || current.position.base.isMergedLocally;
      const standing = hasLanded ? undefined : latestPlan(newPlans(change));
      if (standing && !options.force && !options.new) return resultOf('unchanged', standing);
      if (standing && options.new) await assertMayStartAnother(current, standing);

      const replaced = options.force ? standing : undefined;
      if (replaced && !isFablePath(replaced.path))
        throw badInput(
          `${replaced.path} is another tool's spec, which is never rewritten.`,
          'edit it, or add a plan beside it with --new',
        );
      const { slugs, highest } = await takenOnAllBranches(current, replaced?.slug);
      const fileName = `${await freeSlug(current, slugs, goal, replaced)}.md`;
      const hasTestCheck = checksOf(signedPolicy(current)).some(({ type }) => type === 'test');
      const template = options.scenarios?.length ? null : templateFor(goal.title);
      const criteria = template ? templateCriteria(template, goal.title, hasTestCheck) : (options.scenarios ?? []);
      const first = firstNumber(current, highest);
      const source = composePlan(
        replaced?.id ?? randomBytes(6).toString('hex'),
        goal,
        criteria,
        criteria.map((_, index) => first + index),
      );
      const plan = parsePlan(fileName, Buffer.from(source));
      await assertTrackable(repo, plan.path);
      ensureFableFolder(repo.root);
      const file = join(repo.root, plan.path);
      refuseLinkOut(repo.root, file);

      const recorder = await recorderFor(current);
      const replacement = replaced && (await replacementDrafts(recorder, current, replaced, plan));
      await recorder.append(replacement?.drafts ?? []);
      if (replaced?.path === plan.path) writeInside(repo.root, file, source);
      else writeFileSync(file, source, { flag: 'wx' });
      if (replaced && replaced.path !== plan.path) rmSync(join(repo.root, replaced.path), { force: true });
      const approval = replacement?.approval ? idOf(replacement.approval) : null;
      return {
        ...resultOf(replaced ? 'replaced' : 'created', plan),
        template,
        approval,
        test_check: hasTestCheck,
        infers_tests: hasTestCheck,
        needs_init: !existsSync(join(repo.root, CONFIG_PATH)),
      };
    },
    { isBrief: true },
  );
}
