import { policyChangeOf, rewordings } from '../core/gate/index.js';
import { approvableKeysOf } from '../core/model/approvable.js';
import { bindsTo } from '../core/model/binding.js';
import { type Change, namesSigners, ranOnTargetsFiles, signersOf } from '../core/model/change.js';
import { slugOfTests } from '../core/model/change-kinds.js';
import type { Evidence } from '../core/model/evidence.js';
import type { Plan } from '../core/model/plan.js';
import { requiredSigners } from '../core/model/record-kinds.js';
import { ofKind, type RunRecord, type Stored } from '../core/model/records.js';
import { claimsTheSame } from '../core/model/reuse.js';
import { headOf } from '../core/model/target.js';
import { branchHashOf, doubtfulPlans, mayHaveBecome, ownRecords } from '../core/plan/identity.js';
import { newPlans, touchedSlugs } from '../core/plan/open-criteria.js';
import { unique, uniqueByName } from '../core/util/collections.js';
import type { Repo } from '../git/repo.js';
import { FOLDERS } from '../store/layout.js';
import type { Loaded, Store } from '../store/store.js';
import { carriedApprovals } from './carried-approvals.js';
import type { Position } from './load-change.js';
import { mutatedFiles } from './mutated-files.js';
import { otherBranchPlans } from './plans-of-branches.js';

export interface EvidenceSource {
  repo: Repo;
  position: Position;
  store: Store;
  change: Change;
}

function merged(parts: readonly Loaded[]): Loaded {
  return {
    records: uniqueByName(parts.flatMap((part) => part.records)),
    damage: uniqueByName(parts.flatMap((part) => part.damage)),
  };
}

/** The records of the plans that neither the target nor the base has. */
async function loadAbsentPlans(store: Store, { plans, basePlans, settled }: Change): Promise<Stored[]> {
  const present = new Set([...plans, ...basePlans].map(({ slug }) => slug));
  const absent = (await store.planSlugs()).filter((slug) => !present.has(slug) && !settled?.unread.has(slug));
  return (await store.load(absent.map(FOLDERS.plan), 'none')).records;
}

/** The recorded plans that are in the tree no longer, and that a new plan with no record of its own may have been. */
async function loadFormerPlans({ store, change }: EvidenceSource, loaded: Loaded): Promise<Stored[]> {
  const recorded = new Set(ofKind(loaded.records, 'plan').map(({ record }) => `${record.planId} ${record.plan}`));
  const added = newPlans(change);
  if (added.every(({ id, slug }) => recorded.has(`${id} ${slug}`))) return [];
  const records = await loadAbsentPlans(store, change);
  return ofKind(records, 'plan').filter(({ record }) => added.some((plan) => mayHaveBecome(record, plan, change)));
}

/** The plans that were recorded on this change, and deleted before any commit had them. Dropping one must not give another kind. */
async function loadDroppedPlans({ store, change }: EvidenceSource): Promise<Stored[]> {
  if (change.openCriteria.length > 0 || change.base.mode === 'landed') return [];
  const records = await loadAbsentPlans(store, change);
  const [commits, branchHash] = [new Set(change.history.commits), branchHashOf(change)];
  // A squash on a renamed branch leaves only the content as it was.
  const here = ofKind((await store.load([FOLDERS.content(change.target.content)], 'none')).records, 'run');
  const ranHere = new Set(
    here.flatMap(({ record }) =>
      record.against?.base === change.baseContent ? record.lines.map(({ plan }) => plan) : [],
    ),
  );
  return ofKind(records, 'plan').filter(
    ({ record }) =>
      ranHere.has(record.plan) ||
      commits.has(record.commit) ||
      (record.commit === change.base.commit && branchHash !== undefined && record.branchHash === branchHash),
  );
}

