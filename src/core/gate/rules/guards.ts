import type { Change } from '../../model/change.js';
import type { GateInput } from '../../model/evidence.js';
import type { GuardRules } from '../../model/guard-rules.js';
import type { GuardFinding, GuardName } from '../../model/guards.js';
import { STUB_RULE } from '../../model/guards.js';
import type { Policy } from '../../model/policy.js';
import { type GuardRecord, isIntact, ofKind, oldestFirst, type Stored } from '../../model/records.js';
import { newPlans, openPlans } from '../../plan/open-criteria.js';
import { isPresent, unique } from '../../util/collections.js';
import { digestOf } from '../../util/digest.js';
import { holdsOnBase, isSigned, preferring } from '../facts/approvals.js';
import { type Facts, isTrusted } from '../facts/facts.js';
import { bindingOf, wasNotRunByThisJob } from '../facts/runs.js';
import { liftedBy, metBy, type Result, unmet } from './result.js';

type UnderPolicy = GateInput & { policy: Policy };

export function guardRulesOf(change: Change, policy: Policy): GuardRules {
  // Use the scope of the plans that this change adds. If it adds none, use that of the plans that it edits.
  const added = newPlans(change);
  const plans = (added.length > 0 ? added : openPlans(change)).filter(
    ({ scope: { allowed, forbidden, ...caps }, dependencies }) =>
      allowed.length + forbidden.length + dependencies.length + Object.keys(caps).length > 0,
  );
  return {
    settings: policy.guardSettings,
    checks: Object.values(policy.checks),
    tests: policy.tests,
    plans: plans.map(({ path, scope, dependencies }) => ({ path, scope, dependencies })),
  };
}

/** What a record of the guards must have been made from to count for this change. */
export function guardInputsOf({ change, policy }: UnderPolicy): Pick<GuardRecord, 'inputs' | 'scanned'> {
  const contents = policy.guards.includes('secret') ? change.history.contents : [];
  return {
    // A stored record without `findsFitted` is of a run that left that search out.
    inputs: digestOf({ base: change.baseContent, rules: { ...guardRulesOf(change, policy), findsFitted: true } }),
    scanned: unique([...contents, change.target.content]).sort(),
  };
}

/** The records of the guards that count for this head. */
export function guardRuns(facts: UnderPolicy): Stored<GuardRecord>[] {
  const bound = ofKind(facts.evidence.records, 'guard').filter(({ record }) =>
    bindingOf(facts, facts.policy, record.head),
  );
  if (bound.length === 0) return [];
  const { inputs, scanned } = guardInputsOf(facts);
  const current = bound.filter(({ record }) => {
    const seen = new Set(record.scanned);
    // If it scanned a commit that the change no longer has, a secret that it found there may be gone.
    const isOutdated = seen.size !== scanned.length && record.findings.some(({ past }) => past);
    return record.inputs === inputs && scanned.every((content) => seen.has(content)) && !isOutdated;
  });
  // A guard's record does not name its base, so a landed commit with no run may have had another one.
  const { base, followsOldRules } = facts.change;
  return oldestFirst(current.length === 0 && (base.mode === 'landed' || followsOldRules) ? bound : current);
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
export function judgeFinding(facts: Facts, finding: GuardFinding): Result {
  const { evidence, options } = facts;
  const approvals = facts.approvalsOf('finding', ({ key, plans, expires }, approval) => {
    const isOurs =
      plans.length > 0 ? plans.some((plan) => evidence.slugs.includes(plan)) : holdsOnBase(facts, approval);
    return key === finding.key && isOurs && (expires === undefined || options.now <= expires);
  });
  return liftedBy(facts, unmet(undefined, { code: 'guard', kind: 'guard-finding', finding }), approvals);
}

/** Of the records that count, an intact one that ran a guard. A signed one comes first. */
export function runOfGuard(
  facts: UnderPolicy,
  runs: readonly Stored<GuardRecord>[],
  name: GuardName,
): Stored<GuardRecord> | undefined {
  const own = runs.filter(
    (run) => run.record.guards.includes(name) && isIntact(run) && !wasNotRunByThisJob(facts, run),
  );
  return preferring(own, (run) => isSigned(facts, run)).at(-1);
}

export function findingsOf(facts: Facts, runs = guardRuns(facts)): GuardFinding[] {
  return (facts.evidence.freshFindings ?? recordedFindings(runs)).filter(({ guard }) =>
    facts.policy.guards.includes(guard),
  );
}

export function isOnlyWarning({ policy }: Facts, { rule }: GuardFinding): boolean {
  return rule === STUB_RULE || (policy.guardSettings.warn?.includes(rule) ?? false);
}

/** A revert may take along the tests that came with the code that it takes back. */
export function standsAgainst(facts: Facts, finding: GuardFinding): boolean {
  const isTakenBack =
    facts.kind === 'revert' && /^R[18]$/.test(finding.rule) && facts.summary?.reverts?.testFiles.includes(finding.file);
  return !isTakenBack && !isOnlyWarning(facts, finding);
}

/** Every configured guard must have run at this head, and each finding needs an approval. Any record's findings count. */
export function guardsAreClear(facts: Facts): Result[] {
  const { policy, evidence } = facts;
  if (policy.guards.length === 0) return [];
  const runs = guardRuns(facts);
  const findings = findingsOf(facts, runs);
  const results = findings
    .filter((finding) => standsAgainst(facts, finding))
    .map((finding) => judgeFinding(facts, finding));
  if (evidence.freshFindings || !facts.hasWork) return results;

  const ran = policy.guards.map((name) => runOfGuard(facts, runs, name));
  const guards = policy.guards.filter((_, index) => !ran[index] || !isTrusted(facts, ran[index]));
  const problem = { code: 'guard', kind: 'guards-not-run', guards } as const;
  return [...results, ran.every(isPresent) ? metBy(facts, undefined, unique(ran), problem) : unmet(undefined, problem)];
}
