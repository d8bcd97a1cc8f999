import type { GateInput } from '../../model/evidence.js';
import type { Line } from '../../model/plan.js';
import { type LineRef, ofKind, type RunRecord, type Stored } from '../../model/records.js';
import { groupBy, memoised, unique } from '../../util/collections.js';
import type { Run } from './runs.js';

/** A line as it was at some time. */
export type LineForm = Pick<LineRef, 'id' | 'textHash'>;

const NONE: readonly never[] = [];

/** Finds the items that have a line's id, and those that have its text under another id. */
function byIdOrText<T>(items: readonly T[], formOf: (item: T) => LineForm): (line: LineForm) => readonly T[] {
  const byId = groupBy(items, (item) => formOf(item).id);
  const byText = groupBy(items, (item) => formOf(item).textHash);
  return ({ id, textHash }) => {
    const sameId: readonly T[] = byId.get(id) ?? NONE;
    const renumbered = byText.get(textHash)?.filter((item) => formOf(item).id !== id);
    return renumbered?.length ? sameId.concat(renumbered) : sameId;
  };
}

/** Indexes items that name a line, and finds those of a line under any wording, number or plan name that it has had. */
export type LineMatcher = <T>(items: readonly T[], refOf: (item: T) => LineRef) => (line: Line) => readonly T[];

export function lineMatcher({ change, evidence }: GateInput): LineMatcher {
  const present = new Set(change.plans.map(({ slug }) => slug));
  const formerSlugs = new Set(evidence.slugs.filter((slug) => !present.has(slug)));
  const versions: { lines: readonly LineForm[] }[] = [
    ...ofKind(evidence.records, 'plan').map(({ record }) => record),
    ...change.history.planVersions.map(({ plan }) => plan),
  ];
  // A line may have been reworded at one time and renumbered at another.
  const formsLike = byIdOrText(
    versions.flatMap(({ lines }) => lines),
    (form) => form,
  );
  const earlierFormsOf = memoised((line: Line) =>
    formsLike(line).filter(({ id, textHash }) => id !== line.id || textHash !== line.textHash),
  );

  return (items, refOf) => {
    if (items.length === 0) return () => NONE;
    const itemsLike = byIdOrText(items, refOf);
    return (line) => {
      const earlier = earlierFormsOf(line);
      const candidates = earlier.length === 0 ? itemsLike(line) : unique([line, ...earlier].flatMap(itemsLike));
      return candidates.filter((item) => {
        const { plan, hash } = refOf(item);
        return plan === line.plan || hash === line.hash || formerSlugs.has(plan);
      });
    };
  };
}

/** A run, and its entry for one line. */
export interface Mention<R = Run> {
  run: R;
  entry: RunRecord['lines'][number];
}

export function mentionFinder<R extends Stored<RunRecord>>(
  matchLines: LineMatcher,
  runs: readonly R[],
): (line: Line) => readonly Mention<R>[] {
  return matchLines(
    runs.flatMap((run) => run.record.lines.map((entry) => ({ run, entry }))),
    ({ entry }) => entry,
  );
}
