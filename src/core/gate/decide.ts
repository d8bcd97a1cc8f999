import type { GateInput } from '../model/evidence.js';
import { flatMap } from '../util/collections.js';
import { type Facts, factsOf } from './facts/facts.js';
import { challengesAreMet, flakesAreGone } from './rules/challenges.js';
import { checksHavePassed } from './rules/checks.js';
import { criteriaAreProven } from './rules/criteria.js';
import { guardsAreClear } from './rules/guards.js';
import { recordsAreIntact } from './rules/integrity.js';
import { unreadCriteria } from './rules/named-tests.js';
import { partsAreAccountedFor } from './rules/parts.js';
import { blockersAreResolved, changeHasPlan, policyEditIsApproved } from './rules/plans.js';
import { promisesAreKept } from './rules/promises.js';
import { holds, type Result } from './rules/result.js';
import { changeReviews } from './rules/reviews.js';

/** Each rule reads the facts and returns data. None of them writes a sentence, or sees another rule's results. */
const RULES: readonly ((facts: Facts) => Result[])[] = [
  changeHasPlan,
  recordsAreIntact,
  policyEditIsApproved,
  promisesAreKept,
  checksHavePassed,
  guardsAreClear,
  criteriaAreProven,
  challengesAreMet,
  partsAreAccountedFor,
  flakesAreGone,
  blockersAreResolved,
  changeReviews,
];

export interface Decision {
  facts: Facts;
  results: readonly Result[];
  allowed: boolean;
  /** A criterion lacks evidence, and earlier runs may explain why. */
  lacksEvidence: boolean;
  /** A criterion of a plan that was not read may fail the change. */
  needsAllPlans: boolean;
}

/** The gate: it passes a change only if every obligation is met or approved. */
export function decide(input: GateInput): Decision {
  const facts = factsOf(input);
  const results = flatMap(RULES, (rule) => rule(facts));
  const lacksEvidence = results.some((result) => result.needs && !holds(result));
  const needsAllPlans = unreadCriteria(facts).hasLostTest;
  return { facts, results, allowed: !needsAllPlans && results.every(holds), lacksEvidence, needsAllPlans };
}
