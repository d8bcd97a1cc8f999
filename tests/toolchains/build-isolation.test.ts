import { readdirSync, readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PLAN, planText, Sandbox, scratchFolder, statesOf } from '../support/sandbox.js';
import { NODE_TEST, verify } from '../support/suites.js';
import { GO_ENV, lacks } from '../support/tools.js';

/** A branch that fixes `file`, whose text `code` makes from an operator, and adds a test. */
function fix({ config, files, file, code, tests }) {
  const box = Sandbox.adopted({ config, files: { ...files, [file]: code('-') } });
  box.git('switch', '-qc', 'work');
  box.write({ [file]: code('+'), ...tests, [PLAN]: planText('AC-1: It adds.') }).commit();
  const expectTheCopyIsTested = () => {
    expect(statesOf(verify(box))).toEqual(['verified']);
    box
      .write({ [file]: code('*') })
      .commit()
      .write({ [file]: code('+') });
    expect(statesOf(verify(box, '--commit', 'HEAD'))).toEqual(['failed']);
  };
  return { box, expectTheCopyIsTested };
}

describe('npm link', () => {
  const linked = (body, setup?) => {
    const made = fix({
      config: { setup, checks: { unit: NODE_TEST } },
      files: {
        'package.json': '{ "name": "calc", "version": "1.0.0", "main": "calc.js", "bin": "calc.js" }',
        '.gitignore': 'node_modules\n',
      },
      file: 'calc.js',
      code: (op) =>
        `#!/usr/bin/env node\nexports.sum = 2 ${op} 3;\nif (require.main === module) console.log(exports.sum);\n`,
      tests: {
        'test/a.test.js': `require('node:test')('AC-1', async () => require('node:assert').equal(Number(${body}), 5));\n`,
      },
    });
    const prefix = scratchFolder('global');
    made.box.env = {
      npm_config_prefix: prefix,
      npm_config_offline: 'true',
      PATH: `${prefix}/bin:${process.env.PATH}`,
      NODE_PATH: `${prefix}/lib/node_modules`,
    };
    made.box.must('npm', ['link', '--no-audit']);
    return { ...made, link: () => readlinkSync(`${prefix}/lib/node_modules/calc`) };
  };
  const PROGRAM = "require('node:child_process').execSync('calc')";

  test.each([
    ['its program, on PATH', PROGRAM, undefined],
    ['its package, on NODE_PATH', "require('calc').sum", undefined],
    [
      'its package, in node_modules',
      "(await import('calc')).sum",
      'mkdir -p node_modules && ln -sf "$npm_config_prefix/lib/node_modules/calc" node_modules',
    ],
    ['a setup that links it again', PROGRAM, 'npm link --no-audit'],
  ])('is redirected: %s', (_, body, setup) => {
    const { expectTheCopyIsTested, link } = linked(body, setup);
    const before = link();
    expectTheCopyIsTested();
    expect(link()).toBe(before);
  });
});

describe.skipIf(lacks('cargo --version'))('a build folder that cargo shares is left alone', () => {
  test.each([
    ['CARGO_TARGET_DIR', (folder) => ({ CARGO_TARGET_DIR: folder })],
    [
      "the user's config",
      (folder) => ({ CARGO_HOME: new Sandbox().write({ 'config.toml': `[build]\ntarget-dir = "${folder}"\n` }).dir }),
    ],
  ])('%s', (_, variables) => {
    const { box, expectTheCopyIsTested } = fix({
      config: { checks: { cargo: { type: 'test', command: 'cargo test --offline --test add' } } },
      files: {
        'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
        '.gitignore': 'Cargo.lock\n',
      },
      file: 'src/lib.rs',
      code: (op) => `pub fn add(a: i32, b: i32) -> i32 { a ${op} b }\n`,
      tests: { 'tests/add.rs': '#[test]\nfn ac_1() { assert_eq!(calc::add(2, 3), 5); }\n' },
    });
    const shared = scratchFolder('target');
    box.env = variables(shared);
    expectTheCopyIsTested();
    expect(readdirSync(shared)).toEqual([]);
  });
});

describe.skipIf(lacks('go version'))('go', () => {
  const modules = (requires = '') =>
    fix({
      config: { checks: { go: { type: 'test', command: 'cd app && go test -json -count=1 -vet=off ./...' } } },
      files: {
        'app/go.mod': `module example.com/app\ngo 1.20\n${requires}`,
        'calc/go.mod': 'module example.com/calc\ngo 1.20\n',
        '.gitignore': 'go.work\n',
      },
      file: 'calc/calc.go',
      code: (op) => `package calc\nfunc Add(a, b int) int { return a ${op} b }\n`,
      tests: {
        'app/a_test.go':
          'package app\nimport ("testing"; "example.com/calc")\nfunc TestAC1(t *testing.T) { if calc.Add(2, 3) != 5 { t.Fail() } }\n',
      },
    });

  test("GOWORK names the workspace's modules in place of the checkout's", () => {
    const { box, expectTheCopyIsTested } = modules();
    box.write({ '../go.work': 'go 1.20\n// Both modules\nuse (\n\t./repo/app\n\t"./repo/calc"\n)\n' });
    box.env = { ...GO_ENV, GOWORK: join(dirname(box.dir), 'go.work'), GOPROXY: 'off', GOFLAGS: '' };
    expectTheCopyIsTested();
  });

  test('a go.mod with the absolute path of the checkout proves nothing', () => {
    const { box } = modules();
    const replace = `require example.com/calc v0.0.0\nreplace example.com/calc => ${box.path('calc')}\n`;
    box.write({ 'app/go.mod': box.read('app/go.mod') + replace }).env = { ...GO_ENV, GOPROXY: 'off' };
    expect(verify(box).reasons.at(-1).message).toContain(
      'would build your checkout, because app/go.mod has its absolute path',
    );
  });
});
