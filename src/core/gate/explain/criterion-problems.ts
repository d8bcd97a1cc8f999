import { failingKeys } from '../../model/criterion-tests.js';
import { approveCommand, formatStep } from '../../model/next-step.js';
import { CONFIG_PATH } from '../../model/paths.js';
import { isFailure } from '../../model/reasons.js';
import { idOf } from '../../model/record-ids.js';
import { isIntact } from '../../model/records.js';
import { repositoryLabel } from '../../model/verdict.js';
import type { CriterionFacts } from '../facts/criteria.js';
import type { Facts } from '../facts/facts.js';
import type { CriterionProblem, Problem } from '../rules/result.js';
import { challengeRefusal } from './challenge-problems.js';
import { changeWording } from './change-problems.js';
import type { Explaining } from './explaining.js';
import { noPassWording } from './no-pass.js';
import { afterFailedTests, afterFailure } from './old-failures.js';
import { howItEnded, provesNothing, showStep, testNames, VERIFY, type Wording, withEnvironments } from './wording.js';

type ProblemOf<K extends CriterionProblem['kind']> = Extract<CriterionProblem, { kind: K }>;

function entryNotRun(
  { ref }: CriterionFacts,
  { code, entry: { name, file } }: ProblemOf<'mapped-test-not-run'>,
): Wording {
  const line = `the map names "${name}"${file ? ` in ${file}` : ''}`;
  if (code === 'skipped')
    return { summary: `${line}, which was skipped`, step: { do: 'verify', advice: 'make it run, then' } };
  return {
    summary: `${line}, which did not run`,
    detail: 'The map needs the whole name of a test or a group',
    step: { do: 'map', line: ref, remove: name },
  };
}

function noTestRan({ ref, criterion, isOpen }: CriterionFacts, { code, results }: ProblemOf<'no-test-ran'>): Wording {
  const doubt = results.find(({ tests }) => tests.doubted)?.run.details.doubt;
  if (doubt)
    return { summary: `its tests may not have run: ${doubt}`, step: { do: 'verify', advice: 'fix that, then' } };
  if (code === 'skipped')
    return { summary: 'its tests were all skipped or todo', step: { do: 'verify', advice: 'make one run, then' } };
  const step = { do: 'map', line: ref } as const;
  if (code === 'ambiguous-id') {
    const summary = `another plan has ${criterion.id} too, so it is not clear whose tests carry that id`;
    return { summary, detail: 'Renumber the criterion, or name its test', step };
  }
  const summary = `no test that ran has ${criterion.id} in its name`;
  if (!isOpen) return { summary, step: { ...step, advice: 'put its test back, or' } };
  const mayNotHaveLoaded = results.some(({ run }) => run.record.outcome === 'failed');
  const advice = mayNotHaveLoaded
    ? 'Its file may not have loaded; if it has no such test, put the id in one'
    : 'Put it there';
  return { summary, detail: `${advice}, or name the test in the map`, step };
}

function testsFailed({ failure, tests: { failed, flaky }, pass }: ProblemOf<'tests-failed'>): string {
  if (failed.length === 0) return `${testNames(failure, flaky)} passed only on a retry (${idOf(failure)})`;
  if (!pass) return `${testNames(failure, failed)} failed (${idOf(failure)})`;
  return `${testNames(failure, failed)} both failed (${idOf(failure)}) and passed (${idOf(pass)}) on this content`;
}

function notRed({ attempt }: ProblemOf<'not-red'>): Wording {
  if (!attempt) return { summary: 'its tests have not been run at the base, where one must fail', step: VERIFY };
  if (!isIntact(attempt)) return { summary: provesNothing(attempt), step: VERIFY };
  const summary = `nothing shows it failing at the base (${idOf(attempt)}): the check ${howItEnded(attempt)}`;
  const lastResort = 'If that cannot be fixed, approve the criterion';
  if (attempt.record.outcome !== 'reproduced' && attempt.record.outcome !== 'not-reproduced')
    return { summary, detail: lastResort, step: showStep(attempt) };
  return {
    summary: `${summary}, and none of its tests ran`,
    detail: `A crash may have stopped them, or their file is not among the "tests" globs. ${lastResort}`,
    step: showStep(attempt),
  };
}

