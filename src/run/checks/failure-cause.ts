import type { NamedCheck } from '../../core/model/checks.js';
import { keyOf, sharedKeys } from '../../core/test-reports/keys.js';
import { hasFailed, type TestResult } from '../../core/test-reports/report.js';
import { callOf } from '../../core/toolchains/common/command.js';
import { runnerOf } from '../../core/toolchains/table.js';
import { decodeLoosely } from '../../core/util/text.js';
import { joined } from '../../process/bounded-output.js';
import type { CommandResult } from '../../process/run-command.js';
import type { Workspace } from '../workspace/workspace.js';
import { settingsOf } from './runner-settings.js';

const STOPS_EARLY =
  /\bbail\b(?!=0)|(?<!no-)fail-?fast|maxfail|exitfirst|stop-on|max-failures|(?:^|[\s"'])-[xb](?![\w-])/i;
const MEASURES_COVERAGE = /\b(?:c8|nyc|coverage)\b|--cov/;
const OTHER_TROUBLE =
  /unhandled (?:errors?|rejections?)|uncaught|threshold|% Stmts|^panic:|^error: could not compile|stopping after|Required test coverage|asynchronous activity|errors? occurred outside|"(?:before|after) (?:all|each)" hook/im;

/** Whether a run's report is complete, and nothing but its failed tests can have caused its exit code. */
export function onlyTestsFailed(
  workspace: Workspace,
  check: NamedCheck,
  result: CommandResult,
  tests: readonly TestResult[],
): boolean {
  const runner = runnerOf(check);
  const call = runner && callOf(check.command, runner);
  // A step that follows the runner has not run.
  if (!runner || !call || call.after.trim() !== '') return false;
  const texts = settingsOf(workspace, check, runner, call);
  const shared = sharedKeys(tests);
  const exitCode = runner.exitCodeFor ? runner.exitCodeFor(tests.filter(hasFailed).length, call.args) : 1;
  return (
    result.exitCode === exitCode &&
    ![check.command, ...texts].some((text) => STOPS_EARLY.test(text)) &&
    !MEASURES_COVERAGE.test(check.command) &&
    !OTHER_TROUBLE.test(decodeLoosely(joined(result.output))) &&
    !tests.some(({ loadFailure, isCutOff, hasFailedParent }) => loadFailure || isCutOff || hasFailedParent) &&
    !tests.some((test) => hasFailed(test) && shared.has(keyOf(test)))
  );
}
