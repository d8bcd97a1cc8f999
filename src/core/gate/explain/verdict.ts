import type { Background } from '../../model/evidence.js';
import type { ExplainedReason, Judgement } from '../../model/judgement.js';
import { approveCommand, type FormattedStep, formatStep, type StepScope, stepText } from '../../model/next-step.js';
import { shortRefName } from '../../model/target.js';
import type { FixLoop, Verdict } from '../../model/verdict.js';
import { openPlans } from '../../plan/open-criteria.js';
import { memo, unique } from '../../util/collections.js';
import type { Decision } from '../decide.js';
import type { CriterionFacts } from '../facts/criteria.js';
import type { Facts } from '../facts/facts.js';
import { isWaiver } from '../rules/criteria.js';
import { unreadCriteria } from '../rules/named-tests.js';
import { judgedPartsOf } from '../rules/part-states.js';
import { holds, type Result } from '../rules/result.js';
import { challengeFields } from './challenge-views.js';
import { explainCriterion, landedView } from './criteria.js';
import { startExplaining } from './explaining.js';
import { fixLoopOf, handOver } from './fix-loop.js';
import { mayBeUnfetched, notesOf, unjudgedPlansNote } from './notes.js';
import { differenceViews, partViews } from './parts.js';
import { allReasons } from './reasons.js';
import { approvalViews, checkViews, findingViews, guardViews, reviewViews } from './views.js';
import { warningsOf } from './warnings.js';

function firstStep(facts: Facts, reasons: readonly ExplainedReason[], loop: FixLoop | null): FormattedStep | undefined {
  if (loop?.stop) return formatStep({ do: 'edit', advice: handOver(loop) });
  const step = reasons[0]?.step;
  if (!step || !mayBeUnfetched(facts)) return step;
  // Verifying would take minutes, and run somebody else's code on a reviewer's machine.
  if (facts.change.hasNoStore) return formatStep({ do: 'fetch', advice: 'this clone has no evidence yet, so get it' });
  return { ...step, advice: ['git fable fetch, and if that brings no proof', step.advice].filter(Boolean).join(': ') };
}

/** Puts a decision into words. It cannot change whether the change passes. */
export function explain({ facts, results, allowed }: Decision, background: Background, scope?: StepScope): Judgement {
  const { target, base } = facts.change;
  const explaining = startExplaining(facts, background, scope);
  const byCriterion = new Map<CriterionFacts | undefined, Result[]>();
  for (const result of results) memo(byCriterion, result.criterion, () => []).push(result);
  const ofChange = byCriterion.get(undefined) ?? [];
  const blockers = ofChange.flatMap(({ problem }) => (problem?.kind === 'blocker' ? [problem.blocker] : []));

  // A landed criterion joins the open ones only if something is wrong with it.
  const hasProblem = (about: CriterionFacts): boolean =>
    byCriterion.get(about)?.some((result) => !holds(result) || isWaiver(result)) ?? false;
  const lines = [...facts.openCriteria, ...facts.landedCriteria.filter(hasProblem)].map((about) =>
    explainCriterion(explaining, about, byCriterion.get(about) ?? [], blockers.length > 0),
  );
  const criteria = lines.map(({ criterion }) => criterion);
  const reasons = allReasons(
    explaining,
    ofChange,
    lines.flatMap((criterion) => criterion.reasons),
  );
  const plans = openPlans(facts.change).map(({ slug, path, goal, risk }) => ({ slug, path, goal, risk: risk ?? null }));
  const goal = plans.map((plan) => plan.goal).join('; ') || null;
  const checks = checkViews(facts);
  const findings = findingViews(ofChange);
  const loop = allowed ? null : fixLoopOf(background.verifications, facts.policy);
  const next = firstStep(facts, reasons, loop);

  const landed = facts.landedCriteria
    .filter((about) => !hasProblem(about))
    .map((about) => landedView(facts, about, byCriterion.get(about)?.some(({ proof }) => proof) ?? false));
  const parts = partViews(facts, ofChange);
  const isAccountedFor = judgedPartsOf(facts) && parts.every(({ outcome }) => outcome !== 'refused');
  const approvable = unique(
    reasons.flatMap(({ approves, awaits_signer }) => (approves && !awaits_signer ? [approves] : [])),
  );
  const isUnfetched = mayBeUnfetched(facts) && facts.change.hasNoStore;
  const verdict: Verdict = {
    verdict: allowed ? 'PASS' : 'FAIL',
    allowed,
    commit: target.commit?.oid ?? null,
    uncommitted: target.uncommitted,
    content: target.content,
    base: base.commit,
    base_ref: base.ref ? shortRefName(base.ref) : null,
    title: goal ?? facts.change.subject ?? null,
    goal,
    plans,
    change_kind: facts.kind === 'unverified' && !isAccountedFor ? null : (facts.kind ?? null),
    nothing_to_prove: allowed && criteria.length === 0 && !facts.hasWork,
    passing_criteria: criteria.filter(({ status }) => status === 'passed').length,
    total_criteria: criteria.length,
    criteria,
    parts,
    landed,
    landed_green: landed.filter(({ state }) => state === 'verified').length + unreadCriteria(facts).green,
    checks,
    guards: guardViews(facts, findings),
    findings,
    ...challengeFields(facts),
    differences: differenceViews(facts),
    reviews: reviewViews(facts),
    fix_loop: loop,
    reasons: reasons.map(({ code, scenario, message, text, next, awaits_signer }) => ({
      code,
      scenario,
      message,
      text,
      next,
      ...(awaits_signer && { awaits_signer }),
    })),
    issues: reasons.map(({ message }) => message),
    missing_evidence: lines
      .filter(({ needs }) => needs.length > 0)
      .map(({ criterion, needs }) => ({ id: criterion.ref, types: needs })),
    blockers,
    approvals: approvalViews(facts, results),
    warnings: warningsOf(facts, results, lines),
    ...notesOf(explaining, criteria, checks),
    next: next ? stepText(next) : null,
    approve: approvable.length > 0 && !isUnfetched ? approveCommand(approvable, scope) : null,
  };
  return { verdict, reasons, next, unjudgedPlansNote: unjudgedPlansNote(facts) };
}
