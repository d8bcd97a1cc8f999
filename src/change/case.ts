import { namedExemptFiles } from '../core/analysis/named-files.js';
import { type Decision, decide, explain, guardRulesOf, signedPolicy, unrecordedWork } from '../core/gate/index.js';
import type { Change } from '../core/model/change.js';
import { isSlugOfTests } from '../core/model/change-kinds.js';
import type { GateInput } from '../core/model/evidence.js';
import type { GuardName } from '../core/model/guards.js';
import type { Judgement } from '../core/model/judgement.js';
import type { StepScope } from '../core/model/next-step.js';
import { keysAtStake } from '../core/model/parts.js';
import { criteriaOf } from '../core/model/plan.js';
import { ofKind } from '../core/model/records.js';
import { shortRefName } from '../core/model/target.js';
import type { Verdict } from '../core/model/verdict.js';
import { hasWorkToProve } from '../core/plan/exemptions.js';
import { isPresent } from '../core/util/collections.js';
import { shortOid } from '../core/util/phrases.js';
import { branchNameOf } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import type { Retention } from '../git/snapshot.js';
import { Store } from '../store/store.js';
import { analyseChange } from './analyse.js';
import { loadBackground } from './load-background.js';
import { type ChangeOptions, loadChange, locateChange, type Position } from './load-change.js';
import { type EvidenceSource, loadEvidence, withRecordsOf } from './load-evidence.js';
import type { Concerns } from './load-plans.js';
import { asItLanded } from './old-rules.js';
import { sourcesOf } from './sources.js';
import { rememberedBase } from './stack.js';

/** A change with its evidence, and the repository that they were read from. */
export interface Case extends GateInput, EvidenceSource {
  /** The flags that chose what is judged, which each next step repeats. */
  scope?: StepScope | undefined;
}

/** Reads the plans that the evidence turns out to be about. */
async function withConcernedPlans(current: Case): Promise<Case> {
  const { position, change, evidence } = current;
  const unread = change.settled?.unread;
  if (!unread?.size) return current;
  const read = new Set(criteriaOf(change.plans).map(({ hash }) => hash));
  const runs = ofKind(evidence.records, 'run').flatMap(({ record }) => (record.red ? [] : [record]));
  const criteria = runs.flatMap((run) => run.lines.filter(({ plan }) => !isSlugOfTests(plan)));
  const ids = [...criteria, ...runs.flatMap(({ check }) => check?.landed ?? [])].flatMap(({ hash, id }) =>
    read.has(hash) ? [] : [id],
  );
  const slugs = evidence.slugs.filter((slug) => unread.has(slug));
  // An entry has no id if its run lists every landed criterion.
  if (!ids.every(isPresent)) return withPlans(current, { ...position, readsAllPlans: true });
  return ids.length + slugs.length === 0 ? current : withPlans(current, position, { ids, slugs });
}

async function withPlans(current: Case, position: Position, concerns?: Concerns): Promise<Case> {
  const source = {
    ...current,
    position,
    change: { ...(await loadChange(position, concerns)), namedFiles: current.change.namedFiles },
  };
  return { ...source, evidence: { ...current.evidence, ...(await loadEvidence(source)) } };
}

/** A change of exempt files alone has nothing to prove, unless the program may read one of them. */
async function withNamedFiles(position: Position, change: Change): Promise<Change> {
  const { unplannedPaths, policies } = change;
  const policy = [policies.trusted, policies.proposed].find((each) => !hasWorkToProve(change, each));
  if (!policy || unplannedPaths.length === 0 || Object.keys(policy.checks).length === 0) return change;
  return { ...change, namedFiles: await namedExemptFiles(await sourcesOf(position, change), policy, unplannedPaths) };
}

export async function caseAt(position: Position, adjust = (change: Change): Change => change): Promise<Case> {
  const { repo, refs } = position;
  const [change, store] = await Promise.all([
    loadChange(position).then((loaded) => withNamedFiles(position, adjust(loaded))),
    Store.open(repo.objects, refs),
  ]);
  const evidence = await loadEvidence({ repo, position, store, change });
  return withConcernedPlans({ repo, position, store, change, evidence, options: { now: new Date().toISOString() } });
}

