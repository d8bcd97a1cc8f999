import { judge } from '../gate/judge.js';
import type { Repo } from '../git/repo.js';
import type { Retention } from '../git/snapshot.js';
import type { Change, Evidence } from '../model/change.js';
import type { Verdict } from '../model/verdict.js';
import { Store } from '../store/store.js';
import { type ChangeOptions, loadChange, locateChange, type Position } from './load-change.js';
import { loadEvidence, withLedger } from './load-evidence.js';

/** A change with its evidence: all that the gate is given. */
export interface Case {
  repo: Repo;
  position: Position;
  store: Store;
  change: Change;
  evidence: Evidence;
}

export async function caseAt(position: Position): Promise<Case> {
  const { repo, refs } = position;
  const [change, store] = await Promise.all([loadChange(position), Store.open(repo.objects, refs)]);
  return { repo, position, store, change, evidence: await loadEvidence(repo, store, change) };
}

export async function openCase(
  repo: Repo,
  options: ChangeOptions = {},
  retention: Retention = 'discard',
): Promise<Case> {
  return caseAt(await locateChange(repo, options, retention));
}

export async function withHistory(current: Case): Promise<Case> {
  const { repo, store, change, evidence } = current;
  return { ...current, evidence: await withLedger(repo, store, change, evidence) };
}

/** The ledger only chooses between "missing", "stale" and "edited", so it is read only when something is owed. */
export async function verdictOf(current: Case): Promise<Verdict> {
  const verdict = judge(current.change, current.evidence);
  const isSettled = verdict.missing_evidence.length === 0;
  return isSettled ? verdict : judge(current.change, (await withHistory(current)).evidence);
}
