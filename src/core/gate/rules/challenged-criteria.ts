import type { ChallengeName } from '../../model/challenges.js';
import { allowsKind } from '../../model/change-kinds.js';
import { isExaminable, isNewFunction } from '../../model/parts.js';
import { type ChallengeRecord, isIntact, type Stored } from '../../model/records.js';
import type { Criterion } from '../../model/verdict.js';
import { memoised, unique, weaklyMemoised } from '../../util/collections.js';
import { digestOf } from '../../util/digest.js';
import { preferring } from '../facts/approvals.js';
import { challengesOf, reactionsIn } from '../facts/challenge-records.js';
import type { CriterionFacts } from '../facts/criteria.js';
import { type CheckFacts, type Facts, isTrusted, provingChecks } from '../facts/facts.js';
import { hasPassed } from '../facts/runs.js';
import { resultsOfCheck } from './named-tests.js';
import { isUnmet, showsRed } from './result.js';
import { inferredTests, proveByAnyTests } from './unnamed-criteria.js';

/** An open criterion or a red test of the change, with its passing tests in one check. */
export interface CriterionInCheck {
  about: CriterionFacts;
  keys: string[];
  /** Those of them that did not pass at the base. */
  redKeys: string[];
  /** What a challenge's record calls this criterion with these tests. */
  subject: string;
  /** Undefined unless it is red before and green now. */
  red: Criterion['red'] | undefined;
}

function findCriteria(facts: Facts, check: CheckFacts): CriterionInCheck[] {
  const inCheck = (about: CriterionFacts): CriterionInCheck[] => {
    const results = (about.criterion.types.includes('test') && proveByAnyTests(facts, about)) || [];
    const owners = results.some(({ proof }) => proof?.by === 'inference') ? inferredTests(facts) : [about];
    const keys = unique(
      owners.flatMap((owner) => resultsOfCheck(facts, owner, check)).flatMap(({ tests }) => tests.passed),
    ).sort();
    const reds = results.some(isUnmet) ? [] : results.filter(showsRed).map(({ red }) => red);
    const red = reds.includes('assertion') ? 'assertion' : reds[0];
    const passedBefore = new Set(
      owners.flatMap(({ baseMentions }) => baseMentions.flatMap(({ entry }) => entry.tests?.passed ?? [])),
    );
    const redKeys = keys.filter((key) => !passedBefore.has(key));
    return keys.length > 0 ? [{ about, keys, redKeys, subject: digestOf([about.criterion.hash, keys]), red }] : [];
  };
  const open = facts.openCriteria.flatMap(inCheck);
  const taken = new Set(open.flatMap(({ keys }) => keys));
  // A challenge of 0.1.0 is about the open criteria alone.
  const others = facts.change.followsOldRules ? [] : facts.testCriteria.flatMap(inCheck);
  return [...open, ...others.filter(({ keys }) => !keys.every((key) => taken.has(key)))];
}

const finderFor = weaklyMemoised((facts: Facts) => memoised((check: CheckFacts) => findCriteria(facts, check)));

export const criteriaInCheck = (facts: Facts, check: CheckFacts): CriterionInCheck[] => finderFor(facts)(check);

/** The criteria whose proof a challenge of this check can doubt. */
export const criteriaToChallenge = (facts: Facts, check: CheckFacts): CriterionInCheck[] =>
  criteriaInCheck(facts, check).filter(({ red }) => red);

/** Whether the author says that the change leaves the behaviour as it was. */
export function claimsRefactor(facts: Facts, summary = facts.summary): boolean {
  const { policy, openCriteria } = facts;
  return (
    (summary?.claimsRefactor === true && allowsKind(policy, 'refactor')) ||
    openCriteria.some(({ criterion }) => criterion.unchanged)
  );
}

/** The test checks in which a challenge has something to try. */
export function checksToChallenge(facts: Facts, name: ChallengeName): CheckFacts[] {
  const { kind, change, summary } = facts;
  const isOfProof = kind === 'planned' || kind === 'tested';
  if (!kind || kind === 'revert' || kind === 'maintenance' || change.borrowed || change.baseContent === undefined)
    return [];
  if (change.followsOldRules && !isOfProof) return [];
  const parts = summary?.parts?.filter(isExaminable) ?? [];
  // A change that landed under 0.1.0 was never compared.
  if (
    name === 'compare' &&
    (change.followsOldRules || !parts.some((part) => part.isCode && part.change === 'edited' && part.kind !== 'file'))
  )
    return [];
  const isOfParts =
    name === 'old-tests' ||
    name === 'compare' ||
    ((name === 'reach' || name === 'mutants') && parts.some(({ isCode }) => isCode)) ||
    (name === 'hollow' && parts.some(isNewFunction));
  return provingChecks(facts, 'test').filter(
    (check) => check.results.some(hasPassed) && (isOfParts || criteriaToChallenge(facts, check).length > 0),
  );
}

/** The records of a challenge that have tried these very criteria and tests. Signed ones come first, then ones with a result. */
export function currentChallenges(
  facts: Facts,
  name: ChallengeName,
  check: CheckFacts,
): readonly Stored<ChallengeRecord>[] {
  const isOfParts = (name === 'reach' || name === 'hollow') && !facts.change.followsOldRules;
  const all = challengesOf(facts, name, check.digest).filter(
    (stored) => isIntact(stored) && (!isOfParts || stored.record.parts),
  );
  const wanted = name === 'old-tests' || all.length === 0 ? [] : criteriaToChallenge(facts, check);
  const current = all.filter(({ record: { lines = [] } }) => {
    const subjects = new Set(lines.map(({ subject }) => subject));
    return wanted.every(({ subject }) => subjects.has(subject)) && (isOfParts || subjects.size === wanted.length);
  });
  return preferring(
    preferring(current, (stored) => isTrusted(facts, stored)),
    ({ record }) => record.outcome !== 'void',
  );
}

/** A refactor is only as good as the base's tests, so its claim asks for them whatever policy says. */
export const asksFor = (facts: Facts, name: ChallengeName, summary = facts.summary): boolean =>
  facts.policy.challenges.includes(name) ||
  (name === 'old-tests' && !facts.change.followsOldRules && claimsRefactor(facts, summary));

export const recordsOf = (facts: Facts, name: ChallengeName): Stored<ChallengeRecord>[] =>
  checksToChallenge(facts, name).flatMap((check) => currentChallenges(facts, name, check));

/** By a criterion's hash: how the tests that it has now did without the change's work. */
export const reactionsOfCriteria = weaklyMemoised((facts: Facts) => {
  const subjects = new Set(
    provingChecks(facts, 'test').flatMap((check) => criteriaToChallenge(facts, check).map(({ subject }) => subject)),
  );
  return reactionsIn(asksFor(facts, 'hollow') ? recordsOf(facts, 'hollow') : [], (subject) => subjects.has(subject));
});
