import { RECORD_KINDS } from '../../model/record-kinds.js';
import { type Damage, isIntact, type Stored } from '../../model/records.js';
import type { CriterionFacts } from '../facts/criteria.js';
import type { Facts } from '../facts/facts.js';
import { applied, liftedBy, type Problem, type Result, unmet } from './result.js';

/** Rule 6: a damaged record may be hiding a failure or a blocker, so it fails the change until it is restored or approved. */
function unlessExcused(facts: Facts, about: CriterionFacts | undefined, name: string, problem: Problem): Result {
  return liftedBy(facts, unmet(about, problem), facts.runs.excuses.get(name) ?? []);
}

function damageResult(facts: Facts, about: CriterionFacts | undefined, damage: Damage): Result {
  return unlessExcused(facts, about, damage.name, { code: 'tampered', kind: 'damaged-record', damage });
}

export function criterionDamage(facts: Facts, about: CriterionFacts): Result[] {
  return facts.evidence.damage
    .filter(({ lineHashes }) => lineHashes.includes(about.criterion.hash))
    .map((damage) => damageResult(facts, about, damage));
}

/** The damage that belongs to no open criterion. */
export function recordsAreIntact(facts: Facts): Result[] {
  const { damage, records } = facts.evidence;
  const open = new Set(damage.length > 0 ? facts.openCriteria.map(({ criterion }) => criterion.hash) : []);
  const failsChange = (stored: Stored): boolean =>
    !isIntact(stored) && !stored.purged && RECORD_KINDS[stored.record.kind].whenDamaged === 'fails-change';
  return [
    applied(facts, [...facts.runs.excuses.values()].flat()),
    ...damage
      .filter(({ lineHashes }) => !lineHashes.some((hash) => open.has(hash)))
      .map((item) => damageResult(facts, undefined, item)),
    ...records
      .filter(failsChange)
      .map((stored) =>
        unlessExcused(facts, undefined, stored.name, { code: 'tampered', kind: 'damaged-artifact', stored }),
      ),
  ];
}
