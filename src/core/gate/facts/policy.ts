import type { GateInput } from '../../model/evidence.js';
import type { Policy } from '../../model/policy.js';
import { type Approval, approvalFinder, isSigned } from './approvals.js';
import { type PolicyChange, policyChangeOf, policyInForce } from './policy-change.js';

export interface EffectivePolicy {
  policy: Policy;
  /** What the change does to policy, if anything. */
  edit: PolicyChange | undefined;
  /** The approvals of that edit. With one, `policy` includes the edit. */
  editApprovals: readonly Approval[];
}

/** The base branch's policy, with those edits of the change that are free or approved. */
export function effectivePolicy(input: GateInput, approvalsOf = approvalFinder(input)): EffectivePolicy {
  const { policies } = input.change;
  const edit = policyChangeOf(policies);
  // An unsigned approval is applied only to a change that fails for it anyway, to show what else is missing.
  const editApprovals = approvalsOf('policy', (subject) => subject.change === edit?.digest).filter(
    (approval) => edit?.restricted.length || isSigned(input, approval),
  );
  return { policy: policyInForce(policies, editApprovals.length > 0), edit, editApprovals };
}

/** The policy for a command that gives no verdict, and so cannot say that an approval still needs a signature. */
export function signedPolicy(input: GateInput): Policy {
  const records = input.evidence.records.filter((stored) => isSigned(input, stored));
  return effectivePolicy({ ...input, evidence: { ...input.evidence, records } }).policy;
}
