import { signersOf } from '../../model/change.js';
import { isSkipped } from '../../model/checks.js';
import type { EvidenceType } from '../../model/evidence-types.js';
import { requiredMarks } from '../../model/plan.js';
import { REASONS, reasonKind } from '../../model/reasons.js';
import type { Subject } from '../../model/records.js';
import { openPlans } from '../../plan/open-criteria.js';
import { flatMap } from '../../util/collections.js';
import type { CriterionFacts } from '../facts/criteria.js';
import { type Facts, provingChecks } from '../facts/facts.js';
import { bindingOf } from '../facts/runs.js';
import { criterionChallenges } from './challenges.js';
import { runFailures, testFailures } from './failures.js';
import { criterionDamage } from './integrity.js';
import { landedTests } from './named-tests.js';
import { findPass, noPass, provenBy } from './passes.js';
import { holds, liftedBy, type Result, unmet } from './result.js';
import { criterionReviews } from './reviews.js';
import { withOtherRepositories } from './set.js';
import { proveByAnyTests } from './unnamed-criteria.js';

/** A criterion needs a pass of each type that it asks for. */
function proveType(facts: Facts, about: CriterionFacts, type: EvidenceType): Result[] {
  const smokeChecks = type === 'smoke' ? provingChecks(facts, type) : [];
  if (smokeChecks.length > 0 && smokeChecks.every(isSkipped))
    return [unmet(about, { code: 'skipped', kind: 'smoke-without-routes' }, { needs: type })];
  const byTests = type === 'test' ? proveByAnyTests(facts, about) : undefined;
  if (byTests?.every(holds)) return byTests;
  const pass = findPass(facts, about, type);
  return pass ? [provenBy(facts, about, type, [pass])] : (byTests ?? [noPass(facts, about, type)]);
}

/** `unchanged` spares a criterion from red before. So if policy names who approves, one of them must approve that. */
function unchangedMark(facts: Facts, about: CriterionFacts): Result[] {
  const { change } = facts;
  if (!about.criterion.unchanged || change.borrowed || signersOf(change.policies).approvals.length === 0) return [];
  const result: Result = { ...unmet(about, { code: 'untrusted', kind: 'unchanged-unapproved' }), status: 'unsigned' };
  const approvals = facts.approvalsOf('unchanged', ({ hash }) => hash === about.criterion.hash);
  return [liftedBy(facts, result, approvals)];
}

/** A waiver holds at its head or, for a reason that is about the base, while the test files stay as they were. */
export function isWaiverInForce(
  facts: Facts,
  { head, testFiles }: Extract<Subject, { type: 'line' }>,
  codes: readonly string[],
): boolean {
  const hasSameTests = testFiles !== undefined && testFiles === facts.comparison?.testFiles;
  return (
    bindingOf(facts, facts.policy, head) !== undefined ||
    (hasSameTests && codes.some((code) => reasonKind(code)?.waiver === 'test-files'))
  );
}

/** Rule 10: `approve <criterion>` lifts the obligations that the criterion did not meet then. REASONS says for how long. */
function withWaiver(facts: Facts, about: CriterionFacts, result: Result): Result {
  const code = result.problem?.code;
  const waiver = code && REASONS[code].waiver;
  if (!waiver || waiver === 'never') return result;
  const isCovered = (waived: string): boolean =>
    waived === code || (waiver === 'no-evidence' && reasonKind(waived)?.waiver === waiver);
  const waivers = facts.approvalsOf(
    'line',
    (each) => each.hash === about.criterion.hash && each.codes.some(isCovered) && isWaiverInForce(facts, each, [code]),
  );
  return liftedBy(facts, result, waivers);
}

/** All that can count against an open criterion, whatever proves it. */
const AGAINST = [criterionDamage, runFailures, testFailures, unchangedMark, criterionReviews, criterionChallenges];

export function judgeCriterion(facts: Facts, about: CriterionFacts): Result[] {
  const own = about.isOpen
    ? flatMap(AGAINST, (rule) => rule(facts, about)).concat(
        flatMap(about.criterion.types, (type) => proveType(facts, about, type)),
      )
    : landedTests(facts, about);
  return withOtherRepositories(facts, about, own).map((result) => withWaiver(facts, about, result));
}

export function isWaiver({ approvals }: Result): boolean {
  return approvals.some(({ record }) => record.subject.type === 'line');
}

/** A risky plan needs a criterion for each mark that is proven, and not only waived. An unproven one fails by itself. */
function riskMarks(facts: Facts, ofCriteria: readonly Result[]): Result[] {
  const waived = new Set(ofCriteria.filter(isWaiver).map(({ criterion }) => criterion?.criterion));
  return openPlans(facts.change).flatMap((plan) =>
    requiredMarks(plan.risk).flatMap((mark) => {
      const marked = plan.lines.filter(({ attributes }) => /^(?:true|yes)$/i.test(attributes[mark] ?? ''));
      if (marked.some((criterion) => !waived.has(criterion))) return [];
      return [unmet(undefined, { code: 'risk', kind: 'risk-unproven', plan, mark, waivedCriterion: marked[0] })];
    }),
  );
}

export function criteriaAreProven(facts: Facts): Result[] {
  const results = flatMap([...facts.openCriteria, ...facts.landedCriteria], (about) => judgeCriterion(facts, about));
  return results.concat(riskMarks(facts, results));
}
