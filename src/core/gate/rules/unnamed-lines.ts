import { tokensIn } from '../../test-reports/tokens.js';
import { isPresent, unique } from '../../util/collections.js';
import { type Facts, provingChecks } from '../facts/facts.js';
import type { LineFacts } from '../facts/lines.js';
import { passOfCheck } from './checks.js';
import { testFailures } from './failures.js';
import { proveByTests } from './named-tests.js';
import { refactorProof } from './refactor.js';
import { isUnmet, metBy, type Result, unmet } from './result.js';

/** The open `test` lines of plans, whose checks have run and have no test that names them. */
export function unnamedLines(facts: Facts): LineFacts[] {
  if (facts.kind !== 'planned' || facts.change.borrowed) return [];
  return facts.openLines.filter((about) => about.line.types.includes('test') && isUnnamed(proveByTests(facts, about)));
}

function isUnnamed(results: readonly Result[] | undefined): boolean {
  return results?.some(({ problem }) => problem?.kind === 'no-test-ran' && problem.code === 'unmapped') ?? false;
}

/** With a second `test` line, nothing says which test is whose. */
export function inferredTests(facts: Facts): LineFacts[] {
  const rivals = facts.openLines.filter(({ line }) => line.types.includes('test') && !line.unchanged);
  // A test that carries an id was written for another line.
  const isFree = ({ line }: LineFacts): boolean => line.test?.origin === 'new' && tokensIn(line.text).length === 0;
  return rivals.length === 1 ? facts.testLines.filter(isFree) : [];
}

function byInference(facts: Facts, about: LineFacts): Result[] | undefined {
  const own = inferredTests(facts);
  const results = own.flatMap((test) => [...testFailures(facts, test), ...(proveByTests(facts, test) ?? [])]);
  if (results.length === 0) return undefined;
  const proof = { tests: own.map(({ line }) => line.text), by: 'inference' } as const;
  const otherwise = { code: 'missing', kind: 'no-pass', type: 'test', damaged: undefined } as const;
  return [
    ...results.map((result) => ({ ...result, line: about, proof: result.proof && { ...proof, tests: [] } })),
    metBy(facts, about, facts.surveyRecords, otherwise, results.some(isUnmet) ? {} : { proof }),
  ];
}

function asRefactor(facts: Facts, about: LineFacts): Result[] | undefined {
  const passes = provingChecks(facts, 'test').map((check) => passOfCheck(facts, check));
  if (!facts.survey || !passes.every(isPresent)) return undefined;
  const proof = facts.survey.behaviour.length === 0 ? [] : refactorProof(facts);
  if (!Array.isArray(proof)) return [unmet(about, { code: 'unmapped', ...proof }, { needs: 'test' })];
  const otherwise = { code: 'missing', kind: 'no-pass', type: 'test', damaged: undefined } as const;
  const extras = {
    needs: 'test',
    runs: unique(passes),
    proof: { tests: [], by: 'refactor' },
  } satisfies Partial<Result>;
  return [metBy(facts, about, [...passes, ...proof, ...facts.surveyRecords], otherwise, extras)];
}

/** A line's results by its named tests or, if it has none, by what may stand in for them. */
export function proveByAnyTests(facts: Facts, about: LineFacts): Result[] | undefined {
  const named = proveByTests(facts, about);
  if (facts.change.borrowed || about.line.test || !isUnnamed(named)) return named;
  return (about.line.unchanged ? asRefactor(facts, about) : byInference(facts, about)) ?? named;
}
