import { idOf } from '../model/record-ids.js';
import { type ApprovalRecord, ofKind, oldestFirst, type Stored, type Subject } from '../model/records.js';
import type { ApprovalView } from '../model/verdict.js';

type Approval = Stored<ApprovalRecord>;
type SubjectOf<T extends Subject['type']> = Extract<Subject, { type: T }>;

/** Rule 10: the approvals on record. Each one that lifts something is remembered, so that the verdict lists it. */
export class Approvals {
  private readonly all: Approval[];
  private readonly used = new Set<Approval>();

  constructor(
    records: readonly Stored[],
    private readonly signers: ReadonlyMap<string, string>,
  ) {
    // One whose reason cannot be shown lifts nothing.
    this.all = ofKind(records, 'approval').filter(({ artifactProblems }) => artifactProblems.length === 0);
  }

  /** The approvals of one type whose subjects match, marked as relied on. */
  useRecords<T extends Subject['type']>(type: T, matches: (subject: SubjectOf<T>) => boolean): Approval[] {
    const found = this.all.filter(
      ({ record: { subject } }) => subject.type === type && matches(subject as SubjectOf<T>),
    );
    for (const approval of found) this.used.add(approval);
    return found;
  }

  /** The same, for their subjects. */
  use<T extends Subject['type']>(type: T, matches: (subject: SubjectOf<T>) => boolean): SubjectOf<T>[] {
    return this.useRecords(type, matches).map(({ record }) => record.subject as SubjectOf<T>);
  }

  reliedOn(): ApprovalView[] {
    return oldestFirst([...this.used]).map((approval) => ({
      id: idOf(approval),
      kind: approval.record.subject.type,
      subject: approval.record.subject.label,
      covers: approval.details.explanation ?? '',
      reason: approval.details.text ?? '',
      by: approval.details.by ?? null,
      signed_by: this.signers.get(approval.name) ?? null,
      created_at: approval.record.at,
      expires: ('expires' in approval.record.subject && approval.record.subject.expires) || null,
    }));
  }
}
