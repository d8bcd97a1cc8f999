import type { Criterion, Verdict } from '../model/verdict.js';
import { safeJson } from './plain-text.js';

export interface InTotoInput {
  verdict: Verdict;
  /** What stands for uncommitted work, which has no commit. */
  tree: string;
  /** The blobs of the plans and the config, by path. */
  configuration: Record<string, string>;
}

/** An in-toto Statement v1 with the test-result predicate. Each criterion is one test. */
export function renderInToto({ verdict, tree, configuration }: InTotoInput): string {
  const criteria = (matches: (criterion: Criterion) => boolean): string[] =>
    verdict.criteria.filter(matches).map(({ ref, description }) => `${ref}: ${description}`);
  const statement = {
    _type: 'https://in-toto.io/Statement/v1',
    subject: [{ digest: verdict.commit && !verdict.uncommitted ? { gitCommit: verdict.commit } : { gitTree: tree } }],
    predicateType: 'https://in-toto.io/attestation/test-result/v0.1',
    predicate: {
      result: !verdict.allowed ? 'FAILED' : verdict.criteria.some(({ waived }) => waived) ? 'WARNED' : 'PASSED',
      configuration: Object.entries(configuration).map(([name, gitBlob]) => ({ name, digest: { gitBlob } })),
      passedTests: criteria(({ status, waived }) => status === 'passed' && !waived),
      warnedTests: criteria(({ waived }) => waived),
      failedTests: criteria(({ status }) => status !== 'passed'),
    },
  };
  return `${safeJson(statement)}\n`;
}
