import { approveCommand, formatStep } from '../../model/next-step.js';
import { idOf } from '../../model/record-ids.js';
import { clip, listSome, plural } from '../../util/phrases.js';
import type { CriterionFacts } from '../facts/criteria.js';
import type { Facts } from '../facts/facts.js';
import type { ChangeProblem, Objection } from '../rules/result.js';
import type { Wording } from './wording.js';

export type Objections = Extract<ChangeProblem, { found: Objection[] }>;

export const oldTestName = ({ stored, key }: Objection): string => `"${clip(stored.details.tests?.[key] ?? '?', 100)}"`;

export function describeObjections({ kind, found }: Objections): string {
  if (kind === 'old-tests-broken')
    return `${plural(found.length, 'test of the base no longer passes', 'tests of the base no longer pass')}: ${listSome(found.map(oldTestName))}`;
  if (kind === 'still-flaky')
    return `${listSome(found.map(oldTestName))} was flaky earlier in this change, and failed again when it was repeated (${found[0] && idOf(found[0].stored)})`;
  const places = found.map(
    ({ stored: { details, record }, key }) =>
      `${details.files?.[key]}:${record.mutants?.find((each) => each.key === key)?.row} (${details.messages?.[key]})`,
  );
  return `${plural(found.length, 'mutant')} survived: ${listSome(places)}`;
}

export function challengeRefusal(kind: 'hollow' | 'unreached', { ref }: CriterionFacts): Wording {
  return {
    summary:
      kind === 'hollow'
        ? 'its tests still pass with the work of the change undone'
        : 'its tests execute none of the changed code',
    approves: ref,
    step: { do: 'verify', advice: 'call the changed code in its test and assert what that gives or does, then' },
  };
}

export function objectionWording({ kind, openCriteria }: Facts, problem: Objections): Wording {
  const summary = describeObjections(problem);
  const approval = approveCommand(problem.code);
  if (problem.kind === 'still-flaky')
    return {
      summary,
      approves: problem.code,
      step: { do: 'verify', advice: 'make that test, or the code under it, steady. Then' },
    };
  if (problem.kind === 'mutants-survived')
    return {
      summary,
      detail: `If they change nothing that matters: ${approval}`,
      approves: problem.code,
      step: { do: 'verify', advice: 'add assertions that notice them, then' },
    };
  const criterion = openCriteria.length === 1 ? (openCriteria[0]?.ref ?? '') : '<criterion>';
  const maps = problem.found
    .filter(
      ({ stored, key }) =>
        kind === 'planned' && stored.record.broken?.some((test) => test.key === key && test.successors.includes(key)),
    )
    .map(
      ({ stored, key }) =>
        formatStep({ do: 'map', line: criterion, test: { name: stored.details.tests?.[key] ?? '', file: undefined } })
          .command,
    );
  const ways =
    maps.length > 0
      ? `name each test for that criterion (${maps.slice(0, 8).join('; ')}), or let a person allow it:`
      : 'a person can allow it:';
  return {
    summary: `${summary}. The suite is green only with the change's edits of tests`,
    detail: `If ${kind === 'planned' ? 'a criterion asks for those edits' : 'those edits are meant'}, ${ways} ${approval}`,
    approves: problem.code,
    step: { do: 'verify', advice: 'if that is a regression, fix the code and put the old tests back. Then' },
  };
}
