import { isSkipped } from '../../model/checks.js';
import type { GateInput } from '../../model/evidence.js';
import { describeFinding, findingId } from '../../model/guards.js';
import { idOf } from '../../model/record-ids.js';
import { reuseView } from '../../model/record-view.js';
import type { Subject } from '../../model/records.js';
import { oldestFirst } from '../../model/records.js';
import type { ApprovalView, CheckView, FindingView, GuardView, ReviewView } from '../../model/verdict.js';
import { unique } from '../../util/collections.js';
import type { CriterionFacts } from '../facts/criteria.js';
import { type Facts, factsOf, isTrusted } from '../facts/facts.js';
import type { Review } from '../facts/reviews.js';
import { runsOfCommand } from '../facts/runs.js';
import { failuresOfCheck, passOfCheck } from '../rules/checks.js';
import { guardRuns, isOnlyWarning, judgeFinding, runOfGuard, standsAgainst } from '../rules/guards.js';
import { applied, type Result } from '../rules/result.js';
import { isCurrentReview, reviewsOfChange } from '../rules/reviews.js';

export function checkViews(facts: Facts): CheckView[] {
  return facts.checks.map((check) => {
    const failure = failuresOfCheck(facts, check).at(-1);
    const pass = [passOfCheck(facts, check)].find((run) => run && isTrusted(facts, run));
    const foundNoRoute = runsOfCommand(facts.runs, check.digest).some(
      ({ record }) => record.type === 'smoke' && record.outcome === 'empty',
    );
    const state = failure ? 'failed' : pass ? 'passed' : isSkipped(check) || foundNoRoute ? 'skipped' : 'missing';
    const run = failure ?? pass;
    return {
      name: check.name,
      type: check.type,
      state,
      evidence: run ? idOf(run) : null,
      ...(run && reuseView(run.record)),
      ...(run?.details.ignored && { ignored_files: Object.values(run.details.ignored) }),
    };
  });
}

export function findingViews(results: readonly Result[]): FindingView[] {
  return results.flatMap(({ problem, approvals: [approval] }) => {
    if (problem?.kind !== 'guard-finding') return [];
    const { key, guard, rule, file, line, message } = problem.finding;
    return [{ id: findingId({ key }), guard, rule, file, line, message, approval: approval ? idOf(approval) : null }];
  });
}

export function guardViews(facts: Facts, findings: readonly FindingView[]): GuardView[] {
  const runs = facts.policy.guards.length > 0 ? guardRuns(facts).filter((run) => isTrusted(facts, run)) : [];
  return facts.policy.guards.map((name) => {
    const run = runOfGuard(facts, runs, name);
    const hasFinding = findings.some(({ guard, approval }) => guard === name && approval === null);
    const state = hasFinding ? 'failed' : run || facts.evidence.freshFindings ? 'passed' : 'missing';
    return { name, state, evidence: run ? idOf(run) : null };
  });
}

const kindOfApproval = ({ type, label }: Subject): ApprovalView['kind'] =>
  type !== 'edits' ? type : label === 'untested' ? label : 'promise';

/** The approvals that some results rely on. */
export function approvalViews({ evidence }: Facts, results: readonly Result[]): ApprovalView[] {
  return oldestFirst(unique(results.flatMap(({ approvals }) => approvals))).map((approval) => ({
    id: idOf(approval),
    kind: kindOfApproval(approval.record.subject),
    subject: approval.record.subject.label,
    covers: approval.details.explanation ?? approval.record.subject.label,
    reason: approval.details.text ?? '',
    by: approval.details.by ?? null,
    signed_by: evidence.signers.get(approval.name) ?? null,
    created_at: approval.record.at,
    expires: ('expires' in approval.record.subject && approval.record.subject.expires) || null,
  }));
}

/** Every objection, and the other reviews that count at this head. */
export function reviewViews(facts: Facts): ReviewView[] {
  const viewsOf = (about: CriterionFacts | undefined, reviews: readonly Review[]): ReviewView[] =>
    oldestFirst(reviews).flatMap((review) => {
      const { verdict, aspect = '', at } = review.record;
      const counts =
        verdict === 'does-not-support' || (isCurrentReview(facts, about, review) && isTrusted(facts, review));
      if (!counts || verdict === 'withdrawn') return [];
      const { by = '', text = '' } = review.details;
      return [{ id: idOf(review), subject: about?.ref ?? aspect, verdict, reviewer: by, notes: text, created_at: at }];
    });
  if (facts.reviews.length === 0) return [];
  return [
    ...facts.openCriteria.flatMap((about) => viewsOf(about, about.reviews)),
    ...viewsOf(undefined, reviewsOfChange(facts)),
  ];
}

/** Some findings of the guards, outside a verdict: with the approvals that lift them or that changed the policy. */
export function explainFindings(input: GateInput): {
  findings: FindingView[];
  approvals: ApprovalView[];
  warnings: string[];
} {
  const facts = factsOf(input);
  const results = (input.evidence.freshFindings ?? [])
    .filter((finding) => standsAgainst(facts, finding))
    .map((finding) => judgeFinding(facts, finding));
  return {
    findings: findingViews(results),
    warnings: (input.evidence.freshFindings ?? [])
      .filter((finding) => isOnlyWarning(facts, finding))
      .map(describeFinding),
    approvals: approvalViews(facts, [applied(facts, facts.editApprovals), ...results]),
  };
}
