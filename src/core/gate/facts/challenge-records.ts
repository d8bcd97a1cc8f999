import type { Reaction } from '../../model/challenges.js';
import type { GateInput } from '../../model/evidence.js';
import type { ChallengeRecord, Stored } from '../../model/records.js';
import { ofKind } from '../../model/records.js';
import { groupBy } from '../../util/collections.js';
import { wasNotRunByThisJob } from './runs.js';
/** The challenges of one sort on this content and this base. Like a red run, each holds at any commit. */
export function challengesOf(
  input: GateInput,
  sort: ChallengeRecord['challenge'],
  check?: string,
): Stored<ChallengeRecord>[] {
  const { change, evidence } = input;
  return ofKind(evidence.records, 'challenge').filter(
    (stored) =>
      stored.record.challenge === sort &&
      stored.record.head.content === change.target.content &&
      stored.record.base === change.baseContent &&
      (check ?? stored.record.check) === stored.record.check &&
      !wasNotRunByThisJob(input, stored),
  );
}

/** How the tests of each criterion did without the change's work, by its hash. One check that notices is enough. */
export function reactionsIn(
  records: readonly Stored<ChallengeRecord>[],
  isCurrent = (_subject: string): boolean => true,
): Map<string, Reaction | undefined> {
  const entries = records.flatMap(({ record: { lines = [], check } }) =>
    lines.flatMap((entry) => (isCurrent(entry.subject) ? [{ ...entry, check }] : [])),
  );
  const order = ['green', 'name', undefined, 'red'] as const;
  return new Map(
    Array.from(
      groupBy(entries, ({ hash }) => hash),
      ([hash, own]) => [hash, bestOfChecks(own, order, ({ emptied }) => emptied)],
    ),
  );
}

/** Within one check the worst result counts, so that trying again gains nothing. Of several checks, the best does. */
export function bestOfChecks<T extends { check: string }, V>(
  results: readonly T[],
  worstFirst: readonly V[],
  read: (result: T) => V,
): V | undefined {
  const ranks = Array.from(groupBy(results, ({ check }) => check).values(), (own) =>
    Math.min(...own.map((each) => worstFirst.indexOf(read(each)))),
  );
  return worstFirst[Math.max(-1, ...ranks)];
}

/** For a change that landed under 0.1.0: whether the base's tests executed some of the changed code, and passed on it. */
export function hasOldRefactorProof(input: GateInput): boolean {
  const records = challengesOf(input, 'refactor').map(({ record }) => record);
  return (
    !records.some(({ outcome }) => outcome === 'failed') && records.some(({ probes }) => probes.some(({ ran }) => ran))
  );
}
