import * as z from 'zod/mini';
import { withoutParents } from '../attempts.js';
import { list, maybe, shaped, text } from '../json-schemas.js';
import { testAt } from '../naming.js';
import type { Report, TestResult } from '../report.js';
import { FAILING_WORD } from '../report.js';

const test = z.object({
  name: text,
  status: text,
  rawStatus: maybe(text),
  suite: maybe(z.union([text, z.array(text)])),
  filePath: maybe(text),
  message: maybe(text),
  flaky: maybe(z.boolean()),
  retries: maybe(z.number()),
  retryAttempts: list(z.object({ status: maybe(text) })),
});
const schema = z.object({ results: z.object({ tests: z.array(test) }) });

export function readCtrf(value: unknown): Report {
  const tests = shaped(schema, value, 'CTRF').results.tests.map((entry): TestResult => {
    const { name, status, rawStatus, suite, filePath, message, flaky, retries, retryAttempts } = entry;
    const wasRetried = flaky || retries || retryAttempts?.some((attempt) => attempt.status === 'failed');
    const hasFailed = [status, rawStatus].some((word) => FAILING_WORD.test(word ?? ''));
    const outcome = status === 'passed' ? (wasRetried ? 'flaky' : 'passed') : hasFailed ? 'failed' : 'skipped';
    return testAt([...[suite ?? []].flat(), name], outcome, message ?? undefined, filePath ?? undefined);
  });
  return { format: 'ctrf', tests: withoutParents(tests), showsRetries: true };
}
