import type { Policy } from './policy.js';
import type { FableRecord, Subject } from './records.js';

/** Which list of `signers` must have signed a record before it counts in a change's favour. */
type SignerList = 'runs' | 'approvals' | 'approvals-else-runs' | 'nobody';

interface RecordKind {
  idPrefix: string;
  signedBy: SignerList | Record<Subject['type'], SignerList>;
  /** With a damaged artifact the record either proves nothing, or fails the change because it may hide an objection. */
  whenDamaged: 'proves-nothing' | 'fails-change';
}

/** Every kind of record. Its schema is in store/record-schema.ts and its paths in store/layout.ts. */
export const RECORD_KINDS: Record<FableRecord['kind'], RecordKind> = {
  run: { idPrefix: 'EV', signedBy: 'runs', whenDamaged: 'proves-nothing' },
  guard: { idPrefix: 'GD', signedBy: 'runs', whenDamaged: 'proves-nothing' },
  survey: { idPrefix: 'SV', signedBy: 'runs', whenDamaged: 'proves-nothing' },
  challenge: { idPrefix: 'CH', signedBy: 'runs', whenDamaged: 'proves-nothing' },
  set: { idPrefix: 'ST', signedBy: 'runs', whenDamaged: 'fails-change' },
  approval: {
    idPrefix: 'AP',
    signedBy: {
      // These four take the place of a run, so they must be no easier to get than the run.
      line: 'approvals-else-runs',
      finding: 'approvals-else-runs',
      test: 'approvals-else-runs',
      edits: 'approvals-else-runs',
      attempt: 'approvals',
      policy: 'approvals',
      promise: 'approvals',
      replan: 'approvals',
      review: 'approvals',
      unchanged: 'approvals',
    },
    whenDamaged: 'fails-change',
  },
  review: { idPrefix: 'RV', signedBy: 'approvals', whenDamaged: 'fails-change' },
  // A purge takes a run's proof away.
  purge: { idPrefix: 'PG', signedBy: 'approvals-else-runs', whenDamaged: 'fails-change' },
  plan: { idPrefix: 'PL', signedBy: 'nobody', whenDamaged: 'fails-change' },
  blocker: { idPrefix: 'BL', signedBy: 'nobody', whenDamaged: 'fails-change' },
  resolution: { idPrefix: 'RS', signedBy: 'nobody', whenDamaged: 'fails-change' },
  note: { idPrefix: 'NT', signedBy: 'nobody', whenDamaged: 'fails-change' },
  verification: { idPrefix: 'VF', signedBy: 'nobody', whenDamaged: 'fails-change' },
  withheld: { idPrefix: 'WH', signedBy: 'nobody', whenDamaged: 'fails-change' },
  signature: { idPrefix: 'SG', signedBy: 'nobody', whenDamaged: 'fails-change' },
};

export function signerListOf(record: FableRecord): SignerList {
  const { signedBy } = RECORD_KINDS[record.kind];
  if (typeof signedBy === 'string') return signedBy;
  return record.kind === 'approval' ? signedBy[record.subject.type] : 'approvals-else-runs';
}

/** The keys of which one must have signed a record. With an empty list, no signature is needed. */
export function requiredSigners({ runs, approvals }: Policy['signers'], record: FableRecord): string[] {
  const lists = { runs, approvals, 'approvals-else-runs': approvals.length > 0 ? approvals : runs, nobody: [] };
  return lists[signerListOf(record)];
}
