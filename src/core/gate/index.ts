// The gate's only entry point.
export { type Exception, exceptionFor } from './approval-subjects.js';
export { type Decision, decide } from './decide.js';
export { memberProofs } from './explain/criteria.js';
export { failedInARow, highestSequence } from './explain/fix-loop.js';
export { landedNote, sourceNotes } from './explain/notes.js';
export { explain } from './explain/verdict.js';
export { explainFindings } from './explain/views.js';
export { isSigned } from './facts/approvals.js';
export { brokenPromises, rewordings } from './facts/broken-promises.js';
export { challengesOf } from './facts/challenge-records.js';
export { type CriterionFacts, usableCapture } from './facts/criteria.js';
export type { Mention } from './facts/criterion-identity.js';
export { summaryInputsOf, unplannedKindOf } from './facts/diff-summary.js';
export { type CheckFacts, criterionFacts, type Facts, factsOf, provingChecks } from './facts/facts.js';
export { signedPolicy } from './facts/policy.js';
export { policyChangeOf, policyInForce } from './facts/policy-change.js';
export type { Review } from './facts/reviews.js';
export type { Run } from './facts/runs.js';
export { failedAsTheBaseDid } from './facts/runs.js';
export {
  asksFor,
  type CriterionInCheck,
  checksToChallenge,
  claimsRefactor,
  criteriaToChallenge,
  currentChallenges,
  recordsOf,
} from './rules/challenged-criteria.js';
export { failuresOfCriteria } from './rules/checks.js';
export { guardInputsOf, guardRulesOf, guardRuns, recordedFindings } from './rules/guards.js';
export { judgedPartsOf } from './rules/part-states.js';
export { findPass } from './rules/passes.js';
export { blockersOf, unrecordedWork } from './rules/plans.js';
export { holds } from './rules/result.js';
export { changeReviews, reviewsOfChange } from './rules/reviews.js';
export { recordedSet } from './rules/set.js';
export { unnamedCriteria } from './rules/unnamed-criteria.js';
export {
  type CaptureWork,
  captureAtBase,
  captureWork,
  currentPass,
  recordedAtBase,
  redWork,
  reusablePasses,
  wouldGoStale,
} from './work-left.js';
