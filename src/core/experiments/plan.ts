// Which experiments a change needs, in their order. Each stage reads the records that the one before it made.

import {
  asksFor,
  checksToChallenge,
  currentChallenges,
  redWork,
  unnamedCriteria,
  unplannedKindOf,
} from '../gate/index.js';
import type { BrokenTest, ChallengeName } from '../model/challenges.js';
import { CHALLENGES } from '../model/challenges.js';
import { keysAtStake } from '../model/parts.js';
import type { ChallengeRecord, Stored } from '../model/records.js';
import { criterionRef, isIntact } from '../model/records.js';
import { keyOf } from '../test-reports/keys.js';
import { groupBy, once } from '../util/collections.js';
import { brokenSetUp } from './broken-set-up.js';
import { hollow } from './challenges/hollow.js';
import { mutants } from './challenges/mutants.js';
import { oldTests } from './challenges/old-tests.js';
import type { FoundOfCriteria, Proof } from './challenges/proof.js';
import { proofOf, withCriteria } from './challenges/proof.js';
import { reach } from './challenges/reach.js';
import { compare } from './compare/compare.js';
import type { Planning, Situation, Suite } from './experiment.js';
import { flakes } from './flakes.js';
import { oldFailures } from './old-failures.js';
import { ownTests } from './own-tests.js';
import { recordedTallies, redBefore } from './red-before.js';

type ChallengePlans = Partial<Record<ChallengeName, (proof: Proof, situation: Situation) => Planning<FoundOfCriteria>>>;

const hasPassed = ({ run: { record, knownFailures } }: Suite): boolean =>
  record.outcome === 'passed' || knownFailures.length > 0;

/** Whether some records make another run needless. One that showed nothing is tried again. */
const isSettled = ({ isRerun }: Situation, records: readonly Stored<ChallengeRecord>[]): boolean =>
  !isRerun && records.some((stored) => isIntact(stored) && stored.record.outcome !== 'void');

/** Whether a check has passed depends on these, so they are recorded first. */
function* knownFailures(situation: Situation): Planning {
  const failures = yield* oldFailures(situation);
  if (failures.length > 0)
    yield { kind: 'summary', summary: { ...situation.summary, explanation: undefined, failures } };
}

/** The keys of the tests that old ones have become, where the new code breaks those. */
function* brokenOldTests(situation: Situation): Planning<Set<string>> {
  const { facts, suites } = situation;
  const broken: BrokenTest[] = [];
  for (const suite of asksFor(facts, 'old-tests', situation.summary) ? suites.filter(hasPassed) : []) {
    const records = currentChallenges(facts, 'old-tests', suite.check);
    const found = suite.mayRun && !isSettled(situation, records) ? yield* oldTests(suite) : undefined;
    if (found) yield { kind: 'challenge', check: suite.check, name: 'old-tests', ...found };
    broken.push(...[found?.fields, ...records.map(({ record }) => record)].flatMap((each) => each?.broken ?? []));
  }
  return new Set(broken.flatMap(({ successors }) => successors));
}

function* redOfPlans({ facts, suites, isRerun }: Situation): Planning {
  for (const suite of suites.filter(({ mayRun }) => mayRun)) {
    const passing = groupBy(suite.tests, (test) => (test.status === 'passed' ? keyOf(test) : undefined));
    const wanted = redWork(facts, suite.check).map(({ about, keys }) => ({
      ref: criterionRef(about.criterion),
      mapping: about.mappingDigest,
      tests: keys.flatMap((key) => passing.get(key) ?? []),
    }));
    const recorded = isRerun ? undefined : recordedTallies(facts, suite, wanted);
    const open = wanted.filter((each) => each.tests.length > 0 && !recorded?.has(each));
    if (open.length > 0) yield* redBefore(suite, open);
  }
}

/** Red before, for the criteria of plans and for the change's own tests. It ends with what the diff and those runs show. */
function* proof(situation: Situation): Planning {
  const { facts, summary } = situation;
  const isPlanned = facts.kind === 'planned';
  const kind = isPlanned ? undefined : unplannedKindOf(facts.policy, summary, true);
  const editsBehaviour = summary.behaviour.length > 0 && (isPlanned || (kind !== undefined && kind !== 'revert'));
  yield* redOfPlans(situation);
  const fixed = isPlanned || editsBehaviour ? yield* brokenOldTests(situation) : new Set<string>();
  const lacksTest = unnamedCriteria(facts).some(({ criterion }) => !criterion.unchanged);
  const own =
    lacksTest || (editsBehaviour && summary.hasTestEdits && (!isPlanned || keysAtStake(summary.parts).length > 0))
      ? yield* ownTests(situation, isPlanned ? new Set() : fixed, !lacksTest)
      : undefined;
  const explanation = [own?.explanation, !own?.criteria.length && summary.explanation].filter(Boolean).join(', and ');
  yield {
    kind: 'summary',
    summary: { ...summary, criteria: own?.criteria ?? [], explanation: explanation || undefined },
  };
}

/** The stage of some challenges of a proof. To add one, name it in `CHALLENGES` and list its plan in `STAGES`. */
function challenges(plans: ChallengePlans): (situation: Situation) => Planning {
  return function* (situation) {
    const { facts, suites, triesMutants } = situation;
    for (const suite of suites.filter((each) => each.mayRun && hasPassed(each))) {
      const [{ check }, challenged] = [suite, once(() => proofOf(facts, suite))];
      for (const name of CHALLENGES) {
        const plan = asksFor(facts, name) || (name === 'mutants' && triesMutants) ? plans[name] : undefined;
        if (
          plan &&
          checksToChallenge(facts, name).includes(check) &&
          !isSettled(situation, currentChallenges(facts, name, check))
        )
          yield { kind: 'challenge', check, name, ...withCriteria(challenged(), yield* plan(challenged(), situation)) };
      }
    }
  };
}

export const STAGES: readonly ((situation: Situation) => Planning)[] = [
  brokenSetUp,
  knownFailures,
  flakes,
  proof,
  challenges({ reach }),
  challenges({ hollow }),
  // It needs to know which parts are proven.
  challenges({ compare }),
  challenges({ mutants }),
];
