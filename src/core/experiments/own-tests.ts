// The tests that a change adds or edits, and that are red before. The source only suggests where to look.

import type { TestFileEdit } from '../analysis/changed-tests.js';
import { hasTestName } from '../analysis/test-paths.js';
import type { Facts } from '../gate/index.js';
import { provingChecks, redWork, unnamedCriteria } from '../gate/index.js';
import { slugOfTests } from '../model/change-kinds.js';
import type { OwnTest, PlanCriterion } from '../model/plan.js';
import type { CriterionTests } from '../model/records.js';
import { criterionRef } from '../model/records.js';
import { textHash } from '../plan/criterion-hash.js';
import { derivedId } from '../plan/ids.js';
import { keyOf } from '../test-reports/keys.js';
import { isInFile } from '../test-reports/naming.js';
import type { TestResult } from '../test-reports/report.js';
import { hasFailed, titleOf } from '../test-reports/report.js';
import { callOf } from '../toolchains/common/command.js';
import { runnerOf, toolchainsOf } from '../toolchains/table.js';
import { groupBy, isPresent, unique, weaklyMemoised } from '../util/collections.js';
import { sha256 } from '../util/digest.js';
import { LIMITS } from '../util/limits.js';
import { clip, listSome, plural } from '../util/phrases.js';
import type { Baseline } from './baseline.js';
import { commandForChangedFiles, wholeCommand } from './commands.js';
import type { Planning, RunResult, Situation, Suite } from './experiment.js';
import { run } from './experiment.js';
import { notPassing } from './outcomes.js';
import { probedBaselineFor } from './probed-runs.js';
import type { Start, Wanted } from './red-before.js';
import { isRed, recordedTallies, redBefore } from './red-before.js';

export interface OwnTests {
  criteria: PlanCriterion[];
  /** Why there is none, if tests were tried. */
  explanation: string | undefined;
}

interface Candidate extends Wanted {
  criterion: PlanCriterion & { test: OwnTest };
}

/** The criteria that some passing tests would be. Cases of one table are one criterion. */
function candidatesOf({ change }: Facts, suite: Suite, tests: readonly TestResult[]): Candidate[] {
  const edited = tests.map((test) => ({
    test,
    edit:
      suite.analysis.tests().editOf(test) ??
      ({ file: test.file, name: test.name, origin: 'affected', title: titleOf(test) } as const),
  }));
  return Array.from(
    groupBy(edited, ({ edit }) => `${edit.file ?? ''}\n${edit.title}`),
    ([identity, cases]) => {
      const [{ test, edit }] = cases as [(typeof cases)[number]];
      const text = clip(edit.title || titleOf(test), 300);
      const own = cases.map((each) => each.test);
      const criterion = {
        plan: slugOfTests(change.baseContent ?? ''),
        id: derivedId(identity),
        text,
        types: ['test' as const],
        attributes: {},
        unchanged: false,
        hash: sha256(`fable-test 1\n${identity}`),
        textHash: textHash(text),
        lineNumber: 0,
        test: {
          file: edit.file,
          name: edit.name,
          origin: edit.origin,
          run: suite.run.name,
          keys: unique(own.map(keyOf)),
        },
      };
      return { criterion, ref: criterionRef(criterion), mapping: '', tests: own };
    },
  );
}

/** The changed files whose tests a suite may run. */
function filesRunBy({ analysis, tests, check }: Suite): TestFileEdit[] {
  const changed = analysis.tests();
  const declaring = new Set(tests.map((test) => changed.editOf(test)?.file));
  const folder = callOf(check.command, runnerOf(check))?.folder ?? '';
  const languages = toolchainsOf(check).flatMap((toolchain) => toolchain.languages);
  return changed.files.filter(({ path, after }) => {
    if (!after || !(after.tests.length > 0 || hasTestName(path))) return false;
    if (declaring.has(path) || tests.some((test) => isInFile(test, path))) return true;
    const isNear = path.startsWith(folder) && languages.some(({ files }) => files.test(path));
    return isNear && tests.some((test) => isInFile(test, path) === undefined);
  });
}

/** One suite's search. */
class OwnTestSearch {
  readonly tried: { candidate: Candidate; tally: CriterionTests | undefined }[] = [];
  explanation = 'has not run';
  private readonly passing: TestResult[];
  private readonly files: TestFileEdit[];
  private readonly hasNamed: boolean;
  private hasRunAll = false;

