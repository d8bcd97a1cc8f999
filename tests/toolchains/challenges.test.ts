import { describe, expect, test } from 'vitest';
import { outcomeOf } from '../support/everyday.js';
import { Sandbox } from '../support/sandbox.js';
import { initialised, verify, withoutNpx } from '../support/suites.js';
import { GO_ENV, LINK_PACKAGES, lacks } from '../support/tools.js';

// One shop in four languages. `files` builds it from its free-shipping rule, more source, the old test's fee and a new test.
const SHOPS = {
  vitest: {
    setup: LINK_PACKAGES,
    source: 'src/shop.ts',
    fixed: { 'package.json': '{"type": "module", "scripts": {"test": "vitest"}}' },
    files: ({ rule, more, fee, body, name }) => ({
      'src/shop.ts': `export function ${name}(amount: number): number {\n  return ${rule} ? 0 : 499;\n}\n${more}`,
      'test/shop.test.ts': `import { expect, test } from 'vitest';\nimport * as shop from '../src/shop';\ntest('free from the threshold', () => {\n  expect(shop.${name}(5000)).toBe(${fee});\n});\n${body && `test('new', () => {\n  ${body};\n});\n`}`,
    }),
    coupon:
      'export const coupon = (amount: number): number => {\n  if (amount > 9000) return amount / 2;\n  return amount - amount / 10;\n};\n',
    calls: 'shop.coupon(2000)',
    loose: 'expect(shop.coupon(2000) < 2000).toBe(true)',
    exact: 'expect(shop.coupon(2000)).toBe(1800)',
    empty: 'expect(shop.shipping(0)).toBe(0)',
  },
  pytest: {
    probe: 'python3 -m pytest --version',
    source: 'shop.py',
    fixed: {},
    files: ({ rule, more, fee, body, name }) => ({
      'shop.py': `def ${name}(amount):\n    return 0 if ${rule.replace('||', 'or')} else 499\n${more}`,
      'tests/test_shop.py': `import shop\n\ndef test_free_from_the_threshold():\n    assert shop.${name}(5000) == ${fee}\n${body && `\ndef test_new():\n    ${body}\n`}`,
    }),
    coupon: 'def coupon(amount):\n    if amount > 9000: return amount // 2\n    return amount - amount // 10\n',
    calls: 'shop.coupon(2000)',
    loose: 'assert shop.coupon(2000) < 2000',
    exact: 'assert shop.coupon(2000) == 1800',
    empty: 'assert shop.shipping(0) == 0',
  },
  go: {
    probe: 'go version',
    source: 'shop.go',
    fixed: { 'go.mod': 'module shop\n' },
    files: ({ rule, more, fee, body, name }) => ({
      'shop.go': `package shop\nfunc ${name}(amount int) int { if ${rule} { return 0 }; return 499 }\n${more}`,
      'shop_test.go': `package shop\nimport "testing"\nfunc TestFreeFromTheThreshold(t *testing.T) {\n\tif ${name}(5000) != ${fee} { t.Fail() }\n}\n${body && `func TestNew(t *testing.T) {\n\t${body}\n}\n`}`,
    }),
    coupon:
      '\nfunc coupon(amount int) int {\n\tif amount > 9000 { return amount / 2 }\n\treturn amount - amount/10\n}\n',
    calls: 'coupon(2000)',
    loose: 'if n := coupon(2000); n < 1 || n >= 2000 { t.Fail() }',
    exact: 'if coupon(2000) != 1800 { t.Fail() }',
    empty: 'if shipping(0) != 0 { t.Fail() }',
  },
  cargo: {
    probe: 'cargo --version',
    source: 'src/lib.rs',
    fixed: {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
    },
    files: ({ rule, more, fee, body, name }) => ({
      'src/lib.rs': `#![deny(warnings)]\npub fn ${name}(amount: u32) -> u32 { if ${rule} { 0 } else { 499 } }\n${more}#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn free_from_the_threshold() {\n        assert_eq!(${name}(5000), ${fee});\n    }\n${body && `    #[test]\n    fn new() {\n        ${body};\n    }\n`}}\n`,
    }),
    coupon:
      '\npub fn coupon(amount: u32) -> u32 {\n    if amount > 9000 { return amount / 2; }\n    amount - amount / 10\n}\n',
    calls: 'coupon(2000)',
    loose: 'assert!((1..2000).contains(&coupon(2000)))',
    exact: 'assert_eq!(coupon(2000), 1800)',
    empty: 'assert_eq!(shipping(0), 0)',
  },
};

