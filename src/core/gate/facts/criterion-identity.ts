import type { GateInput } from '../../model/evidence.js';
import type { PlanCriterion } from '../../model/plan.js';
import { type CriterionRef, ofKind, type RunRecord, type Stored } from '../../model/records.js';
import { groupBy, memoised, unique } from '../../util/collections.js';
import type { Run } from './runs.js';

/** A criterion as it was at some time. */
export type CriterionForm = Pick<CriterionRef, 'id' | 'textHash'>;

const NONE: readonly never[] = [];

/** Finds the items that have a criterion's id, and those that have its text under another id. */
function byIdOrText<T>(
  items: readonly T[],
  formOf: (item: T) => CriterionForm,
): (criterion: CriterionForm) => readonly T[] {
  const byId = groupBy(items, (item) => formOf(item).id);
  const byText = groupBy(items, (item) => formOf(item).textHash);
  return ({ id, textHash }) => {
    const sameId: readonly T[] = byId.get(id) ?? NONE;
    const renumbered = byText.get(textHash)?.filter((item) => formOf(item).id !== id);
    return renumbered?.length ? sameId.concat(renumbered) : sameId;
  };
}

/** Indexes items that name a criterion, and finds those of a criterion under any wording, number or plan name that it has had. */
export type CriterionMatcher = <T>(
  items: readonly T[],
  refOf: (item: T) => CriterionRef,
) => (criterion: PlanCriterion) => readonly T[];

export function criterionMatcher({ change, evidence }: GateInput): CriterionMatcher {
  const present = new Set(change.plans.map(({ slug }) => slug));
  const formerSlugs = new Set(evidence.slugs.filter((slug) => !present.has(slug)));
  const versions: { lines: readonly CriterionForm[] }[] = [
    ...ofKind(evidence.records, 'plan').map(({ record }) => record),
    ...change.history.planVersions.map(({ plan }) => plan),
  ];
  // A criterion may have been reworded at one time and renumbered at another.
  const formsLike = byIdOrText(
    versions.flatMap(({ lines }) => lines),
    (form) => form,
  );
  const earlierFormsOf = memoised((criterion: PlanCriterion) =>
    formsLike(criterion).filter(({ id, textHash }) => id !== criterion.id || textHash !== criterion.textHash),
  );

  return (items, refOf) => {
    if (items.length === 0) return () => NONE;
    const itemsLike = byIdOrText(items, refOf);
    return (criterion) => {
      const earlier = earlierFormsOf(criterion);
      const candidates =
        earlier.length === 0 ? itemsLike(criterion) : unique([criterion, ...earlier].flatMap(itemsLike));
      return candidates.filter((item) => {
        const { plan, hash } = refOf(item);
        return plan === criterion.plan || hash === criterion.hash || formerSlugs.has(plan);
      });
    };
  };
}

/** A run, and its entry for one criterion. */
export interface Mention<R = Run> {
  run: R;
  entry: RunRecord['lines'][number];
}

export function mentionFinder<R extends Stored<RunRecord>>(
  matchCriteria: CriterionMatcher,
  runs: readonly R[],
): (criterion: PlanCriterion) => readonly Mention<R>[] {
  return matchCriteria(
    runs.flatMap((run) => run.record.lines.map((entry) => ({ run, entry }))),
    ({ entry }) => entry,
  );
}
