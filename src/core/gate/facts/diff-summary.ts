import { allowsKind, type ChangeKind } from '../../model/change-kinds.js';
import type { DiffSummary, GateInput } from '../../model/evidence.js';
import type { PlanCriterion } from '../../model/plan.js';
import type { Policy } from '../../model/policy.js';
import type { Head } from '../../model/records.js';
import { criterionRef, isIntact, ofKind, type Stored, type SummaryRecord } from '../../model/records.js';
import { digestOf } from '../../util/digest.js';
import { isSigned, preferring } from './approvals.js';
import { bindingOf, wasNotRunByThisJob } from './runs.js';

export const summaryInputsOf = ({ tests, exempt, proof }: Policy): string => digestOf({ tests, exempt, proof });

/** The records of summaries that count for this head. An unsigned one counts only for the lack of a signed one. */
export function summaryRecords(input: GateInput, policy: Policy): readonly Stored<SummaryRecord>[] {
  // With a plan, only the parts are wanted from it, and those follow from the content.
  const isOfTarget = (head: Head): boolean =>
    input.change.openCriteria.length > 0
      ? head.content === input.change.target.content
      : bindingOf(input, policy, head) !== undefined;
  const current = ofKind(input.evidence.records, 'survey').filter(
    (stored) =>
      stored.record.base === input.change.baseContent &&
      stored.record.inputs === summaryInputsOf(policy) &&
      (stored.record.parts !== undefined || input.change.followsOldRules) &&
      isOfTarget(stored.record.head) &&
      isIntact(stored) &&
      !wasNotRunByThisJob(input, stored),
  );
  return preferring(current, (stored) => isSigned(input, stored));
}

function criteriaOf({ record, details }: Stored<SummaryRecord>): PlanCriterion[] {
  return record.lines.map((entry) => {
    const text = details.lines?.[entry.id] ?? '';
    const test = {
      file: details.files?.[entry.id],
      name: details.tests?.[entry.id] ?? text,
      run: entry.run,
      keys: entry.passed,
      origin: entry.origin,
    };
    return { ...criterionRef(entry), text, types: ['test'], attributes: {}, unchanged: false, lineNumber: 0, test };
  });
}

/** Several runs of `verify` at one head add up, in no order. What the diff shows is the same in each. */
export function summaryOf(
  { evidence, change }: GateInput,
  records: readonly Stored<SummaryRecord>[],
): DiffSummary | undefined {
  const diffSummary =
    evidence.diffSummary && change.followsOldRules
      ? { ...evidence.diffSummary, parts: undefined }
      : evidence.diffSummary;
  const [first] = records;
  if (!first) return diffSummary;
  const { record, details } = first;
  const recorded: DiffSummary = {
    behaviour: Object.values(details.behaviour ?? {}),
    parts: record.parts?.map((part) => ({
      ...part,
      path: details.files?.[part.key] ?? '?',
      name: details.names?.[part.key],
      limit: details.limits?.[part.key],
    })),
    hasTestEdits: record.hasTestEdits,
    reverts: record.reverts && { ...record.reverts, testFiles: Object.values(details.takenBack ?? {}) },
    unread: Object.values(details.unread ?? {}),
    criteria: [],
    failures: [],
  };
  // The count decides, because the names are free text.
  if (record.behaviour > 0 && recorded.behaviour.length === 0) recorded.behaviour = ['?'];
  return {
    ...(diffSummary ?? recorded),
    claimsRefactor: diffSummary?.claimsRefactor || records.some((each) => each.record.claimsRefactor),
    criteria: records.flatMap(criteriaOf),
    failures: records.flatMap((each) => each.record.failures),
    unmentioned: Object.assign({}, ...records.map((each) => each.details.unmentioned)),
    explanation: records.find((each) => each.details.text)?.details.text,
  };
}

/** The kind of a change with no open criterion. Of those that it fits, it has the first that policy allows. */
export function unplannedKindOf(
  policy: Policy,
  summary: DiffSummary | undefined,
  hasTestCriteria: boolean,
): ChangeKind | undefined {
  if (!summary) return undefined;
  const fits: [ChangeKind, unknown][] = [
    ['revert', summary.reverts],
    ['maintenance', summary.behaviour.length === 0],
    ['tested', hasTestCriteria],
    ['refactor', summary.claimsRefactor],
    ['unverified', summary.parts],
  ];
  return fits.find(([kind, isSo]) => isSo && allowsKind(policy, kind))?.[0];
}
