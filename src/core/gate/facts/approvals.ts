import { signersOf } from '../../model/change.js';
import type { GateInput } from '../../model/evidence.js';
import { requiredSigners } from '../../model/record-kinds.js';
import { type ApprovalRecord, isIntact, ofKind, type Stored, type Subject } from '../../model/records.js';
import { groupBy } from '../../util/collections.js';

export type Approval = Stored<ApprovalRecord>;
type SubjectOf<T extends Subject['type']> = Extract<Subject, { type: T }>;
type ApprovalOf<T extends Subject['type']> = Approval & { record: { subject: SubjectOf<T> } };

/** Whether a record has the signature that policy requires for it, if it requires one. */
export function isSigned({ change, evidence }: GateInput, { name, record }: Stored): boolean {
  return evidence.signers.has(name) || requiredSigners(signersOf(change.policies), record).length === 0;
}

/** The records that pass a test or, if none does, all of them. An unsigned record matters only for lack of a signed one. */
export function preferring<T>(records: readonly T[], isBetter: (record: T) => boolean): readonly T[] {
  const better = records.length < 2 ? records : records.filter(isBetter);
  return better.length > 0 ? better : records;
}

/** Finds the approvals of a subject: the signed ones or, if there are none, the unsigned ones. */
export type ApprovalFinder = <T extends Subject['type']>(
  type: T,
  matches: (subject: SubjectOf<T>, approval: Approval) => boolean,
) => readonly ApprovalOf<T>[];

export function approvalFinder(input: GateInput): ApprovalFinder {
  // An approval whose reason cannot be shown lifts nothing.
  const intact = ofKind(input.evidence.records, 'approval').filter(isIntact);
  const byType = groupBy(intact, ({ record }) => record.subject.type);
  return <T extends Subject['type']>(type: T, matches: (subject: SubjectOf<T>, approval: Approval) => boolean) => {
    const found = ((byType.get(type) ?? []) as ApprovalOf<T>[]).filter((approval) =>
      matches(approval.record.subject, approval),
    );
    return preferring(found, (approval) => isSigned(input, approval));
  };
}

/** Whether an approval was made on this base, or on an earlier one and has not been used up since. */
export function holdsOnBase({ change, evidence }: GateInput, { name, record: { subject } }: Approval): boolean {
  return ('base' in subject && subject.base === change.baseContent) || evidence.carriedApprovals?.has(name) === true;
}
