import { asksFor } from '../../gate/index.js';
import { listSome, plural } from '../../util/phrases.js';
import type { Baseline } from '../baseline.js';
import { commandsFor, wholeCommand } from '../commands.js';
import type { Found, Planning, RunResult } from '../experiment.js';
import { nothingFound } from '../experiment.js';
import { notPassing } from '../outcomes.js';
import type { AlteredCode, PlacedProbe } from './altered.js';
import { probeFindings } from './altered.js';
import type { FoundOfCriteria, Proof } from './proof.js';
import { canAfford, probedRun, runProbed } from './proof.js';

/** A suite runs whole, only to say which other tests execute a function, if it is this quick. */
const QUICK_MS = 5000;

/** Which criterion executes what. Undefined if there is no time to run each one's tests by themselves. */
function* firedByCriterion(proof: Proof, { result }: Baseline): Planning<ReadonlySet<number>[] | undefined> {
  const { suite, criteria, tests } = proof;
  if (!canAfford(suite, criteria.length, result.durationMs)) return undefined;
  const fired: ReadonlySet<number>[] = [];
  for (const [at, own] of tests.entries()) {
    const [command] = commandsFor(suite, own);
    if (command === wholeCommand(suite)) return undefined;
    const alone = yield* runProbed(proof, command, `with probes, for ${criteria[at]?.about.ref}`);
    if (notPassing(suite, alone, own).length > 0) return undefined;
    fired.push(alone.fired);
  }
  return fired;
}

/** Why there is nothing to probe. */
export const nothingProbed = ({ unaltered }: AlteredCode): Found =>
  unaltered.length > 0
    ? nothingFound('unsupported', `git fable cannot see a test execute ${listSome(unaltered)}`)
    : nothingFound('idle', 'the change edits no code that runs');

export const probesFailed = (result: RunResult): Found =>
  nothingFound('void', `with probes in the changed code, the check ${result.explanation}`, result);

/** Finds out which changed functions and statements the criteria's tests execute. */
export function* reach(proof: Proof): Planning<FoundOfCriteria> {
  const { facts, suite, criteria, tests } = proof;
  const probed = proof.probed();
  if (probed.probes.length === 0) return nothingProbed(probed);
  const { baseline, result, hasPassed } = yield* probedRun(proof);
  if (!hasPassed) return probesFailed(result);
  const hasFired = ({ number }: PlacedProbe): boolean => result.fired.has(number);
  const isWhole = baseline.command === wholeCommand(suite);
  const isExact = !isWhole || new Set(tests.flat()).size === suite.tests.length;
  const inDetail = asksFor(facts, 'reach');
  const mayDiffer = inDetail && probed.probes.some((probe) => probe.kind !== 'file' && hasFired(probe));
  const byCriterion = !isExact
    ? undefined
    : criteria.length === 1
      ? [result.fired]
      : mayDiffer
        ? yield* firedByCriterion(proof, baseline)
        : undefined;
  // A plan need not cover every function that its change edits, so only one that no test at all executes is in doubt.
  const hasMissed = probed.probes.some((probe) => probe.kind === 'function' && !hasFired(probe));
  const triesSuite = !isWhole && inDetail && hasMissed && facts.kind === 'planned' && suite.durationMs < QUICK_MS;
  const whole = isWhole
    ? result
    : triesSuite
      ? yield* runProbed(proof, wholeCommand(suite), 'with probes, all tests')
      : undefined;
  const { probes, details } = probeFindings(probed.probes, ({ number }) => ({
    ran: result.fired.has(number),
    by: byCriterion?.flatMap((own, at) => (own.has(number) ? [at] : [])),
    ranInSuite: whole?.tests && whole.fired.has(number),
  }));
  const kind = (['statement', 'function', 'file'] as const).find((each) => probes.some((probe) => probe.kind === each));
  const counted = probes.filter((probe) => probe.kind === kind);
  const explanation = `the ${isExact ? "criteria's " : ''}tests execute ${counted.filter(({ ran }) => ran).length} of ${plural(counted.length, `changed ${kind}`)}`;
  return {
    fields: { outcome: 'passed', probes, isPartial: probed.unaltered.length > 0 },
    details: { ...details, explanation },
  };
}
