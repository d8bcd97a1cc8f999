import * as z from 'zod/mini';
import { list, maybe, shaped, text } from '../json-schemas.js';
import {
  EXPECTED_TO_FAIL,
  hasFailed,
  type Report,
  ReportProblem,
  type TestResult,
  type TestStatus,
} from '../report.js';

const assertion = z.object({
  title: text,
  ancestorTitles: list(text),
  status: text,
  failureMessages: list(maybe(text)),
  invocations: maybe(z.number()),
  duration: maybe(z.number()),
  retryReasons: list(z.unknown()),
  failing: maybe(z.boolean()),
});
const schema = z.object({
  wasInterrupted: maybe(z.boolean()),
  testResults: z.array(
    z.object({ name: text, status: maybe(text), message: maybe(text), assertionResults: z.array(assertion) }),
  ),
});

function statusOf({ status, invocations, failureMessages, retryReasons }: z.infer<typeof assertion>): TestStatus {
  if (status !== 'passed') return status === 'failed' ? 'failed' : 'skipped';
  // Jest counts the invocations. Vitest keeps the failed attempts' messages.
  return (invocations ?? 1) > 1 || failureMessages?.length || retryReasons?.length ? 'flaky' : 'passed';
}

/** Jest's `--json`, which Vitest writes too. */
export function readJestJson(value: unknown): Report {
  const { testResults, wasInterrupted } = shaped(schema, value, 'Jest or Vitest');
  if (wasInterrupted) throw new ReportProblem('is of a run that was interrupted');
  const tests = testResults.flatMap(({ name: file, status, message, assertionResults }): TestResult[] => {
    const own = assertionResults.map(
      (result): TestResult => ({
        name: result.title,
        groups: result.ancestorTitles?.filter(Boolean) ?? [],
        file,
        status: statusOf(result),
        doubt: result.failing ? EXPECTED_TO_FAIL : undefined,
        message: result.failureMessages?.[0] ?? undefined,
        durationMs: result.duration ?? undefined,
      }),
    );
    if (status !== 'failed' || own.some(hasFailed)) return own;
    return [
      ...own,
      { name: file, groups: [], file, status: 'failed', loadFailure: true, message: message ?? undefined },
    ];
  });
  return { format: 'jest-json', tests, showsRetries: true };
}
