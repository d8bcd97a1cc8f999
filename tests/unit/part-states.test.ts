import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { finalVerdict } from '../../src/core/render/summary.js';
import { keyOf } from '../../src/core/test-reports/keys.js';
import { planned, VITEST } from '../support/lab.js';
import { codesOf, statesOf } from '../support/verdicts.js';

const tests = (...lines) => `const shop = require('../shop.js');\n${lines.join('\n')}\n`;
const SHOP = `exports.add = (a, b) => a - b;
exports.fee = function (total) {
  if (total > 100) return 0;
  return 5;
};
exports.mayDelete = (user) => user.admin === true;
`;
const OLD = ["test('zero', () => equal(shop.add(1, 0), 1));", "test('fee', () => equal(shop.fee(1), 5));"];
const BASE = { 'shop.js': SHOP, 'test/old.test.js': tests(...OLD), 'app.css': 'a {}', 'deploy.sh': 'go' };
const FIXED = SHOP.replace('a - b', 'a + b');
const ADDS = "test('AC-1 adds', () => equal(shop.add(2, 3), 5));";
const HALF = 'exports.half = (a) => a / 2;\n';
const change = (shop, ...rows) => ({ 'shop.js': shop, ...(rows.length > 0 && { 'test/new.test.js': tests(...rows) }) });
const FIX = change(FIXED, ADDS);

const verdictOf = async (edits, options, before = BASE) => (await planned(before, edits, options)).verdict;
const outcomeOf = ({ parts, reasons }) => [
  ...parts.map(({ name, file, state }) => `${name ?? file} ${state}`),
  ...reasons.map(({ code }) => `refused: ${code}`),
];
const outcome = async (...args) => outcomeOf(await verdictOf(...args));
const withConfig = (config) => ({ config: { ...VITEST, ...config } });

