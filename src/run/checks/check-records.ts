import type { Case } from '../../change/case.js';
import { type CaptureWork, type Facts, lineFacts, usableCapture } from '../../core/gate/index.js';
import type { NamedCheck } from '../../core/model/checks.js';
import { isJudgedByExitCode, reportsTests } from '../../core/model/checks.js';
import { hasRun } from '../../core/model/line-tests.js';
import { type Line, linesOf } from '../../core/model/plan.js';
import { type LineTests, lineRef, type RunRecord } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { isCaptured } from '../../core/plan/captures.js';
import { digestOf } from '../../core/util/digest.js';
import { type Draft, type NewArtifact, stamp } from '../../store/draft.js';
import type { Recorder } from '../../store/recorder.js';
import { attachmentsOf } from './attachments.js';
import type { Execution } from './execute-check.js';
import { linesThatHadTests } from './had-tests.js';
import { Tally } from './line-tests.js';

/** One attempt at a check, and the files of the tree that it ran on. */
export interface CheckAttempt {
  current: Case;
  recorder: Recorder;
  facts: Facts;
  check: NamedCheck;
  execution: Execution;
  files: ReadonlySet<string>;
}

export function runDraft(
  { recorder, facts, check, execution }: CheckAttempt,
  tally: Tally | undefined,
  fields: Pick<RunRecord, 'lines' | 'check'> & Partial<RunRecord>,
  attached: readonly NewArtifact[] = [],
): Promise<Draft<RunRecord>> {
  const { outcome, result, explanation, artifacts } = execution;
  const record = {
    kind: 'run',
    ...stamp(),
    head: headOf(facts.change.target),
    type: check.type,
    provenance: 'configured',
    outcome,
    command: check.digest,
    exitCode: result.exitCode,
    durationMs: result.durationMs,
    against: facts.comparison,
    ...fields,
  } as const;
  return recorder.draft<RunRecord>(
    record,
    { check: check.name, command: check.command, explanation, tests: tally?.names, doubt: tally?.doubt },
    [...artifacts, ...attached],
  );
}

const hasResults = (tests: LineTests): boolean => hasRun(tests) || tests.rowsRun !== undefined;

export async function attachedBy(
  { execution }: CheckAttempt,
  tally: Tally,
  lines: readonly Line[],
): Promise<NewArtifact[]> {
  const { attachmentSource: source, tests = [] } = execution;
  if (!source || !tests.some(({ attachments }) => attachments?.length)) return [];
  return (await Promise.all(lines.map((line) => attachmentsOf(line, tally.mapped(line).tests, source)))).flat();
}

/** Unless a line has a capture, the images that its passing tests attached are its screenshot or browser evidence. */
function picturesOf(
  attempt: CheckAttempt,
  tally: Tally,
  attached: readonly NewArtifact[],
): Promise<Draft<RunRecord>>[] {
  const { facts, check, execution } = attempt;
  if (attached.length === 0 || execution.outcome !== 'passed') return [];
  return facts.change.openLines.flatMap((line) =>
    line.types.filter(isCaptured).flatMap((type) => {
      const shows = ({ mime }: NewArtifact): boolean =>
        mime.startsWith('image/') || (type === 'browser' && mime.startsWith('video/'));
      const artifacts = attached
        .filter((artifact) => artifact.line === line.hash && shows(artifact))
        .map((artifact) => ({ ...artifact, role: 'file' }));
      if (artifacts.length === 0 || usableCapture(lineFacts(facts, line)) || tally.of(line, 0).passed.length === 0)
        return [];
      const own = { ...attempt, execution: { ...execution, artifacts, explanation: 'was attached by its tests' } };
      return [runDraft(own, undefined, { type, lines: [lineRef(line)], capture: check.digest, command: undefined })];
    }),
  );
}

/** The record of a check's run on the target, and then those that come of its attachments. */
export async function targetDrafts(attempt: CheckAttempt): Promise<Draft<RunRecord>[]> {
  const { current, facts, check, execution, files } = attempt;
  const { cause, blindFormat, tests } = execution;
  const open = facts.change.openLines;
  const own = open.filter(({ types }) => types.includes(check.type) && !isJudgedByExitCode(check));
  if (!reportsTests(check))
    return [await runDraft(attempt, undefined, { lines: own.map(lineRef), check: { digest: check.digest, cause } })];

  const tally = new Tally(facts, tests ?? [], files);
  const openSet = new Set(open);
  const landed = linesOf(facts.change.plans).filter((line) => !openSet.has(line) && line.types.includes('test'));
  const results = new Map([...own, ...landed].map((line) => [line, tally.of(line, openSet.has(line) ? undefined : 0)]));
  const untested = tests ? [...results].filter(([, found]) => found.passed.length === 0).map(([line]) => line) : [];
  const expected = await linesThatHadTests(current, untested);
  const entries = Array.from(results, ([line, found]) => ({
    line,
    tests: { ...found, expected: expected.has(line) || undefined },
  }));

  const held = entries.filter(
    (entry) => !openSet.has(entry.line) && (entry.tests.expected || entry.tests.skipped > 0 || hasResults(entry.tests)),
  );
  const attached = await attachedBy(attempt, tally, open);
  const run = runDraft(
    attempt,
    tally,
    {
      lines: entries
        .filter(({ line }) => openSet.has(line))
        .map((entry) => ({ ...lineRef(entry.line), tests: entry.tests })),
      check: {
        digest: check.digest,
        cause,
        failed: tally.failedKeys.length > 0 ? tally.failedKeys : undefined,
        blindFormat,
        landed: held.length > 0 ? held.map((entry) => ({ hash: entry.line.hash, tests: entry.tests })) : undefined,
      },
    },
    attached,
  );
  return Promise.all([run, ...picturesOf(attempt, tally, attached)]);
}

/** The record of a capture. At the base it is only the picture of before, and proves nothing. */
export function captureDraft(
  { recorder, facts, execution }: Omit<CheckAttempt, 'check'>,
  work: CaptureWork,
  isBase: boolean,
): Promise<Draft<RunRecord>> {
  const { name, digest, command, start } = work.capture;
  const { outcome, result, explanation, artifacts } = execution;
  const record = {
    kind: 'run',
    ...stamp(),
    head: headOf(facts.change.target),
    type: work.type,
    provenance: 'configured',
    outcome,
    lines: work.lines.map(lineRef),
    capture: digest,
    durationMs: result.durationMs,
    against: facts.comparison,
    ...(isBase ? { red: true } : { command: digestOf([work.type, digest]) }),
  } as const;
  return recorder.draft<RunRecord>(record, { check: name, command: command ?? start, explanation }, artifacts);
}
