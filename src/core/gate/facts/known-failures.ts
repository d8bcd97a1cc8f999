import type { DiffSummary, GateInput } from '../../model/evidence.js';
import { ofKind } from '../../model/records.js';
import type { Approval, ApprovalFinder } from './approvals.js';

/** The tests that approvals have set aside, by their keys. */
export interface KnownFailures {
  /** All that have not expired. None of these tests proves a criterion. */
  approvals: ReadonlyMap<string, readonly Approval[]>;
  /** Whether one of them may fail here: the change did not edit it, and it fails at the base too or has passed here. */
  mayFail(key: string): boolean;
}

export function knownFailuresOf(
  { evidence, options }: GateInput,
  approvalsOf: ApprovalFinder,
  summary: DiffSummary | undefined,
): KnownFailures {
  const keys = ofKind(evidence.records, 'approval').flatMap(({ record: { subject } }) =>
    subject.type === 'test' ? [subject.key] : [],
  );
  const entries = keys.map(
    (key) => [key, approvalsOf('test', (subject) => subject.key === key && options.now <= subject.expires)] as const,
  );
  const approvals = new Map(entries.filter(([, some]) => some.length > 0));
  const isOld = (key: string): boolean =>
    summary?.failures.some((failure) => failure.key === key && (failure.atBase || failure.passedHere)) ?? false;
  return { approvals, mayFail: (key) => approvals.has(key) && isOld(key) };
}
