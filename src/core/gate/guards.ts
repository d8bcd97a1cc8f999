import type { Change, Evidence } from '../model/change.js';
import type { GuardRules } from '../model/guard-rules.js';
import { describeFinding, findingId, type GuardFinding } from '../model/guards.js';
import { approveCommand, VERIFY } from '../model/next-step.js';
import type { Policy } from '../model/policy.js';
import { idOf } from '../model/record-ids.js';
import { type GuardRecord, ofKind, oldestFirst, type Stored, type Subject } from '../model/records.js';
import type { FindingView, GuardView, Reason } from '../model/verdict.js';
import { newPlans, openPlans } from '../plan/open-lines.js';
import { isPresent, unique } from '../util/collections.js';
import { digestOf } from '../util/digest.js';
import { planReasons } from './change-reasons.js';
import { Context } from './context.js';
import { reason } from './reason.js';

export function guardRulesOf(change: Change, policy: Policy): GuardRules {
  // A landed plan's scope was that of its own change, and holds again only when nothing newer speaks for this one.
  const fresh = newPlans(change);
  const plans = (fresh.length > 0 ? fresh : openPlans(change)).filter(
    ({ scope: { allowed, forbidden, ...caps }, dependencies }) =>
      allowed.length + forbidden.length + dependencies.length + Object.keys(caps).length > 0,
  );
  return {
    settings: policy.guardSettings ?? {},
    checks: Object.values(policy.checks),
    tests: policy.tests,
    plans: plans.map(({ path, scope, dependencies }) => ({ path, scope, dependencies })),
  };
}

/** What a record must have been made from to speak for this change. */
export function guardInputsOf({ change, policy }: Context): Pick<GuardRecord, 'inputs' | 'scanned'> {
  const contents = policy.guards.includes('secret') ? change.history.contents : [];
  return {
    inputs: digestOf({ base: change.baseContent, rules: guardRulesOf(change, policy) }),
    scanned: unique([...contents, change.target.content]).sort(),
  };
}

/** A change with nothing to prove has no `verify` to record its guards, and must not escape them for that. */
export function isExaminedOnTheSpot(change: Change, evidence: Evidence): boolean {
  const { openLines, base, policies } = change;
  if (
    openLines.length > 0 ||
    base.mode === 'landed' ||
    policies.trusted.guards.length + policies.proposed.guards.length === 0
  )
    return false;
  return planReasons(new Context(change, evidence)).length === 0;
}

/** The runs of the guards that speak for this head. */
export function guardRuns(context: Context): Stored<GuardRecord>[] {
  const bound = ofKind(context.evidence.records, 'guard').filter(({ record }) => context.binding(record.head));
  if (bound.length === 0) return [];
  const { inputs, scanned } = guardInputsOf(context);
  const exact = bound.filter(({ record }) => {
    const seen = new Set(record.scanned);
    // A secret of an earlier commit may have left with that commit.
    const isOutdated = seen.size !== scanned.length && record.findings.some(({ past }) => past);
    return record.inputs === inputs && scanned.every((content) => seen.has(content)) && !isOutdated;
  });
  // Once a commit has landed, the base that it was verified against can no longer be worked out.
  return oldestFirst(exact.length === 0 && context.change.base.mode === 'landed' ? bound : exact);
}

export function recordedFindings(runs: readonly Stored<GuardRecord>[]): GuardFinding[] {
  const findings = runs.flatMap(({ record, details }) =>
    record.findings.map((finding): [string, GuardFinding] => [
      finding.key,
      {
        ...finding,
        file: details.files?.[finding.key] ?? '?',
        message: details.messages?.[finding.key] ?? '(its text cannot be read)',
      },
    ]),
  );
  return [...new Map(findings).values()];
}

/** Rule 10 for findings: an approval holds for its own plans, at any commit, until it expires. */
export function findingViews(
  { approvals, change, evidence }: Context,
  findings: readonly GuardFinding[],
): FindingView[] {
  const holds = ({ plans, base, expires }: Extract<Subject, { type: 'finding' }>): boolean =>
    (plans.length > 0 ? plans.some((plan) => evidence.slugs.includes(plan)) : base === change.baseContent) &&
    (expires === undefined || evidence.now <= expires);
  return findings.map(({ key, guard, rule, file, line, message }) => {
    const [approval] = approvals.useRecords('finding', (subject) => subject.key === key && holds(subject));
    return { id: findingId({ key }), guard, rule, file, line, message, approval: approval ? idOf(approval) : null };
  });
}

function findingReason({ evidence }: Context, finding: FindingView): Reason {
  const lapsed = ofKind(evidence.records, 'approval').flatMap(({ record: { subject } }) =>
    subject.type === 'finding' && subject.label === finding.id && subject.expires && subject.expires < evidence.now
      ? [subject.expires]
      : [],
  );
  const expiry = lapsed[0] ? `. Its approval expired on ${lapsed[0].slice(0, 10)}` : '';
  const cure = finding.guard === 'secret' ? 'take it out of the commits and replace it' : 'undo that';
  return reason(
    'guard',
    `${describeFinding(finding)} (${finding.id})${expiry}`,
    `${cure}, or: ${approveCommand(finding.id)}`,
  );
}

/** Every configured guard must have run at this head, and every finding must be approved. Any record's findings count. */
export function judgeGuards(context: Context): { guards: GuardView[]; findings: FindingView[]; reasons: Reason[] } {
  const { policy, change, evidence } = context;
  if (policy.guards.length === 0) return { guards: [], findings: [], reasons: [] };
  const runs = guardRuns(context);
  const found = evidence.examined ?? recordedFindings(runs);
  const findings = findingViews(
    context,
    found.filter(({ guard }) => policy.guards.includes(guard)),
  );
  const standing = findings.filter(({ approval }) => approval === null);
  const sound = runs.filter((run) => run.artifactProblems.length === 0 && context.isTrusted(run));
  const guards = policy.guards.map((name): GuardView => {
    const run = sound.findLast(({ record }) => record.guards.includes(name));
    const state = standing.some(({ guard }) => guard === name)
      ? 'failed'
      : run || evidence.examined
        ? 'passed'
        : 'missing';
    return { name, state, evidence: run ? idOf(run) : null };
  });
  const missing = guards.map(({ name, state }) => (state === 'missing' ? name : undefined)).filter(isPresent);
  const isOwed = missing.length > 0 && change.openLines.length > 0;
  return {
    guards,
    findings,
    reasons: [
      ...standing.map((finding) => findingReason(context, finding)),
      ...(isOwed ? [reason('guard', `The guards have not examined this head (${missing.join(', ')})`, VERIFY)] : []),
    ],
  };
}
