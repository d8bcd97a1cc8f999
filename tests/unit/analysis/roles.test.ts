import { describe, expect, test } from 'vitest';
import { DEFAULT_POLICY } from '../../../src/core/model/policy.js';
import { analysisOf } from '../../support/sources.js';

describe('a file is a test file if the globs match it and the program does not use it', () => {
  const roleOf = async (path, others = {}, policy = DEFAULT_POLICY) =>
    (await analysisOf({ [path]: 'a = 1\n', ...others }, { [path]: 'a = 2\n' }, policy)).roleOf(path);

  test.each([
    ['src/e2e/encrypt.js', { 'src/index.js': "require('./e2e/encrypt.js');" }],
    ['src/test/clock.ts', { 'src/app/main.ts': "import { a } from '@/test/clock';" }],
    ['test/data.json', { 'index.js': "import data from './test/data.json';" }],
    ['src/e2e/keys.js', { 'src/e2e/index.js': "export * from './keys';", 'src/a.js': "import './e2e';" }],
    ['src/tax_spec.js', { 'src/a.js': "import './tax_spec.js';" }],
    ['shop/tests/client.py', { 'shop/main.py': 'from .tests import client\n' }],
    ['shop/test_utils.py', { 'shop/main.py': 'import shop.test_utils\n' }],
    ['shop/fixtures/prices.json', { 'shop/main.py': 'load("prices.json")\n' }],
    ['internal/e2e/keys.go', { 'main.go': 'package main\nimport (\n\t"x.example/m/internal/e2e"\n)\n' }],
    ['src/api.spec.js', { 'src/server.js': "require('./api.spec.js');" }],
    ['spec/api.json', { 'src/server.js': "read(join(root, 'spec', 'api.json'));" }],
    ['spec/limits.js', { 'src/config.js': "require('../spec/limits');" }],
    ['src/test/rules.js', { 'bin/tool': "#!/usr/bin/env node\nrequire('../src/test/rules');" }],
    ['src/e2e/mod.rs', { 'src/lib.rs': 'pub mod e2e;' }],
  ])('%s belongs to the program in %j', async (path, others) => {
    expect(await roleOf(path, others)).toBe('program');
  });

  test.each([
    ['test/utils.js', { 'src/a.js': "import './utils.js';" }],
    ['test/setup.js', { 'vitest.config.js': "import './test/setup.js';" }],
    ['test/helper.js', { 'src/a.js': "// import '../test/helper.js';" }],
    ['src/test-utils.js', { 'src/a.test.js': "import './test-utils.js';" }],
    ['e2e/login.js', {}],
    ['test/fixtures/package.json', { 'src/a.js': "read('package.json');" }],
    ['keys/keys_test.go', { 'main.go': 'package main\nimport "x.example/m/keys"\n' }],
    ['src/tests/mod.rs', { 'src/lib.rs': '#[cfg(test)]\nmod tests;' }],
    ['typings/index.test-d.ts', {}],
  ])('%s belongs to the tests in %j', async (path, others) => {
    expect(await roleOf(path, others)).toBe('test');
  });

  test('a function named like a test does not make a module of the program a test file', async () => {
    const module = (value) => ({ 'app/test_link.py': `def test_link():\n    return ${value}\n` });
    const roleWith = async (others) =>
      (await analysisOf({ ...module(1), ...others }, module(2))).roleOf('app/test_link.py');
    expect(await roleWith({ 'app/cli.py': 'from app.test_link import test_link\n' })).toBe('program');
    expect(await roleWith({})).toBe('test');
  });

  test.each(['src/tax_spec.js', 'src/e2e/encrypt.js', 'app/fixtures/a.json'])('%s alone is unclear', async (path) => {
    expect(await roleOf(path)).toBe('unclear');
    expect(await roleOf(path, {}, { ...DEFAULT_POLICY, tests: [path] })).toBe('test');
  });
});