/** The records of the change's plans, under every slug that those have had. */
async function loadPlanRecords(source: EvidenceSource): Promise<Loaded & { slugs: string[] }> {
  const { store, change, position } = source;
  let elsewhere: Plan[] | undefined;
  const keepOwn = async (records: Stored[]): Promise<Stored[]> => {
    if (doubtfulPlans(records, change).size === 0) return records;
    elsewhere ??= await otherBranchPlans(position);
    return ownRecords(records, change, elsewhere);
  };
  let slugs = touchedSlugs(change);
  let loaded = await store.load(slugs.map(FOLDERS.plan));
  const former = await keepOwn([...(await loadFormerPlans(source, loaded)), ...(await loadDroppedPlans(source))]);
  for (;;) {
    const records = await keepOwn(loaded.records);
    const named = ofKind([...records, ...former], 'plan').flatMap(({ record }) => [record.plan, ...record.aliases]);
    if (named.every((slug) => slugs.includes(slug))) return { records, damage: loaded.damage, slugs };
    slugs = unique([...slugs, ...named]);
    loaded = await store.load(slugs.map(FOLDERS.plan));
  }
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

/** The runs that checks with `paths` had on the same files in other contents, and the approvals of those that failed. */
async function loadRunsByInputs(store: Store, { inputKeys }: Change): Promise<Loaded> {
  const runs = await store.load(Array.from(inputKeys?.values() ?? [], FOLDERS.inputs));
  const failures = ofKind(runs.records, 'run').filter(({ record }) => record.outcome === 'failed');
  const beside = await store.load(failures.map(({ record }) => FOLDERS.content(record.head.content)));
  return merged([runs, { records: ofKind(beside.records, 'approval'), damage: [] }]);
}

/** The record whose signature counts for a run. A reused one never has its own. */
function signedFor({ name, record }: Stored<RunRecord>, runs: readonly Stored<RunRecord>[]): string | undefined {
  if (!record.reusedFrom) return name;
  return runs.find((source) => source.name === record.reusedFrom && claimsTheSame(record, source.record))?.name;
}

async function loadSigners(
  { repo, store, change }: EvidenceSource,
  records: readonly Stored[],
): Promise<Map<string, string>> {
  if (!namesSigners(change.policies)) return new Map();
  const { trustedSignerOf } = await import('../store/signatures.js');
  const signers = new Map<string, string>();
  const runs = ofKind(records, 'run');
  for (const stored of records) {
    const { name, record } = stored;
    if (record.kind === 'run' && !record.red && !ranOnTargetsFiles(change, record)) continue;
    const signed = record.kind === 'run' ? signedFor({ ...stored, record }, runs) : name;
    const principal =
      signed && (await trustedSignerOf(repo, store, signed, requiredSigners(signersOf(change.policies), record)));
    if (principal !== undefined) signers.set(name, principal);
  }
  return signers;
}

/** Once a change has landed, its runs have done their work. Dropping their old output takes nothing back. */
const ignoreExpiredArtifacts = (stored: Stored): Stored =>
  stored.isAged ? { ...stored, artifactProblems: [], purged: false } : stored;

/** What decides the verdict. Its cost follows the size of the change, never that of the store. */
export async function loadEvidence(source: EvidenceSource): Promise<Evidence> {
  const { store, change } = source;
  const policyChange = policyChangeOf(change.policies);
  const [plans, runs, byInputs, policy] = await Promise.all([
    loadPlanRecords(source),
    loadRuns(store, change),
    loadRunsByInputs(store, change),
    store.load([
      FOLDERS.knownFailures,
      ...(policyChange ? [FOLDERS.policy(policyChange.digest)] : []),
      ...(change.baseContent ? [FOLDERS.plan(slugOfTests(change.baseContent))] : []),
    ]),
  ]);
  const keys = unique(runs.records.flatMap(({ record }) => approvableKeysOf(record)));
  const loaded = merged([plans, runs, byInputs, policy, await store.load(keys.map(FOLDERS.finding))]);
  if (source.position.hasLanded) loaded.records = loaded.records.map(ignoreExpiredArtifacts);
  const evidence = {
    ...loaded,
    signers: await loadSigners(source, loaded.records),
    carriedApprovals: await carriedApprovals(source, loaded.records),
    slugs: plans.slugs,
    mutatedFiles: await mutatedFiles(source, loaded.records, ({ state }) => state === 'survived'),
  };
  if (rewordings(change, evidence).length === 0) return evidence;
  return {
    ...evidence,
    earlierFailures: ofKind((await store.load(plans.slugs.map(FOLDERS.failures), 'none')).records, 'run'),
  };
}

/** Adds the approvals and claims of what was found just now, which no record has led to. */
export async function withRecordsOf(
  source: EvidenceSource & { evidence: Evidence },
  keys: readonly string[],
): Promise<Evidence> {
  const { store, evidence } = source;
  const found = await store.load(keys.map(FOLDERS.finding));
  return {
    ...evidence,
    ...merged([evidence, found]),
    signers: new Map([...evidence.signers, ...(await loadSigners(source, found.records))]),
    carriedApprovals: new Set([
      ...(evidence.carriedApprovals ?? []),
      ...(await carriedApprovals(source, found.records)),
    ]),
  };
}
