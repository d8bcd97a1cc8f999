import type { Background, Evidence } from '../core/model/evidence.js';
import { isFablePath } from '../core/model/paths.js';
import { ofKind, oldestFirst, type RunRecord, type Stored, type VerificationRecord } from '../core/model/records.js';
import { unique, uniqueByName } from '../core/util/collections.js';
import { diffTrees } from '../git/tree-diff.js';
import { FOLDERS } from '../store/layout.js';
import type { EvidenceSource } from './load-evidence.js';

/** How many earlier states of the code are compared with the target, to say what made a criterion stale. */
const MOST_COMPARISONS = 20;

type Source = EvidenceSource & { evidence: Evidence };

/** The failed runs of the change's plans, and the other runs on the same contents. */
async function loadEarlierFailures({ store, evidence }: Source): Promise<Stored<RunRecord>[]> {
  const failures = ofKind((await store.load(evidence.slugs.map(FOLDERS.failures), 'none')).records, 'run');
  const folders = failures.map(({ record }) => FOLDERS.content(record.head.content));
  return ofKind((await store.load(folders, 'none')).records, 'run');
}

/** Every run of the change's plans. */
export async function loadLedger({ store, evidence }: Source): Promise<Stored<RunRecord>[]> {
  return ofKind((await store.load(evidence.slugs.map(FOLDERS.ledger), 'details')).records, 'run');
}

export async function loadVerifications({ store, evidence }: Source): Promise<Stored<VerificationRecord>[]> {
  return ofKind((await store.load(evidence.slugs.map(FOLDERS.verifications))).records, 'verification');
}

async function changesSince(
  { repo, change: { target } }: Source,
  runs: readonly Stored<RunRecord>[],
): Promise<Map<string, string[]>> {
  const passes = runs.filter(({ record }) => record.outcome === 'passed' && record.head.content !== target.content);
  const trees = unique(
    oldestFirst(passes)
      .reverse()
      .map(({ record }) => record.head.tree),
  );
  const compare = async (tree: string): Promise<[string, string[]]> => {
    // Evidence does not keep its trees alive, so this one may be gone, or only in another clone.
    const changes = await diffTrees(repo.objects, tree, target.tree).catch(() => []);
    return [tree, changes.map(({ path }) => path).filter((path) => !isFablePath(path))];
  };
  return new Map(await Promise.all(trees.slice(0, MOST_COMPARISONS).map(compare)));
}

/** The ledger tells a stale criterion from one that never ran. The verifications count the failed attempts. */
export async function loadBackground(
  source: Source,
  wanted: { ledger: boolean; verifications?: boolean },
): Promise<Background> {
  const [failures, ledger, verifications] = await Promise.all([
    loadEarlierFailures(source),
    wanted.ledger ? loadLedger(source) : [],
    wanted.verifications ? loadVerifications(source) : [],
  ]);
  return {
    earlierRuns: uniqueByName([...failures, ...ledger]),
    changedSince: await changesSince(source, ledger),
    verifications,
  };
}
