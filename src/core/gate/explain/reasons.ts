import type { ExplainedReason } from '../../model/judgement.js';
import { formatStep, type NextStep, stepText } from '../../model/next-step.js';
import { bySeriousness, isFailure, REASONS, type ReasonCode } from '../../model/reasons.js';
import { idOf } from '../../model/record-ids.js';
import { ofKind, type Stored } from '../../model/records.js';
import { uniqueByName } from '../../util/collections.js';
import type { CriterionFacts } from '../facts/criteria.js';
import { type ChangeProblem, holds, isUnmet, type Problem, type Result } from '../rules/result.js';
import { hasNoTestHere } from '../rules/set.js';
import { changeWording } from './change-problems.js';
import { criterionWording } from './criterion-problems.js';
import type { Explaining } from './explaining.js';
import type { Wording } from './wording.js';

const SIGNED_VERIFY: NextStep = { do: 'verify', advice: 'push, and let a trusted signer such as CI run' };
const SEE_SET: Omit<Wording, 'code'> = {
  summary: 'it has no test here, and only set check reads the other repositories',
  step: { do: 'set check' },
  awaitsSet: true,
};

const signStep = (records: readonly Stored[]): NextStep => ({
  do: 'sign',
  ids: records.map(idOf),
  advice: 'have a trusted signer run',
});
const isUnsigned = ({ status }: Result): boolean => status === 'unsigned';
const unsignedIn = (results: readonly Result[]): Stored[] => uniqueByName(results.flatMap(({ unsigned }) => unsigned));

function reasonOf(
  { scope }: Explaining,
  code: ReasonCode,
  wording: Wording,
  { criterion, runs, needs }: Pick<Result, 'criterion' | 'runs' | 'needs'>,
): ExplainedReason {
  const name = criterion ? `${criterion.ref}: ` : '';
  const text = `${wording.summary}.${wording.detail ? ` ${wording.detail}.` : ''}`;
  const step = formatStep(wording.step, scope);
  return {
    code,
    scenario: criterion?.ref ?? null,
    message: name + text,
    text,
    next: stepText(step),
    ...((wording.awaitsSet || REASONS[code].liftedBy === 'signer') && { awaits_signer: true }),
    summary: name + wording.summary,
    step,
    approves: wording.step.do === 'approve' && !wording.step.isTest ? String(wording.step.subject) : wording.approves,
    runs: runs.map(idOf),
    needs,
  };
}

function reasonFor(explaining: Explaining, result: Result, problem: Problem): ExplainedReason {
  const { facts } = explaining;
  // Only the rules for criteria return a criterion's problems.
  const wording = result.criterion
    ? criterionWording(explaining, result.criterion, problem)
    : changeWording(facts, problem as ChangeProblem);
  const code = wording.code ?? problem.code;
  const mayBeElsewhere = !facts.evidence.set && code === problem.code && hasNoTestHere(facts, result);
  const reason = reasonOf(explaining, code, mayBeElsewhere ? SEE_SET : wording, result);
  return problem.kind === 'broken-promise' ? { ...reason, scenario: facts.refOf(problem.broken) } : reason;
}

export function reasonsFor(explaining: Explaining, results: readonly Result[]): ExplainedReason[] {
  return results.flatMap((result) => (result.problem ? [reasonFor(explaining, result, result.problem)] : []));
}

function untrusted(
  explaining: Explaining,
  criterion: CriterionFacts | undefined,
  what: string,
  step: NextStep,
): ExplainedReason {
  const summary = `${criterion ? 'no' : 'No'} signer that policy trusts has signed ${what}`;
  return reasonOf(explaining, 'untrusted', { summary, step }, { criterion, runs: [] });
}

/** A criterion's reasons, the most serious first. A missing signature is mentioned only when nothing else is wrong. */
export function criterionReasons(
  explaining: Explaining,
  about: CriterionFacts,
  results: readonly Result[],
): ExplainedReason[] {
  if (results.every(holds)) return [];
  const unmet = results.filter(isUnmet);
  // A failure already says that there is no pass.
  const hasFailed = unmet.some(({ problem }) => problem && isFailure(problem));
  const worthSaying = unmet.filter(({ needs, problem }) => !hasFailed || !needs || problem?.code === 'tampered');
  if (unmet.length > 0) return reasonsFor(explaining, worthSaying).sort(bySeriousness);

  const unapproved = results.filter((result) => isUnsigned(result) && result.unsigned.length === 0);
  const unsigned = unsignedIn(results);
  const step = unsigned.some(({ record }) => record.kind === 'run') ? SIGNED_VERIFY : signStep(unsigned);
  return [
    ...reasonsFor(explaining, unapproved),
    ...(unsigned.length > 0 ? [untrusted(explaining, about, unsigned.map(idOf).join(', '), step)] : []),
  ];
}

