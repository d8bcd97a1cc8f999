export type TestStatus = 'passed' | 'failed' | 'skipped' | 'flaky';

/** A file that a test left for people to look at: where it is, or its bytes in base64. */
export interface TestAttachment {
  name: string;
  path?: string | undefined;
  body?: string | undefined;
}

/** One leaf test. */
export interface TestResult {
  name: string;
  /** The enclosing groups and classes, outermost first. Never a file's name. */
  groups: string[];
  file?: string | undefined;
  status: TestStatus;
  /** Other names that a map entry can call it by. */
  aliases?: string[] | undefined;
  /** This stands for a file, or a package, that did not load, or failed outside its tests. */
  loadFailure?: boolean | undefined;
  /** Its nested groups come as one string, so any sequence of its words may be a group. */
  hasFlatGroups?: boolean | undefined;
  /** Its name has underscores where its source has spaces. */
  isGo?: boolean | undefined;
  /** One assertion of the test that its groups name, as tape reports them. Its own name is a message, and can vary. */
  isAssertion?: boolean | undefined;
  /** It is skipped as unfinished, which a strict runner counts as a failure. Its report does not say whether it was strict. */
  isPending?: boolean | undefined;
  /** It was still running when its process died, perhaps by another test's fault. */
  isCutOff?: boolean | undefined;
  /** The test around it seems to have failed by itself too, which the report does not list apart. */
  hasFailedParent?: boolean | undefined;
  /** It failed because it does not compile. */
  isUnbuilt?: boolean | undefined;
  /** It failed because the sandbox kept it from changing this path, which says nothing about its assertions. */
  deniedPath?: string | undefined;
  /** Set on a stored result, whose name may have been redacted since. */
  key?: string | undefined;
  /** Why a reported pass may be false. Such a test proves nothing in `verify`. */
  doubt?: string | undefined;
  message?: string | undefined;
  /** Where the report says. It only helps to choose which tests run first, and is not stored. */
  durationMs?: number | undefined;
  attachments?: TestAttachment[] | undefined;
}

export type ReportFormat =
  | 'junit'
  | 'jest-json'
  | 'tap'
  | 'go-json'
  | 'mocha-json'
  | 'playwright-json'
  | 'cucumber-json'
  | 'ctrf'
  | 'trx'
  | 'nunit'
  | 'xunit'
  | 'dart-json'
  | 'libtest'
  | 'rspec-json'
  | 'unittest';

export interface Report {
  format: ReportFormat;
  tests: TestResult[];
  /** False where a test that passed on a retry would look like any other pass. */
  showsRetries: boolean;
}

export interface Totals {
  tests: number;
  passed: number;
  failed: number;
  skipped: number;
  flaky: number;
}

/** What is wrong with a report, in words that follow its name. */
export class ReportProblem extends Error {}

export function totalsOf(tests: readonly TestResult[]): Totals {
  const totals = { tests: tests.length, passed: 0, failed: 0, skipped: 0, flaky: 0 };
  for (const { status } of tests) totals[status]++;
  return totals;
}

/** The words that runners have for an outcome that fails their run. */
export const FAILING_WORD =
  /^(?:fail(?:ed|ure)?|error(?:ed)?|broken|undefined|ambiguous|timed? ?out|aborted|crashed|disconnected|notrunnable)$/i;

export function hasFailed({ status }: TestResult): boolean {
  return status === 'failed' || status === 'flaky';
}

export function fullName({ groups, name }: TestResult): string {
  return [...groups, name].join(' > ');
}

/** A failed test's message, without the lines that are about its runner. */
export function failureText({ message = '' }: TestResult): string {
  const lines = message
    .split('\n')
    .filter(
      (line) =>
        line.trim() !== '' &&
        !/\(?node:[\w/]+:\d+|node_modules[/\\].*:\d+|^\s*(?:duration_ms|failureType): /.test(line),
    );
  const margin = Math.min(...lines.slice(0, 100).map((line) => line.length - line.trimStart().length));
  return lines.map((line) => line.replace(new RegExp(`^\\s{0,${margin}}`), '')).join('\n');
}

export const EXPECTED_TO_FAIL = 'it is marked as expected to fail';

export const titleOf = (test: TestResult): string => (test.isAssertion ? test.groups.join(' > ') : fullName(test));
