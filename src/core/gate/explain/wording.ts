import { environmentDifference } from '../../model/environment.js';
import type { NextStep } from '../../model/next-step.js';
import type { ReasonCode } from '../../model/reasons.js';
import { idOf } from '../../model/record-ids.js';
import type { RunRecord, Stored } from '../../model/records.js';
import type { Warning } from '../../model/verdict.js';
import { listSome } from '../../util/phrases.js';
import type { CriterionFacts } from '../facts/criteria.js';
import type { Run } from '../facts/runs.js';

/** What to tell the user about one problem. */
export interface Wording {
  /** What is wrong, with no full stop. For a criterion, it follows "AC-1: ". */
  summary: string;
  /** More sentences, with no full stop at the end. */
  detail?: string | undefined;
  step: NextStep;
  /** A more exact code than the rule's. */
  code?: ReasonCode;
  /** What `approve` calls it, where an approval can lift it and is not the next step. */
  approves?: string;
  /** Another repository may lift it. */
  awaitsSet?: boolean;
}

export const VERIFY: NextStep = { do: 'verify' };
export const AFTER_FAILURE = 'Change the code. Only if it was not the cause, approve that attempt and run again';

export function showStep(run: Stored): NextStep {
  return { do: 'show', ids: [idOf(run)] };
}

export function howItEnded({ record, details }: Stored<RunRecord>): string {
  return details.explanation ?? (record.exitCode === undefined ? record.outcome : `exited with ${record.exitCode}`);
}

export function provesNothing(run: Stored): string {
  return `${idOf(run)} proves nothing: ${run.artifactProblems.join('; ')}`;
}

export function testNames({ details }: Run, keys: readonly string[]): string {
  return listSome(keys.map((key) => (details.tests?.[key] === undefined ? 'a test' : `"${details.tests[key]}"`)));
}

/** A failure beside a pass may come from its environment, and then the code is not what needs changing. */
export function withEnvironments(wording: Wording, failure: Run, pass: Run | undefined): Wording {
  const detail = pass && environmentDifference(failure.details, pass.details);
  return detail ? { ...wording, detail, step: { do: 'approve', subject: idOf(failure) } } : wording;
}

/** `message` has no full stop. */
export function warning(code: Warning['code'], message: string, criterion: string | null = null): Warning {
  return { code, scenario: criterion, message: `${message}.` };
}

/** A warning that lists the criteria that it is true of, if there are any. */
export function warningOfCriteria(
  code: Warning['code'],
  message: string,
  criteria: readonly CriterionFacts[],
): Warning[] {
  const [first, second] = criteria;
  if (!first) return [];
  const names = criteria.map(({ ref, criterion }) => (criterion.test ? `"${criterion.text}"` : ref));
  return [warning(code, `${message}: ${listSome(names, first.criterion.test ? 2 : 5)}`, second ? null : first.ref)];
}
