import { policyChangeOf } from '../core/gate/index.js';
import { bindsTo } from '../core/model/binding.js';
import type { Change, Evidence } from '../core/model/change.js';
import { namesSigners, signersOf } from '../core/model/change.js';
import type { GuardFinding } from '../core/model/guards.js';
import { isFablePath } from '../core/model/paths.js';
import { requiredSigners } from '../core/model/record-kinds.js';
import { ofKind, oldestFirst, type RunRecord, type Stored, type VerificationRecord } from '../core/model/records.js';
import { headOf } from '../core/model/target.js';
import { isSamePlan, withoutNamesakes } from '../core/plan/identity.js';
import { newPlans, touchedSlugs } from '../core/plan/open-lines.js';
import { unique } from '../core/util/collections.js';
import type { Repo } from '../git/repo.js';
import { diffTrees } from '../git/tree-diff.js';
import { FOLDERS } from '../store/layout.js';
import type { Loaded, Store } from '../store/store.js';

/** How many earlier states of the code are compared with the target, to say what made a line stale. */
const MOST_COMPARISONS = 20;

function merged(parts: readonly Loaded[]): Loaded {
  const byName = <T extends { name: string }>(items: T[]): T[] => [
    ...new Map(items.map((item) => [item.name, item])).values(),
  ];
  return {
    records: byName(parts.flatMap((part) => part.records)),
    damage: byName(parts.flatMap((part) => part.damage)),
  };
}

/** The records of the change's plans, followed through every renaming. */
async function loadPlanRecords(store: Store, change: Change): Promise<Loaded & { slugs: string[] }> {
  const slugs = new Set(touchedSlugs(change));
  const present = new Set([...change.plans, ...change.basePlans].map(({ slug }) => slug));
  const fresh = newPlans(change);
  const isOurs = ({ record }: Stored): boolean =>
    record.kind === 'plan' && fresh.some((plan) => isSamePlan(record, plan, change));
  let loaded = await store.load([...slugs].map(FOLDERS.plan));

  // A plan with no record may be an earlier one, renamed before it was ever committed.
  const recorded = new Set(ofKind(loaded.records, 'plan').map(({ record }) => record.plan));
  const unknown = fresh.some(({ slug }) => !recorded.has(slug)) ? await store.planSlugs() : [];
  const strangers = await store.load(unknown.filter((slug) => !present.has(slug)).map(FOLDERS.plan), 'none');

  for (let known = -1; known < slugs.size; ) {
    known = slugs.size;
    for (const stored of ofKind([...loaded.records, ...strangers.records], 'plan')) {
      const { plan, aliases } = stored.record;
      if (slugs.has(plan) || (!present.has(plan) && isOurs(stored)))
        for (const slug of [plan, ...aliases]) slugs.add(slug);
    }
    if (slugs.size > known) loaded = await store.load([...slugs].map(FOLDERS.plan));
  }
  return { records: withoutNamesakes(loaded.records, change), damage: loaded.damage, slugs: [...slugs] };
}

async function loadRuns(store: Store, { target }: Change): Promise<Loaded> {
  const { commit } = headOf(target);
  const here = await store.load([FOLDERS.commit(commit), FOLDERS.content(target.content)]);
  // Runs on the work that this commit was made from are filed under the commit before it.
  const origins = ofKind(here.records, 'run').flatMap(({ record: { head } }) =>
    head.commit !== commit && bindsTo(head, target) ? [head.commit] : [],
  );
  return origins.length === 0 ? here : merged([await store.load(unique(origins).map(FOLDERS.commit)), here]);
}

/** The failed runs of the change's plans, and the runs that they share a content with. */
async function loadEarlierFailures(store: Store, slugs: readonly string[]): Promise<Stored<RunRecord>[]> {
  const failures = ofKind((await store.load(slugs.map(FOLDERS.failures), 'none')).records, 'run');
  return ofKind(
    (
      await store.load(
        failures.map(({ record }) => FOLDERS.content(record.head.content)),
        'none',
      )
    ).records,
    'run',
  );
}

async function loadSigners(
  repo: Repo,
  store: Store,
  change: Change,
  records: readonly Stored[],
): Promise<Map<string, string>> {
  const { trustedSignerOf } = await import('../store/signatures.js');
  const signers = new Map<string, string>();
  for (const { name, record } of records) {
    if (record.kind === 'run' && !record.red && record.head.content !== change.target.content) continue;
    const principal = await trustedSignerOf(repo, store, name, requiredSigners(signersOf(change.policies), record));
    if (principal !== undefined) signers.set(name, principal);
  }
  return signers;
}

/** What decides the verdict. Its cost follows the size of the change, never that of the store. */
export async function loadEvidence(repo: Repo, store: Store, change: Change): Promise<Evidence> {
  const policyChange = policyChangeOf(change.policies);
  const [plans, runs, policy] = await Promise.all([
    loadPlanRecords(store, change),
    loadRuns(store, change),
    store.load(policyChange ? [FOLDERS.policy(policyChange.digest)] : []),
  ]);
  const earlier = await loadEarlierFailures(store, plans.slugs);
  const found = ofKind(runs.records, 'guard').flatMap(({ record }) => record.findings);
  const loaded = merged([plans, runs, policy, await store.load(found.map(({ key }) => FOLDERS.finding(key)))]);
  const signers = namesSigners(change.policies) ? await loadSigners(repo, store, change, loaded.records) : new Map();
  return { ...loaded, signers, slugs: plans.slugs, earlier, changedSince: new Map(), now: new Date().toISOString() };
}

/** Adds what the guards have just found, with the approvals of it. */
export async function withFindings(
  repo: Repo,
  store: Store,
  change: Change,
  evidence: Evidence,
  examined: GuardFinding[],
): Promise<Evidence> {
  const approvals = await store.load(examined.map(({ key }) => FOLDERS.finding(key)));
  const signers = namesSigners(change.policies) ? await loadSigners(repo, store, change, approvals.records) : [];
  return {
    ...evidence,
    ...merged([evidence, approvals]),
    signers: new Map([...evidence.signers, ...signers]),
    examined,
  };
}

export async function loadVerifications(store: Store, { slugs }: Evidence): Promise<Stored<VerificationRecord>[]> {
  return ofKind((await store.load(slugs.map(FOLDERS.verifications))).records, 'verification');
}

/** Adds every earlier run of the change's plans: it tells a stale line from one that never ran. */
export async function withLedger(repo: Repo, store: Store, change: Change, evidence: Evidence): Promise<Evidence> {
  const ledger = ofKind((await store.load(evidence.slugs.map(FOLDERS.ledger), 'details')).records, 'run');
  const passes = oldestFirst(
    ledger.filter(({ record }) => record.outcome === 'passed' && record.head.content !== change.target.content),
  );
  const trees = unique(passes.reverse().map(({ record }) => record.head.tree)).slice(0, MOST_COMPARISONS);
  const changedSince = new Map<string, string[]>();
  const compare = async (tree: string): Promise<void> => {
    // Evidence does not keep its trees alive, so this one may be gone, or only in another clone.
    const changes = await diffTrees(repo.objects, tree, change.target.tree).catch(() => []);
    changedSince.set(
      tree,
      changes.map(({ path }) => path).filter((path) => !isFablePath(path)),
    );
  };
  await Promise.all(trees.map(compare));
  const earlier = new Map([...evidence.earlier, ...ledger].map((run) => [run.name, run]));
  return { ...evidence, earlier: [...earlier.values()], changedSince };
}
