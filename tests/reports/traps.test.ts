import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { planText, Sandbox } from '../support/sandbox.js';

describe('criteria', () => {
  const fixture = (name) => readFileSync(`tests/fixtures/reports/${name}`);
  const statuses = (result) => result.criteria.map(({ id, status }) => `${id} ${status}`);

  test('gives each status with its reason, outside a repository, and records nothing', () => {
    const lines = [1, 2, 3, 5, 7, 8, 9].map((n) => `AC-${n}: Line.`);
    const map = {
      'AC-8': { tests: [{ name: 'helper has no token' }] },
      'AC-9': { tests: [{ name: 'finds by title', file: 'other.test.js' }] },
    };
    const box = new Sandbox().write({
      'r.json': fixture('jest/main.json'),
      'plan.md': planText(...lines, 'AC-10: No test asked. {diff}'),
      '.fable/map.json': JSON.stringify(map),
    });
    const result = box.json('criteria', '--report', 'r.json', '--plan', 'plan.md');
    expect(statuses(result)).toEqual([
      'AC-1 PASS',
      'AC-2 FAIL',
      'AC-3 NOT PASSING',
      'AC-5 FLAKY',
      'AC-7 NOT COVERED',
      'AC-8 PASS',
      'AC-9 TEST FILE NOT REPORTED',
    ]);
    expect(result).toMatchObject({
      code: 1,
      totals: { tests: 9, passed: 5, failed: 1, skipped: 2, flaky: 1 },
      unmapped_tests: { length: 3 },
    });
    expect(box.fable('criteria', '--report', 'r.json', '--plan', 'plan.md').stdout).toMatch(
      /AC-2 +FAIL .*\n +"AC-2 rejects viewers" failed.*Unmapped tests \(3\)/s,
    );
    expect(box.has('.git')).toBe(false);
  });

  test("exits with 0 only when every criterion passes; in a repository the criteria are the change's", () => {
    const files = {
      '.fable/out/a.xml': fixture('vitest/unhandled.junit.xml'),
      '.fable/out/b.tap': '1..1\nok 1 - no id\n',
    };
    const box = Sandbox.change().write(files);
    expect(box.json('criteria', '--report', '.fable/out/*')).toMatchObject({
      code: 0,
      totals: { tests: 2 },
      warnings: { length: 2 },
    });
    expect(statuses(box.json('criteria', '--report', '.fable/out/b.tap'))).toEqual(['AC-1 NOT COVERED']);
    expect(new Sandbox().write(files).fable('criteria', '--report', '.fable/out/b.tap').code).toBe(1);
    expect(box.tip()).toBe('');
  });

  test("finds Mocha's report after an unfinished row, and its nested groups by name", () => {
    const report = JSON.stringify(
      { stats: {}, passes: [{ title: 'adds', fullTitle: 'outer the inner adds' }], failures: [] },
      null,
      2,
    );
    const box = new Sandbox().write({
      r: `{"log": 1}\ndots...${report}`,
      'p.md': planText('AC-1: One.'),
      '.fable/map.json': '{"AC-1": {"tests": [{"name": "the inner"}]}}',
    });
    expect(box.fable('criteria', '--report', 'r', '--plan', 'p.md').code).toBe(0);
  });

  test("a report with no test is refused beside a good one, unless both are one glob's", () => {
    const box = new Sandbox().write({ 'a.xml': fixture('vitest/unhandled.junit.xml'), 'b.xml': '<testsuites/>' });
    expect([
      box.fable('criteria', '--report', 'a.xml', 'b.xml').code,
      box.fable('criteria', '--report', '*.xml').code,
    ]).toEqual([2, 0]);
  });

  test('--require-test-files needs each named file in a report', () => {
    const table =
      '\n## Test Plan\n\n| Criterion | Test | Step |\n|---|---|---|\n| AC-1 | `suite.test.js: adds` | 1 |\n| AC-12 | `gone.test.js: lists` | 2 |\n';
    const box = new Sandbox().write({
      'r.json': fixture('jest/main.json'),
      'plan.md': planText('**AC-1:** One.', '**AC-12:** Two.') + table,
    });
    const args = ['criteria', '--report', 'r.json', '--plan', 'plan.md'];
    expect(box.fable(...args).code).toBe(0);
    expect(statuses(box.json(...args, '--require-test-files'))).toEqual(['AC-1 PASS', 'AC-12 TEST FILE NOT REPORTED']);
  });

  test.each([
    ['', 'is empty'],
    ['<testsuites/>', 'contains no test'],
    ['{"testResults": [', 'is cut off'],
    ['hello', 'is not a test report'],
  ])('a report of %j is exit 2, by name', (text, problem) => {
    const result = new Sandbox().write({ 'r.txt': text }).fable('criteria', '--report', 'r.txt');
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(`r.txt ${problem}`) });
  });

  test.each([
    ['jest/main.junit.xml', 'it.todo'],
    ['node20/emptygroup.junit.xml', 'empty describe'],
  ])('warns of the false pass in %s', (name, warning) => {
    expect(new Sandbox().write({ r: fixture(name) }).fable('criteria', '--report', 'r').stdout).toContain(warning);
  });
});
