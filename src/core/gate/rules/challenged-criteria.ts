import type { ChallengeName } from '../../model/challenges.js';
import { type ChallengeRecord, isIntact, type Stored } from '../../model/records.js';
import type { Criterion } from '../../model/verdict.js';
import { memoised, unique, weaklyMemoised } from '../../util/collections.js';
import { digestOf } from '../../util/digest.js';
import { preferring } from '../facts/approvals.js';
import type { CriterionFacts } from '../facts/criteria.js';
import { type CheckFacts, type Facts, isTrusted, provingChecks } from '../facts/facts.js';
import { hasPassed } from '../facts/runs.js';
import { resultsOfCheck } from './named-tests.js';
import { challengesOf } from './refactor.js';
import { isUnmet, showsRed } from './result.js';
import { inferredTests, proveByAnyTests } from './unnamed-criteria.js';

/** An open criterion, with its passing tests in one check. */
export interface CriterionInCheck {
  about: CriterionFacts;
  keys: string[];
  /** What a challenge's record calls this criterion with these tests. */
  subject: string;
  /** Undefined unless it is red before and green now. */
  red: Criterion['red'] | undefined;
}

function findCriteria(facts: Facts, check: CheckFacts): CriterionInCheck[] {
  return facts.openCriteria.flatMap((about) => {
    const results = (about.criterion.types.includes('test') && proveByAnyTests(facts, about)) || [];
    const owners = results.some(({ proof }) => proof?.by === 'inference') ? inferredTests(facts) : [about];
    const keys = unique(
      owners.flatMap((owner) => resultsOfCheck(facts, owner, check)).flatMap(({ tests }) => tests.passed),
    ).sort();
    const reds = results.some(isUnmet) ? [] : results.filter(showsRed).map(({ red }) => red);
    const red = reds.includes('assertion') ? 'assertion' : reds[0];
    return keys.length > 0 ? [{ about, keys, subject: digestOf([about.criterion.hash, keys]), red }] : [];
  });
}

const finderFor = weaklyMemoised((facts: Facts) => memoised((check: CheckFacts) => findCriteria(facts, check)));

export const criteriaInCheck = (facts: Facts, check: CheckFacts): CriterionInCheck[] => finderFor(facts)(check);

/** The criteria whose proof a challenge of this check can doubt. */
export const criteriaToChallenge = (facts: Facts, check: CheckFacts): CriterionInCheck[] =>
  criteriaInCheck(facts, check).filter(({ red }) => red);

/** The test checks that have a proof to challenge. A revert, a refactor and maintenance have rules of their own. */
export function checksToChallenge(facts: Facts, name: ChallengeName): CheckFacts[] {
  const { kind, change } = facts;
  if ((kind !== 'planned' && kind !== 'tested') || change.borrowed || change.baseContent === undefined) return [];
  return provingChecks(facts, 'test').filter(
    (check) => check.results.some(hasPassed) && (name === 'old-tests' || criteriaToChallenge(facts, check).length > 0),
  );
}

/** The records of a challenge that are about these very criteria and tests. Signed ones come first, then ones with a result. */
export function currentChallenges(
  facts: Facts,
  name: ChallengeName,
  check: CheckFacts,
): readonly Stored<ChallengeRecord>[] {
  const all = challengesOf(facts, name, check.digest).filter(isIntact);
  const subjectsOf = (criteria: readonly { subject: string }[] = []): string =>
    criteria
      .map(({ subject }) => subject)
      .sort()
      .join();
  const wanted = name === 'old-tests' || all.length === 0 ? '' : subjectsOf(criteriaToChallenge(facts, check));
  const current = all.filter(({ record }) => subjectsOf(record.lines) === wanted);
  return preferring(
    preferring(current, (stored) => isTrusted(facts, stored)),
    ({ record }) => record.outcome !== 'void',
  );
}

export const asksFor = ({ policy }: Facts, name: ChallengeName): boolean => policy.challenges.includes(name);
