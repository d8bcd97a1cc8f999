import type { Change, Evidence } from '../model/change.js';
import { isPresent, unique } from '../model/collections.js';
import type { Reason, Verdict } from '../model/verdict.js';
import { blockersOf } from './blockers.js';
import {
  blockerReasons,
  integrityReasons,
  planReasons,
  policyReasons,
  promiseReasons,
  reason,
} from './change-reasons.js';
import { Context } from './context.js';
import { judgeLine, type LineJudgement } from './line.js';
import { openPlans } from './lineage.js';
import { notesOf } from './notes.js';

function lineReasons({ criterion, findings }: LineJudgement): Reason[] {
  // A failure already says that there is no pass.
  const hasFailed = findings.some(({ code }) => code === 'failed' || code === 'flaky');
  return findings
    .filter(({ code, owes }) => !hasFailed || !owes || code === 'tampered')
    .map(({ code, message, next }) => reason(code, `${criterion.ref}: ${message}`, next, criterion.ref));
}

/** The gate: one pure function from a change and its evidence to the verdict. */
export function judge(change: Change, evidence: Evidence): Verdict {
  const context = new Context(change, evidence);
  const { target, base, openLines } = change;
  const blockers = blockersOf(evidence).filter((blocker) => !blocker.resolved);
  const lines = openLines.map((line) => judgeLine(context, line, blockers.length > 0));
  const criteria = lines.map(({ criterion }) => criterion);

  const reasons = [
    ...planReasons(context),
    ...integrityReasons(context, new Set(criteria.map((criterion) => criterion.line_hash))),
    ...policyReasons(context),
    ...promiseReasons(context),
    ...lines.flatMap(lineReasons),
    ...blockerReasons(blockers),
  ];
  const allowed = reasons.length === 0;
  const plans = openPlans(change).map(({ slug, path, goal }) => ({ slug, path, goal }));
  const open = new Set(openLines);
  const landed = change.plans.flatMap((plan) => plan.lines).filter((line) => !open.has(line));

  return {
    verdict: allowed ? 'PASS' : 'FAIL',
    allowed,
    commit: target.commit?.oid ?? null,
    uncommitted: target.uncommitted,
    content: target.content,
    base: base.commit,
    base_ref: base.label ?? null,
    goal: plans.map((plan) => plan.goal).join('; ') || null,
    plans,
    nothing_to_prove: allowed && criteria.length === 0,
    passing_criteria: criteria.filter((criterion) => criterion.status === 'passed').length,
    total_criteria: criteria.length,
    criteria,
    landed: landed.map(({ id, plan, text, hash }) => ({ id, plan, description: text, line_hash: hash })),
    reasons,
    issues: reasons.map(({ message }) => message),
    missing_evidence: lines
      .map(({ criterion, findings }) => ({
        id: criterion.ref,
        types: unique(findings.map(({ owes }) => owes).filter(isPresent)),
      }))
      .filter(({ types }) => types.length > 0),
    blockers,
    approvals: context.approvals.reliedOn(),
    notes: notesOf(context, criteria),
    next: reasons[0]?.next ?? null,
  };
}
