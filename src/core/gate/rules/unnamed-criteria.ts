import { tokensIn } from '../../test-reports/tokens.js';
import { isPresent, unique } from '../../util/collections.js';
import { hasOldRefactorProof } from '../facts/challenge-records.js';
import type { CriterionFacts } from '../facts/criteria.js';
import { type Facts, provingChecks } from '../facts/facts.js';
import { passOfCheck } from './checks.js';
import { testFailures } from './failures.js';
import { proveByTests } from './named-tests.js';
import { isUnmet, metBy, type Result } from './result.js';

/** The open `test` criteria of plans, whose checks have run and have no test that names them. */
export function unnamedCriteria(facts: Facts): CriterionFacts[] {
  if (facts.kind !== 'planned' || facts.change.borrowed) return [];
  return facts.openCriteria.filter(
    (about) => about.criterion.types.includes('test') && isUnnamed(proveByTests(facts, about)),
  );
}

function isUnnamed(results: readonly Result[] | undefined): boolean {
  return results?.some(({ problem }) => problem?.kind === 'no-test-ran' && problem.code === 'unmapped') ?? false;
}

/** With a second `test` criterion, nothing says which test is whose. */
export function inferredTests(facts: Facts): CriterionFacts[] {
  const rivals = facts.openCriteria.filter(({ criterion }) => criterion.types.includes('test') && !criterion.unchanged);
  // A test that carries an id was written for another criterion.
  const isFree = ({ criterion }: CriterionFacts): boolean =>
    criterion.test?.origin === 'new' && tokensIn(criterion.text).length === 0;
  return rivals.length === 1 ? facts.testCriteria.filter(isFree) : [];
}

function byInference(facts: Facts, about: CriterionFacts): Result[] | undefined {
  const own = inferredTests(facts);
  const results = own.flatMap((test) => [...testFailures(facts, test), ...(proveByTests(facts, test) ?? [])]);
  if (results.length === 0) return undefined;
  const proof = { tests: own.map(({ criterion }) => criterion.text), by: 'inference' } as const;
  const otherwise = { code: 'missing', kind: 'no-pass', type: 'test', damaged: undefined } as const;
  return [
    ...results.map((result) => ({ ...result, line: about, proof: result.proof && { ...proof, tests: [] } })),
    metBy(facts, about, facts.summaryRecords, otherwise, results.some(isUnmet) ? {} : { proof }),
  ];
}

/** That behaviour is unchanged is a claim, which the states of the parts and the base's tests put to the test. */
function asRefactor(facts: Facts, about: CriterionFacts): Result[] | undefined {
  const passes = provingChecks(facts, 'test').map((check) => passOfCheck(facts, check));
  if (!facts.summary || !passes.every(isPresent)) return undefined;
  if (facts.change.followsOldRules && facts.summary.behaviour.length > 0 && !hasOldRefactorProof(facts))
    return undefined;
  const otherwise = { code: 'missing', kind: 'no-pass', type: 'test', damaged: undefined } as const;
  const extras = {
    needs: 'test',
    runs: unique(passes),
    proof: { tests: [], by: 'refactor' },
  } satisfies Partial<Result>;
  return [metBy(facts, about, [...passes, ...facts.summaryRecords], otherwise, extras)];
}

/** A criterion's results by its named tests or, if it has none, by what may stand in for them. */
export function proveByAnyTests(facts: Facts, about: CriterionFacts): Result[] | undefined {
  const named = proveByTests(facts, about);
  if (facts.change.borrowed || about.criterion.test || !isUnnamed(named)) return named;
  return (about.criterion.unchanged ? asRefactor(facts, about) : byInference(facts, about)) ?? named;
}
