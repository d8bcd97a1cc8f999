import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mapCriteria } from '../../src/core/test-reports/criteria.js';
import { readReport, readReports } from '../../src/core/test-reports/read.js';

const folder = process.env.FABLE_REPORT_CORPUS ?? 'tests/fixtures/reports';
const answers = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'));
const bytesOf = (name) => readFileSync(join(folder, name));
const STATUSES = { pass: 'PASS', fail: 'FAIL', flaky: 'FLAKY', skipped: 'NOT PASSING' };
const readable = Object.keys(answers).filter((name) => !answers[name].error);

test.each(Object.keys(answers))('%s', (name) => {
  const { format, tests, passed, failed, skipped, flaky, error, criteria } = answers[name];
  const set = readReports([{ name, bytes: bytesOf(name) }]);
  expect(set.problems).toEqual(error ? [expect.stringContaining(name)] : []);
  if (error) return;
  const result = mapCriteria(set, undefined, []);
  expect(result.reports).toMatchObject([{ format, totals: { tests, passed, failed, skipped, flaky } }]);
  const expected = Object.entries(criteria ?? {}).map(([id, status]) => [id, STATUSES[status]]);
  expect(Object.fromEntries(result.criteria.map(({ id, status }) => [id, status]))).toEqual(
    Object.fromEntries(expected),
  );
});

test.each(readable.filter((name) => !name.includes('utf16')))(
  '%s reads the same with CRLF, a BOM, UTF-16, or among other output',
  (name) => {
    const text = bytesOf(name)
      .toString()
      .replace(/^\uFEFF/, '');
    const summary = (bytes) =>
      readReport(bytes).tests?.map(({ name: title, status }) => [title, status]) ?? readReport(bytes);
    const windows = `\uFEFF${text.replace(/\r?\n/g, '\r\n')}`;
    for (const bytes of [
      Buffer.from(windows),
      Buffer.from(windows, 'utf16le'),
      Buffer.from(`\n> app@1.0.0 test\n> runner\n\n{ a: 1 }\n${text}\nDone in 1s.\n`),
    ]) {
      expect(summary(bytes)).toEqual(summary(bytesOf(name)));
    }
  },
);

test('a report that is cut off is refused, or has lost no test', () => {
  // A go report that ends between two packages cannot be told from a shorter run.
  const names = readable.filter((name) => answers[name].format !== 'go-json');
  fc.assert(
    fc.property(fc.constantFrom(...names), fc.nat(999), (name, permille) => {
      const bytes = bytesOf(name);
      const at = Math.floor((bytes.length * permille) / 1000);
      // Half of a TAP row is a row too.
      const report = readReport(
        bytes.subarray(0, answers[name].format === 'tap' ? bytes.lastIndexOf('\n', at) + 1 : at),
      );
      return typeof report === 'string' || report.tests.length === answers[name].tests;
    }),
    { numRuns: 3000 },
  );
});

test('a garbled report gives tests or a problem, never a crash', () => {
  const noise = fc.constantFrom('null', '[]', '{}', '"', '<', '>', '\n', '    ', 'ok', '0', '');
  fc.assert(
    fc.property(fc.constantFrom(...readable), fc.nat(), fc.nat(30), noise, (name, position, length, text) => {
      const bytes = bytesOf(name);
      const at = position % bytes.length;
      const report = readReport(Buffer.concat([bytes.subarray(0, at), Buffer.from(text), bytes.subarray(at + length)]));
      return typeof report === 'string' || report.tests.every((result) => typeof result.name === 'string');
    }),
    { numRuns: 3000 },
  );
});
