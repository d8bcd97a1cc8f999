import type { EvidenceType } from './evidence-types.js';

export interface TestHint {
  name?: string | undefined;
  file?: string | undefined;
  /** It is only the scenario's own name, which nobody gave to a test. */
  isImplied?: boolean | undefined;
  /** Other scenarios have that name, so a test must be known to be of this file. */
  needsFile?: boolean | undefined;
  /** It is how a runner spells an example, or a scenario of a rule. It follows from the criterion's text, so no digest has it. */
  isSpelling?: boolean | undefined;
}

export interface OwnTest {
  file: string | undefined;
  /** As its file declares it. */
  name: string;
  /** The run in which it passes, and the keys of its cases there. */
  run: string;
  keys: string[];
  /** `new` and `edited` are about its own declaration. `affected`: only something that it may use has changed. */
  origin: 'new' | 'edited' | 'affected';
}

/** One acceptance criterion. */
export interface PlanCriterion {
  /** The slug of its plan. */
  plan: string;
  /** Always in the form `AC-1`. */
  id: string;
  /** The text in normal form, without the id and the braces. */
  text: string;
  types: EvidenceType[];
  attributes: Record<string, string>;
  unchanged: boolean;
  /** The hash of the id, the text and the braces. Evidence is bound to it. */
  hash: string;
  /** The hash of the text alone. It identifies a renumbered criterion. */
  textHash: string;
  lineNumber: number;
  /**
   * The tests that its plan suggests: a scenario's name, or a Test Plan row. Unlike a map entry, a hint need not match.
   */
  hints?: TestHint[];
  /** Set on a criterion that no plan has, and that stands for a test of the change. */
  test?: OwnTest | undefined;
}

/** From the lowest to the highest. */
export const RISKS = ['low', 'medium', 'high', 'critical'] as const;
export type Risk = (typeof RISKS)[number];

/** Words in a criterion's braces that say what it is the proof of. Each is held as the attribute `<word>=true`. */
export const MARKS = ['rollback', 'rollout'] as const;
export type Mark = (typeof MARKS)[number];

export function requiredMarks(risk: Risk | undefined): readonly Mark[] {
  return risk === 'critical' ? MARKS : risk === 'high' ? ['rollback'] : [];
}

export interface CriterionCaps {
  maxAdded?: number | undefined;
  maxDeleted?: number | undefined;
  maxChanged?: number | undefined;
}

/** Where a change may go. With no `allowed` glob, anywhere that is not forbidden. */
export interface PlanScope extends CriterionCaps {
  allowed: string[];
  forbidden: string[];
}

export interface Plan {
  /** Given when the plan is made, and kept when its file is renamed. A plan written by hand may have none. */
  id?: string | undefined;
  slug: string;
  path: string;
  goal: string;
  lines: PlanCriterion[];
  risk: Risk | undefined;
  scope: PlanScope;
  /** The words that its Dependencies section offers as names. */
  dependencies: string[];
}

export function qualifiedId(criterion: { plan: string; id: string }): string {
  return `${criterion.plan}/${criterion.id}`;
}

export function criteriaOf(plans: readonly Plan[]): PlanCriterion[] {
  return plans.flatMap(({ lines }) => lines);
}
