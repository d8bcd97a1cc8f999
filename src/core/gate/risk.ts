import type { Change } from '../model/change.js';
import { type Line, MARKS, type Risk } from '../model/plan.js';
import type { Criterion, Reason } from '../model/verdict.js';
import { openPlans } from '../plan/open-lines.js';
import { reason } from './reason.js';

type Mark = (typeof MARKS)[number];

export function marksOwed(risk: Risk | undefined): readonly Mark[] {
  return risk === 'critical' ? MARKS : risk === 'high' ? ['rollback'] : [];
}

function isMarked({ attributes }: Line, mark: Mark): boolean {
  return /^(?:true|yes)$/i.test(attributes[mark] ?? '');
}

/** A risky plan needs a line for each mark, proven and not waived. One that is unproven has a reason of its own. */
export function riskReasons(change: Change, criteria: readonly Criterion[]): Reason[] {
  const waived = new Set(criteria.filter((criterion) => criterion.waived).map(({ line_hash }) => line_hash));
  return openPlans(change).flatMap(({ path, risk, lines }) =>
    marksOwed(risk).flatMap((mark) => {
      const marked = lines.filter((line) => isMarked(line, mark));
      if (marked.some(({ hash }) => !waived.has(hash))) return [];
      const needs = `${path} states a ${risk} risk, which needs a proven line marked ${mark}`;
      return marked[0]
        ? [
            reason(
              'risk',
              `${needs}, and ${marked[0].id} is only waived`,
              `prove ${marked[0].id}, then: git fable check`,
            ),
          ]
        : [reason('risk', needs, `add a line that ends in {test, ${mark}} to ${path}`)];
    }),
  );
}