describe('beside a real fix', () => {
  test.each([
    ['an edit that old tests execute is covered', FIXED.replace('return 5', 'return 2 + 3'), [], ['fee covered']],
    [
      'an edit that no test executes is refused',
      FIXED.replace('user.admin === true', 'true'),
      [],
      ['mayDelete unreached', 'refused: unreached'],
    ],
    [
      'so is one in a branch of an executed line',
      FIXED.replace('return 0', 'return 999'),
      [],
      ['fee unreached', 'refused: unreached'],
    ],
    [
      'a new function that its test asserts nothing of is refused',
      FIXED + HALF,
      ["test('halves', () => shop.half(4));"],
      ['half hollow', 'refused: hollow'],
    ],
    [
      'a crash on its missing result is no test noticing',
      `${FIXED}exports.half = (a) => ({ n: a / 2 });`,
      ["test('halves', () => shop.half(4).n);"],
      ['half hollow', 'refused: hollow'],
    ],
    [
      'nor is a call of the method that it lacks',
      `${FIXED}exports.make = () => new Map([[1, 2]]);`,
      ["test('makes', () => shop.make().get(1).toFixed());"],
      ['make hollow', 'refused: hollow'],
    ],
    [
      'the same function is proven by a test that asserts',
      `${FIXED}exports.make = () => new Map([[1, 2]]);`,
      ["test('makes', () => equal(shop.make().get(1), 2));"],
      ['make proven'],
    ],
    [
      'a new constant is not proven by a crash on it',
      `${FIXED}exports.WORD = /a/;`,
      ["test('uses', () => shop.WORD.test('a'));"],
      ['shop.js covered'],
    ],
    [
      'work before a line of logging is not excused',
      `${FIXED}exports.pay = (to) => { const paid = to.push(1); console.error(paid); };`,
      ["test('pays', () => shop.pay([]));"],
      ['pay hollow', 'refused: hollow'],
    ],
    [
      'a function that only hands itself back is covered',
      `${FIXED}exports.open = function () { return this; };`,
      ["test('opens', () => equal(shop.open(), shop));"],
      ['open covered'],
    ],
    [
      'a new handler that no test runs is refused',
      `${FIXED}Object.keys('/drop', (db) => db.drop());`,
      [],
      ['Object.keys(/drop) unreached', 'refused: unreached'],
    ],
    [
      'one with an exact test is proven',
      FIXED + HALF,
      ["test('halves', () => equal(shop.half(4), 2));"],
      ['half proven'],
    ],
    [
      'so is one whose right result is nothing',
      `${FIXED}exports.none = () => null;`,
      ["test('none', () => equal(shop.none(), null));"],
      ['none proven'],
    ],
    [
      'one that only logs is covered',
      `${FIXED.replace('  return 5', '  note();\n  return 5')}function note() { console.error('a'); }`,
      [],
      ['fee covered', 'note covered'],
    ],
    [
      'one that old tests notice is covered',
      `${FIXED.replace('return 5', 'return five()')}function five() { return 5; }`,
      [],
      ['fee covered', 'five covered'],
    ],
    [
      'one that runs at load is judged by itself',
      `${FIXED}function rates() { return { a: 1 }; }\nconst { a } = rates();`,
      [],
      ['rates hollow', 'shop.js covered', 'refused: hollow'],
    ],
  ])('%s', async (_, shop, rows, expected) => {
    expect(await outcome(change(shop, ADDS, ...rows))).toEqual(['add proven', ...expected]);
  });

  test('a test that notices no part is not listed as proof, and as a criterion it is refused', async () => {
    const edits = change(
      FIXED + HALF,
      ADDS,
      "test('AC-2 halves', () => equal(shop.half(4), 2));",
      "test('AC-3 is there', () => assert.ok(shop.half));",
    );
    expect((await verdictOf(edits)).criteria.map(({ description }) => description)).toEqual([
      'AC-1 adds',
      'AC-2 halves',
    ]);
    expect(statesOf(await verdictOf(edits, { plan: ['AC-1: A.', 'AC-2: B.', 'AC-3: C.'] }))).toEqual([
      'verified',
      'verified',
      'hollow',
    ]);
  });

  test('files that no test can show pass, and the report does not say VERIFIED', async () => {
    const verdict = await verdictOf({ ...FIX, 'app.css': 'b {}', 'deploy.sh': 'stop' });
    expect(outcomeOf(verdict)).toEqual(['add proven', 'app.css unmeasured', 'deploy.sh unmeasured']);
    expect([finalVerdict(verdict), finalVerdict(await verdictOf(FIX))]).toEqual(['PASSED', 'VERIFIED']);
  });
});

test('each part names the tests that prove or execute it', async () => {
  const { parts } = await verdictOf(change(FIXED.replace('return 5', 'return 2 + 3'), ADDS));
  expect(parts).toMatchObject([
    { file: 'shop.js', name: 'add', lines: [1], tests: ['AC-1 adds'] },
    { file: 'shop.js', name: 'fee', lines: [4], tests: ['fee'] },
  ]);
});

test('a loose test leaves a new function covered, with a gap', async () => {
  const verdict = await verdictOf(change(SHOP + HALF, "test('halves', () => assert.ok(shop.half(4) > 0));"));
  expect([outcomeOf(verdict), verdict.gaps]).toMatchObject([['half covered'], [{ kind: 'hollow', line: 7 }]]);
});

test('a criterion of what must not happen is verified, if it asserts that', async () => {
  const shop = `${SHOP}exports.seen = [];\nexports.audit = (n) => { if (n > 9) exports.seen.push(n); };`;
  const withSmall = (body) =>
    change(
      shop,
      `test('AC-2 small', () => { shop.audit(1); ${body} });`,
      "test('AC-1 large', () => { shop.audit(10); assert.ok(shop.seen.includes(10)); });",
    );
  const states = async (body) => statesOf(await verdictOf(withSmall(body), { plan: ['AC-1: Large.', 'AC-2: Small.'] }));
  expect(await states('assert.ok(!shop.seen?.includes(1));')).toEqual(['verified', 'verified']);
  expect(await states('')).toEqual(['verified', 'hollow']);
});

