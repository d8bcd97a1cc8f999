import { expect, test } from 'vitest';
import { mapCriteria } from '../../src/core/test-reports/criteria.js';
import { readGoJson } from '../../src/core/test-reports/formats/go.js';
import { readReport, readReports } from '../../src/core/test-reports/read.js';
import { tokensIn } from '../../src/core/test-reports/tokens.js';
import { withoutComments } from '../../src/core/toolchains/syntax/lookup.js';
import { readerFor } from '../support/sources.js';

function statuses(report) {
  const bytes = Buffer.from(typeof report === 'string' ? report : JSON.stringify(report));
  const set = readReports([{ name: 'report', bytes }]);
  expect(set.problems).toEqual([]);
  return mapCriteria(set, undefined, []).criteria.map(({ id, status }) => `${id} ${status}`);
}

const TAPE = 'TAP version 13\n# AC-3 adds\nok 1 should be equal\n\n1..1\n# tests 1\n# pass  1\n\n# ok\n';

test.each([
  ['bats', '1..1\n# AC-2 is to come\nok 1 AC-1 totals\n', ['AC-1 PASS']],
  ['Mocha', '# AC-2 is to come\nok 1 AC-1 totals\n# tests 1\n# pass 1\n# fail 0\n1..1\n', ['AC-1 PASS']],
  ['QUnit', 'TAP version 13\n# SKIP AC-2\n# AC-4\nok 1 AC-1 totals\n1..1\n# pass 1\n# skip 0\n', ['AC-1 PASS']],
  ['tape', TAPE, ['AC-3 PASS']],
  ['tape, and then another runner', `${TAPE}TAP version 13\n1..1\n# AC-2\nok 1 AC-1\n`, ['AC-1 PASS', 'AC-3 PASS']],
])('a TAP comment names a test only in the output of tape: %s', (_, report, expected) => {
  expect(statuses(report)).toEqual(expected);
});

const junit = (cases) => `<testsuites><testsuite name="./x_test.js">${cases}</testsuite></testsuites>`;
const ctrf = (...tests) => ({ results: { tests } });

test.each([
  junit(
    '<testcase name="AC-1" classname="./x_test.js"/><testcase name="AC-1 &gt; a" classname="./x_test.js"><skipped/></testcase>',
  ),
  ctrf({ name: 'AC-1', status: 'passed' }, { name: 'a', suite: ['AC-1'], status: 'skipped' }),
  'TAP version 13\n    ok 1 - a # SKIP\n    1..1\nok 1 - AC-1\n1..1\n',
])('a parent whose children were all skipped is no pass: %j', (report) => {
  expect(statuses(report)).toEqual(['AC-1 NOT PASSING']);
});

const cucumber = (status) => [
  { elements: ['passed', status].map((each) => ({ name: `AC-1 ${each}`, steps: [{ result: { status: each } }] })) },
];

test.each([
  [cucumber('undefined'), 'FAIL'],
  [cucumber('ambiguous'), 'FAIL'],
  [cucumber('pending'), 'NOT PASSING'],
  [cucumber('skipped'), 'PASS'],
  [junit('<testcase name="AC-1 a"/><testcase name="AC-1 b" status="undefined"><skipped/></testcase>'), 'FAIL'],
  [ctrf({ name: 'AC-1 a', status: 'passed' }, { name: 'AC-1 b', status: 'other', rawStatus: 'timedOut' }), 'FAIL'],
  [
    '<TestRun><UnitTestResult testName="AC1_a" outcome="Passed"/><UnitTestResult testName="AC1_b" outcome="NotRunnable"/></TestRun>',
    'FAIL',
  ],
])('beside a pass, %j gives %s', (report, status) => {
  expect(statuses(report)).toEqual([`AC-1 ${status}`]);
});

test('a hex number is no id', () => {
  const hex = String.raw`U+AC01 \uAC02 0xAC03 %E2%82%AC4 #ac0005 123e4567-e89b-ac06-a456-426614174000 &#xAC07;`;
  expect(tokensIn(`${hex} #AC8 fix-AC09 fixAC10`).map(({ id }) => id)).toEqual(['AC-8', 'AC-9', 'AC-10']);
});

test.each([
  ['a.py', 'def test_ac_1(): # AC-2\n  "# AC-3"'],
  ['a.rb', 'it "AC-1" do # AC-2\n  a("#AC-3")'],
  ['a.kt', 'fun `AC-1`() /* AC-2\nAC-4 */ { "AC-3" } // AC-5'],
])('the comments of %s are left out', async (path, text) => {
  expect(tokensIn(withoutComments((await readerFor(path)).read(path, text))).map(({ id }) => id)).toEqual([
    'AC-1',
    'AC-3',
  ]);
});

test.each([
  [
    'Bun',
    '<testsuite name="h.test.ts"><testcase name="(unhandled error)" file="h.test.ts"><failure/></testcase></testsuite>',
    'h.test.ts',
  ],
  [
    'AVA',
    'TAP version 13\nnot ok 1 - Error: gone\nnot ok 2 - test/h.js exited with a non-zero exit code: 1\nok 3 - old\n1..1\n',
    'test/h.js',
  ],
  [
    'RSpec',
    JSON.stringify({
      messages: ['An error occurred while loading ./spec/h_spec.rb. - Did you mean?\n rspec ./spec/a_spec.rb'],
      examples: [],
      summary: { errors_outside_of_examples_count: 1 },
    }),
    'spec/h_spec.rb',
  ],
])('%s says which file did not load', (_, text, file) => {
  expect(readReport(Buffer.from(text)).tests.filter(({ loadFailure }) => loadFailure)).toMatchObject([
    { file, status: 'failed' },
  ]);
});

test.each([
  ['', undefined],
  ['    a_test.go:9: wrong\n', true],
])('a Go subtest is marked if the test around it has a message of its own: %j', (Output, isMarked) => {
  const events = [
    { Action: 'run', Test: 'TestAll' },
    { Action: 'run', Test: 'TestAll/font' },
    { Action: 'fail', Test: 'TestAll/font' },
    { Action: 'output', Test: 'TestAll', Output },
    { Action: 'fail', Test: 'TestAll' },
    { Action: 'fail' },
  ];
  const { tests } = readGoJson(events.map((event) => JSON.stringify({ Package: 'a', ...event })).join('\n'));
  expect(tests.map(({ hasFailedParent }) => hasFailedParent)).toEqual([isMarked]);
});
