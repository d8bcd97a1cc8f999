import type { Background, GateInput } from '../../model/evidence.js';
import type { EvidenceType } from '../../model/evidence-types.js';
import type { ExplainedReason } from '../../model/judgement.js';
import type { LineCode } from '../../model/reasons.js';
import { idOf } from '../../model/record-ids.js';
import { reuseView, strengthOf } from '../../model/record-view.js';
import { oldestFirst, type RunRecord, type Stored } from '../../model/records.js';
import type { Criterion, LandedLine, Proof, Reason, RepositoryPlace, RepositoryProof } from '../../model/verdict.js';
import { isPresent, unique } from '../../util/collections.js';
import { globMatcher } from '../../util/globs.js';
import { type Facts, factsOf, hasCheck } from '../facts/facts.js';
import type { LineFacts } from '../facts/lines.js';
import type { Run } from '../facts/runs.js';
import { isWaiver, judgeLine } from '../rules/lines.js';
import { holds, type Result } from '../rules/result.js';
import { type Explaining, startExplaining } from './explaining.js';
import { lineReasons } from './reasons.js';

export interface ExplainedLine {
  about: LineFacts;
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
function reproductions({ earlierMentionsOf }: Explaining, { line, mentions }: LineFacts): Stored<RunRecord>[] {
  const all = new Set<Stored<RunRecord>>();
  for (const some of [mentions, earlierMentionsOf(line)])
    for (const { run } of some) if (run.record.outcome === 'reproduced') all.add(run);
  return all.size > 0 ? oldestFirst([...all]) : [];
}

/** What a line's results come to. One loop, because a verdict can have thousands of lines. */
function summarise(results: readonly Result[]): {
  passes: Run[];
  tests: string[];
  red: Result | undefined;
  /** The runs that speak against the line. */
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

/** What each repository of the set says of a line, this one first if it takes part. */
function repositoriesOf(
  explaining: Explaining,
  about: LineFacts,
  results: readonly Result[],
  { tests, evidence, proof }: Criterion,
): RepositoryProof[] {
  const { home, proofs } = explaining.facts.evidence.set ?? {};
  const others = proofs?.get(about.line.hash) ?? [];
  const own = results.filter(({ problem }) => problem?.kind !== 'in-other-repository');
  const [reason] = lineReasons(explaining, about, own);
  if (!home || (others.length > 0 && !reason && proof.length === 0)) return others;
  return [{ ...home, state: stateOf(reason), tests, evidence, message: reason?.message ?? null }, ...others];
}

const stateOf = (reason: Reason | undefined): Criterion['state'] =>
  (reason?.code as LineCode | undefined) ?? 'verified';

export function explainLine(
  explaining: Explaining,
  about: LineFacts,
  results: readonly Result[],
  isBlocked: boolean,
): ExplainedLine {
  const { line, ref } = about;
  const reasons = lineReasons(explaining, about, results);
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

export function landedView({ change }: Facts, { line, mapping: { code } }: LineFacts, isGreen: boolean): LandedLine {
  const isItsCode = code.length > 0 && globMatcher(code.flatMap((glob) => [glob, `${glob}/**`]));
  return {
    id: line.id,
    plan: line.plan,
    description: line.text,
    line_hash: line.hash,
    state: isGreen ? 'verified' : 'listed',
    touched: isItsCode ? change.changedFiles.map(({ path }) => path).filter(isItsCode) : [],
  };
}

/** What a repository of a set says of the lines that it has borrowed, by line hash. */
export function memberProofs(
  input: GateInput,
  background: Background,
  place: RepositoryPlace,
): [string, RepositoryProof][] {
  const facts = factsOf(input);
  const explaining = startExplaining(facts, background);
  return facts.openLines.map((about) => {
    const { criterion, reasons } = explainLine(explaining, about, judgeLine(facts, about), false);
    const { state, tests, evidence, waived, proof } = criterion;
    // The map names a test, so only a test check can show that it passed. A waiver or an ad hoc run cannot.
    const isShown = state !== 'verified' || (!waived && proof.every(({ provenance }) => provenance === 'configured'));
    const problem = !hasCheck(facts, 'test') ? 'it has no test check' : !isShown && 'its test check has not shown it';
    const message = problem || (reasons[0]?.text.replace(/\.$/, '') ?? null);
    return [about.line.hash, { ...place, state: problem ? 'missing' : state, tests, evidence, message }];
  });
}
