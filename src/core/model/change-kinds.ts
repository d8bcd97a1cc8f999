import type { Policy } from './policy.js';

export const CHANGE_KINDS = ['planned', 'tested', 'maintenance', 'revert', 'refactor', 'unverified'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** Whether a change of any kind may pass without a plan. */
export const allowsUnplanned = (policy: Pick<Policy, 'plans'>): boolean =>
  CHANGE_KINDS.some((kind) => kind !== 'planned' && allowsKind(policy, kind));

export function allowsKind({ plans }: Pick<Policy, 'plans'>, kind: ChangeKind): boolean {
  return kind === 'planned' || plans === 'optional' || (Array.isArray(plans) && plans.includes(kind));
}

/** What stands for a plan's slug in the criteria that come from tests. No file's name has a slash. */
export const slugOfTests = (baseContent: string): string => `/${baseContent}`;
export const isSlugOfTests = (slug: string): boolean => slug.startsWith('/');
