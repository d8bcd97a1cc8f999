import { VERIFY } from '../model/next-step.js';
import type { Reason, Verdict } from '../model/verdict.js';
import { reason } from './reason.js';

const SIGNED_VERIFY = `push, and let a trusted signer such as CI run: ${VERIFY}`;

const keyOf = ({ code, scenario }: Reason): string => `${code} ${scenario}`;

/**
 * Merges the verdict from trusted records alone with the one that takes every record on trust.
 * What only the first holds against the change is there for want of a signature, and says so.
 */
export function withUntrusted(strict: Verdict, lenient: Verdict): Verdict {
  const real = new Set(lenient.reasons.map(keyOf));
  const hasRealReason = new Set(lenient.reasons.map(({ scenario }) => scenario));
  const lenientLines = new Map(lenient.criteria.map((criterion) => [criterion.ref, criterion]));
  const unsigned = lenient.approvals
    .filter(({ id }) => !strict.approvals.some((approval) => approval.id === id))
    .map(({ id }) => id);
  const signCommand = (ids: readonly string[]): string => `have a trusted signer run: git fable sign ${ids.join(' ')}`;
  const awaiting = (item: Reason): Reason => ({ ...item, awaits_signer: true });
  const awaited: Reason[] = [];

  const criteria = strict.criteria.map((criterion) => {
    const other = lenientLines.get(criterion.ref);
    if (criterion.state === 'verified' || (other && other.state !== 'verified')) return other ?? criterion;
    const own = strict.reasons.filter(
      ({ scenario, code }) => scenario === criterion.ref && code !== 'scenario-removed',
    );
    const ids = [...(other?.evidence ?? []), ...(other?.before ?? [])].filter((id) => !criterion.evidence.includes(id));
    const needsApproval = own.filter(({ code }) => code === 'untrusted');
    const message = `${criterion.ref}: no signer that policy trusts has signed ${[...ids, ...unsigned].join(', ') || 'what it rests on'}`;
    const next = ids.length > 0 ? SIGNED_VERIFY : signCommand(unsigned);
    awaited.push(
      ...needsApproval,
      ...(own.length > needsApproval.length ? [reason('untrusted', message, next, criterion.ref)] : []),
    );
    return { ...criterion, state: 'untrusted' as const };
  });

  const refs = new Set(strict.criteria.map(({ ref }) => ref));
  const ofChange = strict.reasons.filter(
    (item) => !real.has(keyOf(item)) && (item.code === 'scenario-removed' || !refs.has(item.scenario ?? '')),
  );
  // What `verify` would supply lacks a signed run. Anything else lacks a signed approval.
  const lacksRun = ({ code, next }: Reason): boolean =>
    code === 'check-missing' || (code === 'guard' && next === VERIFY);
  const ofApprovals = ofChange.filter((item) => !lacksRun(item));
  for (const item of ofApprovals)
    awaited.push({ ...item, next: unsigned.length > 0 ? signCommand(unsigned) : item.next });
  if (ofChange.some(lacksRun) && !hasRealReason.has(null)) {
    const unsignedOf = (kind: string, views: readonly { name: string; state: string }[]): string[] =>
      views.filter(({ state }) => state === 'missing').map(({ name }) => `the ${kind} ${name}`);
    const names = [...unsignedOf('check', strict.checks), ...unsignedOf('guard', strict.guards)];
    awaited.push(
      reason('untrusted', `No signer that policy trusts has signed a pass of ${names.join(', ')}`, SIGNED_VERIFY),
    );
  }
  if (unsigned.length > 0 && ofApprovals.length > 0) {
    awaited.push(
      reason(
        'untrusted',
        `No signer that policy trusts has signed the approval ${unsigned.join(', ')}`,
        signCommand(unsigned),
      ),
    );
  }

  // The strict verdict fails, so this one does, whatever the two have in common.
  const merged = [...lenient.reasons, ...awaited.map(awaiting)];
  const reasons = merged.length > 0 ? merged : strict.reasons;
  return {
    ...strict,
    criteria,
    reasons,
    issues: reasons.map(({ message }) => message),
    next: reasons[0]?.next ?? null,
  };
}
