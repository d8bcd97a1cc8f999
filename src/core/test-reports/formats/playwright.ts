import * as z from 'zod/mini';
import { list, maybe, shaped, text } from '../json-schemas.js';
import { EXPECTED_TO_FAIL, type Report, type TestResult, type TestStatus } from '../report.js';

const error = z.object({ message: maybe(text), location: maybe(z.object({ file: text })) });
const result = z.object({
  error: maybe(error),
  attachments: list(z.object({ name: text, path: maybe(text), body: maybe(text) })),
});
const spec = z.object({
  title: text,
  file: maybe(text),
  // One for each project. `spec.ok` is true for flaky and skipped tests alike.
  tests: z.array(z.object({ status: text, expectedStatus: maybe(text), results: list(result) })),
});
const suite = z.object({ title: text, specs: list(spec), suites: list(z.unknown()) });
const schema = z.object({ suites: z.array(z.unknown()), errors: list(error) });

const STATUSES = new Map<string, TestStatus>([
  ['expected', 'passed'],
  ['unexpected', 'failed'],
  ['flaky', 'flaky'],
]);

/** The outermost suites are files, which have no `path`. */
function testsOf(value: unknown, path: string[] | undefined): TestResult[] {
  const { title, specs, suites } = shaped(suite, value, 'Playwright');
  const groups = path ? [...path, title] : [];
  const own = (specs ?? []).flatMap(({ title: name, file, tests }) =>
    tests.map(
      ({ status, expectedStatus, results }): TestResult => ({
        name,
        groups,
        file: file ?? undefined,
        status: STATUSES.get(status) ?? 'skipped',
        doubt: expectedStatus === 'failed' ? EXPECTED_TO_FAIL : undefined,
        message: results?.[0]?.error?.message ?? undefined,
        attachments: results
          ?.flatMap(({ attachments }) => attachments ?? [])
          .map(({ name: label, path: at, body }) => ({ name: label, path: at ?? undefined, body: body ?? undefined })),
      }),
    ),
  );
  return [...own, ...(suites ?? []).flatMap((child) => testsOf(child, groups))];
}

export function readPlaywrightJson(value: unknown): Report {
  const { suites, errors } = shaped(schema, value, 'Playwright');
  const unloaded = (errors ?? []).map(
    ({ message, location }): TestResult => ({
      name: location?.file ?? 'the run itself',
      groups: [],
      file: location?.file,
      status: 'failed',
      loadFailure: true,
      message: message ?? undefined,
    }),
  );
  return {
    format: 'playwright-json',
    tests: [...suites.flatMap((file) => testsOf(file, undefined)), ...unloaded],
    showsRetries: true,
  };
}
