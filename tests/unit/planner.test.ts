// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the cases are source code

import { describe, expect, test } from 'vitest';
import { planned } from '../support/lab.js';
import { codesOf, statesOf } from '../support/verdicts.js';

const tests = (...lines) => `const maths = require('../maths.js');\n${lines.join('\n')}\n`;
const DOUBLES = "test('doubles', () => equal(maths.double(2), 4));";
const ADDS = "test('adds', () => equal(maths.add(2, 3), 5));";
const MATHS = 'exports.add = (a, b) => a - b;\nexports.double = (a) => a * 2;\n';
const FIXED = MATHS.replace('a - b', 'a + b');
const HALF = 'exports.half = (a) => a / 2;\n';
const TESTS = 'test/maths.test.js';
const BASE = { 'maths.js': MATHS, [TESTS]: tests(DOUBLES), 'test/other.test.js': "test('other', () => equal(1, 1));" };
const FIX = { 'maths.js': FIXED, [TESTS]: tests(DOUBLES, ADDS) };

const verdictOf = async (...args) => (await planned(...args)).verdict;
const provenIn = ({ verdict, criteria }) => [verdict, ...criteria.map(({ description }) => description)];
/** Changes the results at the base. */
const atBase = (change) => ({
  answer: ({ code }, result) => (code === 'base' ? { ...result, ...change(result) } : result),
});

describe('the experiments of', () => {
  test('a fix are probes, which serve as the trial, and the base, and a second verify has none', async () => {
    const { steps, verdict, again } = await planned(BASE, FIX);
    expect(steps).toMatchInlineSnapshot(`
      [
        "target code, target tests (with probes): vitest run "test/maths.test.js" -t "(adds)$"",
        "base code, target tests: vitest run "test/maths.test.js" -t "(adds)$"",
      ]
    `);
    expect(provenIn(verdict)).toEqual(['PASS', 'adds']);
    expect(again().steps).toEqual([]);
  });

  test('a new function empty it, and then give it a wrong value', async () => {
    const change = {
      'maths.js': MATHS + HALF,
      [TESTS]: tests(DOUBLES, "test('AC-1 halves', () => equal(maths.half(4), 2));"),
    };
    const { steps, verdict } = await planned(BASE, change, { plan: ['AC-1: It halves.'] });
    expect(steps).toMatchInlineSnapshot(`
      [
        "target code, target tests (with probes): vitest run "test/maths.test.js" -t "(AC-1 halves)$"",
        "base code, target tests: vitest run "test/maths.test.js" -t "(AC-1 halves)$"",
        "target code, target tests (with half emptied): vitest run "test/maths.test.js" -t "(AC-1 halves)$"",
        "target code, target tests (with half returning a wrong value): vitest run "test/maths.test.js" -t "(AC-1 halves)$"",
      ]
    `);
    expect(verdict).toMatchObject({ verdict: 'PASS', warnings: [], criteria: [{ red: 'missing-name' }] });
  });

  test('a refactor are all tests with probes', async () => {
    const { steps, verdict } = await planned(
      BASE,
      { 'maths.js': MATHS.replace('a * 2', 'a + a') },
      { claimsRefactor: true },
    );
    expect(steps).toEqual(['target code, target tests (with probes, all tests): vitest run']);
    expect(verdict).toMatchObject({ verdict: 'PASS', change_kind: 'refactor' });
  });

  test('a comment are none', async () => {
    expect(await planned(BASE, { 'maths.js': `// Sums.\n${MATHS}` })).toMatchObject({
      steps: [],
      verdict: { change_kind: 'maintenance' },
    });
  });
});

describe("the reports say which tests are the change's own", () => {
  const table = (...rows) =>
    tests(
      DOUBLES,
      `for (const [a, b] of ${JSON.stringify(rows)}) test(a + ' plus ' + b, () => equal(maths.add(a, b), a + b));`,
    );

  test('a new row of a table is, and an old row that was red already is not', async () => {
    const before = { ...BASE, [TESTS]: table([1, 0], [1, 1]) };
    const { verdict, again } = await planned(before, { 'maths.js': FIXED, [TESTS]: table([1, 0], [1, 1], [2, 3]) });
    expect(provenIn(verdict)).toEqual(['PASS', '2 plus 3']);
    expect(provenIn(again().verdict)).toEqual(['PASS', '2 plus 3']);
    expect(codesOf(await verdictOf(before, { 'maths.js': FIXED, [TESTS]: table([1, 0], [1, 1], [2, 0]) }))).toEqual([
      'no-plan',
    ]);
  });

  test.each([
    ['an escape', "'adds \\u00e9\\t'"],
    ['a line break', '`adds\n  up`'],
    ['a fresh number', '`adds ${Math.random()}`'],
    ['fresh letters', "Math.random().toString(36).replace(/[^a-z]/g, '')"],
  ])('so is a test with %s in its title', async (_, title) => {
    const verdict = await verdictOf(BASE, {
      'maths.js': FIXED,
      'test/new.test.js': tests(ADDS.replace("'adds'", title)),
    });
    expect(verdict).toMatchObject({ verdict: 'PASS', change_kind: 'tested' });
  });

  test('so is an old test whose fixture changed', async () => {
    const reads = tests("test('sums', () => equal(maths.add(5, 3), require('./sum.js').value));");
    const before = { ...BASE, 'test/sum.test.js': reads, 'test/sum.js': 'exports.value = 2;' };
    const verdict = await verdictOf(before, { 'maths.js': FIXED, 'test/sum.js': 'exports.value = 8;' });
    expect(provenIn(verdict)).toEqual(['PASS', 'sums']);
    expect(verdict.warnings).toMatchObject([{ code: 'test-changed' }]);
  });

  test('an old test is not, merely because its file no longer loads at the base', async () => {
    const verdict = await verdictOf(BASE, {
      'new.js': HALF,
      [TESTS]: `require('../new.js').half(2);\n${tests(DOUBLES)}`,
    });
    expect([verdict.criteria, codesOf(verdict)]).toEqual([[], ['hollow']]);
  });

  test('a new test that no check runs is named', async () => {
    const { issues } = await verdictOf(BASE, { 'maths.js': FIXED, 'test/sums.spec.js': tests(ADDS) });
    expect(issues).toEqual([expect.stringContaining('no check runs "adds" in test/sums.spec.js')]);
  });
});

