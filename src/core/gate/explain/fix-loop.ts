import { DEFAULT_MAX_ATTEMPTS, type Policy } from '../../model/policy.js';
import { idOf } from '../../model/record-ids.js';
import { oldestFirst, type Stored, type VerificationRecord } from '../../model/records.js';
import type { FixLoop } from '../../model/verdict.js';

const MOST_SHOWN = 20;

export function highestSequence(records: readonly Stored<VerificationRecord>[]): number {
  return records.reduce((most, { record }) => Math.max(most, record.sequence), 0);
}

/** The failed attempts since the last one that passed. */
export function failedInARow(records: readonly Stored<VerificationRecord>[]): Stored<VerificationRecord>[] {
  const lastPass = highestSequence(records.filter(({ record }) => record.passed));
  return oldestFirst(records.filter(({ record }) => record.sequence > lastPass)).sort(
    (a, b) => a.record.sequence - b.record.sequence,
  );
}

export function fixLoopOf(records: readonly Stored<VerificationRecord>[], policy: Policy): FixLoop | null {
  const failed = failedInARow(records);
  const limit = policy.maxAttempts ?? DEFAULT_MAX_ATTEMPTS;
  const history = failed.slice(-MOST_SHOWN).map((attempt) => {
    const { head, codes, at } = attempt.record;
    return {
      id: idOf(attempt),
      commit: head.commit,
      content: head.content,
      codes,
      summary: attempt.details.explanation ?? '',
      created_at: at,
    };
  });
  return failed.length === 0 ? null : { attempts: failed.length, limit, stop: failed.length >= limit, history };
}

export function handOver({ attempts }: FixLoop): string {
  return `stop and hand over to a person, with this verdict and its attempts: verify has failed ${attempts === 1 ? 'once' : `${attempts} times in a row`}`;
}
