import { join } from 'node:path';
import type { NamedCheck } from '../../core/model/checks.js';
import { keyOf, sharedKeys } from '../../core/test-reports/keys.js';
import { hasFailed, type TestResult } from '../../core/test-reports/report.js';
import { callOf } from '../../core/toolchains/common/command.js';
import { runnerOf, toolchainsOf } from '../../core/toolchains/table.js';
import { fileNameOf, folderOf } from '../../core/util/source-text.js';
import { decodeLoosely } from '../../core/util/text.js';
import { joined } from '../../process/bounded-output.js';
import type { CommandResult } from '../../process/run-command.js';
import { textIfAny } from '../workspace/isolation/manifests.js';
import type { Workspace } from '../workspace/workspace.js';

const STOPS_EARLY =
  /\bbail\b(?!=0)|(?<!no-)fail-?fast|maxfail|exitfirst|stop-on|max-failures|(?:^|[\s"'])-[xb](?![\w-])/i;
const MEASURES_COVERAGE = /\b(?:c8|nyc|coverage)\b|--cov/;
const OTHER_TROUBLE =
  /unhandled (?:errors?|rejections?)|uncaught|threshold|% Stmts|^panic:|^error: could not compile|stopping after|Required test coverage|asynchronous activity|errors? occurred outside|"(?:before|after) (?:all|each)" hook/im;

/** A file of settings without what it has for other tools. */
function partFor(runner: string, path: string, text: string): string {
  if (!/(?:pyproject\.toml|setup\.cfg|tox\.ini)$/.test(path))
    return text.replace(/"scripts": *\{(?:"(?:[^"\\]|\\.)*"|[^"}])*\}/, '');
  return text
    .split(/^(?=\[)/m)
    .filter((section) => section.split('\n', 1)[0]?.includes(runner))
    .join('');
}

/** Whether a run's report is complete, and nothing but its failed tests can have caused its exit code. */
export function onlyTestsFailed(
  { root, files }: Workspace,
  check: NamedCheck,
  result: CommandResult,
  tests: readonly TestResult[],
): boolean {
  const runner = runnerOf(check);
  const call = runner && callOf(check.command, runner);
  // A step that follows the runner has not run.
  if (!runner || !call || call.after.trim() !== '') return false;
  const settings = toolchainsOf(check)
    .flatMap((toolchain) => toolchain.settings ?? [])
    .filter(({ command }) => command.test(check.command));
  const texts = files
    .filter(
      ({ name }) =>
        call.folder.startsWith(folderOf(name)) && settings.some((each) => each.files.test(fileNameOf(name))),
    )
    .map(({ name }) => partFor(runner.name, name, textIfAny(join(root, name))));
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
