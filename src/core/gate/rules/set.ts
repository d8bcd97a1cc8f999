import type { GateInput, SetEvidence } from '../../model/evidence.js';
import { ofKind, type SetRecord, type Stored } from '../../model/records.js';
import type { RepositoryProof } from '../../model/verdict.js';
import { groupBy } from '../../util/collections.js';
import { isSigned } from '../facts/approvals.js';
import type { CriterionFacts } from '../facts/criteria.js';
import { type Facts, hasCheck } from '../facts/facts.js';
import { signedPolicy } from '../facts/policy.js';
import { bindingOf } from '../facts/runs.js';
import { type Result, unmet } from './result.js';

/** Whether a result says only that the criterion has no test in this repository, and never had one. */
export function hasNoTestHere(facts: Facts, { criterion: about, needs, problem, status }: Result): boolean {
  if (!about || !facts.policy.set || facts.change.borrowed) return false;
  if (status !== 'unmet' || needs !== 'test' || about.mapping.entries.length > 0) return false;
  if (!hasCheck(facts, 'test')) return problem?.code === 'missing';
  return problem?.code === 'unmapped' && !about.testResults.some(({ tests }) => tests.expected);
}

/** A criterion's tests must pass in every repository of the set that names one. It then needs none here. */
export function withOtherRepositories(facts: Facts, about: CriterionFacts, results: Result[]): Result[] {
  const proofs = facts.policy.set && facts.evidence.set?.proofs.get(about.criterion.hash);
  if (!proofs?.length) return results;
  return [
    ...results.filter((result) => !hasNoTestHere(facts, result)),
    ...proofs.flatMap((proof) =>
      proof.state === 'verified' ? [] : [unmet(about, { code: proof.state, kind: 'in-other-repository', proof })],
    ),
  ];
}

/** What the set said of this content, by the signed record with the fewest unverified criteria. */
export function recordedSet(input: GateInput): SetEvidence | undefined {
  const unverified = ({ record }: Stored<SetRecord>): number =>
    record.lines.filter(({ state }) => state !== 'verified').length;
  const policy = signedPolicy(input);
  const [best] = ofKind(input.evidence.records, 'set')
    .filter((stored) => bindingOf(input, policy, stored.record.head) && isSigned(input, stored))
    .sort((a, b) => unverified(a) - unverified(b) || (a.name < b.name ? -1 : 1));
  if (!best) return undefined;
  const proofOf = ({ repository, commit, state }: SetRecord['lines'][number]): RepositoryProof => {
    const place = { repository, commit, tier: null, tests: [], evidence: [] };
    return state === 'verified'
      ? { ...place, state, message: null }
      : { ...place, state: 'missing', message: `it was ${state}` };
  };
  const byCriterion = groupBy(best.record.lines, ({ hash }) => hash);
  return {
    home: undefined,
    members: [],
    proofs: new Map(Array.from(byCriterion, ([hash, criteria]) => [hash, criteria.map(proofOf)])),
  };
}
