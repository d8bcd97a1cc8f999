import { type Case, caseAt } from '../change/case.js';
import { reviewCase } from '../change/record/review.js';
import { changeReviews, factsOf, holds } from '../core/gate/index.js';
import type { AgentReview } from '../core/model/consultation.js';
import { idOf } from '../core/model/record-ids.js';
import { ASPECTS } from '../core/model/records.js';
import { LIMITS } from '../core/util/limits.js';
import { clip } from '../core/util/phrases.js';
import { listRefs } from '../git/refs.js';

function opinionOn(
  { findings, ...review }: AgentReview,
  aspect: (typeof ASPECTS)[number],
): { verdict: string; notes: string } {
  const own = findings.filter((finding) => finding.aspect === aspect);
  const { verdict, reason } = review[aspect];
  const lines = own.map(
    ({ severity, file, line, message }) => `${severity}${file ? ` ${file}${line ? `:${line}` : ''}` : ''}: ${message}`,
  );
  const objects = verdict === 'fail' || own.some(({ severity }) => severity === 'blocking');
  return {
    verdict: objects ? 'does-not-support' : verdict === 'pass' ? 'supports' : 'unclear',
    notes: clip([reason.trim() || verdict, ...lines].join('\n'), LIMITS.textCharacters / 2),
  };
}

export function supportsAll(review: AgentReview): boolean {
  return ASPECTS.every((aspect) => opinionOn(review, aspect).verdict === 'supports');
}

/** Stores a review's three verdicts against the case as it was when the reviewer was given it. */
export async function recordReview(
  current: Case,
  review: AgentReview,
  reviewerName: string,
  isFresh: boolean,
): Promise<string[]> {
  const ids: string[] = [];
  for (const aspect of ASPECTS) {
    const opinion = { aspect, ...opinionOn(review, aspect), reviewerKind: 'agent', reviewerName };
    ids.push((await reviewCase(current, opinion, isFresh ? 'fresh' : 'resumed')).id);
  }
  return ids;
}

/** The ids of the objections to the change that remain, whoever made them. */
export async function openObjections({ position }: Case): Promise<string[]> {
  const current = await caseAt({ ...position, refs: await listRefs(position.repo.git, ['refs/fable/']) });
  return changeReviews(factsOf(current)).flatMap((result) =>
    result.problem?.kind === 'objection' && !holds(result) ? [idOf(result.problem.review)] : [],
  );
}
