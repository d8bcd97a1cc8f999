import { lineFacts } from '../../core/gate/index.js';
import { isDecided } from '../../core/model/line-tests.js';
import type { Line } from '../../core/model/plan.js';
import { lineRef, type RunRecord } from '../../core/model/records.js';
import { overlayOf } from '../../core/plan/comparison.js';
import { listSome } from '../../core/util/phrases.js';
import type { Draft } from '../../store/draft.js';
import { attachedBy, type CheckAttempt, runDraft } from '../checks/check-records.js';
import { Tally } from '../checks/line-tests.js';
import { canBeLeftOut, hasUnloadedTest, testFilesOf, withCrashedTests } from './load-failures.js';

function noting(attempt: CheckAttempt, leftOut: readonly string[]): CheckAttempt {
  if (leftOut.length === 0) return attempt;
  const explanation = `${attempt.execution.explanation}, without the change's ${listSome(leftOut)}, which did not load`;
  return { ...attempt, execution: { ...attempt.execution, explanation } };
}

export interface BaseRun {
  draft: Draft<RunRecord>;
  /** The lines whose tests did not run, and the files that may have stopped them by not loading. */
  undecided: Line[];
  blockingFiles: string[];
}

/** The record of a check's run on the base with the target's tests. Here a failure is the wanted result. */
export async function baseRun(
  given: CheckAttempt,
  lines: readonly Line[],
  leftOut: readonly string[],
): Promise<BaseRun> {
  const attempt = noting(given, leftOut);
  const { current, facts, check, files } = attempt;
  const execution = withCrashedTests(attempt.execution);
  const common = { red: true, command: undefined, check: { digest: check.digest } };
  const ran = execution.outcome === 'passed' || execution.outcome === 'failed';
  if (!ran || execution.tainted) {
    const outcome = ran ? 'changed-files' : execution.outcome;
    const draft = await runDraft(attempt, undefined, { ...common, outcome, lines: lines.map(lineRef) });
    return { draft, undecided: [], blockingFiles: [] };
  }

  const tally = new Tally(facts, execution.tests ?? [], files);
  const overlay = overlayOf(facts.change, facts.policy).filter(({ path }) => !leftOut.includes(path));
  const testFiles = await testFilesOf(current.repo, facts.change.target.tree, execution, overlay);
  const results = lines.map((line) => {
    const loadFailure = hasUnloadedTest(testFiles, line, lineFacts(facts, line).mapping.rows) || undefined;
    return { line, tests: { ...tally.of(line), loadFailure } };
  });
  const isRed = results.some(({ tests }) => tests.failed.length > 0 || tests.loadFailure);
  const fields = {
    ...common,
    lines: results.map(({ line, tests }) => ({ ...lineRef(line), tests })),
    outcome: isRed ? 'reproduced' : execution.tests ? 'not-reproduced' : 'empty',
  } as const;
  return {
    draft: await runDraft(attempt, tally, fields, await attachedBy(attempt, tally, lines)),
    undecided: results.flatMap(({ line, tests }) => (isDecided(tests) || tests.skipped > 0 ? [] : [line])),
    blockingFiles: testFiles.filter(canBeLeftOut).map(({ path }) => path),
  };
}

/** The lines that have tests in a run, all of which passed. */
export function passingLines({ facts, execution, files }: CheckAttempt, lines: readonly Line[]): Line[] {
  const tally = new Tally(facts, execution.tests ?? [], files);
  return lines.filter((line) => {
    const { passed, failed, flaky } = tally.of(line);
    return passed.length > 0 && failed.length + flaky.length === 0;
  });
}
