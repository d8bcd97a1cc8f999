import { ASPECTS, isIntact, oldestFirst } from '../../model/records.js';
import { isPresent } from '../../util/collections.js';
import { preferring } from '../facts/approvals.js';
import type { CriterionFacts } from '../facts/criteria.js';
import type { Mention } from '../facts/criterion-identity.js';
import { type Facts, isTrusted } from '../facts/facts.js';
import type { Review } from '../facts/reviews.js';
import { bindingOf } from '../facts/runs.js';
import { isUnmet, liftedBy, metBy, type Result, unmet } from './result.js';

/** Of any commit of the change. Otherwise the smallest edit would get rid of an objection. */
export function reviewsOfChange({ reviews, evidence }: Facts): Review[] {
  return reviews.filter(({ record }) => record.aspect && evidence.slugs.includes(record.plan));
}

function objections(facts: Facts, about: CriterionFacts | undefined, reviews: readonly Review[]): Result[] {
  return oldestFirst(reviews.filter(({ record }) => record.verdict === 'does-not-support')).map((review) => {
    const problem = { code: 'rejected', kind: 'objection', review } as const;
    const successors = review.unsignedSuccessors;
    const result = successors.length > 0 ? metBy(facts, about, successors, problem) : unmet(about, problem);
    const overrulings = facts.approvalsOf('review', (subject) => subject.reviews.includes(review.name));
    return liftedBy(facts, result, overrulings);
  });
}

/** Whether a review is of what is being judged: of this very criterion and a run that still counts, or of this head. */
export function isCurrentReview(facts: Facts, about: CriterionFacts | undefined, { record }: Review): boolean {
  if (!about) return bindingOf(facts, facts.policy, record.head) !== undefined;
  const isReviewedRun = ({ run }: Mention): boolean =>
    run.name === record.evidence && isIntact(run) && run.binding !== undefined;
  return record.line?.hash === about.criterion.hash && about.mentions.some(isReviewedRun);
}

function supportAmong(facts: Facts, about: CriterionFacts | undefined, reviews: readonly Review[]): Review | undefined {
  const supports = reviews.filter(
    (review) => review.record.verdict === 'supports' && isIntact(review) && isCurrentReview(facts, about, review),
  );
  return preferring(supports, (review) => isTrusted(facts, review))[0];
}

/** A review can hold a criterion back. It never proves one. */
export function criterionReviews(facts: Facts, about: CriterionFacts): Result[] {
  const isRequired = facts.policy.review?.lines;
  if (facts.change.borrowed || (about.reviews.length === 0 && !isRequired)) return [];
  const results = objections(facts, about, about.reviews);
  if (!isRequired || results.some(isUnmet)) return results;
  const [support, problem] = [
    supportAmong(facts, about, about.reviews),
    { code: 'unreviewed', kind: 'line-unreviewed' } as const,
  ];
  return [...results, support ? metBy(facts, about, [support], problem) : unmet(about, problem)];
}

export function changeReviews(facts: Facts): Result[] {
  const reviews = reviewsOfChange(facts);
  const results = objections(facts, undefined, reviews);
  if (!facts.policy.review?.change || facts.openCriteria.length === 0 || results.some(isUnmet)) return results;
  const supports = ASPECTS.map((aspect) =>
    supportAmong(
      facts,
      undefined,
      reviews.filter(({ record }) => record.aspect === aspect),
    ),
  );
  const aspects = ASPECTS.filter((_, index) => !supports[index] || !isTrusted(facts, supports[index]));
  const problem = { code: 'unreviewed', kind: 'aspects-unreviewed', aspects } as const;
  return [
    ...results,
    supports.every(isPresent) ? metBy(facts, undefined, supports, problem) : unmet(undefined, problem),
  ];
}
