import { describe, expect, test } from 'vitest';
import { readReport } from '../../src/core/test-reports/read.js';
import { fullName } from '../../src/core/test-reports/report.js';
import { tokensIn } from '../../src/core/test-reports/tokens.js';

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
      'TAP version 13\n# one\nok 1 equal\nnot ok 2 equal\n# SKIP two\n# three\nok 3 x\n\n1..3\n# tests 3\n# pass  2\n',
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
      'cargo, with other output before a name and before a result',
      'running 3 tests\ndonetest a ... ok\ntest b ... FAILED to connect\nok\ntest c ... INFO\nFAILED\n\nfailures:\n\nfailures:\n    c\n\ntest result: FAILED. 2 passed; 1 failed;\n',
      ['passed a', 'passed b', 'failed c'],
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
