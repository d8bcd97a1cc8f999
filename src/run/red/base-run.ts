import { lineFacts } from '../../core/gate/index.js';
import { hasRun } from '../../core/model/line-tests.js';
import type { Line } from '../../core/model/plan.js';
import { type LineTests, lineRef, type RunRecord } from '../../core/model/records.js';
import { lacksName } from '../../core/test-reports/missing-names.js';
import { hasFailed, type TestResult } from '../../core/test-reports/report.js';
import { unique } from '../../core/util/collections.js';
import { listSome } from '../../core/util/phrases.js';
import type { Draft } from '../../store/draft.js';
import { attachedBy, type CheckAttempt, runDraft } from '../checks/check-records.js';
import type { Execution } from '../checks/execute-check.js';
import { keyOf, type Tally } from '../checks/line-tests.js';
import { outputArtifact, reasonArtifact } from '../output.js';
import type { BaseTree } from './base-tree.js';
import { hasUnloadedTest, type TestFile } from './load-failures.js';

/** What one run at the base showed of one line. */
export interface LineAtBase {
  line: Line;
  tests: LineTests;
}

export const isRed = ({ failed, loadFailure }: LineTests): boolean => failed.length > 0 || loadFailure === true;

/** A test that was cut off is red only if no test of another line, or of none, can have ended its process. */
export function resultsAtBase(
  { facts, execution }: CheckAttempt,
  tally: Tally,
  lines: readonly Line[],
  unloaded: readonly TestFile[],
): LineAtBase[] {
  const failures = (execution.tests ?? []).filter(({ status }) => status === 'failed');
  return lines.map((line) => {
    const own = tally.mapped(line).tests;
    const hasOtherCulprit = ({ groups }: TestResult): boolean =>
      failures.some((other) => other.groups[0] === groups[0] && !own.includes(other));
    const notByAssertion = own
      .filter((test) => test.isUnbuilt || test.deniedPath || (test.isCutOff && hasOtherCulprit(test)))
      .map(keyOf);
    const tests = tally.of(line);
    const failed = own.filter(({ status }) => status === 'failed');
    const loadFailure =
      own.some(({ isUnbuilt }) => isUnbuilt) || hasUnloadedTest(unloaded, line, lineFacts(facts, line).mapping.rows);
    return {
      line,
      tests: {
        ...tests,
        failed: tests.failed.filter((key) => !notByAssertion.includes(key)),
        loadFailure: loadFailure || undefined,
        missingName: (failed.length > 0 && failed.every(lacksName)) || undefined,
      },
    };
  });
}

function noting(
  attempt: CheckAttempt,
  { leftOut, unbuilt }: BaseTree,
  artifacts: Execution['artifacts'],
): CheckAttempt {
  const { execution } = attempt;
  const explanation = [
    unbuilt.length > 0 && !execution.tests && execution.cause === 'report' ? 'had no test left' : execution.explanation,
    leftOut.length > 0 && `without the change's ${listSome(leftOut)}, which did not load`,
    unbuilt.length > 0 &&
      `without the tests in ${listSome(unique(unbuilt.map(({ path }) => path)))} that do not compile there`,
  ];
  return { ...attempt, execution: { ...execution, artifacts, explanation: explanation.filter(Boolean).join(', ') } };
}

const commonFields = ({ check }: CheckAttempt, { withParts }: BaseTree) =>
  ({
    red: true,
    command: undefined,
    check: { digest: check.digest },
    testParts: withParts.size > 0 || undefined,
  }) as const;

/** The record of an attempt at the base that says nothing of any test. */
export function voidDraft(attempt: CheckAttempt, tree: BaseTree, lines: readonly Line[]): Promise<Draft<RunRecord>> {
  const { outcome } = attempt.execution;
  const fields = {
    outcome: outcome === 'passed' || outcome === 'failed' ? 'changed-files' : outcome,
    lines: lines.map(lineRef),
  } as const;
  return runDraft(noting(attempt, tree, [outputArtifact(attempt.execution.result.output)]), undefined, {
    ...commonFields(attempt, tree),
    ...fields,
  });
}

/** The record of a check's run on the base with the target's tests. Here a failure is the wanted result. */
export async function baseDraft(
  attempt: CheckAttempt,
  tree: BaseTree,
  tally: Tally,
  results: readonly LineAtBase[],
): Promise<Draft<RunRecord>> {
  const fields = {
    ...commonFields(attempt, tree),
    lines: results.map(({ line, tests }) => ({ ...lineRef(line), tests })),
    outcome: results.some(({ tests }) => isRed(tests))
      ? 'reproduced'
      : attempt.execution.tests
        ? 'not-reproduced'
        : 'empty',
  } as const;
  const { tests: all = [], result } = attempt.execution;
  const own = results.flatMap(({ line }) => tally.mapped(line).tests);
  const failed = unique([...own, ...all.filter(({ loadFailure }) => loadFailure)]).filter(hasFailed);
  const isAllGreen = results.every(({ tests }) => !isRed(tests) && hasRun(tests));
  return runDraft(
    noting(attempt, tree, isAllGreen ? [] : [reasonArtifact(failed, result.output)]),
    tally,
    fields,
    await attachedBy(
      attempt,
      tally,
      results.map(({ line }) => line),
    ),
  );
}
