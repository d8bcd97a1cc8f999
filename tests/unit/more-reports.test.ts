import { expect, test } from 'vitest';
import { criterionMappings } from '../../src/core/plan/criterion-mappings.js';
import { readGherkin } from '../../src/core/specs/gherkin.js';
import { criteriaOfSpec } from '../../src/core/specs/scenario.js';
import { TestIndex } from '../../src/core/test-reports/mapping.js';
import { readReport } from '../../src/core/test-reports/read.js';

function read(text) {
  const report = readReport(Buffer.from(text));
  return (
    report.tests?.map(({ groups, name, status, message }) =>
      [...groups, name, status, message].filter(Boolean).join('|'),
    ) ?? report
  );
}

test.each([
  ['pytest', 'test_two', 'pytest|test_two|test_two|passed'],
  ['mine', 'test_two', 'mine|test_two|test_two|passed'],
  ['pytest', 'test', 'pytest|test|test_two|passed'],
  ['node', 'test', 'node|test_two|passed'],
])('JUnit keeps a Python module, whatever it is called: %s, %s', (suite, classname, row) => {
  expect(read(`<testsuite name="${suite}"><testcase classname="${classname}" name="test_two"/></testsuite>`)).toEqual([
    row,
  ]);
});

test('NUnit 3, with a teardown that fails outside its tests', () => {
  const cases =
    '<test-case name="A" classname="C" result="Passed"/><test-case name="B" classname="C" result="Failed"><failure><message>no</message></failure></test-case><test-case name="D" result="Inconclusive"/>';
  expect(
    read(`<test-run><test-suite name="C" result="Failed" site="TearDown">${cases}</test-suite></test-run>`),
  ).toEqual(['C|failed', 'C|A|passed', 'C|B|failed|no', 'D|skipped']);
  expect(read(`<test-run>${cases}`)).toMatch(/cut off/);
});

test('xUnit.net, with an error outside its tests', () => {
  const tests = '<test name="C.A(n: 1)" type="C" result="Pass"/><test name="AC-1 adds" type="C" result="Skip"/>';
  expect(
    read(
      `<assemblies><assembly><errors><error type="fatal"/></errors><collection>${tests}</collection></assembly></assemblies>`,
    ),
  ).toEqual(['fatal|failed', 'C|A(n: 1)|passed', 'C|AC-1 adds|skipped']);
});

test('Dart, with a retry, a late error and a run that was cut off', () => {
  const start = (id, name) => ({ type: 'testStart', test: { id, name, groupIDs: id > 1 ? [9] : [] } });
  const done = (testID, hidden = false) => ({ type: 'testDone', testID, result: 'success', hidden });
  const error = (testID) => ({ type: 'error', testID, error: 'no' });
  const events = [
    { protocolVersion: '0.1.1', type: 'start' },
    ...[start(1, 'loading a.dart'), done(1, true), { type: 'group', group: { id: 9, name: 'cart' } }],
    ...[
      start(2, 'cart adds'),
      done(2),
      start(3, 'cart retries'),
      error(3),
      done(3),
      start(4, 'cart leaks'),
      done(4),
      error(4),
    ],
    { type: 'done', success: false },
  ].map((event) => JSON.stringify(event));
  expect(read(events.join('\r\n'))).toEqual(['cart|adds|passed', 'cart|retries|flaky|no', 'cart|leaks|failed|no']);
  expect(read(events.slice(0, -1).join('\n'))).toMatch(/cut off/);
  expect(read('{"a":1}\n{"a":2}\n')).toMatch(/not a test report of a known format/);
});

test("a Gherkin criterion has Cucumber's names for its examples and its rule, and no other's", async () => {
  const feature = [
    'Feature: F',
    'Scenario Outline: Buy <n>',
    'Given <n>',
    'Examples:',
    '| n |',
    '| 1 |',
    '| 2 |',
    'Scenario: Buy 2',
    'Given x',
    'Scenario: Limits',
    'Given y',
    'Rule: Limits',
    'Scenario: Too many',
    'Given z',
  ];
  const { lines } = criteriaOfSpec('f', await readGherkin(feature.join('\n'), 'f.feature'));
  const mappingOf = criterionMappings({}, lines, () => true);
  const tests = ['Buy 1', 'Buy 2', 'Buy <n> - #1.2: Buy 2', 'Limits - Too many'].map((name) => ({
    name,
    groups: [],
    status: 'passed',
  }));
  const index = new TestIndex(
    tests,
    [],
    lines.flatMap(({ hints }) => hints),
  );
  expect(lines.map((line) => index.find(line, mappingOf(line)).tests.map(({ name }) => name))).toEqual([
    ['Buy 1', 'Buy <n> - #1.2: Buy 2'],
    ['Buy 2'],
    [],
    ['Limits - Too many'],
  ]);
});
