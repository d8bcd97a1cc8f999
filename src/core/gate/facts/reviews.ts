import type { GateInput } from '../../model/evidence.js';
import { ofKind, type ReviewRecord, type Stored } from '../../model/records.js';
import { indexBy } from '../../util/collections.js';
import { isSigned } from './approvals.js';

export interface Review extends Stored<ReviewRecord> {
  /** Later reviews by its reviewer that would take its place if they were signed. */
  unsignedSuccessors: Stored<ReviewRecord>[];
}

/** The reviews that their reviewers have not replaced. Anyone can object, but taking that back needs a signature. */
export function currentReviews(input: GateInput): Review[] {
  const all = ofKind(input.evidence.records, 'review');
  const successors = indexBy(all, ({ record }) => record.replaces.map((name) => `${record.reviewer} ${name}`));
  return all.flatMap((review) => {
    const later = successors.get(`${review.record.reviewer} ${review.name}`) ?? [];
    const isReplaced = review.record.verdict === 'withdrawn' || later.some((other) => isSigned(input, other));
    return isReplaced ? [] : [{ ...review, unsignedSuccessors: later }];
  });
}
