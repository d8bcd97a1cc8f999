// Which test files a check runs. An experiment names no other to the runner, because a team may have left that one out
// for what it does to a live service. Where that is in doubt, the check's whole command runs, which is always safe.

import { leavesOf } from '../analysis/changed-tests.js';
import { isInFile, namesOf } from '../test-reports/naming.js';
import type { TestResult } from '../test-reports/report.js';
import { callOf } from '../toolchains/common/command.js';
import { filesBelow, pathArguments } from '../toolchains/selection.js';
import type { Source } from '../toolchains/syntax/language.js';
import { runnerOf } from '../toolchains/table.js';
import { groupBy, memo, once, weaklyMemoised } from '../util/collections.js';
import type { Suite } from './experiment.js';

/** `tests.unit.test_api` is not in `tests/live/test_api.py`, though the two have one name. */
function isInOtherPackage({ file, groups }: TestResult, path: string): boolean {
  const [stem = '', folder] = path.replace(/\.py$/, '').split('/').reverse();
  const dotted = file === undefined && path.endsWith('.py') ? groups.flatMap((group) => group.split('.')) : [];
  const at = dotted.indexOf(stem);
  return at > 0 && dotted[at - 1] !== folder;
}

const finderOf = weaklyMemoised(({ check, tests, testFiles }: Suite) => {
  const runner = runnerOf(check);
  const call = callOf(check.command, runner);
  const namesSome = (files: readonly string[]): boolean =>
    call !== undefined && pathArguments(call, runner, filesBelow(call.folder, files)).length > 0;
  const hasPaths = once(() => namesSome(testFiles));
  const reportedFiles = new Set(tests.map(({ file }) => file));
  // Tests that are reported in one place answer alike, so one of them is asked.
  const places = once(() => [...groupBy(tests, ({ file, groups }) => file ?? groups.join('\0')).values()]);
  const titles = once(() => new Set(tests.flatMap(namesOf)));
  const isRun = (path: string, read: () => Source | undefined): boolean => {
    if (reportedFiles.has(path)) return true;
    if (hasPaths() && !namesSome([path])) return false;
    const answers = places().map(([test]) => test && !isInOtherPackage(test, path) && isInFile(test, path));
    if (answers.every((answer) => answer === false)) return false;
    const declared = leavesOf(read()).map(({ test }) => test.name);
    const located = new Set(places().flatMap((same, at) => (answers[at] ? same.flatMap(namesOf) : [])));
    if (located.size > 0) return declared.length === 0 || declared.some((name) => located.has(name));
    // The report names no files, so the command or the tests' titles must show it.
    return hasPaths() || declared.filter((name) => titles().has(name)).length > declared.length / 2;
  };
  const known = new Map<string, boolean>();
  return (path: string, read: () => Source | undefined): boolean => memo(known, path, () => isRun(path, read));
});

/** Whether a check is known to run one of the target's files. A file that the change leaves alone needs `read`. */
export function runsFile(
  suite: Suite,
  path: string,
  read = (): Source | undefined => suite.analysis.tests().files.find((file) => file.path === path)?.after,
): boolean {
  return finderOf(suite)(path, read);
}