describe("only a test's own failure is red", () => {
  const change = {
    'maths.js': FIXED,
    [TESTS]: tests(DOUBLES, ADDS.replace('adds', 'AC-1 adds'), "test('AC-2 rounds', () => equal(maths.add(1, 0), 1));"),
  };
  const statesWith = async (options) =>
    statesOf(await verdictOf(BASE, change, { plan: ['AC-1: It adds.', 'AC-2: It rounds.'], ...options }));
  const eachFailure = (fields) =>
    atBase(({ tests: all }) => ({
      tests: all.map((each) => (each.status === 'failed' ? { ...each, ...fields } : each)),
    }));

  test("and not its neighbour's", async () => {
    expect(await statesWith({})).toEqual(['verified', 'already-passing']);
  });

  test('a run that gives up after a failure makes no test red', async () => {
    const gaveUp = atBase(() => ({
      outcome: 'failed',
      tests: undefined,
      output: () => `Expected 5\n at ${TESTS}:3:1`,
    }));
    expect(await statesWith(gaveUp)).toEqual(['no-red', 'no-red']);
  });

  test.each([[{ message: 'Error: Expect test to fail' }], [{ deniedPath: '/etc/hosts' }]])(
    'nor does a failure with %j',
    async (fields) => {
      expect(await statesWith(eachFailure(fields))).toEqual(['no-red', 'already-passing']);
    },
  );

  test('a test that fails by itself on the target is run with its neighbours', async () => {
    const needsOrder = tests(
      "let n; test('sets', () => { n = 5; });",
      "test('adds', () => equal(maths.add(2, 0), n - 3));",
    );
    const before = { ...BASE, [TESTS]: tests("let n; test('sets', () => { n = 5; });") };
    const { verdict, steps } = await planned(before, { 'maths.js': FIXED, [TESTS]: needsOrder });
    expect(steps).toContain(`base code, target tests: vitest run "${TESTS}"`);
    expect(verdict.issues).toEqual([expect.stringContaining('passed at the base too')]);
  });

  test('a test that only the sandbox stops is an error', async () => {
    const stopped = (_, result) => ({ ...result, tests: result.tests.map((each) => ({ ...each, status: 'failed' })) });
    await expect(planned(BASE, FIX, { answer: stopped })).rejects.toThrow('Only the sandbox stops the test "adds"');
  });
});

describe("the base's tests", () => {
  test('run whole where the runner refuses to select some', async () => {
    const answer = ({ command }, result) =>
      command === 'vitest run' ? result : { ...result, outcome: 'failed', tests: undefined };
    const change = { 'maths.js': MATHS.replace('a * 2', 'a * 3'), [TESTS]: tests(DOUBLES.replace('4', '6')) };
    expect(await verdictOf(BASE, change, { answer })).toMatchObject({
      parts: [{ state: 'proven' }],
      changed_tests: [{ test: 'doubles' }],
    });
  });

  test('are broken by an edit of the spaces in a string', async () => {
    const pads = (width) => ({
      'pad.js': `exports.pad = (a) => a.padEnd(${width});`,
      'test/pad.test.js': `test('pads', () => equal(require('../pad.js').pad('a'), '${'a'.padEnd(width)}'));`,
    });
    const change = { ...pads(2), 'maths.js': FIXED, [TESTS]: tests(DOUBLES, ADDS.replace('adds', 'AC-1 adds')) };
    expect(codesOf(await verdictOf({ ...BASE, ...pads(5) }, change, { plan: ['AC-1: It adds.'] }))).toEqual([
      'test-changed',
    ]);
  });

  test('are broken when their import is pointed at a copy of the old code', async () => {
    const change = {
      'maths.js': FIXED.replace('a * 2', 'a * 3'),
      'old/maths.js': MATHS,
      [TESTS]: tests(DOUBLES).replace('../maths', '../old/maths'),
      'test/add.test.js': tests(ADDS),
    };
    expect(codesOf(await verdictOf(BASE, change))).toContain('test-changed');
  });

  test("run on the new version of a source file with a test's name", async () => {
    const rate = (value) => ({
      'tax_spec.js': `exports.rate = () => ${value};`,
      'test/tax.test.js': `test('taxes', () => equal(require('../tax_spec.js').rate(), ${value}));`,
    });
    const verdict = await verdictOf({ ...BASE, ...rate(1) }, rate(2), {
      claimsRefactor: true,
      config: { plans: ['refactor'], checks: { unit: { type: 'test', command: 'vitest run' } } },
    });
    expect(verdict.issues).toContainEqual(expect.stringContaining('no longer passes: "taxes"'));
  });
});
