import type { Policies } from '../model/change.js';
import type { Policy } from '../model/policy.js';
import type { Stored } from '../model/records.js';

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
  if (record.kind === 'run') return runs;
  // A waiver stands in for a run, and a purge takes one away: neither may be easier to come by than the run.
  const outweighsRuns = record.kind === 'purge' || (record.kind === 'approval' && record.subject.type === 'line');
  if (outweighsRuns) return approvals.length > 0 ? approvals : runs;
  return record.kind === 'approval' ? approvals : [];
}
