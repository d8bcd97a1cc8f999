import type { Line } from '../model/plan.js';
import { ofKind, oldestFirst, type SetRecord } from '../model/records.js';
import type { RepositoryProof } from '../model/verdict.js';
import { repositoryLabel } from '../model/verdict.js';
import { groupBy } from '../util/collections.js';
import type { Context } from './context.js';
import type { Finding } from './finding.js';
import { testsSeen } from './named-tests.js';

/** That the line has no test in this repository, and has never had one. */
function isAboutNoTestHere(context: Context, line: Line, { code, owes }: Finding): boolean {
  if (owes !== 'test' || context.mappingOf(line).rows.length > 0) return false;
  if (!context.hasCheck('test')) return code === 'missing';
  return code === 'unmapped' && !testsSeen(context, line).some(({ tests }) => tests.expected);
}

/** A line's findings, once the other repositories of its set have had their say. */
export function withSet(context: Context, line: Line, findings: Finding[]): Finding[] {
  const { policy, evidence, change } = context;
  if (!policy.set || change.borrowed) return findings;
  if (!evidence.elsewhere) {
    const pointer = {
      message: 'it has no test here, and only set check reads the other repositories',
      next: 'git fable set check',
      awaitsSet: true,
    };
    return findings.map((finding) =>
      isAboutNoTestHere(context, line, finding) ? { ...finding, ...pointer } : finding,
    );
  }
  const proofs = evidence.elsewhere.get(line.hash) ?? [];
  const theirs = proofs.flatMap(({ state, message, ...place }): Finding[] => {
    const next = ['failed', 'flaky'].includes(state)
      ? `mend it in ${place.repository}, then: git fable set verify`
      : `git fable set verify ${place.repository}`;
    return state === 'verified' ? [] : [{ code: state, message: `in ${repositoryLabel(place)}: ${message}`, next }];
  });
  return [
    ...findings.filter((finding) => proofs.length === 0 || !isAboutNoTestHere(context, line, finding)),
    ...theirs,
  ];
}

/** What the set said of this content: the best word on it that a trusted writer recorded. */
export function recordedSet(context: Context): Map<string, RepositoryProof[]> | undefined {
  const records = oldestFirst(ofKind(context.evidence.records, 'set')).filter(
    (stored) => context.binding(stored.record.head) && context.isTrusted(stored),
  );
  const best =
    records.findLast(({ record }) => record.lines.every(({ state }) => state === 'verified')) ?? records.at(-1);
  const proofOf = ({ repository, commit, state }: SetRecord['lines'][number]): RepositoryProof => {
    const isVerified = state === 'verified';
    return {
      repository,
      commit,
      tier: null,
      state: isVerified ? 'verified' : 'missing',
      tests: [],
      evidence: [],
      message: isVerified ? null : `it was ${state}`,
    };
  };
  return (
    best &&
    new Map(
      Array.from(
        groupBy(best.record.lines, ({ hash }) => hash),
        ([hash, lines]) => [hash, lines.map(proofOf)],
      ),
    )
  );
}
