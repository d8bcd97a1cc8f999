import type { Change } from '../core/model/change.js';
import { type Line, linesOf, type Plan } from '../core/model/plan.js';
import { lineMappings } from '../core/plan/line-mappings.js';

/** Replaces a change's open lines with those lines of another repository for which its map names a test. */
export function withBorrowedLines(change: Change, plans: readonly Plan[], lines: readonly Line[]): Change {
  const own = change.plans.filter(({ slug }) => !plans.some((plan) => plan.slug === slug));
  const asked = new Set(lines.filter(({ types }) => types.includes('test')));
  const mappingOf = lineMappings(change.map, [...linesOf(own), ...asked], (line) => asked.has(line));
  const openLines = [...asked]
    .filter((line) => mappingOf(line).rows.length > 0)
    .map((line): Line => ({ ...line, types: ['test'] }));
  const borrowed = plans.map((plan) => ({ ...plan, lines: openLines.filter((line) => line.plan === plan.slug) }));
  // Work that has landed there is judged under its current policy.
  const { proposed } = change.policies;
  const policies =
    change.base.mode === 'fork'
      ? change.policies
      : { trusted: proposed, proposed, atBase: undefined, origin: undefined };
  return { ...change, plans: [...own, ...borrowed], basePlans: own, openLines, policies, borrowed: true };
}
