// The base's tests, helpers and snapshots, on the new code.

import type { TestFileEdit } from '../../analysis/changed-tests.js';
import { type ChangedTests, leavesOf, ownersOf } from '../../analysis/changed-tests.js';
import { onlyGainedTests, replacesImport } from '../../analysis/test-edits.js';
import { keyOf } from '../../test-reports/keys.js';
import { namesOf } from '../../test-reports/naming.js';
import type { TestResult } from '../../test-reports/report.js';
import { hasFailed } from '../../test-reports/report.js';
import type { Source } from '../../toolchains/syntax/language.js';
import { assertSandboxAllows } from '../baseline.js';
import { commandForChangedFiles, commandsFor, wholeCommand } from '../commands.js';
import type { Found, Planning, RunResult, Suite } from '../experiment.js';
import { failedIn, nothingFound, run } from '../experiment.js';
import { isGreen, seenIn } from '../outcomes.js';
import { runPruned } from '../unbuilt.js';
import { describeBroken } from './broken-tests.js';

const passesIn = ({ tests = [] }: Pick<RunResult, 'tests'>): TestResult[] =>
  tests.filter(({ status }) => status === 'passed' || status === 'flaky');
const keysOf = (tests: readonly TestResult[]): Set<string> => new Set(tests.map(keyOf));
const namesIn = (files: readonly (Source | undefined)[]): string[] =>
  files.flatMap(leavesOf).map(({ test }) => test.name);

/** The files whose old tests may do otherwise than the target's do. Undefined if that may be any of them. */
function filesInQuestion({ files, others, isTestFile }: ChangedTests): TestFileEdit[] | undefined {
  const found = new Set<TestFileEdit>();
  for (const { path } of others.filter(({ before }) => before !== undefined)) {
    const owner = files.find((file) => ownersOf(path).includes(file.path));
    if (!owner) return undefined;
    found.add(owner);
  }
  for (const file of files.filter(({ before, after }) => before?.text !== after?.text)) {
    const { path, before, after } = file;
    if (before?.tests.length) {
      if (!onlyGainedTests(file, isTestFile(path))) found.add(file);
    } else if (isTestFile(path)) {
      // Many runners load all files into one process.
      if (before || after?.language.affectsOtherTests?.(path, after.code) || (after && replacesImport(after)))
        return undefined;
    }
  }
  return [...found];
}

function commandFor(suite: Suite, files: readonly TestFileEdit[] | undefined): string {
  if (!files) return wholeCommand(suite);
  const names = new Set(namesIn(files.map(({ before }) => before)));
  const own = suite.tests.filter((test) => namesOf(test).some((name) => names.has(name)));
  const reported = new Set(own.flatMap(namesOf));
  const hasAll = own.length > 0 && [...names].every((name) => reported.has(name));
  return (
    commandForChangedFiles(
      suite,
      files.map(({ path }) => path),
    ) ?? (hasAll ? commandsFor(suite, own)[0] : wholeCommand(suite))
  );
}

/** An old test that no longer compiles is taken out, so that it does not stop the others. */
function* runOldTests(suite: Suite, command: string, isRepeat = false): Planning<RunResult> {
  const { result, cuts } = yield* runPruned(suite, {
    code: 'target',
    tests: 'base',
    command,
    isRepeat,
    label: "with the base's tests",
  });
  return cuts.length > 0 ? { ...result, outcome: 'failed' } : result;
}

/** Whether a test failed that passes on the target, or one that the base declares did not run. */
function isInDoubt(suite: Suite, result: RunResult, command: string): boolean {
  const [failsAnyway, failed] = [keysOf(suite.tests.filter(hasFailed)), failedIn(result)];
  if (!result.tests || failed.some((test) => !failsAnyway.has(keyOf(test)))) return true;
  if (failed.length === 0 && result.outcome === 'failed' && command === wholeCommand(suite)) return true;
  const { files } = suite.analysis.tests();
  // A test that is still declared, and that the target does not report either, belongs to another check.
  const known = new Set([
    ...[...result.tests, ...suite.tests].flatMap(namesOf),
    ...namesIn(files.map(({ after }) => after)),
  ]);
  return namesIn(files.map(({ before }) => before)).some((name) => !known.has(name));
}

/** The tests that pass on the base and not on the new code. */
function brokenIn(suite: Suite, result: RunResult, atBase: RunResult, before: ChangedTests): TestResult[] {
  const failedAtBase = keysOf(failedIn(atBase));
  const had = [...new Map(passesIn(atBase).map((test) => [keyOf(test), test])).values()].filter(
    (test) => !failedAtBase.has(keyOf(test)),
  );
  const seen = seenIn(
    { ...suite, tests: atBase.tests ?? [] },
    result,
    had.map((test) => [test]),
  );
  const passesNow = keysOf(suite.tests.filter(({ status }) => status === 'passed'));
  return had.filter((test) => {
    const { outcome, reported } = seen(test);
    if (outcome === 'failed' || outcome === 'denied' || isGreen({ outcome, reported }))
      return !isGreen({ outcome, reported });
    // It never ran. If it is on the target word for word, and passes there, only its file stopped it.
    const isAsItWas = (before.editOf(test)?.origin ?? 'affected') === 'affected';
    return isAsItWas ? !passesNow.has(keyOf(test)) && (reported.length > 0 || result.outcome === 'failed') : true;
  });
}

export function* oldTests(suite: Suite, isWhole = false): Planning<Found> {
  const { analysis } = suite;
  if (analysis.behaviour.length === 0) return nothingFound('idle', 'the change leaves the program as it is');
  const files = filesInQuestion(analysis.tests());
  if (files?.length === 0) return nothingFound('idle', "the change leaves the base's tests as they are");
  const command = commandFor(suite, isWhole ? undefined : files);
  const result = yield* runOldTests(suite, command);
  if (result.outcome === 'not-started')
    return nothingFound('void', `with the base's tests, the check ${result.explanation}`, result);
  if (!isInDoubt(suite, result, command)) return describeBroken(suite, [], new Set());

  const atBase = yield* run(suite, { code: 'base', tests: 'base', command, label: 'as it is' });
  // The runner may not know the option that selects tests.
  if (!atBase.tests && command !== wholeCommand(suite)) return yield* oldTests(suite, true);
  // An old test that only the sandbox stops fails on both sides, and would seem not to be broken.
  yield* assertSandboxAllows(suite, atBase);
  if (!atBase.tests) return nothingFound('void', "the base's tests give no result on the base itself", result);
  const before = analysis.tests().reversed();
  const broken = brokenIn(suite, result, atBase, before);
  // A test that the change has not touched may only be flaky.
  const again = broken.some((test) => !before.editOf(test))
    ? keysOf(passesIn(yield* runOldTests(suite, command, true)))
    : undefined;
  const lasting = broken
    .filter((test) => !again?.has(keyOf(test)))
    .map((test) => ({ test, edit: before.editOf(test) }));
  return { ...describeBroken(suite, lasting, keysOf(atBase.tests)), result };
}
