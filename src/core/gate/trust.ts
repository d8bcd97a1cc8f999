import type { Policies } from '../model/change.js';
import type { Policy } from '../model/policy.js';
import type { FableRecord, Stored } from '../model/records.js';

/** The records that can count in a change's favour. */
export const SIGNED_KINDS: readonly FableRecord['kind'][] = ['run', 'guard', 'set', 'approval', 'review', 'purge'];

/** Signers come from the base branch alone: not even an approved change is judged by its own. */
export function signersOf({ trusted }: Policies): Policy['signers'] {
  return trusted.signers;
}

export function namesSigners(policies: Policies): boolean {
  const { runs, approvals } = signersOf(policies);
  return runs.length + approvals.length > 0;
}

/** Who must have signed a record for it to count in a line's favour. Nobody, where the list is empty. */
export function requiredSigners({ runs, approvals }: Policy['signers'], { record }: Pick<Stored, 'record'>): string[] {
  if (record.kind === 'run' || record.kind === 'guard' || record.kind === 'set') return runs;
  // A waiver stands in for a run, and a purge takes one away: neither may be easier to come by than the run.
  const outweighsRuns =
    record.kind === 'purge' || (record.kind === 'approval' && ['line', 'finding'].includes(record.subject.type));
  if (outweighsRuns) return approvals.length > 0 ? approvals : runs;
  return record.kind === 'approval' || record.kind === 'review' ? approvals : [];
}
