// Turns what experiments have found into records.

import type { Finding, RedFinding, RunResult } from '../../core/experiments/experiment.js';
import { failedIn } from '../../core/experiments/experiment.js';
import { summaryInputsOf } from '../../core/gate/index.js';
import type { DiffSummary } from '../../core/model/evidence.js';
import { claimKeyOf } from '../../core/model/parts.js';
import type { PlanCriterion } from '../../core/model/plan.js';
import type { ChallengeRecord, SummaryRecord } from '../../core/model/records.js';
import { criterionRef } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import type { TestResult } from '../../core/test-reports/report.js';
import { isPresent } from '../../core/util/collections.js';
import { digestOf } from '../../core/util/digest.js';
import type { Draft } from '../../store/draft.js';
import { stamp } from '../../store/draft.js';
import type { Attachment } from '../../store/recorder.js';
import { attachedBy, runDraft } from '../checks/check-records.js';
import type { Execution } from '../checks/execute-check.js';
import type { Journal } from '../journal.js';
import { reasonArtifact } from '../output.js';
import type { IgnoredFiles } from '../workspace/ignored-files.js';
import type { Observed } from './observed.js';

const MOST_LISTED = 100;
const listed = (items: readonly string[]): Record<string, string> =>
  Object.fromEntries(items.slice(0, MOST_LISTED).entries());

/** Every result comes from the lab. */
const executionOf = (result: RunResult): Execution => (result as Observed).execution;

const reasonOf = (failures: readonly TestResult[], result: RunResult): Attachment =>
  reasonArtifact(failures, executionOf(result).result.output);

async function redDraft(
  { current, recorder, facts }: Journal,
  ignored: IgnoredFiles | undefined,
  { suite, command, outcome, criteria, details, failures, result }: RedFinding,
): Promise<Draft> {
  const artifacts = failures ? [reasonOf(failures, result)] : [];
  const execution = { ...executionOf(result), explanation: details.explanation ?? '', artifacts };
  return runDraft(
    { current, recorder, facts, ignored, execution, check: { ...suite.check, command } },
    { names: details.tests },
    {
      red: true,
      outcome,
      command: undefined,
      check: { digest: suite.check.digest },
      testParts: suite.hasTestParts || undefined,
      lines: criteria.map(({ ref, tests }) => ({ ...ref, tests })),
    },
    await attachedBy(
      execution,
      criteria.map(({ ref, reported }) => ({ hash: ref.hash, reported: () => reported })),
    ),
  );
}

function challengeDraft(
  { recorder, current: { change } }: Journal,
  finding: Finding & { kind: 'challenge' },
): Promise<Draft> {
  const { check, name, fields, details, result } = finding;
  return recorder.draft<ChallengeRecord>(
    {
      kind: 'challenge',
      ...stamp(),
      batch: recorder.batch,
      head: headOf(change.target),
      base: change.baseContent ?? '',
      challenge: name,
      check: check.digest,
      failed: [],
      probes: [],
      ...fields,
    },
    { check: check.name, explanation: result?.explanation, ...details },
    result && fields.outcome !== 'passed' ? [reasonOf(failedIn(result), result)] : [],
  );
}

/** Undefined if a record that counts says the same already. */
async function summaryDraft(
  { facts, recorder }: Journal,
  summary: DiffSummary,
  isRerun: boolean,
): Promise<Draft | undefined> {
  const {
    behaviour,
    parts = [],
    hasTestEdits,
    reverts,
    claimsRefactor,
    failures,
    criteria,
    unread,
    explanation,
    unmentioned,
  } = summary;
  const findings = {
    base: facts.change.baseContent ?? '',
    inputs: summaryInputsOf(facts.policy),
    behaviour: behaviour.length,
    hasTestEdits,
    reverts: reverts && { commits: reverts.commits, lines: reverts.lines },
    claimsRefactor: claimsRefactor || undefined,
    claim: claimsRefactor ? claimKeyOf(parts) : undefined,
    parts: parts.map(({ key, kind, change, isCode, rows, rule, isAside, isStillNamed }) => ({
      key,
      kind,
      change,
      isCode,
      rows,
      rule,
      isAside,
      isStillNamed,
    })),
    lines: criteria.flatMap(({ test, ...criterion }) =>
      test ? [{ ...criterionRef(criterion), run: test.run, passed: test.keys, origin: test.origin }] : [],
    ),
    failures,
  };
  const isRecorded = facts.summaryRecords.some(
    ({ record, details }) =>
      details.text === explanation &&
      Object.keys(unmentioned ?? {}).every((key) => details.unmentioned?.[key]) &&
      digestOf({ ...record, ...findings }) === digestOf(record),
  );
  if (isRecorded && !isRerun) return undefined;
  const byId = (text: (criterion: PlanCriterion) => string | undefined): Record<string, string> =>
    Object.fromEntries(
      criteria.flatMap((criterion) => [text(criterion)].filter(isPresent).map((value) => [criterion.id, value])),
    );
  const byKey = (field: 'path' | 'name' | 'limit'): Record<string, string> =>
    Object.fromEntries(parts.flatMap((part) => (part[field] ? [[part.key, part[field]]] : [])));
  return recorder.draft<SummaryRecord>(
    { kind: 'survey', ...stamp(), batch: recorder.batch, head: headOf(facts.change.target), ...findings },
    {
      text: explanation,
      behaviour: listed(behaviour),
      takenBack: Object.fromEntries(reverts?.testFiles.entries() ?? []),
      unread: listed(unread),
      unmentioned,
      lines: byId(({ text }) => text),
      files: { ...byId(({ test }) => test?.file), ...byKey('path') },
      names: byKey('name'),
      limits: byKey('limit'),
      tests: byId(({ test }) => test?.name),
    },
  );
}

export async function recordFinding(
  journal: Journal,
  finding: Finding,
  { ignored, rerun = false }: { ignored: IgnoredFiles | undefined; rerun?: boolean | undefined },
): Promise<void> {
  const draft = await (finding.kind === 'red'
    ? redDraft(journal, ignored, finding)
    : finding.kind === 'challenge'
      ? challengeDraft(journal, finding)
      : summaryDraft(journal, finding.summary, rerun));
  await journal.record(draft ? [draft] : []);
}
