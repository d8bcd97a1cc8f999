import { type Facts, lineFacts } from '../../core/gate/index.js';
import type { Line } from '../../core/model/plan.js';
import type { LineTests } from '../../core/model/records.js';
import { type Mapped, TestIndex } from '../../core/test-reports/mapping.js';
import { hasFailed, type TestResult, type TestStatus, titleOf } from '../../core/test-reports/report.js';
import { sha256 } from '../../core/util/digest.js';
import { clip } from '../../core/util/phrases.js';

const NAMES_PER_LINE = 5;
const NAMED_FAILURES = 200;

/** The same for one test at the base and at the target, with nothing of its name in it. */
export function keyOf(test: TestResult): string {
  return test.key ?? sha256(`${test.file ?? ''}\0${titleOf(test)}`).slice(0, 12);
}

const statusOf = ({ status, doubt }: TestResult): TestStatus => (status === 'passed' && doubt ? 'skipped' : status);

/** Turns the tests of one run into what its record says of each line. */
export class Tally {
  /** The names that messages may need, by key. */
  readonly names: Record<string, string> = {};
  readonly failedKeys: string[];
  doubt: string | undefined;
  private readonly index: TestIndex;

  constructor(
    private readonly facts: Facts,
    tests: readonly TestResult[],
    /** The files of the tree that ran: a row that names any other file names nothing. */
    private readonly files: ReadonlySet<string>,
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
    const { rows, sharedId, hints } = lineFacts(this.facts, line).mapping;
    const possible = rows.map((row) => (row.file === undefined || this.files.has(row.file) ? row : { name: '\0' }));
    return this.index.find(line, { rows: possible, sharedId, hints });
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
