// Records name checks and branches by their hashes. These are the ones that a remote may be told about.

import type { FableFiles } from '../../change/fable-files.js';
import { policyInForce } from '../../core/gate/index.js';
import type { Change } from '../../core/model/change.js';
import { checksOf } from '../../core/model/checks.js';
import type { Stored } from '../../core/model/records.js';
import { textHash } from '../../core/plan/criterion-hash.js';
import { isPresent, unique } from '../../core/util/collections.js';
import { branchNameOf, listRefs } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import type { Audience } from './audience.js';
import type { SentCommits } from './sent-commits.js';

/** The checks of some sent changes, and of the sent commits that have the contents of some records. */
export async function sentChecks(
  files: FableFiles,
  sent: SentCommits,
  changes: readonly Change[],
  records: readonly Stored[],
): Promise<Set<string>> {
  const trees = records.flatMap(({ record }) => ('check' in record ? sent.treesWith(record.head.content) : []));
  const policies = [
    ...changes.flatMap(({ policies }) => [policyInForce(policies, false), policyInForce(policies, true)]),
    ...(await Promise.all(unique(trees).map((tree) => files.policy(tree).catch(() => undefined)))),
  ];
  return new Set(
    unique(policies)
      .filter(isPresent)
      .flatMap((policy) => checksOf(policy).map(({ digest }) => digest)),
  );
}

/** The remote's branches, and those of this clone that were sent under another name or merged. */
export async function sentBranches(
  repo: Repo,
  sent: SentCommits,
  { sending, present }: Audience,
  records: readonly Stored[],
): Promise<Set<string>> {
  const wanted = new Set(
    records.flatMap(({ record }) =>
      record.kind === 'note' || record.kind === 'blocker' ? (record.branchHash ?? []) : [],
    ),
  );
  const tips = wanted.size > 0 ? [...sending, ...present] : [];
  const found = new Set(tips.flatMap(({ branch }) => (branch === undefined ? [] : [textHash(branch)])));
  if ([...wanted].every((hash) => found.has(hash))) return found;
  const local = (await listRefs(repo.git, ['refs/heads/']))
    .map(({ name, oid }) => ({ hash: textHash(branchNameOf(name) ?? ''), oid }))
    .filter(({ hash }) => wanted.has(hash));
  await sent.lookForCommits(local.map(({ oid }) => oid));
  for (const { hash, oid } of local) if (sent.hasCommit(oid)) found.add(hash);
  return found;
}
