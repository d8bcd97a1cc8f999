import { realpathSync } from 'node:fs';
import { basename, relative, sep } from 'node:path';
import { type Case, openCase } from '../../change/case.js';
import { planDrafts } from '../../change/record/plan-records.js';
import { recorderFor } from '../../change/record/recording.js';
import { inRepo } from '../../change/session.js';
import { loadTarget } from '../../change/target.js';
import { decide, explain } from '../../core/gate/index.js';
import { NO_BACKGROUND } from '../../core/model/evidence.js';
import { CHECK_TYPES, OUTPUT_TYPES } from '../../core/model/evidence-types.js';
import { isFailure } from '../../core/model/reasons.js';
import { type RecordView, viewOf } from '../../core/model/record-view.js';
import { criterionRef, type Outcome, RULES_VERSION, type RunRecord } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import type { Reason } from '../../core/model/verdict.js';
import { comparisonOf } from '../../core/plan/comparison.js';
import { findCriterion } from '../../core/plan/lookup.js';
import { isOneOf, unique } from '../../core/util/collections.js';
import { digestOf } from '../../core/util/digest.js';
import { listSome } from '../../core/util/phrases.js';
import { detachedEnvironment } from '../../git/environment.js';
import { cwdOf } from '../../process/paths.js';
import { type Command, runCommand } from '../../process/run-command.js';
import {
  checkedRequest,
  type EvidenceOptions,
  type EvidenceRequest,
  isBlank,
  readArtifactFile,
} from '../../run/evidence-request.js';
import { outputArtifact } from '../../run/output.js';
import { fileEffectsOf, ignoreLinesFor, outcomeOfEnding } from '../../run/workspace/leftovers.js';
import { assertCanRecord } from '../../store/advance.js';
import { stamp } from '../../store/draft.js';
import type { Attachment } from '../../store/recorder.js';

export interface EvidenceResult extends RecordView {
  outcome: Outcome;
  /** The run did what was asked of it: it passed, or with `expectFail` it failed. */
  succeeded: boolean;
  /** The named criteria that do not ask for this type. */
  not_required_by: string[];
  /** What now counts against the named criteria, apart from other evidence that they still need. */
  reasons: Reason[];
  /** New files that the run left and git does not ignore. While they are there, the run is stale. */
  leftovers: string[];
  ignore_lines: string[];
}

interface CommandAttempt {
  outcome: Outcome;
  explanation?: string | undefined;
  exitCode?: number | undefined;
  durationMs?: number;
  artifacts: Attachment[];
  leftovers: string[];
}

async function runAttempt(
  { repo, change }: Case,
  command: Command,
  { type }: EvidenceRequest,
  options: EvidenceOptions,
): Promise<CommandAttempt> {
  let printed = false;
  const result = await runCommand(command, {
    cwd: cwdOf(options),
    env: detachedEnvironment(),
    limits: change.policies.proposed.limits,
    timeoutSeconds: options.timeoutSeconds,
    strictPipeline: isOneOf(CHECK_TYPES, type),
    echo: options.echo,
    signal: options.signal,
    onStdout: (chunk) => {
      printed ||= !isBlank(chunk);
    },
  });

  // The attempt is recorded even if the command has left the checkout in a state that cannot be read.
  const after = await loadTarget(repo, {}, 'discard').catch(() => undefined);
  const { changed, leftovers } = after
    ? await fileEffectsOf(repo, change.target.tree, after.tree)
    : { changed: ['the checkout'], leftovers: [] };
  const { exitCode, durationMs } = result;
  const attempt = { exitCode, durationMs, artifacts: [outputArtifact(result.output)], leftovers };
  const outcome = outcomeOfEnding(result);
  if (outcome !== 'passed') return { ...attempt, outcome, explanation: result.description };
  if (changed.length > 0)
    return { ...attempt, outcome: 'changed-files', explanation: `changed ${listSome(changed)} while it ran` };
  if (isOneOf(OUTPUT_TYPES, type) && !printed) return { ...attempt, outcome: 'empty', explanation: 'printed nothing' };
  return { ...attempt, outcome };
}

async function attestedAttempt(
  { change }: Case,
  { type }: EvidenceRequest,
  options: EvidenceOptions,
): Promise<CommandAttempt> {
  const { artifactPath, exitCode } = options;
  const { artifactBytes } = change.policies.proposed.limits;
  const artifacts =
    artifactPath === undefined ? [] : [await readArtifactFile(cwdOf(options), artifactPath, type, artifactBytes)];
  return { outcome: exitCode ? 'failed' : 'passed', exitCode, artifacts, leftovers: [] };
}

function asReproduction(attempt: CommandAttempt): CommandAttempt {
  if (attempt.outcome === 'failed') return { ...attempt, outcome: 'reproduced' };
  if (attempt.outcome === 'not-started' || attempt.outcome === 'interrupted') return attempt;
  return { ...attempt, outcome: 'not-reproduced', explanation: 'succeeded, though it was expected to fail' };
}

export async function addEvidence(options: EvidenceOptions): Promise<EvidenceResult> {
  const request = checkedRequest(options);
  return inRepo(options, async (repo) => {
    assertCanRecord(repo);
    const current = await openCase(repo, { base: options.base }, 'keep');
    const { change, evidence } = current;
    const criteria = unique(options.criteria.map((asked) => findCriterion(change, asked)));
    const recorder = await recorderFor(current, options);

    const { type, toRun, commandLine } = request;
    const directory =
      (commandLine && relative(repo.root, realpathSync.native(cwdOf(options))).replaceAll(sep, '/')) || undefined;
    const made = toRun
      ? await runAttempt(current, toRun, request, options)
      : await attestedAttempt(current, request, options);
    const { outcome, exitCode, durationMs, explanation, artifacts, leftovers } = options.expectFail
      ? asReproduction(made)
      : made;
    const run = await recorder.draft<RunRecord>(
      {
        kind: 'run',
        rules: RULES_VERSION,
        ...stamp(),
        head: headOf(change.target),
        type,
        provenance: toRun ? 'ad-hoc' : 'attested',
        outcome,
        lines: criteria.map(criterionRef),
        against: comparisonOf(change, change.policies.trusted),
        command:
          commandLine &&
          digestOf({ command: (await recorder.redactor.text(commandLine)).replace(/\s+/g, ' '), directory }),
        exitCode,
        durationMs,
      },
      {
        command: commandLine,
        directory,
        fileName: options.artifactPath && basename(options.artifactPath),
        text: request.summary,
        explanation,
      },
      artifacts,
    );
    const plans = change.plans.filter(({ slug }) => criteria.some((criterion) => criterion.plan === slug));
    await recorder.append([run, ...(await planDrafts(recorder, current, plans, true))]);

    const decision = decide({ ...current, evidence: { ...evidence, records: [...evidence.records, run] } });
    const { verdict } = explain(decision, NO_BACKGROUND, { base: options.base });
    const refs = verdict.criteria
      .filter(({ line_hash }) => criteria.some(({ hash }) => hash === line_hash))
      .map(({ ref }) => ref);
    return {
      ...viewOf(run),
      outcome,
      succeeded: outcome === 'passed' || outcome === 'reproduced',
      not_required_by: criteria.filter(({ types }) => !types.includes(type)).map(({ id }) => id),
      reasons: verdict.reasons.filter(
        (reason) => refs.includes(reason.scenario ?? '') && (isFailure(reason) || reason.code === 'ad-hoc'),
      ),
      leftovers,
      ignore_lines: await ignoreLinesFor(repo, change.target.tree, leftovers),
    };
  });
}