export async function openCase(
  repo: Repo,
  options: ChangeOptions = {},
  retention: Retention = 'discard',
): Promise<Case> {
  return caseAt(await locate(repo, options, retention));
}

/** A branch that is stacked on another is judged from there, for as long as what it stands on passes. */
export async function locate(
  repo: Repo,
  options: ChangeOptions,
  retention: Retention,
  above: readonly string[] = [],
): Promise<Position> {
  const position = await locateChange(repo, options, retention);
  const { branch, base, refs } = position;
  const isChosen =
    options.base !== undefined ||
    options.landedOn !== undefined ||
    options.destination?.isGated ||
    options.ignoresStack;
  const name =
    branch && !isChosen && base.mode === 'fork' && !above.includes(branch) ? rememberedBase(repo, branch) : undefined;
  const tip = refs.find((ref) => ref.name === name);
  if (!tip || !branch) return position;
  const stacked = await locateChange(repo, { ...options, stackedOn: tip }, retention);
  const { commit } = stacked.base;
  if (!commit || commit === base.commit || stacked.base.mode !== 'fork') return position;
  const destination = options.destination && { branch: branchNameOf(tip.name) ?? '', tip: undefined };
  const below = await locate(repo, { commit, destination, branch: branchNameOf(tip.name), isBrief: true }, 'discard', [
    ...above,
    branch,
  ]);
  if ((await decideCase(await caseAt(below))).allowed) return stacked;
  return { ...position, base: { ...base, unverifiedBelow: shortRefName(tip.name) } };
}

/** Makes the case's next steps repeat the flags that the user gave. A revision such as HEAD~1 may move, so it is resolved. */
export function withStepScope(current: Case, { commit, staged, base }: StepScope): Case {
  return { ...current, scope: { commit: commit && shortOid(current.change.target.commit?.oid ?? ''), staged, base } };
}

/** Reads the diff, unless that is done or a record says what it shows. */
async function analysed(current: Case, { policy, readsDiff } = unrecordedWork(current)): Promise<Case> {
  if (!readsDiff) return current;
  const { summary } = await analyseChange(current, policy);
  return {
    ...current,
    evidence: { ...(await withRecordsOf(current, keysAtStake(summary.parts))), diffSummary: summary },
  };
}

/** Runs guards over a change, under the policy in force, and adds their findings to its evidence. */
export async function withFreshFindings(current: Case, guards?: readonly GuardName[]): Promise<Case> {
  const { position, change } = current;
  const policy = signedPolicy(current);
  const { examine } = await import('../core/guards/examine.js');
  const findings = await examine(
    guards ?? policy.guards,
    await sourcesOf(position, change),
    guardRulesOf(change, policy),
  );
  // Only a finding needs the summary, because a revert may take tests along.
  const known = findings.length > 0 ? await analysed(current) : current;
  return {
    ...known,
    evidence: {
      ...(await withRecordsOf(
        known,
        findings.map(({ key }) => key),
      )),
      freshFindings: findings,
    },
  };
}

export async function decideCase(given: Case): Promise<Decision> {
  const judged = given.position.hasLanded && !given.options.ciRunNames ? asItLanded(given) : given;
  const work = unrecordedWork(judged);
  const current = await analysed(judged, work);
  const decision = decide(work.runsGuards ? await withFreshFindings(current) : current);
  if (!decision.needsAllPlans) return decision;
  return decideCase(await withPlans(given, { ...given.position, readsAllPlans: true }));
}

/** Records that only explain a failure are read only if there is one. */
export async function explainCase(current: Case, decision: Decision): Promise<Judgement> {
  const background = await loadBackground(current, {
    ledger: decision.lacksEvidence,
    verifications: !decision.allowed,
  });
  return explain(decision, background, current.scope);
}

export async function judgeCase(current: Case): Promise<Judgement> {
  return explainCase(current, await decideCase(current));
}

export async function verdictOf(current: Case): Promise<Verdict> {
  return (await judgeCase(current)).verdict;
}
