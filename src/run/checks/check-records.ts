import type { Case } from '../../change/case.js';
import { type CaptureWork, criterionFacts, type Facts, usableCapture } from '../../core/gate/index.js';
import { nameOfPaths } from '../../core/model/change.js';
import type { NamedCheck } from '../../core/model/checks.js';
import { isJudgedByExitCode, reportsTests } from '../../core/model/checks.js';
import { hasRun } from '../../core/model/criterion-tests.js';
import { environmentDetails } from '../../core/model/environment.js';
import { criteriaOf } from '../../core/model/plan.js';
import {
  type CriterionTests,
  criterionRef,
  type Details,
  RULES_VERSION,
  type RunRecord,
  type Stored,
} from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { isCaptured } from '../../core/plan/captures.js';
import type { TestResult } from '../../core/test-reports/report.js';
import { digestOf } from '../../core/util/digest.js';
import { type Draft, type NewArtifact, stamp } from '../../store/draft.js';
import type { Recorder } from '../../store/recorder.js';
import type { IgnoredFiles } from '../workspace/ignored-files.js';
import { attachmentsOf } from './attachments.js';
import { Tally } from './criterion-tests.js';
import type { Execution } from './execute-check.js';
import { criteriaThatHadTests, formerTitles } from './had-tests.js';
import { landedFields } from './landed-results.js';
import { keptArtifacts } from './large-passes.js';

/** One attempt at a check, and the files of the tree that it ran on. */
export interface CheckAttempt {
  current: Case;
  recorder: Recorder;
  facts: Facts;
  check: NamedCheck;
  execution: Execution;
  files: ReadonlySet<string>;
  ignored: IgnoredFiles | undefined;
  /** The names of the tests and groups that the change adds. */
  newNames(): readonly string[];
  /** The run that it repeats. If there is one, nothing was executed. */
  source?: Stored<RunRecord> | undefined;
  replaces?: string[] | undefined;
}

/** What a check's record and a capture's have in common. */
function commonFields({
  recorder,
  facts,
  execution,
  ignored,
  source,
  replaces,
}: Omit<CheckAttempt, 'check' | 'files' | 'newNames'>): Omit<RunRecord, 'type' | 'lines' | 'artifacts'> {
  return {
    kind: 'run',
    rules: RULES_VERSION,
    ...stamp(),
    batch: recorder.batch,
    ...(source && { at: source.record.at, reusedFrom: source.name }),
    head: headOf(facts.change.target),
    provenance: 'configured',
    outcome: execution.outcome,
    durationMs: execution.result.durationMs,
    against: facts.comparison,
    ignored: ignored && { key: ignored.key, after: ignored.after },
    replaces,
  };
}

const pathsOf = (ignored: IgnoredFiles | undefined): Details['ignored'] =>
  ignored?.files.length ? Object.fromEntries(ignored.files.map(({ path }) => path).entries()) : undefined;

export function runDraft(
  attempt: Omit<CheckAttempt, 'files' | 'newNames'>,
  tally: Partial<Pick<Tally, 'names' | 'doubt'>> | undefined,
  fields: Pick<RunRecord, 'lines' | 'check'> & Partial<RunRecord>,
  attached: readonly NewArtifact[] = [],
): Promise<Draft<RunRecord>> {
  const { recorder, facts, check, execution, ignored } = attempt;
  const { result, explanation } = execution;
  const artifacts = keptArtifacts(
    execution,
    facts.change.openCriteria.some(({ types }) => types.includes('log')),
  );
  const record = {
    ...commonFields(attempt),
    type: check.type,
    command: check.digest,
    exitCode: result.exitCode,
    inputs: check.paths && !fields.red ? facts.change.inputKeys?.get(nameOfPaths(check.paths)) : undefined,
    ...fields,
  };
  const failures = facts.runs.byCommand.get(check.digest)?.filter((run) => run.record.outcome === 'failed') ?? [];
  return recorder.draft<RunRecord>(
    record,
    {
      check: check.name,
      command: check.command,
      explanation,
      tests: tally?.names,
      doubt: tally?.doubt,
      advice: execution.advice,
      ignored: pathsOf(ignored),
      ...(!fields.red && environmentDetails(Object.keys(process.env), failures)),
    },
    [...artifacts, ...attached],
  );
}

const hasResults = (tests: CriterionTests): boolean => hasRun(tests) || tests.rowsRun !== undefined;

export async function attachedBy(
  execution: Execution,
  criteria: readonly { hash: string; reported(): readonly TestResult[] }[],
): Promise<NewArtifact[]> {
  const { attachmentSource: source, tests = [] } = execution;
  if (!source || !tests.some(({ attachments }) => attachments?.length)) return [];
  return (
    await Promise.all(criteria.map((criterion) => attachmentsOf(criterion, criterion.reported(), source)))
  ).flat();
}

