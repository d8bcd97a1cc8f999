import type { Background, GateInput } from '../../model/evidence.js';
import type { EvidenceType } from '../../model/evidence-types.js';
import type { ExplainedReason } from '../../model/judgement.js';
import type { CriterionCode } from '../../model/reasons.js';
import { idOf } from '../../model/record-ids.js';
import { reuseView, strengthOf } from '../../model/record-view.js';
import { oldestFirst, type RunRecord, type Stored } from '../../model/records.js';
import type {
  Criterion,
  LandedCriterion,
  Proof,
  Reason,
  RepositoryPlace,
  RepositoryProof,
} from '../../model/verdict.js';
import { isPresent, unique } from '../../util/collections.js';
import { globMatcher } from '../../util/globs.js';
import type { CriterionFacts } from '../facts/criteria.js';
import { type Facts, factsOf, hasCheck } from '../facts/facts.js';
import type { Run } from '../facts/runs.js';
import { isWaiver, judgeCriterion } from '../rules/criteria.js';
import { holds, type Result } from '../rules/result.js';
import { type Explaining, startExplaining } from './explaining.js';
import { criterionReasons } from './reasons.js';

export interface ExplainedCriterion {
  about: CriterionFacts;
  criterion: Criterion;
  reasons: ExplainedReason[];
  /** The evidence types that it still needs. */
  needs: EvidenceType[];
}

function proofOf(run: Run): Proof {
  const { type, provenance } = run.record;
  return {
    id: idOf(run),
    type,
    provenance,
    strength: strengthOf(run.record),
    carried: run.binding === 'carried',
    ...reuseView(run.record),
  };
}

/** The runs that showed the fault before the change. */
function reproductions(
  { earlierMentionsOf }: Explaining,
  { criterion, mentions }: CriterionFacts,
): Stored<RunRecord>[] {
  const all = new Set<Stored<RunRecord>>();
  for (const some of [mentions, earlierMentionsOf(criterion)])
    for (const { run } of some) if (run.record.outcome === 'reproduced') all.add(run);
  return all.size > 0 ? oldestFirst([...all]) : [];
}

/** What a criterion's results come to. One loop, because a verdict can have thousands of criteria. */
function summarise(results: readonly Result[]): {
  passes: Run[];
  tests: string[];
  red: Result | undefined;
  /** The runs that count against the criterion. */
  against: Run[];
  isWaived: boolean;
} {
  const summary: ReturnType<typeof summarise> = { passes: [], tests: [], red: undefined, against: [], isWaived: false };
  for (const result of results) {
    const isWaived = result.approvals.length > 0 && isWaiver(result);
    summary.isWaived ||= isWaived;
    if (result.status === 'met' && result.proof) {
      summary.passes = unique(summary.passes.concat(result.runs));
      summary.tests = summary.tests.concat(result.proof.tests);
    } else if (result.status === 'met' && result.red) summary.red ??= result;
    else if (!result.proof && !result.red && (isWaived || !holds(result)))
      summary.against = summary.against.concat(result.runs);
  }
  return summary;
}

/** What each repository of the set says of a criterion, this one first if it takes part. */
function repositoriesOf(
  explaining: Explaining,
  about: CriterionFacts,
  results: readonly Result[],
  { tests, evidence, proof }: Criterion,
): RepositoryProof[] {
  const { home, proofs } = explaining.facts.evidence.set ?? {};
  const others = proofs?.get(about.criterion.hash) ?? [];
  const own = results.filter(({ problem }) => problem?.kind !== 'in-other-repository');
  const [reason] = criterionReasons(explaining, about, own);
  if (!home || (others.length > 0 && !reason && proof.length === 0)) return others;
  return [{ ...home, state: stateOf(reason), tests, evidence, message: reason?.message ?? null }, ...others];
}

const stateOf = (reason: Reason | undefined): Criterion['state'] =>
  (reason?.code as CriterionCode | undefined) ?? 'verified';

export function explainCriterion(
  explaining: Explaining,
  about: CriterionFacts,
  results: readonly Result[],
  isBlocked: boolean,
): ExplainedCriterion {
  const { criterion: line, ref } = about;
  const reasons = criterionReasons(explaining, about, results);
  const { passes, tests, red, against, isWaived } = summarise(results);
  const state = stateOf(reasons[0]);
  const criterion: Criterion = {
    id: line.id,
    ref,
    plan: line.plan,
    description: line.text,
    evidence_required: line.types,
    attributes: line.attributes,
    unchanged: line.unchanged,
    line_hash: line.hash,
    status: state === 'verified' ? 'passed' : isBlocked ? 'blocked' : 'pending',
    state,
    waived: state === 'verified' && isWaived,
    evidence: unique(passes.concat(against)).map(idOf),
    proof: passes.map(proofOf),
    tests,
    red: red?.red ?? null,
    before: reproductions(explaining, about)
      .concat(red?.runs ?? [])
      .map(idOf),
  };
  if (line.test)
    Object.assign(criterion, { plan: '', tests: [line.text], from_test: { file: line.test.file ?? null } });
  if (explaining.facts.evidence.set) criterion.repositories = repositoriesOf(explaining, about, results, criterion);
  if (reasons.length === 0 && results.every(holds)) return { about, criterion, reasons, needs: [] };
  const lacking = [...reasons, ...results.filter((result) => !holds(result))];
  const needs = unique(lacking.map(({ needs }) => needs).filter(isPresent));
  return { about, criterion, reasons, needs };
}

export function landedView(
  { change }: Facts,
  { criterion, mapping: { code } }: CriterionFacts,
  isGreen: boolean,
): LandedCriterion {
  const isItsCode = code.length > 0 && globMatcher(code.flatMap((glob) => [glob, `${glob}/**`]));
  return {
    id: criterion.id,
    plan: criterion.plan,
    description: criterion.text,
    line_hash: criterion.hash,
    state: isGreen ? 'verified' : 'listed',
    touched: isItsCode ? change.changedFiles.map(({ path }) => path).filter(isItsCode) : [],
  };
}

/** What a repository of a set says of the criteria that it has borrowed, by criterion hash. */
export function memberProofs(
  input: GateInput,
  background: Background,
  place: RepositoryPlace,
): [string, RepositoryProof][] {
  const facts = factsOf(input);
  const explaining = startExplaining(facts, background);
  return facts.openCriteria.map((about) => {
    const { criterion, reasons } = explainCriterion(explaining, about, judgeCriterion(facts, about), false);
    const { state, tests, evidence, waived, proof } = criterion;
    // The map names a test, so only a test check can show that it passed. A waiver or an ad hoc run cannot.
    const isShown = state !== 'verified' || (!waived && proof.every(({ provenance }) => provenance === 'configured'));
    const problem = !hasCheck(facts, 'test') ? 'it has no test check' : !isShown && 'its test check has not shown it';
    const message = problem || (reasons[0]?.text.replace(/\.$/, '') ?? null);
    return [about.criterion.hash, { ...place, state: problem ? 'missing' : state, tests, evidence, message }];
  });
}
