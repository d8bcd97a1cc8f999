import { criterionFacts, type Facts } from '../../core/gate/index.js';
import { NAMES_PER_CRITERION } from '../../core/model/criterion-tests.js';
import type { PlanCriterion } from '../../core/model/plan.js';
import type { CriterionTests } from '../../core/model/records.js';
import { keyOf } from '../../core/test-reports/keys.js';
import { type Mapped, TestIndex } from '../../core/test-reports/mapping.js';
import { hasFailed, type TestResult, type TestStatus, titleOf } from '../../core/test-reports/report.js';
import { unique } from '../../core/util/collections.js';
import { clip } from '../../core/util/phrases.js';

const NAMED_FAILURES = 200;

const statusOf = ({ status, doubt }: TestResult): TestStatus => (status === 'passed' && doubt ? 'skipped' : status);

/** Turns the tests of one run into what its record says of each criterion. */
export class Tally {
  /** The names that messages may need, by key. */
  readonly names: Record<string, string> = {};
  readonly failedKeys: string[];
  doubt: string | undefined;
  /** For landed criteria that have lost their tests: the titles of those that once proved them. */
  readonly formerNames = new Map<PlanCriterion, string[]>();
  private readonly index: TestIndex;

  constructor(
    private readonly facts: Facts,
    private readonly tests: readonly TestResult[],
    /** The files of the tree that ran: an entry that names any other file names nothing. */
    private readonly files: ReadonlySet<string>,
    /** The names of the tests and groups that the change adds. */
    private readonly newNames: () => readonly string[],
  ) {
    const { plans } = facts.change;
    const entries = [...facts.criteria.values()].flatMap(({ criterion, mapping }) => [
      ...mapping.entries,
      ...(criterion.hints ?? []),
    ]);
    this.index = new TestIndex(
      tests,
      plans.map(({ slug }) => slug),
      entries,
    );
    this.failedKeys = this.keysOf(tests.filter(hasFailed), NAMED_FAILURES);
  }

  mapped(criterion: PlanCriterion): Mapped {
    const { mapping, isOpen } = criterionFacts(this.facts, criterion);
    const { entries, sharedId, hints } = mapping;
    const possible = entries.map((entry) =>
      entry.file === undefined || this.files.has(entry.file) ? entry : { name: '\0' },
    );
    const found = this.index.find(criterion, { entries: possible, sharedId, hints }, sharedId ? this.newNames() : []);
    if (isOpen || (found.tests.length > 0 && found.entries.every(({ tests }) => tests.length > 0))) return found;
    const former = this.byLeafNames(this.formerNames.get(criterion) ?? []);
    const followed = found.entries.map((match, at) =>
      match.tests.length > 0 ? match : { ...match, tests: this.followed(criterion, entries[at]?.name ?? '') ?? former },
    );
    return { ...found, entries: followed, tests: unique([...found.tests, ...followed.flatMap(({ tests }) => tests)]) };
  }

  /** A landed criterion's test in another file, or in a renamed group. It must be clear which test that is. */
  private followed(criterion: PlanCriterion, name: string): TestResult[] | undefined {
    const named = this.index.find({ ...criterion, id: '' }, { entries: [{ name }], sharedId: false }).tests;
    const moved = unique(named.map(({ file }) => file)).length === 1 ? named : this.byLeafNames([name]);
    return moved.length > 0 ? moved : undefined;
  }

  /** The tests whose own names end some titles. None unless there is exactly one for each. */
  private byLeafNames(titles: readonly string[]): TestResult[] {
    const found = titles.map((title) =>
      this.tests.filter(({ name, loadFailure }) => !loadFailure && name === title.split(/ > |::/).at(-1)),
    );
    return found.every((tests) => tests.length === 1) ? found.flat() : [];
  }

  of(criterion: PlanCriterion, namesWanted = NAMES_PER_CRITERION): CriterionTests {
    const { entries } = criterionFacts(this.facts, criterion).mapping;
    const mapped = this.mapped(criterion);
    const having = (status: TestStatus): TestResult[] => mapped.tests.filter((test) => statusOf(test) === status);
    const entriesWhere = (matches: (tests: TestResult[]) => boolean): number[] | undefined =>
      entries.length === 0 ? undefined : mapped.entries.flatMap(({ tests }, index) => (matches(tests) ? [index] : []));
    const doubt = having('skipped').find((test) => test.status === 'passed')?.doubt;
    this.doubt ??= doubt;
    const failed = new Set(this.keysOf(having('failed'), NAMES_PER_CRITERION));
    return {
      mapping: criterionFacts(this.facts, criterion).mappingDigest,
      // Results that cannot be told apart are one test, which has failed if any of them did.
      passed: this.keysOf(having('passed'), namesWanted).filter((key) => !failed.has(key)),
      failed: [...failed],
      flaky: this.keysOf(having('flaky'), NAMES_PER_CRITERION),
      skipped: having('skipped').length,
      rowsRun: entriesWhere((tests) => tests.some((test) => statusOf(test) !== 'skipped')),
      rowsSkipped: entriesWhere((tests) => tests.length > 0 && tests.every((test) => statusOf(test) === 'skipped')),
      doubted: doubt !== undefined || undefined,
      ambiguous: mapped.ambiguous || undefined,
    };
  }

  private keysOf(tests: readonly TestResult[], namesWanted: number): string[] {
    const byKey = new Map(tests.map((test) => [keyOf(test), test]));
    for (const [key, test] of [...byKey].slice(0, namesWanted)) this.names[key] = clip(titleOf(test), 300);
    return [...byKey.keys()];
  }
}
