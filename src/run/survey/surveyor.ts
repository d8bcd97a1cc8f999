import { surveyDiff } from '../../change/survey.js';
import {
  asksFor,
  type CheckFacts,
  challengesOf,
  failuresOfLines,
  isRedThenGreen,
  type LineFacts,
  provingChecks,
  type Run,
  surveyInputsOf,
  unnamedLines,
} from '../../core/gate/index.js';
import { allowsKind } from '../../core/model/change-kinds.js';
import type { Survey } from '../../core/model/evidence.js';
import type { Line } from '../../core/model/plan.js';
import { lineRef, newest, ofKind, type SurveyRecord } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { hasFailed, type TestResult, titleOf } from '../../core/test-reports/report.js';
import type { Touch, TouchedTests } from '../../core/toolchains/touched-tests.js';
import { isPresent } from '../../core/util/collections.js';
import { digestOf } from '../../core/util/digest.js';
import { LIMITS } from '../../core/util/limits.js';
import { plural } from '../../core/util/phrases.js';
import { stamp } from '../../store/draft.js';
import { FOLDERS } from '../../store/layout.js';
import { failuresAtBase } from '../challenges/base-failures.js';
import { Challenger } from '../challenges/challenger.js';
import { challengeLines, challengeOldTests } from '../challenges/challenges.js';
import { challengeRefactor } from '../challenges/refactor.js';
import { keyOf, sharedKeys } from '../checks/line-tests.js';
import type { Journal } from '../journal.js';
import type { RunOptions, Tasks } from '../tasks.js';
import { linesOfTests, touchedTestsOf } from './test-lines.js';
import { unmentionedIn } from './unmentioned.js';

/** How a `verify` that runs things does so. Without it, the survey goes by what is recorded. */
export interface Runner {
  tasks: Tasks;
  isChosen(name: string): boolean;
  showRed(lines: readonly LineFacts[]): Promise<void>;
}

const MOST_LISTED = 100;
const listed = (items: readonly string[]): Record<string, string> =>
  Object.fromEntries(items.slice(0, MOST_LISTED).entries());

/** Finds out what a change is where no plan says so, and which of its failures are not its own. */
export class Surveyor {
  private survey: Survey | undefined;
  private touched: TouchedTests | undefined;

  constructor(
    private readonly journal: Journal,
    private readonly options: RunOptions,
  ) {}

  /** Reads the diff. It comes before the guards, because a revert may take tests along. */
  async start(): Promise<void> {
    const { facts } = this.journal;
    if (facts.hasWork) await this.readDiff();
  }

  /** Follows the runs on the target, and records what it found. */
  async finish(runner: Runner | undefined): Promise<void> {
    const failures = await this.oldFailures(runner);
    if (!this.survey) return;
    this.survey = { ...this.survey, failures };
    this.journal.assume(this.survey);
    if (runner) await this.tryOldTests(runner);
    await this.findLines(runner);
    if (runner) await this.challenge(runner);
    if (this.touched)
      this.survey.unmentioned = await unmentionedIn(this.journal, this.touched, await this.latestRuns());
    if (!this.options.signal?.aborted) await this.record(this.survey);
  }

  private async readDiff(): Promise<Survey | undefined> {
    const { current, facts, opened } = this.journal;
    const { change, position } = current;
    if (this.survey || change.baseContent === undefined || change.borrowed) return this.survey;
    const survey = await surveyDiff(position, change, facts.policy);
    // Anyone may claim it, because the claim only asks for a proof.
    const wasClaimed = ofKind(opened.evidence.records, 'survey').some(
      ({ record }) => record.claimsRefactor && record.head.content === change.target.content,
    );
    this.touched = await touchedTestsOf(current, facts.policy);
    this.survey = {
      ...survey,
      claimsRefactor: survey.claimsRefactor || wasClaimed || this.options.refactor === true,
      newNames: this.touched.newNames,
    };
    this.journal.assume(this.survey);
    return this.survey;
  }

  /** Each test check's latest run at this head, with all of its tests. */
  private async latestRuns(): Promise<{ check: CheckFacts; run: Run; tests: TestResult[] }[]> {
    const all = provingChecks(this.journal.facts, 'test').map(async (check) => {
      const run = newest(check.results);
      const tests = run && (await this.journal.testsOf(run));
      return run && tests && { check, run, tests };
    });
    return (await Promise.all(all)).filter(isPresent);
  }

