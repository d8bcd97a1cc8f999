import { describe, expect, test } from 'vitest';
import { planned, VITEST } from '../support/lab.js';

const NAMES = ['a', 'b', 'c', 'd'];
const each = (make) => Object.fromEntries(NAMES.flatMap(make));
const sources = (sign) => each((name) => [[`${name}.js`, `exports.${name} = (n) => n ${sign} n;\n`]]);
const testOf = (name, title = `tests ${name}`) =>
  `test('${title}', () => equal(require('../${name}.js').${name}(2), 4));\n`;
const FIXES = { ...sources('+'), ...each((name) => [[`test/${name}.test.js`, testOf(name)]]) };
const statesIn = ({ parts }) => parts.map(({ state }) => state);

describe('a part is undone', () => {
  test('for the tests that execute it', async () => {
    const { steps, verdict } = await planned(sources('-'), FIXES);
    expect(steps.filter((step) => step.includes('undone')).map((step) => step.replace(/.*: /, ''))).toEqual(
      NAMES.map((name) => `vitest run "test/${name}.test.js" -t "(tests ${name})$"`),
    );
    expect(statesIn(verdict)).toEqual(['proven', 'proven', 'proven', 'proven']);
  });

  test('and a test that fails for running alone has noticed nothing', async () => {
    const leaning =
      "let ready;\ntest('first', () => { ready = true; equal(require('../b.js').b(2), 4); });\ntest('second', () => { equal(ready, true); require('../a.js').a(2); equal(require('../b.js').b(2), 4); });\n";
    const edits = { ...FIXES, 'test/a.test.js': leaning };
    expect(statesIn((await planned(sources('-'), edits)).verdict)).toEqual(['covered', 'proven', 'proven', 'proven']);
  });

  test('for all criteria, once one of them has noticed nothing', async () => {
    const edits = {
      ...FIXES,
      'e.js': 'exports.e = (n) => n;\n',
      'test/e.test.js': `${testOf('a', 'AC-1 adds')}`,
      'test/f.test.js': "test('AC-2 is there', () => require('../e.js').e(1));\n",
    };
    const { verdict } = await planned(sources('-'), edits, { plan: ['AC-1: It adds.', 'AC-2: It is there.'] });
    expect(verdict.criteria.map(({ state }) => state).slice(0, 2)).toEqual(['verified', 'hollow']);
  });
});

describe('a mutant', () => {
  const config = { ...VITEST, challenges: ['hollow', 'reach', 'mutants'] };
  const fee = (rule) => `exports.fee = (n) => {\n  return ${rule} ? 0 : n;\n};\n`;
  const feeTest = (title, n, is) => `test('${title}', () => equal(require('../fee.js').fee(${n}), ${is}));\n`;
  const others = Object.fromEntries(
    [...'wxyz'].map((name) => [`test/${name}.test.js`, `test('${name}', () => equal(1, 1));\n`]),
  );
  const base = { 'fee.js': fee('n === 5'), 'test/old.test.js': feeTest('small', 4, 4), ...others };
  const fix = { 'fee.js': fee('n >= 5'), 'test/new.test.js': feeTest('large', 9, 0) };

  test('is shown with its line, and tests that cannot reach it do not run', async () => {
    const { steps, verdict } = await planned(base, fix, { config });
    expect(verdict.gaps).toMatchObject([{ line: 2, before: 'return n >= 5 ? 0 : n;', after: 'return n > 5 ? 0 : n;' }]);
    expect(steps.filter((step) => step.includes('(mutant') && !/"test\/(?:old|new)/.test(step))).toEqual([]);
  });

  test('that an old test kills has not survived', async () => {
    const { verdict } = await planned({ ...base, 'test/old.test.js': feeTest('edge', 5, 0) }, fix, { config });
    expect([verdict.verdict, verdict.gaps]).toEqual(['PASS', []]);
  });

  test('is tried for a refactor too', async () => {
    const before = { ...base, 'fee.js': fee('n > 4') };
    const { verdict } = await planned(before, { 'fee.js': fee('n >= 5') }, { config, claimsRefactor: true });
    expect(verdict.gaps.map(({ after }) => after)).toContain('return n > 5 ? 0 : n;');
  });
});
