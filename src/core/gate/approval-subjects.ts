import { sinceOf } from '../model/approvable.js';
import { badInput, type FableError } from '../model/errors.js';
import type { Background } from '../model/evidence.js';
import { approveCommand, type StepScope } from '../model/next-step.js';
import { describePart } from '../model/parts.js';
import { qualifiedId } from '../model/plan.js';
import { bySeriousness, isFailure, REASONS } from '../model/reasons.js';
import { idOf, namePrefixOf, onlyMatch, recordId, startingAs } from '../model/record-ids.js';
import { isIntact, type Stored, type Subject } from '../model/records.js';
import { headOf } from '../model/target.js';
import { isAt, parseAddress } from '../plan/ids.js';
import { findCriterion } from '../plan/lookup.js';
import { unique } from '../util/collections.js';
import { clip, listSome, plural } from '../util/phrases.js';
import type { Decision } from './decide.js';
import type { Objections } from './explain/challenge-problems.js';
import { describeObjections } from './explain/challenge-problems.js';
import { type Explaining, startExplaining } from './explain/explaining.js';
import { reasonsFor } from './explain/reasons.js';
import { isSigned } from './facts/approvals.js';
import { type BrokenPromise, RISK_ID } from './facts/broken-promises.js';
import type { CriterionFacts } from './facts/criteria.js';
import { criterionFacts, type Facts, isTrusted } from './facts/facts.js';
import type { Review } from './facts/reviews.js';
import { type Run, runsOfCommand } from './facts/runs.js';
import { OBJECTIONS } from './rules/challenges.js';
import { failuresOfCriteria } from './rules/checks.js';
import { runFailures } from './rules/failures.js';
import { judgedPartsOf } from './rules/part-states.js';
import { holds, isUnmet, type Problem, type Result } from './rules/result.js';

/** What an approval is bound to, and what it lifts in words. */
export interface Exception {
  subject: Subject;
  explanation: string;
}

function nothingToApprove(message: string): FableError {
  return badInput(`Nothing to approve: ${message}.`, 'git fable check');
}

function openProblems<K extends Problem['kind']>(results: readonly Result[], kind: K): (Problem & { kind: K })[] {
  return results
    .map((result) => (holds(result) ? undefined : result.problem))
    .filter((problem): problem is Problem & { kind: K } => problem?.kind === kind);
}

function policyException(facts: Facts): Exception {
  const { edit, editApprovals } = facts;
  const keys = edit ? [...edit.restricted, ...edit.unprovenChecks.map((name) => `checks.${name}`)] : [];
  if (!edit || keys.length === 0 || editApprovals.some((approval) => isTrusted(facts, approval)))
    throw nothingToApprove('the change has no edit of policy that awaits an approval');
  return {
    subject: { type: 'policy', label: 'policy', change: edit.digest },
    explanation: `the edit of ${listSome(unique(keys), 8)}`,
  };
}

/** The approval is pushed with the change, so it does not quote a criterion that no commit may have had. */
function promiseException({ plan, id, changes, unquoted }: BrokenPromise): Exception {
  return {
    subject: { type: 'promise', plan, label: id, changes },
    explanation: `${id} ${unquoted}`,
  };
}

/** It holds for as long as the same tests, or mutants, are changed in the same way. */
function objectionException({ facts, results }: Decision, code: keyof typeof OBJECTIONS): Exception {
  const [problem] = results.flatMap((result) =>
    !holds(result) && result.problem?.kind === OBJECTIONS[code] ? [result.problem as Objections] : [],
  );
  if (!problem) throw nothingToApprove(`the change is not ${code}`);
  const files = problem.found.flatMap(({ stored, key }) => stored.details.files?.[key] ?? []);
  return {
    subject: {
      type: 'edits',
      label: code,
      keys: problem.found.map(({ digest }) => digest),
      ...sinceOf(facts.change, files),
    },
    explanation: describeObjections(problem),
  };
}

/** It holds for each part until that part is edited again. */
function untestedException({ facts, results }: Decision): Exception {
  const parts = openProblems(results, 'part').map(({ judged }) => judged.part);
  if (parts.length === 0 && !judgedPartsOf(facts))
    throw badInput('Nothing to approve yet: the tests have not shown which parts they leave out.', 'git fable verify');
  if (parts.length === 0) throw nothingToApprove('no part of the change is refused');
  return {
    subject: {
      type: 'edits',
      label: 'untested',
      keys: parts.map(({ key }) => key),
      ...sinceOf(
        facts.change,
        parts.map(({ path }) => path),
      ),
    },
    explanation: `${plural(parts.length, 'part passes', 'parts pass')} untested: ${listSome(parts.map(describePart), 5)}`,
  };
}

function reviewException(reviews: readonly Review[], label: string): Exception {
  return {
    subject: { type: 'review', plan: reviews[0]?.record.plan ?? '', label, reviews: reviews.map(({ name }) => name) },
    explanation: `the objection ${reviews.map(idOf).join(', ')} is overruled`,
  };
}