  /** The change's own tests come first. Others are tried only while none of those is red. */
  private async findLines(runner: Runner | undefined): Promise<void> {
    const { journal, touched, survey } = this;
    const { facts } = journal;
    const isPlanned = facts.kind === 'planned';
    const isWanted = isPlanned
      ? unnamedLines(facts).some(({ line }) => !line.unchanged)
      : facts.kind !== 'revert' && facts.kind !== 'maintenance' && allowsKind(facts.policy, 'tested');
    if (!survey || !touched || !isWanted) return;
    const only = (wanted: (touch: Touch) => boolean) => (test: TestResult) =>
      [touched.of(test)].find((touch) => touch && wanted(touch));
    const untouched = (test: TestResult): Touch | undefined =>
      touched.of(test) ? undefined : { file: test.file, name: test.name, origin: 'affected', title: titleOf(test) };
    const ownOrBroken = this.ownOrBroken(touched, untouched);
    const stages = [
      isPlanned ? only(({ origin }) => origin !== 'affected') : ownOrBroken,
      ...(isPlanned
        ? []
        : [only(({ origin }) => origin === 'affected'), ...(touched.hasSharedEdits ? [untouched] : [])]),
    ];
    const runs = await this.latestRuns();
    let explanation: string | undefined;
    for (const touchOf of stages) {
      const candidates = runs.flatMap(({ run, tests }) =>
        linesOfTests(facts.change.baseContent ?? '', run.name, tests, touchOf),
      );
      if (candidates.length === 0 || candidates.length > LIMITS.planLines) continue;
      await runner?.showRed(journal.assume({ ...survey, lines: candidates }).testLines);
      const tried = journal.assume({ ...survey, lines: candidates });
      const red = new Set(tried.testLines.filter((about) => isRedThenGreen(tried, about)).map(({ line }) => line.hash));
      this.survey = { ...survey, lines: candidates.filter(({ hash }) => red.has(hash)) };
      if (red.size > 0) return void journal.assume(this.survey);
      explanation ??= this.whyNotRed(candidates, tried.testLines);
    }
    this.survey = { ...survey, explanation };
    journal.assume(this.survey);
  }

  /** An old test that the new code breaks, and that passes with the change's snapshots or helpers, is one of the change's own. */
  private ownOrBroken(
    touched: TouchedTests,
    untouched: (test: TestResult) => Touch | undefined,
  ): (test: TestResult) => Touch | undefined {
    const records = challengesOf(this.journal.facts, 'old-tests');
    const mended = new Set(
      records.flatMap(({ record }) => record.broken ?? []).flatMap(({ successors }) => successors),
    );
    return (test) => {
      const touch = touched.of(test);
      return touch && touch.origin !== 'affected'
        ? touch
        : mended.has(keyOf(test))
          ? (touch ?? untouched(test))
          : undefined;
    };
  }

  private whyNotRed(candidates: readonly Line[], lines: readonly LineFacts[]): string {
    const { approvals } = this.journal.facts.knownFailures;
    const setAside = candidates.find(({ test }) => test?.keys.some((key) => approvals.has(key)));
    if (setAside) return `"${setAside.text}" is set aside as a known failure, so it proves nothing under that name`;
    const passes = lines.filter(({ baseMentions }) => baseMentions.some(({ entry }) => entry.tests?.passed.length));
    const tests = lines.length === 1 ? `"${lines[0]?.line.text}"` : `its ${plural(lines.length, 'test')}`;
    if (passes.length === lines.length) return `${tests} passed at the base too`;
    const attempt = newest(lines.flatMap(({ baseMentions }) => baseMentions.map(({ run }) => run)));
    return `nothing shows ${tests} failing at the base, where the check ${attempt?.details.explanation ?? 'has not run'}`;
  }

  /** One for each chosen test check that has passed. */
  private async challengers({ tasks, isChosen }: Runner): Promise<Challenger[]> {
    return (await this.latestRuns())
      .filter(
        ({ check, run }) => isChosen(check.name) && (run.record.outcome === 'passed' || run.knownFailures.length > 0),
      )
      .map(({ check, tests }) => new Challenger(this.journal, tasks, check, tests, this.options));
  }

  /** It comes before the search for lines, which needs to know the old tests that the change has mended. */
  private async tryOldTests(runner: Runner): Promise<void> {
    const { journal, touched, survey } = this;
    const { kind } = journal.facts;
    const mayBeTested = kind !== 'revert' && kind !== 'maintenance' && survey?.hasTestEdits;
    if (!asksFor(journal.facts, 'old-tests') || !touched || !(kind === 'planned' || mayBeTested)) return;
    for (const challenger of await this.challengers(runner))
      await challengeOldTests(challenger, { touched, paths: survey?.behaviour ?? [] });
  }

  private async challenge(runner: Runner): Promise<void> {
    const { journal, touched } = this;
    const paths = this.survey?.behaviour ?? [];
    const isClaimed =
      journal.facts.kind === 'refactor' || unnamedLines(journal.facts).some(({ line }) => line.unchanged);
    for (const challenger of await this.challengers(runner)) {
      if (isClaimed && paths.length > 0) await challengeRefactor(challenger, paths);
      if (touched) await challengeLines(challenger, { touched, paths });
    }
  }

