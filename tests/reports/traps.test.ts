import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readReport } from '../../src/core/test-reports/read.js';
import { fullName } from '../../src/core/test-reports/report.js';
import { tokensIn } from '../../src/core/test-reports/tokens.js';
import { planText, Sandbox } from '../support/sandbox.js';

const read = (source) => {
  const report = readReport(Buffer.from(typeof source === 'string' ? source : JSON.stringify(source)));
  return typeof report === 'string' ? report : report.tests.map((result) => `${result.status} ${fullName(result)}`);
};
const goEvents = (...events) =>
  events.map(([Action, Test]) => JSON.stringify({ Action, Package: 'p', Test })).join('\n');

test('an id is a whole token, in any case', () => {
  const idsIn = (name) =>
    tokensIn(name)
      .map(({ id }) => id)
      .join();
  for (const name of [
    'AC-1',
    'ac_1',
    'TestAC1_x',
    'AC-001',
    'test_ac_1_adds',
    '[Ac-1] adds',
    'testAc1Adds',
    'x/AC-1: y',
  ])
    expect(idsIn(name), name).toBe('AC-1');
  for (const name of ['HMAC-1', 'mac_1', 'iMac1', 'AC-1a', '3fac1', 'ÉAC-1', 'AC-', 'AC 1'])
    expect(idsIn(name), name).toBe('');
  expect(idsIn('AC-12 and AC-10')).toBe('AC-12,AC-10');
});

describe('formats', () => {
  test.each([
    [
      'JUnit: a failure outranks a skip',
      '<testsuite><testcase name="a"><skipped/><failure/></testcase><testcase name="b"><error/><skipped/></testcase></testsuite>',
      ['failed a', 'failed b'],
    ],
    [
      'JUnit: a skip as an attribute',
      '<testsuite><testcase name="a" status="notrun"/><testcase name="b" result="skipped"/></testsuite>',
      ['skipped a', 'skipped b'],
    ],
    [
      'JUnit: escapes in a log',
      '<testsuite><testcase name="a"><system-out>\x1b[2J&#27;&#x0;</system-out></testcase></testsuite>',
      ['passed a'],
    ],
    [
      'JUnit: markup in a log',
      '<testsuite><testcase name="a"><system-out><![CDATA[<failure/></testsuite>]]></system-out></testcase></testsuite>',
      ['passed a'],
    ],
    [
      'JUnit: a suite that fails by itself',
      '<testsuite name="s"><error/><testcase name="a"/></testsuite>',
      ['failed s', 'passed s > a'],
    ],
    [
      'TAP: tape names its tests in comments',
      'TAP version 13\n# one\nok 1 equal\nnot ok 2 equal\n# SKIP two\n# three\nok 3 x\n\n1..3\n# tests 3\n',
      ['passed one > equal', 'failed one > equal', 'skipped two', 'passed three > x'],
    ],
    [
      "TAP: a test's output names nothing in Node's",
      'TAP version 13\n# AC-1\n# Subtest: a\nok 1 - a\n1..1\n',
      ['passed a'],
    ],
    [
      'TAP: a parent that fails by itself',
      '    ok 1 - child\n    1..1\nnot ok 1 - parent\n1..1\n',
      ['passed parent > child', 'failed parent'],
    ],
    ['TAP: a skipped parent', '    ok 1 - child\n    1..1\nok 1 - parent # SKIP\n1..1\n', ['skipped parent > child']],
    [
      'TAP: an escaped hash, and points inside YAML',
      '1..1\nnot ok 1 - a \\# TODO\n  ---\n  error: |-\n    ok 1 - no\n    1..1\n  ...\n',
      ['failed a # TODO'],
    ],
    [
      'TAP: two streams',
      'TAP version 13\nok 1 - a\n1..1\nTAP version 13\nnot ok 1 - b\n1..1\n',
      ['passed a', 'failed b'],
    ],
    ['go: a panic', goEvents(['run', 'TestA'], ['fail']), ['failed p > TestA']],
    [
      'go: a parent that fails by itself',
      goEvents(['pass', 'TestA/b'], ['fail', 'TestA'], ['fail']),
      ['passed p > TestA > b', 'failed p > TestA'],
    ],
    [
      'cargo',
      'running 3 tests\ntest m::ac_1 ... ok\ntest b ... ignored, slow\ntest c - should panic ... FAILED\n\nfailures:\ntest fake ... ok\ntest result: FAILED. 1 passed\n',
      ['passed m > ac_1', 'skipped b', 'failed c'],
    ],
    [
      'Cucumber: a failed background',
      [
        {
          name: 'F',
          elements: [
            { type: 'background', steps: [{ result: { status: 'failed' } }] },
            { name: 'S', steps: [{ result: { status: 'skipped' } }] },
          ],
        },
      ],
      ['failed F > S'],
    ],
    [
      'Jest: a hook that fails after the tests',
      { testResults: [{ name: 'a.js', status: 'failed', assertionResults: [{ title: 't', status: 'passed' }] }] },
      ['passed t', 'failed a.js'],
    ],
    [
      'TRX: the cases of a data-driven test',
      '<TestRun><UnitTestResult testId="1" testName="T" outcome="Failed"><InnerResults><UnitTestResult testId="1" testName="N.C.T(1)" outcome="Failed"/><UnitTestResult testName="U" outcome="NotExecuted"/></InnerResults></UnitTestResult><UnitTest id="1"><TestMethod className="N.C"/></UnitTest></TestRun>',
      ['failed N.C > T(1)', 'skipped U'],
    ],
  ])('%s', (_, source, expected) => {
    expect(read(source)).toEqual(expected);
  });

  test.each([
    [
      'an outside entity',
      '<!DOCTYPE x [<!ENTITY e SYSTEM "package.json">]><testsuite><testcase name="&e;"/></testsuite>',
      /undefined entity/,
    ],
    ['a suite inside another document', '<html><testsuite><testcase name="a"/></testsuite></html>', /known format/],
    [
      'a second XML document',
      '<testsuite><testcase name="a"/></testsuite>\n<testsuite><testcase name="b"><failure/></testcase></testsuite>',
      /not well-formed/,
    ],
    ['deep nesting', `${'<testsuite>'.repeat(201)}${'</testsuite>'.repeat(201)}`, /limit of 200/],
    ['a bail-out', '1..1\nok 1\nBail out! No database\n', /No database/],
    ['a plan that does not match', '1..2\nok 1\n', /plans 2 tests and has 1/],
    ['a nested plan that does not match', '    1..2\n    ok 1\nok 1\n1..1\n', /plans 2/],
    ['go with no result', goEvents(['pass', 'TestA']), /cut off/],
    ['cargo with no result', 'running 1 test\ntest a ... ok\n', /cut off/],
    ['JSON of another shape', { testResults: [{ name: 1 }] }, /testResults.0.name/],
  ])('%s is refused', (_, source, problem) => {
    expect(read(source)).toMatch(problem);
  });

  test('so is a report past the limit', () => {
    expect(readReport(Buffer.allocUnsafe(256 * 2 ** 20 + 1))).toContain('limit of 256 MiB');
  });
});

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

  test("exits with 0 only when every line passes; in a repository the lines are the change's", () => {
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
    ['<testsuites/>', 'holds no test'],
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
