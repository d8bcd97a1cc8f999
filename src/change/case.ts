import { Context, guardRulesOf, isExaminedOnTheSpot, judge } from '../core/gate/index.js';
import type { Change, Evidence } from '../core/model/change.js';
import type { GuardName } from '../core/model/guards.js';
import type { Verdict } from '../core/model/verdict.js';
import type { Repo } from '../git/repo.js';
import type { Retention } from '../git/snapshot.js';
import { Store } from '../store/store.js';
import { guardSources } from './guard-sources.js';
import { type ChangeOptions, loadChange, locateChange, type Position } from './load-change.js';
import { loadEvidence, loadVerifications, withFindings, withLedger } from './load-evidence.js';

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

/** Runs guards over a change, under the policy in force, and adds their findings to its evidence. */
export async function withExamination(current: Case, guards?: readonly GuardName[]): Promise<Case> {
  const { repo, position, store, change, evidence } = current;
  const { policy } = new Context(change, evidence);
  const { examine } = await import('../core/guards/examine.js');
  const findings = await examine(
    guards ?? policy.guards,
    await guardSources(position, change),
    guardRulesOf(change, policy),
  );
  return { ...current, evidence: await withFindings(repo, store, change, evidence, findings) };
}

/** What only explains a failure is read only for one: the ledger tells "missing" from "stale" and "edited". */
export async function verdictOf(asked: Case): Promise<Verdict> {
  const current = isExaminedOnTheSpot(asked.change, asked.evidence) ? await withExamination(asked) : asked;
  const verdict = judge(current.change, current.evidence);
  if (verdict.allowed) return verdict;
  const verifications = await loadVerifications(current.store, current.evidence);
  const isOwed = verdict.missing_evidence.length > 0;
  if (!isOwed && verifications.length === 0) return verdict;
  return judge(current.change, { ...(isOwed ? await withHistory(current) : current).evidence, verifications });
}
