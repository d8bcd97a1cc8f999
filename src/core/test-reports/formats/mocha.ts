import * as z from 'zod/mini';
import { list, maybe, shaped, text } from '../json-schemas.js';
import type { Report, TestResult, TestStatus } from '../report.js';

const entry = z.object({
  title: text,
  fullTitle: maybe(text),
  file: maybe(text),
  currentRetry: maybe(z.number()),
  err: maybe(z.object({ message: z.optional(z.unknown()) })),
});
// `tests` lists them all again, with no status.
const schema = z.object({ passes: z.array(entry), failures: z.array(entry), pending: list(entry) });

export function readMochaJson(value: unknown): Report {
  const { passes, failures, pending } = shaped(schema, value, 'Mocha');
  const as =
    (status: TestStatus) =>
    ({ title, fullTitle, file, currentRetry, err }: z.infer<typeof entry>): TestResult => {
      const groups = fullTitle?.endsWith(title)
        ? fullTitle.slice(0, fullTitle.length - title.length).trim()
        : fullTitle;
      return {
        name: title,
        groups: groups ? [groups] : [],
        hasFlatGroups: true,
        file: file ?? undefined,
        status: status === 'passed' && currentRetry ? 'flaky' : status,
        message: typeof err?.message === 'string' ? err.message : undefined,
      };
    };
  const tests = [...passes.map(as('passed')), ...failures.map(as('failed')), ...(pending ?? []).map(as('skipped'))];
  return { format: 'mocha-json', tests, showsRetries: true };
}
