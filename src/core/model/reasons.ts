export interface ReasonKind {
  /** The lowest rank is the most serious. A criterion's state is its most serious code. */
  rank: number;
  subject: 'line' | 'change';
  /**
   * What `approve <criterion>` does to it:
   * - `never`: nothing.
   * - `head`: a waiver lifts it at one head.
   * - `no-evidence`: the same, and a waiver of one such code lifts them all. They only explain why a pass is absent.
   * - `test-files`: a waiver lifts it for as long as the test files stay the same, because it is about the base.
   */
  waiver: 'never' | 'head' | 'no-evidence' | 'test-files';
  /** Who can lift it: whoever writes the code (an agent too), only a person, or a signer or reviewer after the push. */
  liftedBy: 'author' | 'person' | 'signer';
  /** `failure`: a run failed. `objection`: a record is against the change. `outdated`: the proof is for other code. */
  meaning: 'failure' | 'objection' | 'outdated' | 'unproven';
}

/** Every reason code. docs/failures.md says what each means. */
export const REASONS = {
  'no-plan': { rank: 0, subject: 'change', waiver: 'never', liftedBy: 'person', meaning: 'unproven' },
  tampered: { rank: 1, subject: 'line', waiver: 'never', liftedBy: 'person', meaning: 'objection' },
  'policy-changed': { rank: 2, subject: 'change', waiver: 'never', liftedBy: 'person', meaning: 'unproven' },
  'scenario-removed': { rank: 3, subject: 'change', waiver: 'never', liftedBy: 'person', meaning: 'unproven' },
  risk: { rank: 4, subject: 'change', waiver: 'never', liftedBy: 'person', meaning: 'unproven' },
  guard: { rank: 5, subject: 'change', waiver: 'never', liftedBy: 'author', meaning: 'unproven' },
  'check-failed': { rank: 6, subject: 'change', waiver: 'never', liftedBy: 'author', meaning: 'failure' },
  'check-missing': { rank: 7, subject: 'change', waiver: 'never', liftedBy: 'author', meaning: 'unproven' },
  flaky: { rank: 8, subject: 'line', waiver: 'never', liftedBy: 'author', meaning: 'failure' },
  failed: { rank: 9, subject: 'line', waiver: 'never', liftedBy: 'author', meaning: 'failure' },
  blocked: { rank: 10, subject: 'change', waiver: 'never', liftedBy: 'person', meaning: 'objection' },
  rejected: { rank: 11, subject: 'line', waiver: 'never', liftedBy: 'person', meaning: 'objection' },
  'ambiguous-id': { rank: 12, subject: 'line', waiver: 'head', liftedBy: 'author', meaning: 'unproven' },
  unmapped: { rank: 13, subject: 'line', waiver: 'head', liftedBy: 'author', meaning: 'unproven' },
  skipped: { rank: 14, subject: 'line', waiver: 'head', liftedBy: 'author', meaning: 'unproven' },
  'already-passing': { rank: 15, subject: 'line', waiver: 'test-files', liftedBy: 'author', meaning: 'unproven' },
  'no-red': { rank: 16, subject: 'line', waiver: 'test-files', liftedBy: 'author', meaning: 'unproven' },
  unreached: { rank: 17, subject: 'line', waiver: 'head', liftedBy: 'author', meaning: 'unproven' },
  hollow: { rank: 18, subject: 'line', waiver: 'head', liftedBy: 'author', meaning: 'unproven' },
  differs: { rank: 19, subject: 'change', waiver: 'never', liftedBy: 'author', meaning: 'objection' },
  unproven: { rank: 20, subject: 'change', waiver: 'never', liftedBy: 'author', meaning: 'unproven' },
  'test-changed': { rank: 21, subject: 'change', waiver: 'never', liftedBy: 'author', meaning: 'objection' },
  'mutant-survived': { rank: 22, subject: 'change', waiver: 'never', liftedBy: 'author', meaning: 'unproven' },
  'ad-hoc': { rank: 23, subject: 'line', waiver: 'no-evidence', liftedBy: 'author', meaning: 'unproven' },
  stale: { rank: 24, subject: 'line', waiver: 'no-evidence', liftedBy: 'author', meaning: 'outdated' },
  edited: { rank: 25, subject: 'line', waiver: 'no-evidence', liftedBy: 'author', meaning: 'outdated' },
  weak: { rank: 26, subject: 'line', waiver: 'no-evidence', liftedBy: 'author', meaning: 'unproven' },
  missing: { rank: 27, subject: 'line', waiver: 'no-evidence', liftedBy: 'author', meaning: 'unproven' },
  unreviewed: { rank: 28, subject: 'line', waiver: 'head', liftedBy: 'signer', meaning: 'unproven' },
  untrusted: { rank: 29, subject: 'line', waiver: 'never', liftedBy: 'signer', meaning: 'unproven' },
} as const satisfies Record<string, ReasonKind>;

export type ReasonCode = keyof typeof REASONS;

/** The codes that can be the state of a criterion. Some of them can be about the whole change too. */
export type CriterionCode = {
  [C in ReasonCode]: (typeof REASONS)[C]['subject'] extends 'line' ? C : never;
}[ReasonCode];
export type ChangeCode = Exclude<ReasonCode, CriterionCode>;

/** Undefined for a word that is not a reason code, such as `verified`, or a code that a later version stored. */
export function reasonKind(word: string): ReasonKind | undefined {
  return Object.hasOwn(REASONS, word) ? REASONS[word as ReasonCode] : undefined;
}

export function bySeriousness(a: { code: ReasonCode }, b: { code: ReasonCode }): number {
  return REASONS[a.code].rank - REASONS[b.code].rank;
}

export function isFailure({ code }: { code: ReasonCode }): boolean {
  return REASONS[code].meaning === 'failure';
}

/** Whether a state is shown in red, because more evidence alone will not help. */
export function isRefuted(state: string): boolean {
  const meaning = reasonKind(state)?.meaning;
  return meaning === 'failure' || meaning === 'objection';
}