/** Offers the change's tests that were red and are green, each as a command to paste. */
function withCandidates({ testCriteria }: Facts, { ref, isOpen }: CriterionFacts, wording: Wording): Wording {
  const steps = testCriteria
    .slice(0, 8)
    .flatMap(({ criterion: { test } }) => (test ? [{ do: 'map', line: ref, test } as const] : []));
  const [first] = steps;
  if (!isOpen || !first || wording.step.do !== 'map') return wording;
  const commands = steps.map((step) => formatStep(step).command);
  return {
    ...wording,
    detail: `These were red before and are green now, so name its own: ${commands.join('; ')}`,
    step: steps.length === 1 ? first : wording.step,
  };
}

/** Says so if the criterion's tests are missing only since it landed. */
function sinceLanding({ isOpen }: CriterionFacts, wording: Wording): Wording {
  return isOpen ? wording : { ...wording, summary: `it landed with a named test, and now ${wording.summary}` };
}

export function criterionWording(explaining: Explaining, about: CriterionFacts, problem: Problem): Wording {
  const approve = { do: 'approve', subject: about.ref } as const;
  switch (problem.kind) {
    case 'no-pass':
      return noPassWording(explaining, about, problem);
    case 'mapped-test-not-run':
      return sinceLanding(about, entryNotRun(about, problem));
    case 'no-test-ran':
      return sinceLanding(about, withCandidates(explaining.facts, about, noTestRan(about, problem)));
    case 'map-changed':
      return { summary: 'its part of the map changed since the tests ran', step: VERIFY };
    case 'smoke-without-routes':
      return {
        summary: 'the smoke check was SKIPPED, because it has no routes',
        step: { do: 'edit', advice: `give it "routes" in ${CONFIG_PATH}` },
      };
    case 'run-failed': {
      const { failure, pass } = problem;
      const summary = pass
        ? `one ${failure.record.type} command both failed (${idOf(failure)}) and passed (${idOf(pass)}) on this content`
        : `the ${failure.record.type} run ${idOf(failure)} failed on this content: it ${howItEnded(failure)}`;
      return withEnvironments({ summary, ...afterFailure(explaining.facts, failure) }, failure, pass);
    }
    case 'tests-failed':
      return withEnvironments(
        {
          summary: testsFailed(problem),
          ...afterFailedTests(explaining.facts, problem.failure, about.isOpen ? [] : failingKeys(problem.tests)),
        },
        problem.failure,
        problem.pass,
      );
    case 'flaky-at-base':
      return {
        summary: `a test both failed (${idOf(problem.failure)}) and passed (${idOf(problem.pass)}) at the base, so its failure shows nothing`,
        detail: 'Change the test',
        step: showStep(problem.failure),
      };
    case 'passed-at-base':
      return {
        summary: `${testNames(problem.pass, problem.tests)} passed at the base too (${idOf(problem.pass)})`,
        detail: `Does the product already do this? Then approve the criterion: ${approveCommand(about.ref)}`,
        approves: about.ref,
        step: { do: 'verify', advice: 'write a test that fails without the change, then' },
      };
    case 'not-red':
      return notRed(problem);
    case 'hollow':
    case 'unreached':
      return challengeRefusal(problem.kind, about);
    case 'unchanged-unapproved':
      return { summary: 'it is marked unchanged, which a trusted signer must approve', step: approve };
    case 'line-unreviewed':
      return {
        summary: 'policy asks for a supporting review of its evidence at this head',
        step: { do: 'review', flag: '-c', subject: about.ref, advice: 'have a reviewer run' },
      };
    case 'in-other-repository': {
      const { repository, message } = problem.proof;
      return {
        summary: `in ${repositoryLabel(problem.proof)}: ${message}`,
        step: isFailure(problem)
          ? { do: 'set verify', advice: `fix it in ${repository}, then` }
          : { do: 'set verify', repository },
      };
    }
    default:
      return changeWording(explaining.facts, problem, about);
  }
}
