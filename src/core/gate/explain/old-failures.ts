import type { Facts } from '../facts/facts.js';
import type { Run } from '../facts/runs.js';
import { AFTER_FAILURE, showStep, type Wording } from './wording.js';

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
    if (!hasFlaked) return { detail: failure.details.advice ?? AFTER_FAILURE, step: showStep(failure) };
    return {
      detail:
        'It is a known failure only while the change leaves it alone, and it fails at the base too or has passed here',
      step: { do: 'verify', advice: 'if it is flaky, run' },
    };
  }
  if (!check?.onlyTestsFailed)
    return {
      detail: `${fact}, but something else may have failed the check as well, so it cannot be set aside. ${AFTER_FAILURE}`,
      step: showStep(failure),
    };
  const name = failure.details.tests?.[keys.find((key) => !knownFailures.approvals.has(key)) ?? ''];
  if (name === undefined) return { detail: fact, step: showStep(failure) };
  return {
    detail: fact,
    step: { do: 'approve', subject: name, isTest: true, advice: 'fix that test, or set it aside' },
  };
}
