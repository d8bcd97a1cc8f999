import { type PlanCriterion, qualifiedId } from '../model/plan.js';
import { groupBy } from '../util/collections.js';
import { sha256 } from '../util/digest.js';

/** `ac-001` is `AC-1`. Undefined for anything that is not an id. */
export function normalId(text: string): string | undefined {
  const digits = /^AC[-\u2010\u2011]0*(\d{1,9})$/i.exec(text)?.[1];
  return digits === undefined ? undefined : `AC-${digits}`;
}

export function idNumber(id: string): number {
  return Number(id.slice('AC-'.length));
}

const FIRST_DERIVED = 1_000_000;

/** The id of a scenario that has none: seven digits that follow from its name or text, and from no position. */
export function derivedId(key: string): string {
  return `AC-${FIRST_DERIVED + (Number.parseInt(sha256(key).slice(0, 12), 16) % (9 * FIRST_DERIVED))}`;
}

export function isDerived(id: string): boolean {
  return idNumber(id) >= FIRST_DERIVED;
}

export interface CriterionAddress {
  plan: string | undefined;
  id: string;
}

/** Reads `AC-5` or `<slug>/AC-5`. */
export function parseAddress(text: string): CriterionAddress | undefined {
  const slash = text.lastIndexOf('/');
  const id = normalId(text.slice(slash + 1).trim());
  return id === undefined ? undefined : { plan: slash < 0 ? undefined : text.slice(0, slash).trim(), id };
}

export function isAt(address: CriterionAddress, criterion: { plan: string; id: string }): boolean {
  return address.id === criterion.id && (address.plan === undefined || address.plan === criterion.plan);
}

/** Names each criterion by its bare id, unless another plan has that id too. */
export function criterionNamer(
  criteria: readonly PlanCriterion[],
): (criterion: { plan: string; id: string }) => string {
  const byId = groupBy(criteria, (criterion) => criterion.id);
  return (criterion) =>
    byId.get(criterion.id)?.some((other) => other.plan !== criterion.plan) ? qualifiedId(criterion) : criterion.id;
}
