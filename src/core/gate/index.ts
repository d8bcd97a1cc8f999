// The gate's only entry point.
export { blockersOf } from './blockers.js';
export { unapprovedShrinkage } from './change-reasons.js';
export { Context, type Run } from './context.js';
export { failureFindings } from './failures.js';
export { failedInARow, highestSequence } from './fix-loop.js';
export {
  findingViews,
  guardInputsOf,
  guardRulesOf,
  guardRuns,
  isExaminedOnTheSpot,
  recordedFindings,
} from './guards.js';
export { judge } from './judge.js';
export { findPass, judgeLandedLine, judgeLine, unchangedFindings } from './line.js';
export type { Mention } from './mentions.js';
export { testsSeen } from './named-tests.js';
export { policyChangeOf } from './policy-change.js';
export { findShrinkage, RISK_ID, type Shrinkage } from './promises.js';
export { objections, type Review, reviewsOfChange, reviewsOfLine } from './reviews.js';
export { recordedSet } from './set.js';
export { type CaptureWork, captureAtBase, captureWork, redWork, standingPass, wouldGoStale } from './work-left.js';