function namesOfUnsignedRuns({ problem }: Result): string[] {
  if (problem?.kind === 'check-not-passed') return [`the check ${problem.check.name}`];
  if (problem?.kind === 'not-analysed') return ["the summary of the change's parts"];
  if (problem?.kind === 'challenges-not-run') return ['the challenges'];
  return problem?.kind === 'guards-not-run' ? problem.guards.map((name) => `the guard ${name}`) : [];
}

/** The reasons of the whole change that only a signature is missing for. */
function unsignedReasons(explaining: Explaining, results: readonly Result[], hasOthers: boolean): ExplainedReason[] {
  const runNames = results.flatMap(namesOfUnsignedRuns);
  const rest = results.filter((result) => namesOfUnsignedRuns(result).length === 0);
  const approvals = ofKind(unsignedIn(rest), 'approval');
  const step = formatStep(signStep(unsignedIn(rest)));
  return [
    ...reasonsFor(explaining, rest).map((reason) => ({ ...reason, next: stepText(step), step, awaits_signer: true })),
    runNames.length > 0 &&
      !hasOthers &&
      untrusted(explaining, undefined, `a pass of ${runNames.join(', ')}`, SIGNED_VERIFY),
    approvals.length > 0 &&
      untrusted(explaining, undefined, `the approval ${approvals.map(idOf).join(', ')}`, signStep(approvals)),
  ].filter((reason) => reason !== false);
}

/** Fixing such a criterion, or waiving it, also settles the code that only lacks a red test. */
const LACKS_RED_TEST: ReasonCode[] = [
  'ambiguous-id',
  'unmapped',
  'skipped',
  'already-passing',
  'no-red',
  'unreached',
  'hollow',
];

/** Every reason, in the order in which the user should deal with them. */
export function allReasons(
  explaining: Explaining,
  ofChange: readonly Result[],
  ofCriteria: readonly ExplainedReason[],
): ExplainedReason[] {
  const unmetResults = ofChange.filter(isUnmet);
  const isAboutCheck = ({ problem }: Result): boolean =>
    problem?.kind === 'check-failed' || problem?.kind === 'check-not-passed';
  // Until the checks pass, the change's tests cannot have been tried.
  const awaitsChecks = ({ problem }: Result): boolean =>
    problem?.kind === 'not-analysed' ||
    problem?.kind === 'challenges-not-run' ||
    (problem?.kind === 'kind-not-allowed' && explaining.facts.summary?.hasTestEdits === true);
  const hasKind = (kind: Problem['kind']): boolean => unmetResults.some(({ problem }) => problem?.kind === kind);
  const lacksRedTest = ofCriteria.some(({ code }) => LACKS_RED_TEST.includes(code));
  const isSaidElsewhere = ({ problem }: Result): boolean =>
    (problem?.kind === 'not-analysed' && hasKind('challenges-not-run')) ||
    (problem?.kind === 'part' && problem.code === 'no-plan' && lacksRedTest);
  const hasCheckProblem = unmetResults.some(isAboutCheck);
  const unmet = reasonsFor(
    explaining,
    unmetResults.filter((result) => !isSaidElsewhere(result) && !(hasCheckProblem && awaitsChecks(result))),
  );
  // A check that failed says more than the criteria that it left unproven. A check that has not run says less.
  const hasNotRun = ({ step }: ExplainedReason): boolean => step.do === 'verify' && !step.advice;
  const rest = unmet.filter((reason) => !hasNotRun(reason)).sort(bySeriousness);
  const comesLate = ({ code, approves }: ExplainedReason): boolean =>
    REASONS[code].rank >= REASONS.blocked.rank || approves === 'untested';
  // Nothing is ready for a reviewer or a signer while anything else is missing.
  const turnOf = ({ code }: ExplainedReason): number => (REASONS[code].liftedBy === 'signer' ? REASONS[code].rank : 0);
  const hasOthers = unmet.some(({ scenario }) => scenario === null);
  return [
    ...rest.filter((reason) => !comesLate(reason)),
    ...ofCriteria,
    ...unmet.filter(hasNotRun),
    ...rest.filter(comesLate),
  ]
    .sort((a, b) => turnOf(a) - turnOf(b))
    .concat(unsignedReasons(explaining, ofChange.filter(isUnsigned), hasOthers));
}