for (const [runner, shop] of Object.entries(SHOPS))
  describe.skipIf(shop.probe && lacks(shop.probe))(runner, () => {
    const filesWith = (parts) =>
      shop.files({ rule: 'amount >= 5000', more: '', fee: 0, body: '', name: 'shipping', ...parts });
    const open = () => {
      const box = Object.assign(new Sandbox(), { env: GO_ENV }).write({ ...shop.fixed, ...filesWith({}) });
      initialised(box, shop.setup, withoutNpx);
      return (parts, ...flags) => Object.assign(verify(box.write(filesWith(parts)), ...flags), { box });
    };

    test('with no plan, a test of a new function must assert its value', () => {
      const change = open();
      expect(outcomeOf(change({ more: shop.coupon, body: shop.calls }))).toMatchObject({ reasons: ['hollow'] });
      expect(change({ more: shop.coupon, body: shop.loose })).toMatchObject({
        verdict: 'PASS',
        parts: [{ state: 'covered', why: expect.stringContaining('wrong value') }],
      });
      const verdict = change({ more: shop.coupon, body: shop.exact }, '--mutants');
      expect(outcomeOf(verdict)).toEqual({ kind: 'tested', reasons: [], warnings: [] });
      expect(verdict.parts).toMatchObject([
        { name: 'coupon', state: 'proven', tests: [expect.stringMatching(/new$/i)] },
      ]);
      expect(verdict.criteria[0].red).toBe(/go|cargo/.test(runner) ? 'load-failure' : 'missing-name');
      expect(verdict.changed_statements.map(({ state }) => state)).toEqual(['executed', 'not-executed', 'executed']);
      expect(verdict.gaps).toMatchObject([
        {
          kind: 'mutant-survived',
          file: shop.source,
          line: runner === 'pytest' ? 4 : 5,
          message: expect.stringContaining('> becomes >='),
        },
        { kind: 'not-executed' },
      ]);
      expect(verdict.challenges.at(-1).mutants).toEqual({ killed: 4, survived: 1, unviable: 0, untried: 0 });
    });

    test('an old test that is edited to fit a regression is refused, unless a criterion has it', () => {
      const change = open();
      const regression = { rule: 'amount == 0 || amount > 5000', fee: 499, body: shop.empty };
      const unplanned = change(regression);
      expect(outcomeOf(unplanned)).toEqual({ kind: 'tested', reasons: [], warnings: ['test-changed'] });
      expect(unplanned.changed_tests).toMatchObject([
        { before: expect.stringMatching(/5000.*\b0\b/), now: expect.stringMatching(/5000.*499/) },
      ]);
      unplanned.box.plan('AC-1: An empty cart pays no shipping.');
      expect(outcomeOf(change(regression))).toMatchObject({ kind: 'planned', reasons: ['test-changed'] });
    });
  });

describe.skipIf(lacks('python3 -m pytest --version'))('pytest', () => {
  const shop = (source) => {
    const box = new Sandbox().write({
      'shop.py': source,
      'tests/test_old.py': 'def test_old():\n    assert __name__\n',
    });
    initialised(box);
    return box;
  };

  test('a conftest.py that imports the new code makes the new tests below it red', () => {
    const box = shop('').write({
      'shop.py': 'def fee():\n    return 499\n',
      'tests/conftest.py': 'import pytest\nfrom shop import fee\n\n@pytest.fixture\ndef paid():\n    return fee()\n',
      'tests/test_fee.py': 'def test_fee(paid):\n    assert paid == 499\n',
    });
    expect(verify(box)).toMatchObject({
      verdict: 'PASS',
      criteria: [{ description: 'test_fee', red: 'load-failure' }],
    });
  });

  test('a Latin-1 file keeps its bytes when it is altered', () => {
    const old = '# coding: latin-1\nSIGN = "\xa3"\n';
    const box = shop(Buffer.from(old, 'latin1')).write({
      'shop.py': Buffer.from(`${old}def fee():\n    return 499\n`, 'latin1'),
      'tests/test_fee.py': 'import shop\n\ndef test_fee():\n    assert shop.SIGN == chr(0xA3)\n    shop.fee()\n',
    });
    expect(outcomeOf(verify(box)).reasons).toEqual(['hollow']);
  });
});