  constructor(
    private readonly situation: Situation,
    private readonly suite: Suite,
    /** The keys of the old tests that the new code breaks, and that pass with the change's snapshots or helpers. */
    private readonly fixed: ReadonlySet<string>,
    /** The keys of the tests that a plan's criteria have, which need no second run at the base. */
    taken: ReadonlySet<string>,
  ) {
    this.passing = suite.tests.filter((test) => test.status === 'passed' && !test.doubt && !taken.has(keyOf(test)));
    this.files = filesRunBy(suite);
    this.hasNamed = taken.size > 0;
  }

  /** The tests that the source shows to be written anew or, where it leaves an edit unexplained, all in those files. */
  *inChangedFiles(): Planning<PlanCriterion[]> {
    const { suite, files } = this;
    const changed = suite.analysis.tests();
    const written = this.passing.filter((test) => this.isWritten(test));
    const recorded = this.recorded(this.passing.filter((test) => !this.isWritten(test))).filter(({ tally }) =>
      isRed(tally),
    );
    if (recorded.length > 0 || !suite.mayRun)
      return yield* this.search([...written, ...recorded.flatMap(({ candidate }) => candidate.tests)]);
    const paths = files.map(({ path }) => path);
    const byFiles = commandForChangedFiles(suite, paths);
    if (this.hasNamed || !this.isUnexplained() || (!byFiles && runnerOf(suite.check)?.select))
      return yield* this.search(
        this.passing.filter((test) => this.isWritten(test) || (!this.hasNamed && changed.editOf(test))),
      );
    const baseline = yield* probedBaselineFor(suite, written, [byFiles, wholeCommand(suite)].filter(isPresent));
    return yield* this.searchAllOf(baseline, baseline.command === byFiles ? paths : undefined);
  }

  /** Any test may use a changed helper or fixture, and a macro can make a test that no source shows. */
  *inWholeSuite(): Planning<PlanCriterion[]> {
    const { suite } = this;
    const mayMissSome =
      this.isUnexplained() &&
      !commandForChangedFiles(
        suite,
        this.files.map(({ path }) => path),
      );
    // Such a test must not be taken for that of a criterion which has none.
    const isShared = suite.analysis.tests().hasSharedEdits && unnamedCriteria(this.situation.facts).length === 0;
    if (this.hasRunAll || !suite.mayRun || !(isShared || mayMissSome)) return [];
    return yield* this.searchAllOf(yield* probedBaselineFor(suite, [], [wholeCommand(suite)]), undefined);
  }

  private isWritten(test: TestResult): boolean {
    return (
      (this.suite.analysis.tests().editOf(test)?.origin ?? 'affected') !== 'affected' || this.fixed.has(keyOf(test))
    );
  }

  private isUnexplained(): boolean {
    const changed = this.suite.analysis.tests();
    const found = new Set(this.suite.tests.map((test) => changed.editOf(test)));
    const unmatched = new Set(changed.written.flatMap((each) => (found.has(each) ? [] : [each.file])));
    return this.files.some(({ path }) => changed.affectedFiles.has(path) || unmatched.has(path));
  }

  private recorded(tests: readonly TestResult[]): { candidate: Candidate; tally: CriterionTests }[] {
    const { facts, isRerun } = this.situation;
    if ((isRerun && this.suite.mayRun) || facts.runs.atBase.length === 0) return [];
    const tallies = recordedTallies(facts, this.suite, candidatesOf(facts, this.suite, tests));
    return Array.from(tallies, ([candidate, tally]) => ({ candidate: candidate as Candidate, tally }));
  }

  private *searchAllOf({ command, result }: Baseline, files: readonly string[] | undefined): Planning<PlanCriterion[]> {
    this.hasRunAll ||= command === wholeCommand(this.suite);
    const absent = new Set(notPassing(this.suite, result, this.passing));
    const tests = this.passing.filter((test) => !absent.has(test) || this.isWritten(test));
    return yield* this.search(tests, { command, files });
  }

  private *search(tests: readonly TestResult[], start?: Start): Planning<PlanCriterion[]> {
    const { suite } = this;
    const candidates = candidatesOf(this.situation.facts, suite, tests);
    if (candidates.length > LIMITS.planCriteria) return [];
    const tallies = new Map(this.recorded(tests).map(({ candidate, tally }) => [candidate.ref.hash, tally]));
    const open = suite.mayRun ? candidates.filter(({ ref }) => !tallies.has(ref.hash)) : [];
    if (open.length > 0) {
      const found = yield* redBefore(suite, open, start);
      this.explanation = found.explanation;
      for (const [{ ref }, tally] of found.tallies) tallies.set(ref.hash, tally);
    }
    const tried = candidates.map((candidate) => ({ candidate, tally: tallies.get(candidate.ref.hash) }));
    this.tried.push(...tried.filter(({ candidate }) => candidate.tests.some((test) => this.isWritten(test))));
    const { approvals } = this.situation.facts.knownFailures;
    const red = tried.flatMap(({ candidate, tally }) =>
      tally && isRed(tally) && !candidate.criterion.test.keys.every((key) => approvals.has(key))
        ? [{ candidate, tally }]
        : [],
    );
    const criteria: PlanCriterion[] = [];
    for (const { candidate, tally } of red) {
      const { criterion } = candidate;
      const isEdited = criterion.test.origin !== 'affected';
      const origin =
        isEdited || (tally.failed.length > 0 && candidate.tests.some((test) => this.isWritten(test)))
          ? criterion.test.origin
          : (this.situation.knownOrigins.get(criterion.hash) ?? (yield* this.originByReports(candidate, tally, start)));
      if (origin) criteria.push({ ...criterion, test: { ...criterion.test, origin } });
    }
    return criteria;
  }

