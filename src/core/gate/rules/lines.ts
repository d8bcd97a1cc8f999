import { signersOf } from '../../model/change.js';
import { isSkipped } from '../../model/checks.js';
import type { EvidenceType } from '../../model/evidence-types.js';
import { requiredMarks } from '../../model/plan.js';
import { REASONS, reasonKind } from '../../model/reasons.js';
import { openPlans } from '../../plan/open-lines.js';
import { flatMap } from '../../util/collections.js';
import { type Facts, provingChecks } from '../facts/facts.js';
import type { LineFacts } from '../facts/lines.js';
import { bindingOf } from '../facts/runs.js';
import { lineChallenges } from './challenges.js';
import { runFailures, testFailures } from './failures.js';
import { lineDamage } from './integrity.js';
import { landedTests } from './named-tests.js';
import { findPass, noPass, provenBy } from './passes.js';
import { holds, liftedBy, type Result, unmet } from './result.js';
import { lineReviews } from './reviews.js';
import { withOtherRepositories } from './set.js';
import { proveByAnyTests } from './unnamed-lines.js';

/** A line needs a pass of each type that it asks for. */
function proveType(facts: Facts, about: LineFacts, type: EvidenceType): Result[] {
  const smokeChecks = type === 'smoke' ? provingChecks(facts, type) : [];
  if (smokeChecks.length > 0 && smokeChecks.every(isSkipped))
    return [unmet(about, { code: 'skipped', kind: 'smoke-without-routes' }, { needs: type })];
  const byTests = type === 'test' ? proveByAnyTests(facts, about) : undefined;
  if (byTests?.every(holds)) return byTests;
  const pass = findPass(facts, about, type);
  return pass ? [provenBy(facts, about, type, [pass])] : (byTests ?? [noPass(facts, about, type)]);
}

/** `unchanged` spares a line from red before. So if policy names who approves, one of them must approve that. */
function unchangedMark(facts: Facts, about: LineFacts): Result[] {
  const { change } = facts;
  if (!about.line.unchanged || change.borrowed || signersOf(change.policies).approvals.length === 0) return [];
  const result: Result = { ...unmet(about, { code: 'untrusted', kind: 'unchanged-unapproved' }), status: 'unsigned' };
  const approvals = facts.approvalsOf('unchanged', ({ hash }) => hash === about.line.hash);
  return [liftedBy(facts, result, approvals)];
}

/** Rule 10: `approve <line>` lifts the obligations that the line did not meet then. REASONS says for how long. */
function withWaiver(facts: Facts, about: LineFacts, result: Result): Result {
  const code = result.problem?.code;
  const waiver = code && REASONS[code].waiver;
  if (!waiver || waiver === 'never') return result;
  const isCovered = (waived: string): boolean =>
    waived === code || (waiver === 'no-evidence' && reasonKind(waived)?.waiver === waiver);
  const waivers = facts.approvalsOf('line', ({ hash, codes, head, testFiles }) => {
    if (hash !== about.line.hash || !codes.some(isCovered)) return false;
    const hasSameTests = testFiles !== undefined && testFiles === facts.comparison?.testFiles;
    return bindingOf(facts, facts.policy, head) !== undefined || (waiver === 'test-files' && hasSameTests);
  });
  return liftedBy(facts, result, waivers);
}

/** All that can speak against an open line, whatever proves it. */
const OBJECTIONS = [lineDamage, runFailures, testFailures, unchangedMark, lineReviews, lineChallenges];

export function judgeLine(facts: Facts, about: LineFacts): Result[] {
  const own = about.isOpen
    ? flatMap(OBJECTIONS, (rule) => rule(facts, about)).concat(
        flatMap(about.line.types, (type) => proveType(facts, about, type)),
      )
    : landedTests(facts, about);
  return withOtherRepositories(facts, about, own).map((result) => withWaiver(facts, about, result));
}

export function isWaiver({ approvals }: Result): boolean {
  return approvals.some(({ record }) => record.subject.type === 'line');
}

/** A risky plan needs a line for each mark that is proven, and not only waived. An unproven one fails by itself. */
function riskMarks(facts: Facts, ofLines: readonly Result[]): Result[] {
  const waived = new Set(ofLines.filter(isWaiver).map(({ line }) => line?.line));
  return openPlans(facts.change).flatMap((plan) =>
    requiredMarks(plan.risk).flatMap((mark) => {
      const marked = plan.lines.filter(({ attributes }) => /^(?:true|yes)$/i.test(attributes[mark] ?? ''));
      if (marked.some((line) => !waived.has(line))) return [];
      return [unmet(undefined, { code: 'risk', kind: 'risk-unproven', plan, mark, waivedLine: marked[0] })];
    }),
  );
}

export function linesAreProven(facts: Facts): Result[] {
  const results = flatMap([...facts.openLines, ...facts.landedLines], (about) => judgeLine(facts, about));
  return results.concat(riskMarks(facts, results));
}
