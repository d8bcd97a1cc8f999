import { readerFor, textIn } from '../../change/source-files.js';
import type { BrokenTest } from '../../core/model/challenges.js';
import { namesOf } from '../../core/test-reports/naming.js';
import { hasFailed, type TestResult } from '../../core/test-reports/report.js';
import { differenceOf, onlyGainedTests, replacesImport, successorOf } from '../../core/toolchains/old-tests.js';
import { pruned } from '../../core/toolchains/pruning.js';
import { languageOf } from '../../core/toolchains/table.js';
import { leavesOf, ownersOf, type TouchedTests, testCodeOf } from '../../core/toolchains/touched-tests.js';
import { unique } from '../../core/util/collections.js';
import { digestOf } from '../../core/util/digest.js';
import { globMatcher } from '../../core/util/globs.js';
import { plural } from '../../core/util/phrases.js';
import { squeezed } from '../../core/util/source-text.js';
import { compileErrorsOf } from '../checks/compile-errors.js';
import type { Execution } from '../checks/execute-check.js';
import { keyOf } from '../checks/line-tests.js';
import { testsBeforeCrash } from '../red/load-failures.js';
import { type Challenger, type Finding, failedIn, namesByKey, nothingFound } from './challenger.js';
import { withOldTests, withTexts } from './trees.js';

const MOST_PRUNINGS = 8;
const MOST_DESCRIBED = 200;
/** A runner loads such a file for tests that never name it. */
const LOADED_BY_ITSELF = /(?:^|\/)(?:conftest\.py|__mocks__\/.*)$/;

const passesIn = ({ tests = [] }: Execution): TestResult[] =>
  tests.filter(({ status }) => status === 'passed' || status === 'flaky');
const keysOf = (tests: readonly TestResult[]): Set<string> => new Set(tests.map(keyOf));

/** Runs the base's tests, helpers and snapshots against the new code, and finds those that it breaks. */
export class OldTests {
  private readonly before: TouchedTests;
  private readonly isTestFile: (path: string) => boolean;
  /** The keys of the tests that the base reports. */
  private hadKeys = new Set<string>();

  constructor(
    private readonly challenger: Challenger,
    private readonly touched: TouchedTests,
    behaviour: readonly string[],
  ) {
    const isTest = globMatcher(challenger.journal.facts.policy.tests);
    // The globs of tests can match a file of the program.
    const program = new Set(behaviour.filter(languageOf));
    this.isTestFile = (path) => isTest(path) && !program.has(path);
    this.before = touched.reversed();
  }

  async find(): Promise<Finding> {
    const { challenger } = this;
    const { current, facts } = challenger.journal;
    const tree = await withOldTests(current, this.isTestFile);
    const command = tree === facts.change.target.tree ? undefined : await this.command();
    if (!command) return nothingFound('idle', "the change leaves the base's tests as they are");
    const execution = await this.runAround(tree, command);
    if (execution.outcome === 'not-started')
      return nothingFound('void', `with the base's tests, the check ${execution.explanation}`, execution);
    let broken = this.isInDoubt(execution, command) ? await this.brokenIn(execution, command) : [];
    if (!broken) return nothingFound('void', "the base's tests give no result on the base itself", execution);
    // A test that the change has not touched may only be flaky.
    if (broken.some((test) => !this.before.of(test))) {
      const passes = keysOf(passesIn(await this.runAround(tree, command)));
      broken = broken.filter((test) => !passes.has(keyOf(test)));
    }
    return { ...(await this.described(broken)), execution };
  }

