import { flakeKeyOf } from '../../model/approvable.js';
import type { MutantResult } from '../../model/challenges.js';
import { type BrokenTest, CHALLENGES } from '../../model/challenges.js';
import type { ChallengeRecord, Stored } from '../../model/records.js';
import { groupBy, unique } from '../../util/collections.js';
import type { Approval } from '../facts/approvals.js';
import { holdsOnBase } from '../facts/approvals.js';
import { challengesOf } from '../facts/challenge-records.js';
import type { CriterionFacts } from '../facts/criteria.js';
import { type Facts, provingChecks } from '../facts/facts.js';
import {
  asksFor,
  checksToChallenge,
  criteriaInCheck,
  criteriaToChallenge,
  currentChallenges,
  reactionsOfCriteria,
  recordsOf,
} from './challenged-criteria.js';
import { findingsOf, standsAgainst } from './guards.js';
import { oldRefusalOf } from './old-rules.js';
import { liftedBy, metBy, type Objection, type Result, unmet } from './result.js';

/** A criterion of a plan is not verified if its tests notice no part of the change, whatever the others show. */
export function criterionChallenges(facts: Facts, about: CriterionFacts): Result[] {
  const code = facts.change.followsOldRules
    ? oldRefusalOf(facts)
    : reactionsOfCriteria(facts).get(about.criterion.hash) === 'green' && 'hollow';
  if (
    !code ||
    !provingChecks(facts, 'test').some((check) =>
      criteriaToChallenge(facts, check).some((each) => each.about === about),
    )
  )
    return [];
  const probes = recordsOf(facts, 'reach').flatMap(({ record }) => record.probes);
  const kind = probes.length > 0 && !probes.some(({ ran }) => ran) ? 'unreached' : code;
  return [unmet(about, { code: kind, kind })];
}

export interface ChangedOldTest extends Objection {
  test: BrokenTest;
  /** The open criterion that has it among its tests. */
  claimedBy: CriterionFacts | undefined;
}

export function changedOldTests(facts: Facts): ChangedOldTest[] {
  const found = asksFor(facts, 'old-tests') ? recordsOf(facts, 'old-tests') : [];
  const broken = new Map(
    found.flatMap((stored) => (stored.record.broken ?? []).map((test) => [test.key, { stored, test }] as const)),
  );
  const criteria =
    broken.size > 0 ? provingChecks(facts, 'test').flatMap((check) => criteriaInCheck(facts, check)) : [];
  const open = new Set(facts.openCriteria);
  const owners = new Map(
    criteria.flatMap(({ about, keys }) => (open.has(about) ? keys.map((key) => [key, about] as const) : [])),
  );
  return Array.from(broken.values(), ({ stored, test }) => ({
    stored,
    test,
    key: test.key,
    digest: test.digest,
    claimedBy: test.successors.map((key) => owners.get(key)).find(Boolean),
  }));
}

/** A mutant that the tests of one check kill has not survived. */
export function survivingMutants(facts: Facts): (Objection & MutantResult & { line: number })[] {
  const all = recordsOf(facts, 'mutants').flatMap((stored) =>
    (stored.record.mutants ?? []).map((mutant) => ({ ...mutant, line: mutant.row, stored, digest: mutant.key })),
  );
  return [...groupBy(all, ({ key }) => key).values()].flatMap((same) => {
    const survivor = same.find(({ state }) => state === 'survived');
    return survivor &&
      !same.some(({ state, stored }) => state === 'killed' && stored.record.check !== survivor.stored.record.check)
      ? [survivor]
      : [];
  });
}

/** The approvals of a part, an old test, a mutant or a flaky test, by the digest of its content. */
export function approvalsOfEdit(facts: Facts, key: string): readonly Approval[] {
  const own = facts.approvalsOf('edits', ({ keys }, approval) => keys.includes(key) && holdsOnBase(facts, approval));
  // 0.1.0 stored such an approval as that of a promise.
  return own.length > 0 ? own : facts.approvalsOf('promise', ({ changes }) => changes.includes(key));
}

export const OBJECTIONS = {
  'test-changed': 'old-tests-broken',
  'mutant-survived': 'mutants-survived',
  flaky: 'still-flaky',
} as const;

function objecting(facts: Facts, code: keyof typeof OBJECTIONS, found: Objection[]): Result[] {
  const approvalsOf = ({ digest }: Objection) => approvalsOfEdit(facts, digest);
  return [found.filter((each) => approvalsOf(each).length === 0), found.filter((each) => approvalsOf(each).length > 0)]
    .filter((some) => some.length > 0)
    .map((some) =>
      liftedBy(
        facts,
        unmet(undefined, { code, kind: OBJECTIONS[code], found: some }),
        unique(some.flatMap(approvalsOf)),
      ),
    );
}

/** A test that the change deletes is one decision. Where a guard has found that, the finding is what gets approved. */
function brokenTestsInTheWay(facts: Facts): Objection[] {
  const losses = findingsOf(facts).filter((finding) => /^R[18]$/.test(finding.rule) && standsAgainst(facts, finding));
  const files = new Set(losses.map(({ file }) => file));
  const hasFinding = (file: string | undefined): boolean => (file === undefined ? files.size > 0 : files.has(file));
  return changedOldTests(facts).filter(
    ({ claimedBy, test, stored }) => !claimedBy && !(test.isDeleted && hasFinding(stored.details.files?.[test.key])),
  );
}

export const repeatsOf = (facts: Facts): Stored<ChallengeRecord>[] =>
  provingChecks(facts, 'test').flatMap(({ digest }) => challengesOf(facts, 'repeats', digest));

/** A test that was flaky earlier in the change must not fail when it runs again. */
export function flakesAreGone(facts: Facts): Result[] {
  const failed = repeatsOf(facts).flatMap((stored) =>
    stored.record.failed
      .filter((key) => !facts.knownFailures.approvals.has(key))
      .map((key) => ({ stored, key, digest: flakeKeyOf(stored.record, key) })),
  );
  return objecting(facts, 'flaky', [...new Map(failed.map((each) => [each.key, each])).values()]);
}

/** Each challenge that policy names must have run, and every old test that the change breaks must belong to a criterion. */
export function challengesAreMet(facts: Facts): Result[] {
  const names = CHALLENGES.filter((name) => asksFor(facts, name));
  if (names.length === 0) return [];
  const missing = names.filter((name) =>
    checksToChallenge(facts, name).some((check) => currentChallenges(facts, name, check).length === 0),
  );
  const notRun = {
    code: 'check-missing',
    kind: 'challenges-not-run',
    names: missing.length > 0 ? missing : names,
  } as const;
  return [
    missing.length > 0
      ? unmet(undefined, notRun)
      : metBy(
          facts,
          undefined,
          names.flatMap((name) => recordsOf(facts, name)),
          notRun,
        ),
    // Broken tests are judged one by one. Any other challenge refuses by its outcome alone.
    ...names
      .flatMap((name) => recordsOf(facts, name))
      .filter(({ record }) => record.outcome === 'failed' && !record.broken)
      .map((stored) => unmet(undefined, { code: 'check-failed', kind: 'challenge-failed', stored })),
    ...objecting(facts, 'test-changed', brokenTestsInTheWay(facts)),
    ...objecting(facts, 'mutant-survived', asksFor(facts, 'mutants') ? survivingMutants(facts) : []),
  ];
}
