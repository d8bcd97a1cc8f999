import type { Facts } from '../facts/facts.js';
import { failedAsTheBaseDid, type Run } from '../facts/runs.js';
import { AFTER_FAILURE, showStep, type Wording } from './wording.js';

const OUTSIDE = 'such as a service that is not running or a wrong command';

/** What to do about a run that failed. */
export function afterFailure(facts: Facts, failure: Run): Omit<Wording, 'summary'> {
  const { advice } = failure.details;
  const isBase = !facts.hasWork && facts.change.target.content === facts.change.baseContent;
  if (!isBase && !failedAsTheBaseDid(facts, failure))
    return { detail: advice ?? AFTER_FAILURE, step: showStep(failure) };
  const fact = isBase ? 'These are the files of the base' : 'It fails in the same way at the base';
  return {
    detail: `${fact}, so the change is not the cause. ${advice ?? `Fix the cause, ${OUTSIDE}, and verify again`}`,
    step: showStep(failure),
  };
}

/** What to do about failed tests. An approval is the next step only if no edit of the change caused them. */
export function afterFailedTests(facts: Facts, failure: Run, keys: readonly string[]): Omit<Wording, 'summary'> {
  const { summary, knownFailures, approvalsOf } = facts;
  const { check } = failure.record;
  const old = keys.map((key) => summary?.failures.filter((each) => each.key === key) ?? []);
  const failsAtBase = keys.length > 0 && old.every((each) => each.some(({ atBase }) => atBase));
  const isOld = keys.length > 0 && old.every((each) => each.some(({ atBase, passedHere }) => atBase || passedHere));
  const [it, isFlaky] = [keys.length === 1, old.some((each) => each.some(({ passedHere }) => passedHere))];
  const fact =
    failsAtBase && !isFlaky
      ? `${it ? 'It fails' : 'They fail'} at the base too`
      : `The change did not edit ${it ? 'it' : 'them'}`;
  if (!isOld) {
    const hasFlaked =
      keys.length > 0 && keys.every((key) => approvalsOf('test', (subject) => subject.key === key).length > 0);
    if (!hasFlaked) return afterFailure(facts, failure);
    return {
      detail:
        'It is a known failure only while the change leaves it alone, and it fails at the base too or has passed here',
      step: { do: 'verify', advice: 'if it is flaky, run' },
    };
  }
  const isOfSetUp = !isFlaky && failedAsTheBaseDid(facts, failure);
  if (isOfSetUp && !check?.onlyTestsFailed) return afterFailure(facts, failure);
  if (!check?.onlyTestsFailed)
    return {
      detail: `${fact}, but something else may have failed the check as well, so it cannot be set aside. ${AFTER_FAILURE}`,
      step: showStep(failure),
    };
  const name = failure.details.tests?.[keys.find((key) => !knownFailures.approvals.has(key)) ?? ''];
  if (name === undefined) return { detail: fact, step: showStep(failure) };
  return {
    detail: isOfSetUp ? `${fact}. If the cause is outside the code, ${OUTSIDE}, fix that and verify again` : fact,
    step: { do: 'approve', subject: name, isTest: true, advice: 'fix that test, or set it aside' },
  };
}
