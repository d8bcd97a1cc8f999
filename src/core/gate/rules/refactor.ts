import { type ChallengeRecord, isIntact, ofKind, type Stored } from '../../model/records.js';
import { groupBy, unique } from '../../util/collections.js';
import { preferring } from '../facts/approvals.js';
import { type Facts, isTrusted, provingChecks } from '../facts/facts.js';
import { wasNotRunByThisJob } from '../facts/runs.js';
import type { RefactorProblem } from './result.js';

type Challenge = Stored<ChallengeRecord>;

/** The challenges of one sort on this content and this base. Like a red run, each holds at any commit. */
export function challengesOf(facts: Facts, sort: ChallengeRecord['challenge'], check?: string): Challenge[] {
  const { change, evidence } = facts;
  const digests = check ? [check] : provingChecks(facts, 'test').map(({ digest }) => digest);
  return ofKind(evidence.records, 'challenge').filter(
    (stored) =>
      stored.record.challenge === sort &&
      stored.record.head.content === change.target.content &&
      stored.record.base === change.baseContent &&
      digests.includes(stored.record.check) &&
      !wasNotRunByThisJob(facts, stored),
  );
}

/** Whether any changed code ran, and the names of what did not. A file's own code counts only where no function changed. */
export function reachOf(challenges: readonly Challenge[]): { hasRun: boolean; missed: string[] } {
  const probes = challenges.flatMap(({ record, details }) =>
    record.probes
      .filter(({ kind }) => kind !== 'statement')
      .map((probe) => ({
        ...probe,
        isFunction: probe.kind === 'function',
        name: details.messages?.[probe.key] ?? '?',
      })),
  );
  const hasFunctions = probes.some(({ isFunction }) => isFunction);
  return {
    hasRun: probes.some(({ ran, isFunction }) => ran && (isFunction || !hasFunctions)),
    missed: unique(
      [...groupBy(probes, ({ key }) => key).values()].flatMap((same) =>
        same.some(({ ran }) => ran) ? [] : [same[0]?.name ?? '?'],
      ),
    ),
  };
}

/** The records that show the base's own tests to execute the changed code and pass on it, or why there are none. */
export function refactorProof(facts: Facts): Challenge[] | RefactorProblem {
  const refuse = (why: RefactorProblem['why'], challenge?: Challenge): RefactorProblem => ({
    kind: 'not-a-refactor',
    why,
    challenge,
  });
  const byCheck = provingChecks(facts, 'test').map(({ digest }) => challengesOf(facts, 'refactor', digest));
  const failed = byCheck.flat().find(({ record }) => record.outcome === 'failed');
  if (failed) return refuse('old-tests-fail', failed);
  const passes: Challenge[] = [];
  for (const all of byCheck) {
    const passed = all.filter((stored) => stored.record.outcome === 'passed' && isIntact(stored));
    const voided = all.find(({ record }) => record.outcome === 'void');
    if (passed.length === 0) return voided ? refuse('void', voided) : refuse('not-run');
    passes.push(...preferring(passed, (stored) => isTrusted(facts, stored)));
  }
  return reachOf(passes).hasRun ? passes : refuse('nothing-executed', passes[0]);
}