test('a test that is red only for a new name covers for nothing', async () => {
  const shop = `${SHOP.replace('return 5', 'return 2 + 3')}exports.LIMIT = 1;`;
  expect(codesOf(await verdictOf(change(shop, "test('has it', () => assert.ok('LIMIT' in shop));")))).toEqual([
    'no-plan',
    'no-plan',
  ]);
});

test('a file is proven by undoing it, among any number of others', async () => {
  const others = Object.fromEntries(Array.from({ length: 16 }, (_, at) => [`${at}.css`, 'a {}']));
  const edits = {
    ...others,
    'page.html': 'new',
    'test/new.test.js': "test('shows', () => equal(read('page.html'), 'new'));",
  };
  const { verdict, steps } = await planned({ ...BASE, 'page.html': 'old' }, edits);
  expect(verdict.parts.filter(({ state }) => state === 'proven')).toMatchObject([{ file: 'page.html' }]);
  expect(steps.filter((step) => step.includes('undone')).length).toBeLessThan(10);
});

describe('with no red test', () => {
  const REFACTORED = change(SHOP.replace('return 5', 'return 2 + 3'));

  test.each([
    ['a style sheet', { 'app.css': 'b {}' }, ['app.css unmeasured'], 'unverified'],
    ['dead code', change(SHOP.replace(/exports.mayDelete.*/, '')), ['mayDelete removed'], 'unverified'],
    ['a script', { 'deploy.sh': 'stop' }, ['deploy.sh unmeasured', 'refused: no-plan'], null],
    ['executed code', REFACTORED, ['fee covered', 'refused: no-plan'], null],
    [
      'a migration',
      { 'migrations/2.sql': 'DROP TABLE a;' },
      ['migrations/2.sql unmeasured', 'refused: unproven'],
      null,
    ],
  ])('%s', async (_, edits, expected, kind) => {
    const verdict = await verdictOf(edits);
    expect([outcomeOf(verdict), verdict.change_kind]).toEqual([expected, kind]);
  });

  test('a refactor passes with no warning, and its claim lifts nothing else', async () => {
    const claimed = (edits) => verdictOf(edits, { claimsRefactor: true });
    expect(await claimed(REFACTORED)).toMatchObject({ verdict: 'PASS', change_kind: 'refactor', warnings: [] });
    expect(codesOf(await claimed(change(SHOP.replace('return 0', 'return 999'))))).toEqual(['unreached']);
    expect(codesOf(await claimed(change(SHOP + HALF, "test('halves', () => shop.half(4));")))).toEqual(['hollow']);
  });

  test('a rename is a refactor, though its test is red before', async () => {
    const renamed = {
      'shop.js': SHOP.replace('fee', 'cost'),
      'test/old.test.js': tests(...OLD).replace('shop.fee', 'shop.cost'),
    };
    expect(await outcome(renamed)).toEqual(['cost covered', 'refused: no-plan']);
    expect(await verdictOf(renamed, { claimsRefactor: true })).toMatchObject({
      verdict: 'PASS',
      change_kind: 'refactor',
      warnings: [],
      changed_tests: [],
    });
  });

  test('policy can require proof, or make it optional', async () => {
    expect(codesOf(await verdictOf({ 'app.css': 'b {}' }, withConfig({ proof: { required: ['**'] } })))).toEqual([
      'unproven',
    ]);
    const optional = await verdictOf(change(SHOP + HALF), withConfig({ proof: { optional: ['shop.js'] } }));
    expect(optional).toMatchObject({ verdict: 'PASS', parts: [{ state: 'unreached', outcome: 'not-verified' }] });
  });
});