/** Unless a criterion has a capture, the images that its passing tests attached are its screenshot or browser evidence. */
function picturesOf(
  attempt: CheckAttempt,
  tally: Tally,
  attached: readonly NewArtifact[],
): Promise<Draft<RunRecord>>[] {
  const { facts, check, execution } = attempt;
  if (attached.length === 0 || execution.outcome !== 'passed') return [];
  return facts.change.openCriteria.flatMap((criterion) =>
    criterion.types.filter(isCaptured).flatMap((type) => {
      const shows = ({ mime }: NewArtifact): boolean =>
        mime.startsWith('image/') || (type === 'browser' && mime.startsWith('video/'));
      const artifacts = attached
        .filter((artifact) => artifact.line === criterion.hash && shows(artifact))
        .map((artifact) => ({ ...artifact, role: 'file' }));
      if (
        artifacts.length === 0 ||
        usableCapture(criterionFacts(facts, criterion)) ||
        tally.of(criterion, 0).passed.length === 0
      )
        return [];
      const own = { ...attempt, execution: { ...execution, artifacts, explanation: 'was attached by its tests' } };
      return [
        runDraft(own, undefined, { type, lines: [criterionRef(criterion)], capture: check.digest, command: undefined }),
      ];
    }),
  );
}

/** The record of a check's run on the target, and then those that come of its attachments. */
export async function targetDrafts(attempt: CheckAttempt): Promise<Draft<RunRecord>[]> {
  const { current, facts, check, execution, files } = attempt;
  const { cause, blindFormat, tests } = execution;
  const open = facts.change.openCriteria;
  const own = open.filter(({ types }) => types.includes(check.type) && !isJudgedByExitCode(check));
  if (!reportsTests(check))
    return [
      await runDraft(attempt, undefined, { lines: own.map(criterionRef), check: { digest: check.digest, cause } }),
    ];

  const tally = new Tally(facts, tests ?? [], files, attempt.newNames);
  const openSet = new Set(open);
  const landed = criteriaOf(facts.change.plans).filter(
    (criterion) => !openSet.has(criterion) && criterion.types.includes('test'),
  );
  // An id is a promise to keep the name, so only a criterion that the map names is followed.
  const lost = landed.filter((criterion) => tally.mapped(criterion).entries.some((entry) => entry.tests.length === 0));
  if (lost.length > 0)
    for (const [criterion, titles] of await formerTitles(current, lost)) tally.formerNames.set(criterion, titles);
  const results = new Map(
    [...own, ...landed].map((criterion) => [criterion, tally.of(criterion, openSet.has(criterion) ? undefined : 0)]),
  );
  const untested = tests
    ? [...results].filter(([, found]) => found.passed.length === 0).map(([criterion]) => criterion)
    : [];
  const expected = await criteriaThatHadTests(current, untested);
  const entries = Array.from(results, ([criterion, found]) => ({
    criterion,
    tests: { ...found, expected: expected.has(criterion) || undefined },
  }));

  const held = entries.filter(
    (entry) =>
      !openSet.has(entry.criterion) && (entry.tests.expected || entry.tests.skipped > 0 || hasResults(entry.tests)),
  );
  const attached = await attachedBy(
    execution,
    open.map((criterion) => ({ hash: criterion.hash, reported: () => tally.mapped(criterion).tests })),
  );
  const run = runDraft(
    attempt,
    tally,
    {
      lines: entries
        .filter(({ criterion }) => openSet.has(criterion))
        .map((entry) => ({ ...criterionRef(entry.criterion), tests: entry.tests })),
      check: {
        digest: check.digest,
        cause,
        failed: tally.failedKeys.length > 0 ? tally.failedKeys : undefined,
        onlyTestsFailed: execution.onlyTestsFailed,
        blindFormat,
        ...landedFields(facts, held),
      },
    },
    attached,
  );
  return Promise.all([run, ...picturesOf(attempt, tally, attached)]);
}

/** What shows that two runs are of one capture. */
export const commandOfCapture = ({ type, capture }: CaptureWork): string => digestOf([type, capture.digest]);

/** The record of a capture. At the base it is only the picture of before, and proves nothing. */
export function captureDraft(
  attempt: Omit<CheckAttempt, 'check'>,
  work: CaptureWork,
  isBase: boolean,
): Promise<Draft<RunRecord>> {
  const { name, digest, command, start } = work.capture;
  const { explanation, artifacts } = attempt.execution;
  const record = {
    ...commonFields(attempt),
    type: work.type,
    lines: work.criteria.map(criterionRef),
    capture: digest,
    ...(isBase ? { red: true } : { command: commandOfCapture(work) }),
  };
  const details = { check: name, command: command ?? start, explanation, ignored: pathsOf(attempt.ignored) };
  return attempt.recorder.draft<RunRecord>(record, details, artifacts);
}
