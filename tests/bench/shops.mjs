// One project in five toolchains: 12 modules of 8 functions, with a test for each that computes for a while.

export const [MODULES, FUNCTIONS] = [12, 8];
const range = (count) => Array.from({ length: count }, (_, n) => n);

const script = (imports, exported) => ({
  source: (m) => `src/m${m}.js`,
  test: (m) => `test/m${m}.test.js`,
  sourceFile: (_, functions) => functions.join('\n'),
  function: (name, limit) =>
    `${exported(name)}(amount, count) {\n  if (amount >= ${limit} && count > 1) {\n    return amount * count - 7;\n  }\n  return amount + count;\n}\n`,
  testFile: (m, tests, work) =>
    `${imports(`../src/m${m}.js`)}\nconst work = () => {\n  let sum = 0;\n  for (let n = 0; n < ${work}; n++) sum = (sum * 31 + n) % 1000003;\n  return sum;\n};\n${tests.join('')}`,
  case: (title, name, pairs) =>
    `test('${title}', () => {\n  work();\n${pairs.map(([a, b, is]) => `  expect(shop.${name}(${a}, ${b})).toBe(${is});\n`).join('')}});\n`,
});

/** `work` is the length of each test's loop, for a suite of 3 to 4 s. */
export const SHOPS = {
  vitest: {
    ...script(
      (path) => `import { expect, test } from 'vitest';\nimport * as shop from '${path}';`,
      (name) => `export function ${name}`,
    ),
    files: { 'package.json': '{"type": "module", "scripts": {"test": "vitest run"}}' },
    packages: ['vitest@4'],
    work: 1_500_000,
  },
  jest: {
    ...script(
      (path) => `const shop = require('${path}');`,
      (name) => `exports.${name} = function `,
    ),
    files: { 'package.json': '{"scripts": {"test": "jest"}}' },
    packages: ['jest@30'],
    work: 3_000_000,
  },
  pytest: {
    files: { 'pyproject.toml': '[tool.pytest.ini_options]\npythonpath = ["."]\n', 'shop/__init__.py': '' },
    work: 500_000,
    source: (m) => `shop/m${m}.py`,
    test: (m) => `tests/test_m${m}.py`,
    sourceFile: (_, functions) => functions.join('\n\n'),
    function: (name, limit) =>
      `def ${name}(amount, count):\n    if amount >= ${limit} and count > 1:\n        return amount * count - 7\n    return amount + count\n`,
    testFile: (m, tests, work) =>
      `from shop import m${m} as shop\n\ndef work():\n    return sum(n * 31 % 1000003 for n in range(${work}))\n${tests.join('')}`,
    case: (title, name, pairs) =>
      `\ndef test_${title}():\n    work()\n${pairs.map(([a, b, is]) => `    assert shop.${name}(${a}, ${b}) == ${is}\n`).join('')}`,
  },
  go: {
    files: { 'go.mod': 'module shop\n\ngo 1.21\n' },
    work: 3_000_000,
    source: (m) => `m${m}/shop.go`,
    test: (m) => `m${m}/shop_test.go`,
    sourceFile: (m, functions) => `package m${m}\n\n${functions.join('\n')}`,
    function: (name, limit) =>
      `func ${name}(amount, count int) int {\n\tif amount >= ${limit} && count > 1 {\n\t\treturn amount*count - 7\n\t}\n\treturn amount + count\n}\n`,
    testFile: (m, tests, work) =>
      `package m${m}\n\nimport "testing"\n\nvar sum int\n\nfunc work() {\n\tfor n := 0; n < ${work}; n++ {\n\t\tsum = (sum*31 + n) % 1000003\n\t}\n}\n${tests.join('')}`,
    case: (title, name, pairs) =>
      `\nfunc Test_${title}(t *testing.T) {\n\twork()\n${pairs.map(([a, b, is]) => `\tif ${name}(${a}, ${b}) != ${is} {\n\t\tt.Fail()\n\t}\n`).join('')}}\n`,
  },
  cargo: {
    files: {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': range(MODULES)
        .map((m) => `pub mod m${m};\n#[cfg(test)]\nmod m${m}_test;\n`)
        .join(''),
    },
    work: 4_000_000,
    // A crate is built whole, so every module is a dependency of every test.
    isOneUnit: true,
    source: (m) => `src/m${m}.rs`,
    test: (m) => `src/m${m}_test.rs`,
    sourceFile: (_, functions) => functions.join('\n'),
    function: (name, limit) =>
      `pub fn ${name}(amount: i64, count: i64) -> i64 {\n    if amount >= ${limit} && count > 1 {\n        return amount * count - 7;\n    }\n    amount + count\n}\n`,
    testFile: (m, tests, work) =>
      `use crate::m${m} as shop;\n\nfn work() {\n    std::hint::black_box((0..${work}u64).fold(0, |sum, n| (sum * 31 + n) % 1000003));\n}\n${tests.join('')}`,
    case: (title, name, pairs) =>
      `\n#[test]\nfn ${title}() {\n    work();\n${pairs.map(([a, b, is]) => `    assert_eq!(shop::${name}(${a}, ${b}), ${is});\n`).join('')}}\n`,
  },
};

/**
 * The project's sources and tests with `changed` functions changed, a module at a time. Every third is new, and the others
 * get `limit` as their threshold. Each gets a new test.
 */
export function filesOf(shop, { changed = 0, limit = 0, scale = 1 } = {}) {
  const pairsFor = (at) => [
    [at, 2, at * 2 - 7],
    [at - 1, 2, at + 1],
    [at, 1, at + 1],
  ];
  const files = range(MODULES).flatMap((m) => {
    const own = range(changed).filter((n) => n % MODULES === m);
    const added = own.filter((n) => n % 3 === 2).map((n) => `extra${n}`);
    const edited = own.filter((n) => n % 3 !== 2).map((n) => `price${Math.floor(n / MODULES)}`);
    const old = range(FUNCTIONS).map((n) => `price${n}`);
    const functions = [
      ...old.map((name) => shop.function(name, edited.includes(name) ? limit : 5000)),
      ...added.map((name) => shop.function(name, limit)),
    ];
    const tests = [
      ...old.map((name) =>
        shop.case(`m${m}_${name}`, name, [
          [9000, 2, 17993],
          [1, 1, 2],
        ]),
      ),
      ...[...edited, ...added].map((name) => shop.case(`m${m}_${name}_from_its_limit`, name, pairsFor(limit))),
    ];
    return [
      [shop.source(m), shop.sourceFile(m, functions)],
      [shop.test(m), shop.testFile(m, tests, shop.work * scale)],
    ];
  });
  return Object.fromEntries(files);
}
