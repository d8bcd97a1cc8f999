import type { Change, Evidence } from '../model/change.js';
import { namesSigners } from '../model/change.js';
import { VERIFY } from '../model/next-step.js';
import type { Line } from '../model/plan.js';
import { linesOf } from '../model/plan.js';
import type { LandedLine, Reason, Verdict } from '../model/verdict.js';
import { openPlans } from '../plan/open-lines.js';
import { isPresent, joinAll, unique } from '../util/collections.js';
import { globMatcher } from '../util/globs.js';
import { blockersOf } from './blockers.js';
import { blockerReasons, integrityReasons, planReasons, policyReasons, promiseReasons } from './change-reasons.js';
import { checkReasons, checkViews } from './check-runs.js';
import { Context } from './context.js';
import { fixLoopOf, handOver } from './fix-loop.js';
import { judgeGuards } from './guards.js';
import { judgeLandedLine, judgeLine, type LineJudgement } from './line.js';
import { testsSeen } from './named-tests.js';
import { mayBeUnfetched, notesOf } from './notes.js';
import { reason } from './reason.js';
import { changeReviewReasons, reviewViews } from './reviews.js';
import { riskReasons } from './risk.js';
import { withUntrusted } from './signed-verdict.js';

function lineReasons({ criterion, findings }: LineJudgement): Reason[] {
  // A failure already says that there is no pass.
  const hasFailed = findings.some(({ code }) => code === 'failed' || code === 'flaky');
  return findings
    .filter(({ code, owes }) => !hasFailed || !owes || code === 'tampered')
    .map(({ code, message, next, awaitsSet }) => ({
      ...reason(code, `${criterion.ref}: ${message}`, next, criterion.ref),
      ...(awaitsSet && { awaits_signer: true }),
    }));
}

function landedView({ change, mappingOf }: Context, line: Line, isHeld: boolean): LandedLine {
  const { code } = mappingOf(line);
  const touched =
    code.length === 0
      ? []
      : change.changedFiles.map(({ path }) => path).filter(globMatcher(code.flatMap((glob) => [glob, `${glob}/**`])));
  return {
    id: line.id,
    plan: line.plan,
    description: line.text,
    line_hash: line.hash,
    state: isHeld ? 'verified' : 'listed',
    touched,
  };
}

/** The gate: one pure function from a change and its evidence to the verdict. */
export function judge(change: Change, evidence: Evidence): Verdict {
  const strict = judgeIn(new Context(change, evidence));
  const verdict =
    strict.allowed || !namesSigners(change.policies)
      ? strict
      : withUntrusted(strict, judgeIn(new Context(change, evidence, true)));
  return verdict.fix_loop?.stop ? { ...verdict, next: handOver(verdict.fix_loop) } : verdict;
}

function judgeIn(context: Context): Verdict {
  const { change, evidence } = context;
  const { target, base, openLines } = change;
  const blockers = blockersOf(evidence).filter((blocker) => !blocker.resolved);
  const open = new Set(openLines);
  const landed = linesOf(change.plans).filter((line) => !open.has(line));
  const held = new Map(landed.map((line) => [line, judgeLandedLine(context, line, blockers.length > 0)]));
  // A landed line joins the open ones only when something is wrong with it.
  const isBroken = (line: Line): boolean =>
    Boolean(held.get(line)?.findings.length || held.get(line)?.criterion.waived);
  const broken = landed.filter(isBroken);
  const lines = [
    ...openLines.map((line) => judgeLine(context, line, blockers.length > 0)),
    ...broken.map((line) => held.get(line)).filter(isPresent),
  ];
  const ofChecks = checkReasons(
    context,
    context.hasFailedRun ? joinAll([...openLines, ...broken], (line) => testsSeen(context, line)) : [],
  );
  const criteria = lines.map(({ criterion }) => criterion);
  const unproven = lines.filter(({ findings }) => findings.length > 0);

  const { guards, findings, reasons: ofGuards } = judgeGuards(context);
  const reasons = [
    ...planReasons(context),
    ...integrityReasons(context, new Set(criteria.map((criterion) => criterion.line_hash))),
    ...policyReasons(context),
    ...promiseReasons(context),
    ...riskReasons(change, criteria),
    // A check that broke says more than the lines that it left unproven. One that has not run says less.
    ...[...ofGuards, ...ofChecks].filter(({ next }) => next !== VERIFY),
    ...unproven.flatMap(lineReasons),
    ...[...ofChecks, ...ofGuards].filter(({ next }) => next === VERIFY),
    ...blockerReasons(blockers),
    ...changeReviewReasons(context),
    // Nothing is ready for a reviewer while anything else is owed.
  ].sort((a, b) => Number(a.code === 'unreviewed') - Number(b.code === 'unreviewed'));
  const allowed = reasons.length === 0;
  const next = reasons[0]?.next ?? null;
  const plans = openPlans(change).map(({ slug, path, goal, risk }) => ({ slug, path, goal, risk: risk ?? null }));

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
    landed: landed
      .filter((line) => !isBroken(line))
      .map((line) => landedView(context, line, held.get(line) !== undefined)),
    checks: checkViews(context),
    guards,
    findings,
    reviews: reviewViews(context),
    fix_loop: allowed ? null : fixLoopOf(evidence.verifications ?? [], context.policy),
    reasons,
    issues: reasons.map(({ message }) => message),
    missing_evidence: unproven
      .map(({ criterion, findings }) => ({
        id: criterion.ref,
        types: unique(findings.map(({ owes }) => owes).filter(isPresent)),
      }))
      .filter(({ types }) => types.length > 0),
    blockers,
    approvals: context.approvals.reliedOn(),
    notes: notesOf(context, criteria),
    next: next && mayBeUnfetched(context, criteria) ? `git fable fetch, and if that brings no proof: ${next}` : next,
  };
}
