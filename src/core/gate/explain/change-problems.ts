import { describeFinding, findingId } from '../../model/guards.js';
import { CONFIG_PATH, isFablePath, SET_PATH } from '../../model/paths.js';
import { idOf, recordId } from '../../model/record-ids.js';
import { describeDamage, newest } from '../../model/records.js';
import { unexemptPaths } from '../../plan/exemptions.js';
import { clip, listSome, shellWord } from '../../util/phrases.js';
import type { CriterionFacts } from '../facts/criteria.js';
import type { Facts } from '../facts/facts.js';
import { passOfSameCommand, runsOfCommand } from '../facts/runs.js';
import type { ChangeProblem } from '../rules/result.js';
import { objectionWording } from './challenge-problems.js';
import { afterFailedTests } from './old-failures.js';
import { partWording, untestedEdits } from './parts.js';
import { howItEnded, provesNothing, showStep, testNames, VERIFY, type Wording, withEnvironments } from './wording.js';

type ProblemOf<K extends ChangeProblem['kind']> = Extract<ChangeProblem, { kind: K }>;

function checkFailed(facts: Facts, { check, failure, tests }: ProblemOf<'check-failed'>): Wording {
  const { runs } = facts;
  const pass = passOfSameCommand(runs, failure);
  const what = tests.length > 0 ? `${testNames(failure, tests)} failed` : `it ${howItEnded(failure)}`;
  const wording = {
    summary: `The check ${check.name} ${pass ? `is flaky: it passed (${idOf(pass)}) and ` : ''}failed (${idOf(failure)}) on this content: ${what}`,
    ...afterFailedTests(facts, failure, tests),
  };
  return withEnvironments(wording, failure, pass);
}

function checkNotPassed({ runs }: Facts, { check: { name, digest }, damaged }: ProblemOf<'check-not-passed'>): Wording {
  if (damaged) return { summary: `The check ${name} must run again, because ${provesNothing(damaged)}`, step: VERIFY };
  const last = newest(runsOfCommand(runs, digest).filter((run) => run.binding && !run.wasNotRunByThisJob));
  if (!last) return { summary: `The check ${name} has not run at this head`, step: VERIFY };
  const { outcome } = last.record;
  if (outcome === 'passed' || outcome === 'failed')
    return { summary: `The check ${name} needs a fresh pass, after the approval of the failed attempt`, step: VERIFY };
  const summary = `The check ${name} proved nothing (${idOf(last)}): it ${howItEnded(last)}`;
  if (outcome !== 'changed-files')
    return { summary, detail: last.details.advice, step: outcome === 'interrupted' ? VERIFY : showStep(last) };
  const advice =
    'if those files are generated, add them to .gitignore (and git rm -r --cached any that are tracked), else stop the check from editing them. Then';
  return { summary, step: { do: 'verify', advice } };
}

function guardFinding({ approvalsOf, options }: Facts, { finding }: ProblemOf<'guard-finding'>): Wording {
  const id = findingId(finding);
  const [expired] = approvalsOf(
    'finding',
    ({ key, expires = options.now }) => key === finding.key && expires < options.now,
  );
  const remedy = finding.guard === 'secret' ? 'take it out of the commits and replace it' : 'undo that';
  return {
    summary: `${describeFinding(finding)} (${id})`,
    detail: expired && `Its approval expired on ${expired.record.subject.expires?.slice(0, 10)}`,
    step: { do: 'approve', subject: id, advice: `${remedy}, or` },
  };
}

function riskUnproven({ plan: { path, risk }, mark, waivedCriterion }: ProblemOf<'risk-unproven'>): Wording {
  const summary = `${path} states a ${risk} risk, which needs a proven criterion marked ${mark}`;
  if (!waivedCriterion)
    return { summary, step: { do: 'edit', advice: `add a criterion that ends in {test, ${mark}} to ${path}` } };
  return {
    summary: `${summary}, and ${waivedCriterion.id} is only waived`,
    step: { do: 'check', advice: `prove ${waivedCriterion.id}, then` },
  };
}

