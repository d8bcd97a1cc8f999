import { type Facts, lineFacts } from '../../core/gate/index.js';
import type { Line } from '../../core/model/plan.js';
import type { LineTests } from '../../core/model/records.js';
import { keyOf } from '../../core/test-reports/keys.js';
import { type Mapped, TestIndex } from '../../core/test-reports/mapping.js';
import { hasFailed, type TestResult, type TestStatus, titleOf } from '../../core/test-reports/report.js';
import { unique } from '../../core/util/collections.js';
import { clip } from '../../core/util/phrases.js';

const NAMES_PER_LINE = 5;
const NAMED_FAILURES = 200;

const statusOf = ({ status, doubt }: TestResult): TestStatus => (status === 'passed' && doubt ? 'skipped' : status);

/** Turns the tests of one run into what its record says of each line. */
export class Tally {
  /** The names that messages may need, by key. */
  readonly names: Record<string, string> = {};
  readonly failedKeys: string[];
  doubt: string | undefined;
  /** For landed lines that have lost their tests: the titles of those that once proved them. */
  readonly formerNames = new Map<Line, string[]>();
  private readonly index: TestIndex;

  constructor(
    private readonly facts: Facts,
    private readonly tests: readonly TestResult[],
    /** The files of the tree that ran: a row that names any other file names nothing. */
    private readonly files: ReadonlySet<string>,
    /** The names of the tests and groups that the change adds. */
    private readonly newNames: () => readonly string[],
  ) {
    const { plans } = facts.change;
    const rows = [...facts.lines.values()].flatMap(({ line, mapping }) => [...mapping.rows, ...(line.hints ?? [])]);
    this.index = new TestIndex(
      tests,
      plans.map(({ slug }) => slug),
      rows,
    );
    this.failedKeys = this.keysOf(tests.filter(hasFailed), NAMED_FAILURES);
  }

  mapped(line: Line): Mapped {
    const { mapping, isOpen } = lineFacts(this.facts, line);
    const { rows, sharedId, hints } = mapping;
    const possible = rows.map((row) => (row.file === undefined || this.files.has(row.file) ? row : { name: '\0' }));
    const found = this.index.find(line, { rows: possible, sharedId, hints }, sharedId ? this.newNames() : []);
    if (isOpen || (found.tests.length > 0 && found.rows.every(({ tests }) => tests.length > 0))) return found;
    const former = this.byLeafNames(this.formerNames.get(line) ?? []);
    const followed = found.rows.map((match, at) =>
      match.tests.length > 0 ? match : { ...match, tests: this.followed(line, rows[at]?.name ?? '') ?? former },
    );
    return { ...found, rows: followed, tests: unique([...found.tests, ...followed.flatMap(({ tests }) => tests)]) };
  }

  /** A landed line's test in another file, or in a renamed group. It must be clear which test that is. */
  private followed(line: Line, name: string): TestResult[] | undefined {
    const named = this.index.find({ ...line, id: '' }, { rows: [{ name }], sharedId: false }).tests;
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

  of(line: Line, namesWanted = NAMES_PER_LINE): LineTests {
    const { rows } = lineFacts(this.facts, line).mapping;
    const mapped = this.mapped(line);
    const having = (status: TestStatus): TestResult[] => mapped.tests.filter((test) => statusOf(test) === status);
    const rowsWhere = (matches: (tests: TestResult[]) => boolean): number[] | undefined =>
      rows.length === 0 ? undefined : mapped.rows.flatMap(({ tests }, index) => (matches(tests) ? [index] : []));
    const doubt = having('skipped').find((test) => test.status === 'passed')?.doubt;
    this.doubt ??= doubt;
    const failed = new Set(this.keysOf(having('failed'), NAMES_PER_LINE));
    return {
      mapping: lineFacts(this.facts, line).mappingDigest,
      // Results that cannot be told apart are one test, which has failed if any of them did.
      passed: this.keysOf(having('passed'), namesWanted).filter((key) => !failed.has(key)),
      failed: [...failed],
      flaky: this.keysOf(having('flaky'), NAMES_PER_LINE),
      skipped: having('skipped').length,
      rowsRun: rowsWhere((tests) => tests.some((test) => statusOf(test) !== 'skipped')),
      rowsSkipped: rowsWhere((tests) => tests.length > 0 && tests.every((test) => statusOf(test) === 'skipped')),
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
