import { type Approval, preferring } from '../facts/approvals.js';
import { brokenPromises } from '../facts/broken-promises.js';
import { type Facts, isTrusted } from '../facts/facts.js';
import { applied, liftedBy, type Result, unmet } from './result.js';

/** Rule 7: removing or weakening a promised line, or lowering a plan's risk, needs an approval. */
export function promisesAreKept(facts: Facts): Result[] {
  const isOurs = ({ plan }: { plan: string }): boolean => facts.evidence.slugs.includes(plan);
  const approvalsOf = (digest: string): readonly Approval[] => {
    const covers = ({ changes }: { changes: string[] }): boolean => changes.includes(digest);
    const replans = facts.approvalsOf('replan', (subject) => isOurs(subject) && covers(subject));
    return preferring<Approval>([...replans, ...facts.approvalsOf('promise', covers)], (one) => isTrusted(facts, one));
  };
  const takenBack = new Set(facts.kind === 'revert' ? facts.survey?.reverts?.lines : []);
  const results = brokenPromises(facts.change, facts.evidence, takenBack).map((broken) => {
    const result = unmet(undefined, { code: 'scenario-removed', kind: 'broken-promise', broken });
    const approvals = broken.changes.map(approvalsOf);
    return approvals.every((some) => some.length > 0) ? liftedBy(facts, result, approvals.flat()) : result;
  });
  return [applied(facts, facts.approvalsOf('replan', isOurs)), ...results];
}