/** The narrowest exception for a criterion: its objections, then its `unchanged` mark, and only then its missing proof. */
function criterionException(explaining: Explaining, about: CriterionFacts, results: readonly Result[]): Exception {
  const { facts } = explaining;
  const { plan, id, hash } = about.criterion;
  const objections = openProblems(results, 'objection').map(({ review }) => review);
  if (objections.length > 0) return reviewException(objections, id);
  if (openProblems(results, 'unchanged-unapproved').length > 0)
    return { subject: { type: 'unchanged', plan, label: id, hash }, explanation: `${id} is marked unchanged` };

  const unmet = results.filter(isUnmet);
  const reasons = reasonsFor(explaining, unmet).sort(bySeriousness);
  if (reasons.length === 0) throw nothingToApprove(`nothing is wrong with ${id}`);
  const hard = reasons.find(({ code }) => REASONS[code].waiver === 'never');
  if (hard) {
    const next = hard.runs[0] && isFailure(hard) ? approveCommand(hard.runs[0], explaining.scope) : hard.next;
    const message = `${id} is ${hard.code}, which approving the criterion does not lift. It needs a fresh pass.`;
    throw badInput(message, next);
  }
  const shown = unique(reasons.map(({ code }) => code));
  const codes = unique(unmet.flatMap(({ problem }) => problem?.code ?? []));
  const { change, comparison } = facts;
  return {
    subject: {
      type: 'line',
      plan,
      label: id,
      hash,
      codes,
      head: headOf(change.target),
      testFiles: comparison?.testFiles,
    },
    explanation: `${id} passes though it is ${shown.join(', ')}`,
  };
}

/** The passes that exist already. After a failure is set aside, none of them counts as the fresh pass. */
function passesBefore(facts: Facts, name: string, run: Run | undefined): string[] {
  // What is in doubt is then a test that proves nothing here, so a pass that exists already will do.
  if (run?.record.check?.cause === 'tests' && failuresOfCriteria(facts, run).size === 0) return [];
  const hashes = facts.evidence.damage.find((damage) => damage.name === name)?.lineHashes ?? [];
  const criteria = facts.openCriteria.filter(
    (about) =>
      hashes.includes(about.criterion.hash) ||
      about.mentions.some((mention) => mention.run === run) ||
      // A command's failure also counts against the other criteria that rely on that command.
      runFailures(facts, about).some(({ runs }) => runs[0] === run),
  );
  const related = [
    ...criteria.flatMap(({ mentions }) => mentions.map((mention) => mention.run)),
    ...runsOfCommand(facts.runs, run?.record.command),
  ];
  // In a suite that failed, the tests of other criteria passed.
  const hasPasses = ({ record }: Run): boolean => record.outcome === 'passed' || record.check?.cause === 'tests';
  return unique(related)
    .filter((other) => other !== run && hasPasses(other) && (!run || other.record.type === run.record.type))
    .map((pass) => pass.name);
}

function attemptException(facts: Facts, prefix: string, asked: string): Exception {
  const { change, evidence, runs } = facts;
  const failed = runs.onTarget.filter(({ record }) => record.outcome === 'failed');
  // A pass at the base can be an accident too, and it makes a later failure there flaky.
  const atBase = facts.openCriteria.flatMap(({ baseMentions }) => baseMentions.map(({ run }) => run));
  const isExcused = (name: string): boolean => runs.excuses.get(name)?.some((one) => isSigned(facts, one)) ?? false;
  const candidates = [
    ...failed,
    ...atBase,
    ...evidence.records.filter((stored) => !isIntact(stored)),
    ...evidence.damage,
  ];
  const name = onlyMatch(
    asked,
    candidates.map((candidate) => candidate.name).filter((other) => other.startsWith(prefix) && !isExcused(other)),
  );
  if (!name) throw nothingToApprove(`${asked} is not a failed or damaged attempt that counts against this content`);

  const isIt = (stored: Stored): boolean => stored.name === name;
  const what = failed.some(isIt) ? 'failed attempt' : atBase.some(isIt) ? 'run at the base' : 'damaged record';
  const label = recordId(name, evidence.records.find(isIt)?.record.kind ?? 'run');
  const supersedes = passesBefore(facts, name, runs.onTarget.find(isIt));
  return {
    subject: {
      type: 'attempt',
      label,
      record: name,
      supersedes,
      content: runs.onTarget.find(isIt)?.record.head.content ?? change.target.content,
      plans: evidence.slugs,
    },
    explanation: `the ${what} ${label} is set aside`,
  };
}

/** The exception that `approve <asked>` makes, bound to exactly what is wrong now. */
export function exceptionFor(decision: Decision, background: Background, asked: string, scope?: StepScope): Exception {
  const { facts, results } = decision;
  if (asked === 'untested') return untestedException(decision);
  if (Object.hasOwn(OBJECTIONS, asked)) return objectionException(decision, asked as keyof typeof OBJECTIONS);
  if (asked.toLowerCase() === 'policy') return policyException(facts);
  const [address, prefix, isRisk] = [parseAddress(asked), namePrefixOf(asked), asked.toLowerCase() === RISK_ID];
  const [broken, another] = openProblems(results, 'broken-promise')
    .map((problem) => problem.broken)
    .filter((promise) => (isRisk ? promise.id === RISK_ID : address && isAt(address, promise)));
  if (broken && another && !isRisk) {
    const message = `${broken.id} was removed or weakened in more than one plan.`;
    throw badInput(message, approveCommand(qualifiedId(broken), scope));
  }
  if (broken) return promiseException(broken);
  if (isRisk) throw nothingToApprove('no plan has lowered its risk');
  if (address) {
    const ofTest = facts.openCriteria.find(({ criterion }) => criterion.test && isAt(address, criterion));
    const about = ofTest ?? criterionFacts(facts, findCriterion(facts.change, asked));
    return criterionException(
      startExplaining(facts, background, scope),
      about,
      results.filter(({ criterion }) => criterion === about),
    );
  }
  const [objection] = startingAs(
    asked,
    openProblems(results, 'objection').map(({ review }) => review),
  );
  if (objection) return reviewException([objection], idOf(objection));
  if (prefix) return attemptException(facts, prefix, asked);
  throw badInput(
    `"${clip(asked, 60)}" is not a criterion (AC-3), an attempt (EV-…), a finding (GF-…), a review (RV-…), "untested", "policy", "risk", "test-changed", "mutant-survived" or "flaky".`,
    'git fable check',
  );
}