  /** The files whose old tests may do otherwise than the target's do. Undefined if that may be any of them. */
  private async filesInQuestion(): Promise<string[] | undefined> {
    const { repo, position, change } = this.challenger.journal.current;
    const files: string[] = [];
    for (const path of this.touched.others) {
      const owner = this.touched.files.find((file) => ownersOf(path).includes(file.path));
      if (!(await repo.objects.entryAt(position.baseTree ?? '', path))) continue;
      if (!owner) return undefined;
      files.push(owner.path);
    }
    const changed = new Set(change.changedFiles.map(({ path }) => path));
    for (const file of this.touched.files.filter(({ path }) => changed.has(path))) {
      const { path, before, after } = file;
      const isAllTests = this.isTestFile(path);
      if (!before?.text) {
        if (LOADED_BY_ITSELF.test(path) || /^func (?:TestMain|init)\(/m.test(after?.code ?? '')) return undefined;
        // Many runners load all files into one process.
        if (this.challenger.isQuick && after && isAllTests && replacesImport(after)) return undefined;
      } else if (before.tests.length === 0) {
        if (isAllTests) return undefined;
      } else if (!onlyGainedTests(file, isAllTests)) files.push(path);
    }
    return unique(files);
  }

  /** Undefined if nothing need run. */
  private async command(): Promise<string | undefined> {
    const { challenger } = this;
    const files = await this.filesInQuestion();
    if (!files) return challenger.check.command;
    if (files.length === 0) return undefined;
    const narrower = await challenger.narrower();
    const names = new Set(this.oldNames(files));
    const own = challenger.tests.filter((test) => namesOf(test).some((name) => names.has(name)));
    const reported = new Set(own.flatMap(namesOf));
    const byName =
      own.length > 0 && [...names].every((name) => reported.has(name)) ? await narrower.commandFor(own) : undefined;
    return narrower.commandForFiles(files) ?? byName ?? challenger.check.command;
  }

  private oldNames(paths: readonly string[] | undefined): string[] {
    const files = this.touched.files.filter(({ path }) => paths?.includes(path) ?? true);
    return files.flatMap(({ before }) => leavesOf(before).map(({ test }) => test.name));
  }

  /** An old test that no longer compiles is taken out, so that it does not stop the others. */
  private async runAround(start: string, command: string): Promise<Execution> {
    const { challenger } = this;
    const { current } = challenger.journal;
    for (let [tree, round] = [start, 0]; ; round++) {
      const execution = await challenger.execute({ how: "with the base's tests", tree, command });
      const errors =
        round < MOST_PRUNINGS
          ? compileErrorsOf(challenger.check, execution, challenger.files)
          : new Map<string, never[]>();
      const reader = await readerFor([...errors.keys()]);
      const files: { path: string; text: string }[] = [];
      for (const [path, own] of errors) {
        const text = (await textIn(current.repo.objects, tree, path)) ?? '';
        const rest = pruned(reader, { path, text, isAllTests: this.isTestFile(path) }, own);
        if (rest) files.push({ path, text: rest.text });
      }
      execution.tests ??= testsBeforeCrash(execution);
      if (files.length === 0) return round === 0 ? execution : { ...execution, outcome: 'failed' };
      tree = await withTexts(current, tree, files);
    }
  }

  /** Whether a test failed that passes on the target, or one that the base declares did not run. */
  private isInDoubt(execution: Execution, command: string): boolean {
    const { challenger } = this;
    const failsAnyway = keysOf(challenger.tests.filter(hasFailed));
    const failed = failedIn(execution);
    if (!execution.tests || failed.some((test) => !failsAnyway.has(keyOf(test)))) return true;
    if (failed.length === 0 && execution.outcome === 'failed' && command === challenger.check.command) return true;
    const namesIn = (tests: readonly TestResult[]): Set<string> => new Set(tests.flatMap(namesOf));
    const [here, atTarget] = [namesIn(execution.tests), namesIn(challenger.tests)];
    const declaredNow = new Set(
      this.touched.files.flatMap(({ after }) => leavesOf(after).map(({ test }) => test.name)),
    );
    // A test that is still declared, and that the target does not report either, belongs to another check.
    return this.oldNames(undefined).some((name) => !here.has(name) && !declaredNow.has(name) && !atTarget.has(name));
  }

  /** The tests that pass on the base and not here. Undefined if the base gives no result. */
  private async brokenIn(execution: Execution, command: string): Promise<TestResult[] | undefined> {
    const { challenger } = this;
    const tree = challenger.journal.current.position.baseTree ?? '';
    const atBase = await challenger.execute({ where: 'base', tree, command });
    // An old test that only the sandbox stops fails on both sides, and would seem not to be broken.
    await challenger.assertSandboxAllows(atBase.tests ? failedIn(atBase) : challenger.tests);
    if (!atBase.tests) return undefined;
    const [failed, passed] = [
      keysOf(
        failedIn(execution).filter(({ status, isUnbuilt, isCutOff }) => status === 'failed' && !isUnbuilt && !isCutOff),
      ),
      keysOf(passesIn(execution)),
    ];
    const [failedAtBase, passesNow] = [
      keysOf(failedIn(atBase)),
      keysOf(challenger.tests.filter(({ status }) => status === 'passed')),
    ];
    const reported = keysOf(execution.tests ?? []);
    const isBroken = (test: TestResult, key: string): boolean => {
      if (failed.has(key)) return true;
      if (passed.has(key)) return false;
      // It never ran. If it is on the target word for word, and passes there, only its file stopped it.
      const origin = this.before.of(test)?.origin ?? 'affected';
      if (origin === 'affected' && passesNow.has(key)) return false;
      // A title can hold a value that differs from run to run.
      return reported.has(key) || execution.outcome === 'failed' || origin !== 'affected';
    };
    const byKey = new Map(passesIn(atBase).map((test) => [keyOf(test), test]));
    this.hadKeys = keysOf(atBase.tests);
    return [...byKey].flatMap(([key, test]) => (!failedAtBase.has(key) && isBroken(test, key) ? [test] : []));
  }

  private async described(broken: readonly TestResult[]): Promise<Finding> {
    const { challenger, touched } = this;
    const passing = challenger.tests
      .filter(({ status }) => status === 'passed')
      .map((test) => ({ test, touch: broken.length > 0 ? touched.of(test) : undefined }));
    const byKey = new Map(passing.map((each) => [keyOf(each.test), each]));
    const fresh = passing.filter(({ test, touch }) => touch && !this.hadKeys.has(keyOf(test)));
    const details: Record<'files' | 'before' | 'now', Record<string, string>> = { files: {}, before: {}, now: {} };
    const results: BrokenTest[] = [];
    const shared = broken.length > 0 ? await this.sharedEdits() : [];
    for (const [at, test] of broken.entries()) {
      const [key, touch] = [keyOf(test), this.before.of(test)];
      const same = byKey.get(key);
      const successor = same
        ? { ...same, isGuess: false }
        : at < MOST_DESCRIBED
          ? successorOf({ test, touch }, fresh)
          : undefined;
      // A new title is no change of what it expects.
      const [was = '', is = ''] = [
        touch?.code?.replace(touch.name, () => successor?.touch?.name ?? touch.name),
        successor?.touch?.code,
      ];
      const file = successor?.touch?.file ?? touch?.file ?? test.file;
      const [before, now] =
        was !== is && (is || !successor)
          ? differenceOf([[was, is]], true)
          : differenceOf(editsAround(shared, file), false);
      if (file) details.files[key] = file;
      if (at < MOST_DESCRIBED) details.before[key] = before;
      if (at < MOST_DESCRIBED && successor) details.now[key] = now;
      results.push({
        key,
        digest: digestOf(['old test', key, before, successor ? now : null]),
        row: successor?.touch?.row,
        successors: successor ? [keyOf(successor.test)] : [],
        isGuess: successor?.isGuess ?? false,
      });
    }
    const explanation =
      broken.length > 0
        ? `the new code breaks ${plural(broken.length, 'test')} of the base`
        : "the base's tests still pass on the new code";
    return {
      fields: { outcome: broken.length > 0 ? 'failed' : 'passed', broken: results },
      details: { ...details, tests: namesByKey(broken), explanation },
    };
  }

  /** What changed outside the tests themselves: tables, helpers and snapshots. */
  private async sharedEdits(): Promise<SharedEdit[]> {
    const { repo, position, change } = this.challenger.journal.current;
    const edits = this.touched.files.map(({ path, before, after }): SharedEdit => {
      const [old = '', now = ''] = [before, after].map((source) =>
        testCodeOf(source, this.isTestFile(path), true).replace(/^[\s;]+$/gm, ''),
      );
      return {
        owners: before?.tests.length ? [path] : [],
        texts: [old, now],
        isNew: Boolean(after?.tests.length) && !before?.text,
      };
    });
    for (const path of this.touched.others.slice(0, MOST_DESCRIBED)) {
      const [old = '', now = ''] = await Promise.all(
        [position.baseTree ?? '', change.target.tree].map((tree) => textIn(repo.objects, tree, path)),
      );
      edits.push({ owners: ownersOf(path), texts: [old, now], isNew: old === '' });
    }
    return edits.filter(({ texts: [old, now], isNew }) => !isNew && squeezed(old) !== squeezed(now));
  }
}

interface SharedEdit {
  /** The test files that it is for. Empty if any may use it. */
  owners: string[];
  texts: [before: string, now: string];
  isNew: boolean;
}

function editsAround(edits: readonly SharedEdit[], file: string | undefined): [string, string][] {
  const own = edits.filter(({ owners }) => file !== undefined && owners.includes(file));
  return (own.length > 0 ? own : edits).map(({ texts }) => texts);
}