/** `about` is the criterion that a damaged record or an objection concerns, if it concerns one. */
export function changeWording(facts: Facts, problem: ChangeProblem, about?: CriterionFacts): Wording {
  switch (problem.kind) {
    case 'empty-plan':
      return {
        summary: `${problem.path} has no acceptance criterion`,
        step: { do: 'edit', advice: `add "- AC-1: <what must be true>" to ${problem.path}` },
      };
    case 'not-adopted':
      return {
        summary: 'There is no plan: there is no .fable/ folder here',
        detail: 'If the work is on another branch, switch to that first',
        step: { do: 'init' },
      };
    case 'unplanned-edits':
      return {
        summary: `No acceptance criterion was added or edited, and the change touches ${listSome(problem.paths)}`,
        step: { do: 'plan' },
      };
    case 'untested-edits':
      return untestedEdits(facts, problem.paths);
    case 'part':
      return partWording(facts, problem);
    case 'kind-not-allowed': {
      const { behaviour = [], explanation } = facts.summary ?? {};
      const paths = behaviour.length > 0 ? behaviour : unexemptPaths(facts.change, facts.policy);
      return {
        summary: `Policy asks for a plan for a change of this kind, which edits ${listSome(paths)}${explanation ? `: ${explanation}` : ''}`,
        step: { do: 'plan' },
      };
    }
    case 'no-test-check':
      return {
        summary: `The change edits ${listSome(unexemptPaths(facts.change, facts.policy))}, and with no test check in ${CONFIG_PATH} only a plan can say what it does`,
        step: { do: 'plan' },
      };
    case 'review-needs-plan':
      return { summary: 'Policy asks for a review of the whole change, which needs a plan', step: { do: 'plan' } };
    case 'not-analysed':
      return { summary: "The change's parts have not been examined at this head", step: VERIFY };
    case 'policy-edit': {
      const keys = problem.keys.map((key) => (key === 'set' ? `the repositories of ${SET_PATH}` : key));
      const hasFiles = keys.some(isFablePath);
      return {
        summary: `The change edits policy${hasFiles ? '' : ` in ${CONFIG_PATH}`}: ${listSome(keys, 8)}`,
        ...(hasFiles && { detail: 'No run can prove a file in .fable/, so code and data belong elsewhere' }),
        step: { do: 'approve', subject: 'policy' },
      };
    }
    case 'broken-promise': {
      const { broken } = problem;
      const ref = facts.refOf(broken);
      return {
        summary: `${ref} of ${shellWord(broken.plan)} ${clip(broken.what, 300)} after it was promised`,
        step: { do: 'approve', subject: ref, advice: 'put it back, or' },
      };
    }
    case 'risk-unproven':
      return riskUnproven(problem);
    case 'blocker':
      return {
        summary: `Blocker ${problem.blocker.id} is open: "${clip(problem.blocker.description, 300)}"`,
        step: { do: 'blocker resolve', ids: [problem.blocker.id] },
      };
    case 'damaged-record': {
      const id = recordId(problem.damage.name, 'run');
      return {
        summary: `${about ? 'the' : 'In the store, the'} record ${id} ${describeDamage(problem.damage)}`,
        detail: 'git fable fetch restores it if a remote has an intact copy',
        step: { do: 'approve', subject: id },
      };
    }
    case 'damaged-artifact':
      return {
        summary: `In the store, the record ${idOf(problem.stored)} is damaged: ${problem.stored.artifactProblems.join('; ')}`,
        step: { do: 'approve', subject: idOf(problem.stored) },
      };
    case 'check-failed':
      return checkFailed(facts, problem);
    case 'check-not-passed':
      return checkNotPassed(facts, problem);
    case 'guard-finding':
      return guardFinding(facts, problem);
    case 'guards-not-run':
      return { summary: `The guards have not examined this head (${problem.guards.join(', ')})`, step: VERIFY };
    case 'challenges-not-run':
      return { summary: `The proof has not been challenged at this head (${problem.names.join(', ')})`, step: VERIFY };
    case 'challenge-failed': {
      const { record, details } = problem.stored;
      return {
        summary: `The challenge ${record.challenge} failed: ${details.explanation}`,
        step: showStep(problem.stored),
      };
    }
    case 'old-tests-broken':
    case 'mutants-survived':
    case 'still-flaky':
      return objectionWording(facts, problem);
    case 'objection': {
      const { review } = problem;
      const { by = 'a reviewer', text = '' } = review.details;
      return {
        summary: `${by} does not support ${about ? 'it' : `the change's ${review.record.aspect}`} (${idOf(review)}): "${clip(text, 300)}"`,
        step: { do: 'approve', subject: idOf(review), advice: 'fix that and ask the reviewer to look again, or' },
      };
    }
    case 'aspects-unreviewed': {
      const advice = 'git fable consult review_diff --brief "<what to look at>", or have a reviewer run';
      return {
        summary: `Policy asks for a supporting review of the change's ${problem.aspects.join(', ')}`,
        step: { do: 'review', flag: '--aspect', subject: problem.aspects[0] ?? '', advice },
      };
    }
  }
}