  /** A red test is the change's own if the base's report lacks it, or has it passing. Otherwise it was red already. */
  private *originByReports(
    { tests }: Candidate,
    { failed }: CriterionTests,
    start?: Start,
  ): Planning<OwnTest['origin'] | undefined> {
    const { suite } = this;
    const old = this.files.flatMap(({ path, before }) => (before ? [path] : []));
    if (start?.files && old.length === 0) return 'new';
    if (!suite.mayRun) return undefined;
    const command = (start?.files && commandForChangedFiles(suite, old)) ?? wholeCommand(suite);
    const atBase = yield* run(suite, { code: 'base', tests: 'base', command, label: 'as it is' });
    if (!atBase.tests) return undefined;
    const byKey = resultsByKey(atBase);
    const keys = failed.length > 0 ? failed : tests.map(keyOf);
    if (keys.some((key) => !byKey.has(key))) return 'new';
    // That an old test's file does not load says nothing about that test.
    return failed.some((key) => !byKey.get(key)?.some(hasFailed)) ? 'edited' : undefined;
  }
}

const resultsByKey = weaklyMemoised(({ tests = [] }: RunResult) => groupBy(tests, keyOf));

function whyNotRed({ facts, analysis, suites }: Situation, searches: readonly OwnTestSearch[]): string | undefined {
  const tried = searches.flatMap((search) => search.tried);
  const hasAllRun = suites.length === provingChecks(facts, 'test').length;
  const unrun = hasAllRun ? analysis.tests().unreported(suites.flatMap(({ tests }) => tests)) : [];
  if (unrun.length > 0)
    return `no check runs ${listSome(unrun.map(({ name, file }) => `"${clip(name, 100)}" in ${file}`))}, so ${unrun.length === 1 ? 'it proves' : 'they prove'} nothing`;
  const setAside = tried.find(({ candidate }) =>
    candidate.criterion.test.keys.some((key) => facts.knownFailures.approvals.has(key)),
  );
  if (setAside)
    return `"${setAside.candidate.criterion.text}" is set aside as a known failure, so it proves nothing under that name`;
  if (tried.length === 0)
    return analysis.tests().affectedFiles.size > 0 && hasAllRun && suites.every(({ mayRun }) => mayRun)
      ? `no test of ${listSome([...analysis.tests().affectedFiles])} fails at the base for the change's edits`
      : undefined;
  const names = unique(tried.map(({ candidate }) => candidate.criterion.text));
  const tests = names.length === 1 ? `"${names[0]}"` : `its ${plural(names.length, 'test')}`;
  const undecided = searches.find((search) => search.tried.some(({ tally }) => !tally?.passed.length));
  return undecided
    ? `nothing shows ${tests} failing at the base, where the check ${undecided.explanation}`
    : `${tests} passed at the base too`;
}

/** The changed files come first. The rest of a suite is tried only while no test of theirs is red. */
export function* ownTests(
  situation: Situation,
  fixed: ReadonlySet<string>,
  leavesOutNamed: boolean,
): Planning<OwnTests> {
  const namedIn = ({ check }: Suite): string[] =>
    leavesOutNamed ? redWork(situation.facts, check).flatMap(({ keys }) => keys) : [];
  const searches = situation.suites.map((suite) => new OwnTestSearch(situation, suite, fixed, new Set(namedIn(suite))));
  const hasNamed = situation.suites.some((suite) => namedIn(suite).length > 0);
  const criteria: PlanCriterion[] = [];
  for (const search of searches) criteria.push(...(yield* search.inChangedFiles()));
  if (criteria.length === 0 && !hasNamed)
    for (const search of searches) criteria.push(...(yield* search.inWholeSuite()));
  return { criteria, explanation: criteria.length === 0 && !hasNamed ? whyNotRed(situation, searches) : undefined };
}
