import type { Plan } from '../../core/model/plan.js';
import { ofKind, type PlanRecord } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { textHash } from '../../core/plan/criterion-hash.js';
import { branchHashOf } from '../../core/plan/identity.js';
import { areSameCriteria, newPlans, promisedCriterion } from '../../core/plan/open-criteria.js';
import type { Repo } from '../../git/repo.js';
import type { Draft } from '../../store/draft.js';
import type { Recorder } from '../../store/recorder.js';
import type { Case } from '../case.js';

/**
 * Records the plans as they are now, unless they are recorded already. These records go with every other record of a
 * plan. They keep its promises, and identify it after it is renamed.
 */
export function planDrafts(
  recorder: Recorder,
  { change, evidence }: Pick<Case, 'change' | 'evidence'>,
  plans: readonly Plan[],
  promised: boolean,
): Promise<Draft[]> {
  const onFile = ofKind(evidence.records, 'plan').filter(
    ({ artifactProblems, purged }) => purged || artifactProblems.length === 0,
  );
  const formerSlugs = evidence.slugs.filter((slug) => !change.plans.some((plan) => plan.slug === slug));
  const branchHash = branchHashOf(change);

  const drafts = plans.flatMap(({ id: planId, slug, goal, risk, lines }) => {
    // A copy of a plan has its id, and keeps its obligations if the original is deleted later.
    const originals = newPlans(change).filter((other) => planId && other.id === planId && other.slug !== slug);
    const aliases = [...formerSlugs, ...originals.map((other) => other.slug)].sort();
    const isOnFile = onFile.some(
      ({ record }) =>
        record.plan === slug &&
        record.planId === planId &&
        record.branchHash === branchHash &&
        record.risk === risk &&
        (record.promised || !promised) &&
        areSameCriteria(record.lines, lines) &&
        aliases.every((alias) => record.aliases.includes(alias)),
    );
    if (isOnFile) return [];
    const { commit } = headOf(change.target);
    const record = {
      kind: 'plan',
      plan: slug,
      aliases,
      goalHash: textHash(goal),
      planId,
      branchHash,
      commit,
      promised,
      risk,
      lines: lines.map(promisedCriterion),
    } as const;
    return [
      recorder.draft<PlanRecord>(record, {
        text: goal,
        lines: Object.fromEntries(lines.map(({ id, text }) => [id, text])),
      }),
    ];
  });
  return Promise.all(drafts);
}

/** git's `user.name`. It is a label, not a credential. */
export function userName(repo: Repo): Promise<string | undefined> {
  return repo.config('user.name');
}
