import { approveCommand } from '../model/next-step.js';
import type { Line } from '../model/plan.js';
import { idOf } from '../model/record-ids.js';
import { ASPECTS, type LineRef, ofKind, oldestFirst, type ReviewRecord, type Stored } from '../model/records.js';
import type { Reason, ReviewView } from '../model/verdict.js';
import { clip, shellWord } from '../util/phrases.js';
import type { Context } from './context.js';
import type { Finding } from './finding.js';
import { reason } from './reason.js';

export type Review = Stored<ReviewRecord>;

const standingByContext = new WeakMap<Context, Review[]>();

/** The reviews that their reviewers have not replaced. An objection counts from anyone; taking it back needs trust. */
function standingReviews(context: Context): Review[] {
  const known = standingByContext.get(context);
  if (known) return known;
  const all = ofKind(context.evidence.records, 'review');
  const replaced = new Set(
    all
      .filter((review) => context.isTrusted(review))
      .flatMap(({ record }) => record.replaces.map((name) => `${record.reviewer} ${name}`)),
  );
  const standing = oldestFirst(
    all.filter(({ name, record }) => record.verdict !== 'withdrawn' && !replaced.has(`${record.reviewer} ${name}`)),
  );
  standingByContext.set(context, standing);
  return standing;
}

/** Under any wording, number or name of its plan: none of those sheds an objection. */
export function reviewsOfLine(context: Context, line: Line): Review[] {
  const isGone = (plan: string): boolean => !context.change.plans.some(({ slug }) => slug === plan);
  const isThisLine = ({ plan, id, textHash }: LineRef): boolean =>
    (plan === line.plan || isGone(plan)) && (id === line.id || textHash === line.textHash);
  return standingReviews(context).filter(({ record }) => record.line && isThisLine(record.line));
}

/** Of any commit of the change: an edit, however small, would otherwise shed an objection. */
export function reviewsOfChange(context: Context): Review[] {
  const { slugs } = context.evidence;
  return standingReviews(context).filter(({ record }) => record.aspect && slugs.includes(record.plan));
}

export function objections({ approvals }: Context, reviews: readonly Review[]): Review[] {
  return reviews.filter(
    ({ name, record }) =>
      record.verdict === 'does-not-support' &&
      approvals.use('review', (subject) => subject.reviews.includes(name)).length === 0,
  );
}

function describeObjection(review: Review, what: string): Pick<Finding, 'message' | 'next'> {
  const { by = 'a reviewer', text = '' } = review.details;
  return {
    message: `${by} does not support ${what} (${idOf(review)}): "${clip(text, 300)}"`,
    next: `mend that and ask that reviewer to look again, or: ${approveCommand(idOf(review))}`,
  };
}

/** Of this very line, and of a run that still counts. */
function isOfCurrentProof(context: Context, line: Line, { record }: Review): boolean {
  return (
    record.line?.hash === line.hash &&
    context
      .mentionsOf(line)
      .some(
        ({ run }) =>
          run.name === record.evidence && run.artifactProblems.length === 0 && context.binding(run.record.head),
      )
  );
}

const supports = (context: Context, review: Review): boolean =>
  review.record.verdict === 'supports' && review.artifactProblems.length === 0 && context.isTrusted(review);

/** A review can hold a line back. It never proves one. */
export function reviewFindings(context: Context, line: Line): Finding[] {
  if (standingReviews(context).length === 0 && !context.policy.review?.lines) return [];
  const reviews = reviewsOfLine(context, line);
  const rejected = objections(context, reviews).map(
    (review): Finding => ({ code: 'rejected', ...describeObjection(review, 'it') }),
  );
  const isReviewed = reviews.some((review) => supports(context, review) && isOfCurrentProof(context, line, review));
  if (rejected.length > 0 || !context.policy.review?.lines || isReviewed) return rejected;
  const next = `have a reviewer run: git fable review -c ${shellWord(context.nameOf(line))} -v supports -n "<what was checked>"`;
  return [{ code: 'unreviewed', message: 'policy asks for a supporting review of its evidence at this head', next }];
}

export function changeReviewReasons(context: Context): Reason[] {
  const reviews = reviewsOfChange(context);
  const rejected = objections(context, reviews).map((review) => {
    const { message, next } = describeObjection(review, `the change's ${review.record.aspect}`);
    return reason('rejected', message, next);
  });
  const isOwed = context.policy.review?.change && context.change.openLines.length > 0 && rejected.length === 0;
  const isSupported = (aspect: string): boolean =>
    reviews.some(
      (review) => review.record.aspect === aspect && supports(context, review) && context.binding(review.record.head),
    );
  const missing = isOwed ? ASPECTS.filter((aspect) => !isSupported(aspect)) : [];
  if (!missing[0]) return rejected;
  const next = `git fable consult review_diff --brief "<what to look at>", or have a reviewer run: git fable review --aspect ${missing[0]} -v supports -n "<what was checked>"`;
  return [reason('unreviewed', `Policy asks for a supporting review of the change's ${missing.join(', ')}`, next)];
}

/** The reviews that bear on this head. */
export function reviewViews(context: Context): ReviewView[] {
  if (standingReviews(context).length === 0) return [];
  const viewOf = (subject: string, review: Review): ReviewView[] => {
    const { verdict, at } = review.record;
    const { by = '', text = '' } = review.details;
    return verdict === 'withdrawn'
      ? []
      : [{ id: idOf(review), subject, verdict, reviewer: by, notes: text, created_at: at }];
  };
  const counts = (review: Review, isCurrent: boolean): boolean =>
    review.record.verdict === 'does-not-support' || (isCurrent && context.isTrusted(review));
  return [
    ...context.change.openLines.flatMap((line) =>
      reviewsOfLine(context, line)
        .filter((review) => counts(review, isOfCurrentProof(context, line, review)))
        .flatMap((review) => viewOf(context.nameOf(line), review)),
    ),
    ...reviewsOfChange(context)
      .filter((review) => counts(review, context.binding(review.record.head) !== undefined))
      .flatMap((review) => viewOf(review.record.aspect ?? '', review)),
  ];
}
