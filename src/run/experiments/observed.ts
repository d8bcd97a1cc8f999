import type { Case } from '../../change/case.js';
import { exactTextIn } from '../../change/source-files.js';
import type { Experiment, RefusedFile, RunResult } from '../../core/experiments/experiment.js';
import { failedIn } from '../../core/experiments/experiment.js';
import type { Redactor } from '../../core/secrets/redactor.js';
import { readCrashedTape } from '../../core/test-reports/formats/tap.js';
import { once, unique } from '../../core/util/collections.js';
import { plural } from '../../core/util/phrases.js';
import type { Execution } from '../checks/execute-check.js';
import { textOf } from '../output.js';
import type { Attempt, Ending } from '../runner.js';
import type { Contents } from '../workspace/contents.js';
import { treeOf } from '../workspace/contents.js';
import { compileErrorsOf } from './compile-errors.js';
import type { Marks } from './marks.js';
import { takeReply } from './requests.js';
import type { ExperimentTrees } from './trees.js';

/** A result, with the run that it was read from. */
export type Observed = RunResult & { execution: Execution };

export async function observe(
  { current, trees, marks, redactor }: { current: Case; trees: ExperimentTrees; marks: Marks; redactor(): Redactor },
  { check, edits, request }: Experiment,
  contents: Contents,
  { execution, files }: Attempt,
): Promise<Observed> {
  const { outcome, explanation, tainted, result } = execution;
  const output = once(() => textOf(result.output));
  const [tree, refused] = [once(() => treeOf(current.repo, contents)), [] as RefusedFile[]];
  for (const [path, errors] of outcome === 'failed' ? compileErrorsOf(check, output, files) : []) {
    const file = await exactTextIn(current.repo.objects, await tree(), path);
    if (file) refused.push({ path, ...file, errors, isAllTests: trees.isAllTests(path) });
  }
  const reply = request === undefined ? undefined : takeReply(marks.folder());
  // A run that died in the middle of its tests did load them: those before the crash have results of their own.
  const tests =
    execution.tests ?? (outcome === 'failed' && result.ending === 'exited' ? readCrashedTape(output()) : undefined);
  return {
    outcome: tainted && outcome === 'failed' ? 'changed-files' : outcome,
    explanation,
    ending: result.ending,
    exitCode: result.exitCode,
    durationMs: result.durationMs,
    tests: tainted ? undefined : tests,
    output,
    fired: edits?.length ? await marks.take(files) : new Map(),
    refused,
    reply: reply && request === '' ? await redactor().text(unique(reply.split('\n')).join('\n')) : reply,
    execution,
  };
}

/** How the end of an experiment is shown. */
export function endingOf({ wantsFailure, code, request }: Experiment, result: RunResult): Ending {
  const answers = Math.max(0, (result.reply?.split('\n').length ?? 0) - 2);
  if (request && result.reply) return { summary: `made ${plural(answers, 'call')}`, ok: true };
  const failures = failedIn(result).filter(({ isUnbuilt, deniedPath }) => !isUnbuilt && !deniedPath);
  if (!wantsFailure)
    return {
      summary: result.explanation,
      ok: result.outcome === 'passed' || (result.tests !== undefined && failedIn(result).length === 0),
    };
  if (code === 'base') return { summary: result.explanation, ok: result.outcome === 'failed' };
  const isNoticed =
    failures.some(({ loadFailure }) => !loadFailure) ||
    result.ending === 'timed-out' ||
    result.ending === 'out-of-memory';
  if (isNoticed) return { summary: 'the tests notice', ok: true };
  const denied = result.tests?.find(({ deniedPath }) => deniedPath)?.deniedPath;
  if (denied)
    return {
      summary: `the tests fail only because the sandbox stopped a write to ${denied}, which counts as passing`,
      ok: false,
      isNews: true,
    };
  return {
    summary:
      result.tests && failedIn(result).length === 0
        ? 'the tests still pass'
        : `no result, because it ${result.explanation}`,
    ok: false,
  };
}