  /** The failed tests that the change did not edit: whether each fails at the base too, and whether it has passed here. */
  private async oldFailures(runner: Runner | undefined): Promise<Survey['failures']> {
    const { journal } = this;
    const found: Survey['failures'] = [];
    for (const check of provingChecks(journal.facts, 'test')) {
      const runs = journal.facts.runs.byCommand.get(check.digest) ?? [];
      const failedRuns = runs.filter(({ record }) => record.check?.cause === 'tests');
      if (failedRuns.length === 0 || !(await this.readDiff())) continue;
      const results = (await Promise.all(runs.map((run) => journal.testsOf(run)))).filter(isPresent);
      const ofLines = new Set(
        failedRuns.flatMap((run) => [...failuresOfLines({ ...journal.facts, landedLines: [] }, run)]),
      );
      const failed = [
        ...new Map(
          results
            .flat()
            .filter((test) => hasFailed(test) && !test.loadFailure)
            .map((test) => [keyOf(test), test]),
        ).values(),
      ];
      const shared = new Set(results.flatMap((tests) => [...sharedKeys(tests)]));
      const old = failed.filter(
        (test) => !ofLines.has(keyOf(test)) && !shared.has(keyOf(test)) && !this.touched?.of(test),
      );
      const passed = new Set(
        results.flat().flatMap((test) => (test.status === 'passed' || test.status === 'flaky' ? [keyOf(test)] : [])),
      );
      const unknown = old.filter((test) => !passed.has(keyOf(test)));
      const challenger =
        runner?.isChosen(check.name) && new Challenger(journal, runner.tasks, check, results[0] ?? [], this.options);
      const atBase =
        challenger && unknown.length > 0
          ? await failuresAtBase(challenger, unknown)
          : await this.broughtFailures(check);
      found.push(...old.map(keyOf).map((key) => ({ key, atBase: atBase.includes(key), passedHere: passed.has(key) })));
    }
    return found;
  }

  /** In CI, what an earlier job of the pipeline found at the base. */
  private async broughtFailures({ digest }: CheckFacts): Promise<string[]> {
    const { store, change, options } = this.journal.current;
    const { records } = await store.load(options.ciRunNames ? [FOLDERS.content(change.baseContent ?? '')] : []);
    return ofKind(records, 'challenge').flatMap(({ name, record }) =>
      record.challenge === 'base' && record.check === digest && options.ciRunNames?.has(name) ? record.failed : [],
    );
  }

  private async record(survey: Survey): Promise<void> {
    const { facts, recorder } = this.journal;
    const { behaviour, hasTestEdits, reverts, claimsRefactor, failures, lines, unread, explanation } = survey;
    const unmentioned = Object.keys(survey.unmentioned ?? {}).length > 0 ? survey.unmentioned : undefined;
    const findings = {
      base: facts.change.baseContent ?? '',
      inputs: surveyInputsOf(facts.policy),
      behaviour: behaviour.length,
      hasTestEdits,
      reverts: reverts && { commits: reverts.commits, lines: reverts.lines },
      claimsRefactor: claimsRefactor || undefined,
      lines: lines.flatMap(({ test, ...line }) =>
        test ? [{ ...lineRef(line), run: test.run, passed: test.keys, origin: test.origin }] : [],
      ),
      failures,
    };
    const isRecorded = facts.surveyRecords.some(
      ({ record, details }) =>
        details.text === explanation &&
        Object.keys(unmentioned ?? {}).every((key) => details.unmentioned?.[key]) &&
        digestOf({ ...record, ...findings }) === digestOf(record),
    );
    this.journal.assume(undefined);
    if (isRecorded && !this.options.rerun) return;
    const byId = (text: (line: Line) => string | undefined): Record<string, string> =>
      Object.fromEntries(lines.flatMap((line) => [text(line)].filter(isPresent).map((value) => [line.id, value])));
    const details = {
      text: explanation,
      behaviour: listed(behaviour),
      takenBack: Object.fromEntries(reverts?.testFiles.entries() ?? []),
      unread: listed(unread),
      unmentioned,
      lines: byId(({ text }) => text),
      files: byId(({ test }) => test?.file),
      tests: byId(({ test }) => test?.name),
    };
    const fields = {
      kind: 'survey',
      ...stamp(),
      batch: recorder.batch,
      head: headOf(facts.change.target),
      ...findings,
    } as const;
    await this.journal.record([await recorder.draft<SurveyRecord>(fields, details)]);
  }
}
