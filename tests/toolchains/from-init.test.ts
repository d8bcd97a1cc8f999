import { delimiter, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox, statesOf } from '../support/sandbox.js';
import { baseRuns, initialised, onlyRedAndGreen, tally, verify, withoutNpx } from '../support/suites.js';
import { GO_ENV, LINK_PACKAGES, lacks, PACKAGES } from '../support/tools.js';

const script = (command) => ({ 'package.json': JSON.stringify({ scripts: { test: command } }) });
const javascript = (imports, log) => ({
  before: {
    'add.js': 'exports.add = (a, b) => a - b;\n',
    'test/old.test.js': `${imports}\nit('old', () => require('fs').appendFileSync('${log}', 'old\\n'));\n`,
  },
  after: {
    'add.js': 'exports.add = (a, b) => a + b;\n',
    'test/add.test.js': `${imports}\ndescribe('add', () => {\n  it('AC-1 adds (two) numbers', () => require('assert').equal(require('../add.js').add(1, 2), 3));\n  it('AC-12', () => require('fs').appendFileSync('${log}', 'other\\n'));\n});\n`,
  },
});

/** Each project has a fault, and an old test that writes a row to `log` whenever it runs. */
const PROJECTS = {
  'node:test': (log) => ({
    files: script('node --test'),
    ...javascript("const { describe, it } = require('node:test');", log),
  }),
  vitest: (log) => ({ files: script('vitest --globals'), setup: LINK_PACKAGES, ...javascript('', log) }),
  jest: (log) => ({ files: script('jest'), setup: LINK_PACKAGES, ...javascript('', log) }),
  mocha: (log) => ({ files: script('mocha'), setup: LINK_PACKAGES, ...javascript('', log) }),
  pytest: (log) => ({
    before: {
      'calc.py': 'def add(a, b):\n    return a - b\n',
      'tests/test_old.py': `def test_old():\n    open('${log}', 'a').write('old\\n')\n`,
    },
    after: {
      'calc.py': 'def add(a, b):\n    return a + b\n',
      'tests/test_add.py':
        'import pytest\nfrom calc import add\n\n@pytest.mark.parametrize("b", [1, 2])\ndef test_ac_1(b):\n    assert add(1, b) == 1 + b\n',
    },
  }),
  go: (log) => ({
    before: {
      'go.mod': 'module calc\n',
      'calc.go': 'package calc\nfunc Add(a, b int) int { return a - b }\n',
      'old_test.go': `package calc\nimport ("os"; "testing")\nfunc TestOld(t *testing.T) { f, _ := os.OpenFile("${log}", os.O_APPEND|os.O_WRONLY, 0); f.WriteString("old\\n") }\n`,
    },
    after: {
      'calc.go': 'package calc\nfunc Add(a, b int) int { return a + b }\n',
      'add_test.go':
        'package calc\nimport "testing"\nfunc TestAdd(t *testing.T) { t.Run("AC-1 two numbers", func(t *testing.T) { if Add(1, 2) != 3 { t.Fail() } }) }\n',
    },
  }),
  cargo: (log) => ({
    before: {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': 'pub fn add(a: i32, b: i32) -> i32 { a - b }\n',
      'tests/old.rs': `use std::io::Write;\n#[test]\nfn old() { std::fs::File::options().append(true).open("${log}").unwrap().write_all(b"old\\n").unwrap(); }\n`,
    },
    after: {
      'src/lib.rs':
        'pub fn add(a: i32, b: i32) -> i32 { a + b }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn ac_1() { assert_eq!(super::add(1, 2), 3); }\n}\n',
    },
  }),
};
const PROBES = { pytest: 'python3 -m pytest --version', go: 'go version', cargo: 'cargo --version' };

for (const [runner, project] of Object.entries(PROJECTS))
  test.skipIf(runner in PROBES && lacks(PROBES[runner]))(
    `${runner}: from init to PASS with no plan, with one run of the whole suite`,
    () => {
      const log = tally();
      const { files, setup, before, after } = project(log.path);
      const box = Object.assign(new Sandbox(), { env: GO_ENV }).write({ ...files, ...before });
      initialised(box, setup, (config) => ({
        ...(runner === 'vitest' ? config : withoutNpx(config)),
        writable: [log.path],
      }));
      expect(Object.values(JSON.parse(box.read('.fable/config.json')).checks)).toMatchObject([{ runner }]);
      box.write(after).commit();
      // A warning would mean that the probes saw no test execute the fix.
      expect(verify(box)).toMatchObject({
        verdict: 'PASS',
        change_kind: 'tested',
        criteria: [{ red: 'assertion' }],
        warnings: [],
      });
      box.commit('--amend');
      expect(verify(box)).toMatchObject({ verdict: 'PASS', checks: [{ reused_from: expect.any(String) }] });
      expect([log.rows().filter((row) => row === 'old'), baseRuns(box).length]).toEqual([['old'], 1]);
      expect(verify(box.plan('AC-1: It adds.').commit())).toMatchObject({
        verdict: 'PASS',
        criteria: [{ id: 'AC-1', red: 'assertion' }],
      });
    },
  );

test('a pnpm workspace: each package is tested, against the base of the package that it uses', () => {
  const member = (name, dependencies) =>
    JSON.stringify({
      name,
      type: 'module',
      scripts: { test: 'vitest' },
      dependencies,
      devDependencies: { vitest: `link:${resolve('node_modules/vitest')}` },
    });
  const suite = (title, from, value) =>
    `import { expect, test } from 'vitest';\nimport { rate } from '${from}';\ntest('${title}', () => expect(rate).${value});\n`;
  const box = new Sandbox().write({
    '.gitignore': 'node_modules\n',
    '.npmrc': 'offline=true\nupdate-notifier=false\n',
    'package.json': '{"private": true, "scripts": {"test": "pnpm -r test"}}',
    'pnpm-workspace.yaml': "packages:\n  - 'packages/*'\n",
    'packages/tax/package.json': member('tax', {}),
    'packages/tax/index.js': 'export const rate = 1;\n',
    'packages/tax/a.test.js': suite('is small', './index.js', 'toBeLessThan(3)'),
    'packages/shop/package.json': member('shop', { tax: 'workspace:*' }),
    'packages/shop/a.test.js': suite('is there', 'tax', 'toBeDefined()'),
  });
  box.env = { PATH: `${PACKAGES}/.bin${delimiter}${process.env.PATH}` };
  box.must('pnpm', ['install']);
  initialised(box, undefined, onlyRedAndGreen);
  box.plan('AC-1: The shop charges two.');
  box.write({
    'packages/tax/index.js': 'export const rate = 2;\n',
    'packages/shop/b.test.js': suite('AC-1', 'tax', 'toBe(2)'),
  });
  expect(verify(box, '--jobs', '2')).toMatchObject({
    verdict: 'PASS',
    criteria: [{ red: 'assertion' }],
    checks: [{ name: 'packages-shop-unit' }, { name: 'packages-tax-unit' }],
  });
});

test('a test that passes only after another is not red for being run alone', () => {
  const box = new Sandbox().write({
    ...script('mocha'),
    'test/a.js': "it('first', () => { globalThis.isReady = true; });\n",
  });
  initialised(box, LINK_PACKAGES, onlyRedAndGreen);
  box
    .plan('AC-1: One.')
    .write({ 'code.js': '', 'test/b.js': "it('AC-1', () => require('assert').ok(globalThis.isReady));\n" });
  expect(statesOf(verify(box))).toEqual(['already-passing']);
  expect(baseRuns(box).map(({ run }) => run.command)).toEqual([expect.not.stringContaining('AC-1')]);
});
