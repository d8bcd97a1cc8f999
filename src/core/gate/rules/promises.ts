import { failingKeys } from '../../model/criterion-tests.js';
import { type Approval, preferring } from '../facts/approvals.js';
import { brokenPromises, type Succession } from '../facts/broken-promises.js';
import { type Facts, isTrusted } from '../facts/facts.js';
import { applied, liftedBy, type Result, unmet } from './result.js';

/** Whether a criterion was reworded after a test had failed for it, and that test is no longer among its tests. */
export function hasShedFailure(facts: Facts, { criterion, successor }: Succession): boolean {
  const about = successor && successor.textHash !== criterion.textHash ? facts.criteria.get(successor) : undefined;
  const now = about?.testResults.filter(({ tests }) => tests.mapping === about.mappingDigest) ?? [];
  if (now.length === 0) return false;
  const kept = new Set(now.flatMap(({ tests }) => [...tests.passed, ...failingKeys(tests)]));
  return (facts.evidence.earlierFailures ?? []).some(({ record }) =>
    record.lines.some(({ hash, tests }) => hash === criterion.hash && tests?.failed.some((key) => !kept.has(key))),
  );
}

/** Rule 7: removing or weakening a promised criterion, or lowering a plan's risk, needs an approval. */
export function promisesAreKept(facts: Facts): Result[] {
  const isOurs = ({ plan }: { plan: string }): boolean => facts.evidence.slugs.includes(plan);
  const approvalsOf = (digest: string): readonly Approval[] => {
    const covers = ({ changes }: { changes: string[] }): boolean => changes.includes(digest);
    const replans = facts.approvalsOf('replan', (subject) => isOurs(subject) && covers(subject));
    return preferring<Approval>([...replans, ...facts.approvalsOf('promise', covers)], (one) => isTrusted(facts, one));
  };
  const takenBack = new Set(facts.kind === 'revert' ? facts.summary?.reverts?.lines : []);
  const results = brokenPromises(facts.change, facts.evidence, takenBack, (each) => hasShedFailure(facts, each)).map(
    (broken) => {
      const result = unmet(undefined, { code: 'scenario-removed', kind: 'broken-promise', broken });
      const approvals = broken.changes.map(approvalsOf);
      return approvals.every((some) => some.length > 0) ? liftedBy(facts, result, approvals.flat()) : result;
    },
  );
  return [applied(facts, facts.approvalsOf('replan', isOurs)), ...results];
}
