// The commands that run only some of a check's tests.

import { keyOf } from '../test-reports/keys.js';
import { isInFile } from '../test-reports/naming.js';
import type { TestResult } from '../test-reports/report.js';
import { hasOption } from '../toolchains/common/filters.js';
import { commandForFiles, narrowedCommand, withArguments } from '../toolchains/selection.js';
import { runnerOf } from '../toolchains/table.js';
import type { WantedTest } from '../toolchains/toolchain.js';
import { isPresent, unique } from '../util/collections.js';
import { runsFile } from './check-files.js';
import type { Suite } from './experiment.js';

/** More than this would not fit into a command. */
const MOST_TESTS = 500;

export function wholeCommand({ check }: Suite): string {
  const runner = runnerOf(check);
  return runner ? withArguments(check.command, runner, runner.forExperiments) : check.command;
}

/** After a wrong guess the trial on the target lacks the test, and a wider command runs. */
function fileOf(suite: Suite, test: TestResult): string | undefined {
  const { testFiles, analysis } = suite;
  if (test.file !== undefined && testFiles.includes(test.file)) return test.file;
  const changed = analysis.tests();
  const reported = testFiles.filter((file) => isInFile(test, file));
  if (reported.length === 1) return reported[0];
  const outermost = test.groups[0] ?? test.name;
  const guess =
    changed.editOf(test)?.file ??
    changed.files.find(({ path, after }) =>
      reported.length > 0 ? reported.includes(path) : after?.tests.some(({ name }) => name === outermost),
    )?.path;
  return guess !== undefined && runsFile(suite, guess) ? guess : undefined;
}

/** The check must be known to run these files. Undefined if the runner takes no files, or has none of these. */
export function commandForTestFiles(suite: Suite, files: readonly string[]): string | undefined {
  const runner = runnerOf(suite.check);
  return runner?.select && commandForFiles(wholeCommand(suite), runner, files, [...suite.testFiles, ...files]);
}

/** The same for files that a change edits. Undefined too if the check may leave one of them out. */
export function commandForChangedFiles(suite: Suite, files: readonly string[]): string | undefined {
  return files.every((path) => runsFile(suite, path)) ? commandForTestFiles(suite, files) : undefined;
}

/** The commands that should run some tests: by their names, by what holds them, and last the whole suite. */
export function commandsFor(suite: Suite, tests: readonly TestResult[]): [string, ...string[]] {
  const [runner, whole] = [runnerOf(suite.check), wholeCommand(suite)];
  const isAll = new Set(tests.map(keyOf)).size === new Set(suite.tests.map(keyOf)).size;
  if (!runner || isAll || tests.length > MOST_TESTS) return [whole];
  const wanted = tests.map((test): WantedTest => {
    const path = test.isAssertion ? test.groups : [...test.groups, test.name];
    return {
      name: path.at(-1) ?? '',
      groups: path.slice(0, -1),
      file: runner.takesNoFiles ? test.file : fileOf(suite, test),
    };
  });
  const narrowed = [
    narrowedCommand(whole, runner, wanted, suite.testFiles),
    runner.outermost && narrowedCommand(whole, runner, wanted.map(runner.outermost), suite.testFiles),
    commandForFilesOf(suite, tests),
  ];
  return unique([...narrowed.filter(isPresent), whole]) as [string, ...string[]];
}

/** Undefined if the file of one of some tests is not known, or the runner takes none. */
export function commandForFilesOf(suite: Suite, tests: readonly TestResult[]): string | undefined {
  const files = unique(tests.map((test) => fileOf(suite, test)));
  return files.every(isPresent) && !runnerOf(suite.check)?.needsAllFiles
    ? commandForTestFiles(suite, files)
    : undefined;
}

/** The same command, which stops at the first failure if its runner can. */
export function stoppingEarly({ check }: Suite, command: string): string {
  const runner = runnerOf(check);
  const flags = runner?.stopsEarly;
  const isSet = (args: string[]): boolean =>
    hasOption(args, ...(flags ?? []).map((flag) => flag.replace(/=.*/, '')), '--', '-args');
  return runner && flags
    ? withArguments(command, runner, (args) => (isSet(args) ? args : [...args, ...flags]))
    : command;
}
