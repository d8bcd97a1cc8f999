import type { PlanCriterion } from '../model/plan.js';
import type { CriterionMapping } from '../model/test-map.js';
import { idNumber } from '../plan/ids.js';
import { indexBy, unique } from '../util/collections.js';
import { listSome } from '../util/phrases.js';
import { type Mapped, TestIndex } from './mapping.js';
import { isInFile } from './naming.js';
import type { ReportSet } from './read.js';
import {
  fullName,
  hasFailed,
  type ReportFormat,
  type TestResult,
  type TestStatus,
  type Totals,
  totalsOf,
} from './report.js';

export type CriterionStatus = 'PASS' | 'FAIL' | 'FLAKY' | 'NOT COVERED' | 'NOT PASSING' | 'TEST FILE NOT REPORTED';

export interface TestView {
  name: string;
  file: string | null;
  status: TestStatus;
}

export interface CriterionResult {
  id: string;
  /** Null without a plan. */
  description: string | null;
  status: CriterionStatus;
  reason: string | null;
  tests: TestView[];
}

export interface CriteriaResult {
  passed: boolean;
  totals: Totals;
  criteria: CriterionResult[];
  unmapped_tests: TestView[];
  reports: { path: string; format: ReportFormat; shows_retries: boolean; totals: Totals }[];
  warnings: string[];
}

export interface WantedCriterion {
  criterion: Pick<PlanCriterion, 'plan' | 'id'> & { text: string | null };
  ref: string;
  mapping: CriterionMapping;
  /** Files that the reports must be seen to cover. */
  requiredFiles: string[];
}

const viewOf = (test: TestResult): TestView => ({ name: fullName(test), file: test.file ?? null, status: test.status });
const quoted = (tests: readonly TestResult[]): string => listSome(tests.map((test) => `"${fullName(test)}"`));

function judgeMapped(
  { tests, entries, ambiguous }: Mapped,
  unreportedFiles: readonly string[],
): [CriterionStatus, string | null] {
  const having = (status: TestStatus): TestResult[] => tests.filter((test) => test.status === status);
  const absent = entries.filter((match) => match.tests.length === 0);
  const filesReason = `no report holds a test of ${listSome(unreportedFiles)}`;
  if (having('failed').length > 0) return ['FAIL', `${quoted(having('failed'))} failed`];
  if (having('flaky').length > 0) return ['FLAKY', `${quoted(having('flaky'))} passed only on a retry`];
  const isFileToBlame = ({ entry, elsewhere }: (typeof absent)[number]): boolean =>
    unreportedFiles.includes(entry.file ?? '') && (elsewhere || tests.length > 0);
  const lost = absent.find((match) => !isFileToBlame(match))?.entry;
  if (lost)
    return ['NOT COVERED', `the map names "${lost.name}"${lost.file ? ` in ${lost.file}` : ''}, which did not run`];
  if (tests.length === 0 && absent.length === 0) {
    return [
      'NOT COVERED',
      ambiguous
        ? 'two plans have this id, so a test needs <slug>/<id> or a map entry'
        : 'no test carries its id, and no map entry names one',
    ];
  }
  if (tests.length > 0 && having('passed').length === 0)
    return ['NOT PASSING', `${quoted(tests)} did not run (skipped or todo)`];
  const pending = tests.filter(({ isPending }) => isPending);
  if (pending.length > 0) return ['NOT PASSING', `${quoted(pending)} has a pending step`];
  const idle = entries.find(
    (match) => match.tests.length > 0 && match.tests.every(({ status }) => status === 'skipped'),
  );
  if (idle) return ['NOT PASSING', `the map names "${idle.entry.name}", which was skipped`];
  return unreportedFiles.length > 0 ? ['TEST FILE NOT REPORTED', filesReason] : ['PASS', null];
}

function warningsOf({ reports }: ReportSet, unmapped: readonly TestResult[]): string[] {
  const failing = unmapped.filter(hasFailed);
  return [
    ...reports.flatMap(({ name, tests }) => {
      const doubted = indexBy(tests, ({ status, doubt }) => (status === 'passed' && doubt ? [doubt] : []));
      return Array.from(doubted, ([doubt, group]) => `${name}: ${quoted(group)} may not have passed: ${doubt}.`);
    }),
    ...(failing.length > 0 ? [`Tests that belong to no criterion failed: ${quoted(failing)}.`] : []),
    ...unique(
      reports
        .filter(({ showsRetries }) => !showsRetries)
        .map(({ format }) => `The ${format} format cannot show retries.`),
    ),
  ];
}

/** Maps tests to criteria, and nothing more. With no criteria given, the ids that the tests carry stand in for them. */
export function mapCriteria(
  set: ReportSet,
  wanted: readonly WantedCriterion[] | undefined,
  slugs: readonly string[],
): CriteriaResult {
  const tests = set.reports.flatMap((report) => report.tests);
  const index = new TestIndex(
    tests,
    slugs,
    wanted?.flatMap(({ mapping }) => [...mapping.entries, ...(mapping.hints ?? [])]) ?? [],
  );
  const foundIds = (): WantedCriterion[] =>
    index
      .ids()
      .sort((a, b) => idNumber(a) - idNumber(b))
      .map((id) => ({
        criterion: { plan: '', id, text: null },
        ref: id,
        mapping: { entries: [], sharedId: false },
        requiredFiles: [],
      }));

  const mapped = new Set<TestResult>();
  const criteria = (wanted ?? foundIds()).map(({ criterion, ref, mapping, requiredFiles }): CriterionResult => {
    const found = index.find(criterion, mapping);
    for (const test of found.tests) mapped.add(test);
    const suspects = found.entries.flatMap(({ entry, tests: matched }) =>
      entry.file && matched.length === 0 ? [entry.file] : [],
    );
    const unreported = unique([...requiredFiles, ...suspects]).filter(
      (file) => !tests.some((test) => !test.loadFailure && isInFile(test, file)),
    );
    const [status, reason] = judgeMapped(found, unreported);
    return { id: ref, description: criterion.text, status, reason, tests: found.tests.map(viewOf) };
  });
  const unmapped = tests.filter((test) => !mapped.has(test));
  return {
    passed: criteria.length > 0 && criteria.every(({ status }) => status === 'PASS'),
    totals: totalsOf(tests),
    criteria,
    unmapped_tests: unmapped.map(viewOf),
    reports: set.reports.map(({ name, format, showsRetries, tests: own }) => ({
      path: name,
      format,
      shows_retries: showsRetries,
      totals: totalsOf(own),
    })),
    warnings: warningsOf(set, unmapped),
  };
}