test('one approval lifts every refused part, and they are listed as not verified', async () => {
  const { scene, verdict } = await planned(BASE, { ...change(FIXED + HALF), 'a.sql': 'DROP TABLE a;' });
  expect([codesOf(verdict), verdict.approve]).toEqual([
    ['no-plan', 'unreached', 'unproven'],
    'git fable approve untested --reason "<why>"',
  ]);
  scene.approve('untested');
  expect(scene.check()).toMatchObject({
    verdict: 'PASS',
    change_kind: 'unverified',
    approvals: [{ kind: 'untested' }],
  });
  expect(scene.check().parts.map((part) => part.outcome)).toEqual(['not-verified', 'not-verified', 'not-verified']);
});

test('a probe that makes tests fail puts its own part in doubt, and no other', async () => {
  const shop = FIXED.replace('user.admin === true', 'true').replace('return 5', 'return 2 + 3');
  const before = {
    ...BASE,
    'test/old.test.js': tests("test('reads', () => assert.ok(!String(shop.fee).includes('Probe')));"),
  };
  expect(await outcome(change(shop, ADDS), {}, before)).toEqual([
    'add proven',
    'fee unmeasured',
    'mayDelete unreached',
    'refused: unreached',
  ]);
});

describe('a test that was flaky earlier in the change', () => {
  const flaky = [keyOf({ file: 'test/new.test.js', groups: [], name: 'AC-1 adds' })];
  const earlierFailures = [{ head: { content: 'earlier' }, failed: flaky, flaky }];

  test('runs five more times, and the verdict says so', async () => {
    const { steps, verdict, again } = await planned(BASE, FIX, { earlierFailures });
    expect(steps.filter((step) => step.includes('flaky earlier'))).toHaveLength(5);
    expect(verdict).toMatchObject({ verdict: 'PASS', warnings: [{ code: 'flaky' }] });
    expect(again().steps).toEqual([]);
  });

  test('is refused if it fails in one of them', async () => {
    const answer = ({ label }, result) =>
      label?.includes('run 4')
        ? { ...result, tests: result.tests.map((each) => ({ ...each, status: 'failed' })) }
        : result;
    const { scene, verdict } = await planned(BASE, FIX, { earlierFailures, answer });
    expect(codesOf(verdict)).toEqual(['flaky']);
    scene.approve('flaky');
    expect(scene.check().verdict).toBe('PASS');
  });
});

test('nothing else in a change turns the refusal of a weak test into a PASS', async () => {
  const weak = fc.constantFrom(
    "equal(typeof shop.half, 'function')",
    "assert.ok(shop['half']); shop.half(4)",
    'assert.doesNotThrow(() => shop.half(4))',
    'if (shop.half(4).done) equal(1, 2)',
    'shop.half.name; equal(((a) => a / 2)(4), 2)',
    "assert.match(read('shop.js'), /half/)",
    'shop.half(4); equal(shop.fee(1), 5)',
  );
  const extras = fc.record({
    plan: fc.boolean(),
    diff: fc.boolean(),
    fix: fc.boolean(),
    script: fc.boolean(),
    helper: fc.boolean(),
    claim: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(weak, extras, async (body, { plan, diff, fix, script, helper, claim }) => {
      const shop = `// Later: half.\n${fix ? FIXED : SHOP}${HALF}${helper ? 'function one() { return [1]; }\nconst [first] = one();' : ''}`;
      const edits = {
        ...change(shop, `test('AC-2 halves', () => { ${body}; });`, fix ? ADDS : ''),
        ...(script && { 'deploy.sh': 'go # Why.' }),
      };
      const criteria = [
        ...(plan ? ['AC-2: It halves.'] : []),
        ...(plan && fix ? ['AC-1: It adds.'] : []),
        ...(diff ? ['AC-3: Done. {diff}'] : []),
      ];
      const { verdict, parts } = await verdictOf(edits, { plan: criteria, claimsRefactor: claim });
      expect([verdict, parts.find(({ name }) => name === 'half').outcome]).toEqual(['FAIL', 'refused']);
    }),
    { seed: 1, numRuns: 60 },
  );
});
