import type { Case } from '../change/case.js';
import { planDrafts } from '../change/record/plan-records.js';
import { type Facts, factsOf, isSigned, wouldGoStale } from '../core/gate/index.js';
import type { RunRecord, Stored } from '../core/model/records.js';
import { openPlans } from '../core/plan/open-criteria.js';
import type { TestResult } from '../core/test-reports/report.js';
import { weaklyMemoised } from '../core/util/collections.js';
import type { Draft } from '../store/draft.js';
import type { Recorder } from '../store/recorder.js';
import type { Execution } from './checks/execute-check.js';
import { storedResults } from './checks/stored-results.js';

const indexed = weaklyMemoised<Case, Facts>(factsOf);

/** The case as one `verify` sees it, which grows with each thing that it records. */
export class Journal {
  current: Case;
  readonly made: Draft[] = [];
  /** The runs of this `verify` that ended by themselves and failed, by their names. */
  readonly failures = new Map<string, Execution>();
  private readonly tests = new Map<string, TestResult[]>();
  private recording: Promise<unknown> = Promise.resolve();

  constructor(
    /** With all its records, also those that this `verify` does not rely on. */
    readonly opened: Case,
    readonly recorder: Recorder,
  ) {
    this.current = { ...opened, evidence: { ...opened.evidence, reuseSources: opened.evidence.records } };
    // A signer runs again whatever is unsigned. Without a key, that would add nothing.
    this.without((stored) => (recorder.signs && !isSigned(opened, stored)) || wouldGoStale(stored, opened.change));
  }

  /** What the gate reads in the records so far. */
  get facts(): Facts {
    return indexed(this.current);
  }

  /** Goes on as if some records were not there, so that their work is done again. */
  without(isLeftOut: (stored: Stored) => boolean): void {
    const { evidence } = this.current;
    this.current = {
      ...this.current,
      evidence: { ...evidence, records: evidence.records.filter((stored) => !isLeftOut(stored)) },
    };
  }

  noteTests(runName: string, tests: TestResult[]): void {
    this.tests.set(runName, tests);
  }

  /** All the tests of a run, if it is one of this `verify` or has them stored. */
  async testsOf({ name, record }: Stored<RunRecord>): Promise<TestResult[] | undefined> {
    const tests = this.tests.get(name) ?? (await storedResults(this.current.store, record))?.tests;
    if (tests) this.noteTests(name, tests);
    return tests;
  }

  /** Checks end in any order, and the store takes one append at a time. */
  record(drafts: readonly Draft[]): Promise<void> {
    const recorded = this.recording.then(() => this.append(drafts));
    this.recording = recorded.catch(() => undefined);
    return recorded;
  }

  private async append(drafts: readonly Draft[]): Promise<void> {
    if (drafts.length === 0) return;
    const { change, evidence, options } = this.current;
    // A plan that is borrowed from another repository is recorded there.
    const plans = change.borrowed ? [] : openPlans(change);
    const all = [...drafts, ...(await planDrafts(this.recorder, this.current, plans, true))];
    await this.recorder.append(all);
    this.made.push(...all);
    const ciRunNames = options.ciRunNames && new Set([...options.ciRunNames, ...all.map(({ name }) => name)]);
    this.current = {
      ...this.current,
      evidence: { ...evidence, records: [...evidence.records, ...all] },
      options: { ...options, ciRunNames },
    };
  }
}
