import { allowsKind, type ChangeKind } from '../../model/change-kinds.js';
import type { GateInput, Survey } from '../../model/evidence.js';
import type { Line } from '../../model/plan.js';
import type { Policy } from '../../model/policy.js';
import { isIntact, lineRef, ofKind, type Stored, type SurveyRecord } from '../../model/records.js';
import { digestOf } from '../../util/digest.js';
import { isSigned, preferring } from './approvals.js';
import { bindingOf, wasNotRunByThisJob } from './runs.js';

export const surveyInputsOf = ({ tests, exempt }: Policy): string => digestOf({ tests, exempt });

/** The records of surveys that count for this head. An unsigned one counts only for the lack of a signed one. */
export function surveyRecords(input: GateInput, policy: Policy): readonly Stored<SurveyRecord>[] {
  const current = ofKind(input.evidence.records, 'survey').filter(
    (stored) =>
      stored.record.base === input.change.baseContent &&
      stored.record.inputs === surveyInputsOf(policy) &&
      bindingOf(input, policy, stored.record.head) !== undefined &&
      isIntact(stored) &&
      !wasNotRunByThisJob(input, stored),
  );
  return preferring(current, (stored) => isSigned(input, stored));
}

function linesOf({ record, details }: Stored<SurveyRecord>): Line[] {
  return record.lines.map((entry) => {
    const text = details.lines?.[entry.id] ?? '';
    const test = {
      file: details.files?.[entry.id],
      name: details.tests?.[entry.id] ?? text,
      run: entry.run,
      keys: entry.passed,
      origin: entry.origin,
    };
    return { ...lineRef(entry), text, types: ['test'], attributes: {}, unchanged: false, lineNumber: 0, test };
  });
}

/** Several runs of `verify` at one head add up, in no order. What the diff shows is the same in each. */
export function surveyOf(
  { evidence: { freshSurvey } }: GateInput,
  records: readonly Stored<SurveyRecord>[],
): Survey | undefined {
  const [first] = records;
  if (!first) return freshSurvey;
  const { record, details } = first;
  const recorded: Survey = {
    behaviour: Object.values(details.behaviour ?? {}),
    hasTestEdits: record.hasTestEdits,
    reverts: record.reverts && { ...record.reverts, testFiles: Object.values(details.takenBack ?? {}) },
    unread: Object.values(details.unread ?? {}),
    lines: [],
    failures: [],
  };
  // The count decides, because the names are free text.
  if (record.behaviour > 0 && recorded.behaviour.length === 0) recorded.behaviour = ['?'];
  return {
    ...(freshSurvey ?? recorded),
    claimsRefactor: freshSurvey?.claimsRefactor || records.some((each) => each.record.claimsRefactor),
    lines: records.flatMap(linesOf),
    failures: records.flatMap((each) => each.record.failures),
    unmentioned: Object.assign({}, ...records.map((each) => each.details.unmentioned)),
    explanation: records.find((each) => each.details.text)?.details.text,
  };
}

/** The kind of a change with no open line. Of those that it fits, it has the first that policy allows. */
export function unplannedKindOf(
  policy: Policy,
  survey: Survey | undefined,
  hasTestLines: boolean,
): ChangeKind | undefined {
  if (!survey) return undefined;
  const fits: [ChangeKind, unknown][] = [
    ['revert', survey.reverts],
    ['maintenance', survey.behaviour.length === 0],
    ['tested', hasTestLines],
    ['refactor', survey.claimsRefactor],
  ];
  return fits.find(([kind, isSo]) => isSo && allowsKind(policy, kind))?.[0];
}
