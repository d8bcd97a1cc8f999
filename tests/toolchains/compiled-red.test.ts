import { describe, expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.js';
import { initialised, onlyRedAndGreen, tally, verify } from '../support/suites.js';
import { GO_ENV, lacks } from '../support/tools.js';

const outcomes = ({ criteria }) => criteria.map(({ state, red }) => red ?? state);
const linesUpTo = (count) => Array.from({ length: count }, (_, at) => `AC-${at + 1}: Line ${at + 1}.`);

describe.skipIf(lacks('go version'))('go', () => {
  const change = (count, tests, { namesRunner = true } = {}) => {
    const box = Object.assign(new Sandbox(), { env: GO_ENV });
    box.write({ 'api/go.mod': 'module shop\n', 'api/shop.go': 'package shop\nconst Price = 1\nvar Names []string\n' });
    if (namesRunner) initialised(box, undefined, onlyRedAndGreen);
    else {
      box.git('init', '-q');
      box
        .configure({ checks: { go: { type: 'test', command: 'cd api && go test -json ./...' } } })
        .commit()
        .git('switch', '-qc', 'work');
    }
    return box.plan(...linesUpTo(count)).write({
      'api/shop.go': 'package shop\nconst Price = 2\nconst Tax = 1\nvar Names = []string{"a"}\n',
      'api/shop_test.go': `package shop\n${tests.replaceAll('(t)', '(t *testing.T)')}\n`,
    });
  };

  test.each([true, false])(
    'a test that needs new API leaves its neighbours to themselves (runner named: %s)',
    (namesRunner) => {
      const tests = `import (
	"fmt"
	"testing"
)
func tax() string { return fmt.Sprint(Tax) }
func TestTax(t) { if tax() != "1" { t.Fail() } }
func TestAC2(t) {}
func TestPrice(t) {
	t.Run("AC-3 is two", func(t) { if Price != 2 { t.Fail() } })
	t.Run("AC-4 is above tax", func(t) { if Price < Tax { t.Fail() } })
	t.Run("AC-5 is there", func(t) {})
}`;
      const box = change(5, tests, { namesRunner });
      box.ok('map', 'AC-1', '--test', 'TestTax');
      expect(outcomes(verify(box))).toEqual([
        'load-failure',
        'already-passing',
        'assertion',
        'load-failure',
        'already-passing',
      ]);
    },
  );

  test('a panic neither hides a later test nor fails a waiting one', () => {
    const tests = `import "testing"
func TestAC1(t) { t.Parallel() }
func TestAC2(t) { _ = Names[0] }
func TestAC3(t) { if Price != 2 { t.Fail() } }
func TestAC4(t) {}`;
    expect(outcomes(verify(change(4, tests)))).toEqual([
      'already-passing',
      'assertion',
      'assertion',
      'already-passing',
    ]);
  });

  test('a test is not red for the lack of set-up code that does not compile', () => {
    const tests = `import "testing"
var isReady bool
func init() { isReady = Tax > 0 }
func TestAC1(t) { if !isReady { t.Fail() } }`;
    expect(outcomes(verify(change(1, tests)))).toEqual(['no-red']);
  });
});

describe.skipIf(lacks('cargo --version'))('cargo', () => {
  const crate = (files, more = '', edit?) => {
    const box = new Sandbox().write({
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': `[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n${more}`,
      ...files,
    });
    initialised(box, undefined, edit);
    return box;
  };

  test('inline tests and doctests run against the base, each by itself', () => {
    const box = crate({ 'src/lib.rs': 'pub fn add(a: i32, b: i32) -> i32 { a - b }\n' }, '', onlyRedAndGreen);
    box.plan(...linesUpTo(6)).write({
      'src/half.rs':
        '/// ```\n/// assert_eq!(calc::half::half(4), 2);\n/// ```\npub fn half(a: i32) -> i32 { a / 2 }\n#[test]\nfn ac_6() {}\n',
      'src/lib.rs': `pub mod half;
/// \`\`\`
/// assert_eq!(calc::add(2, 2), 4);
/// \`\`\`
pub fn add(a: i32, b: i32) -> i32 { a + b }
#[cfg(test)]
mod tests {
    use super::{add, half::half};
    #[test]
    fn ac_1() { assert_eq!(add(1, 2), 3); }
    #[test]
    fn ac_2() { assert_eq!(add(1, 0), 1); }
    #[test]
    fn ac_3() { assert_eq!(half(2), 1); }
}
`,
    });
    box.ok('map', 'AC-4', '--test', 'add', '--file', 'src/lib.rs');
    box.ok('map', 'AC-5', '--test', 'src/half.rs - half::half (line 99)');
    expect(outcomes(verify(box))).toEqual([
      'assertion',
      'already-passing',
      'load-failure',
      'assertion',
      'load-failure',
      'already-passing',
    ]);
  });

  test("a dependency is built once, and the project's own code every time", () => {
    const builds = tally();
    const counting = (name) =>
      `use std::io::Write;\nfn main() { std::fs::File::options().append(true).open("${builds.path}").unwrap().write_all(b"${name}\\n").unwrap(); println!("cargo:rerun-if-changed=build.rs"); }\n`;
    const dependency = new Sandbox().write({
      'Cargo.toml': '[package]\nname = "dep"\nversion = "0.1.0"\nedition = "2021"\n',
      'build.rs': counting('dep'),
      'src/lib.rs': '',
    });
    const box = crate(
      { 'build.rs': counting('own'), 'src/lib.rs': 'pub const N: i32 = 0;\n' },
      `[dependencies]\ndep = { path = "${dependency.dir}" }\n`,
      (config) => ({ ...config, challenges: [], writable: [builds.path] }),
    );
    box.plan('AC-1: One.').write({
      'src/lib.rs': 'pub const N: i32 = 1;\n',
      'tests/n.rs': '#[test]\nfn ac_1() { assert_eq!(calc::N, 1); }\n',
    });
    expect(verify(box).verdict).toBe('PASS');
    expect(verify(box.write({ 'notes.txt': '' })).verdict).toBe('PASS');
    expect(builds.rows().sort()).toEqual(['dep', 'own', 'own', 'own']);
  });
});

test.skipIf(lacks('ctest --version && make --version && cc --version'))(
  'CTest: a test that the build file registers can be red',
  () => {
    const start = 'cmake_minimum_required(VERSION 3.20)\nproject(calc C)\nenable_testing()\n';
    const registered = (name, id) =>
      `add_executable(${name} tests/${name}.c)\ntarget_link_libraries(${name} calc)\nadd_test(NAME ${id} COMMAND ${name})\n`;
    const box = new Sandbox().write({
      'CMakeLists.txt': `${start}add_library(calc add.c)\n`,
      'add.c': 'int add(int a, int b) { return a - b; }\n',
    });
    initialised(box);
    box.plan(...linesUpTo(3)).write({
      'CMakeLists.txt': `${start}add_library(calc add.c half.c)\n${registered('halves', 'ac_1')}${registered('adds', 'ac_2')}${registered('idle', 'ac_3')}`,
      'add.c': 'int add(int a, int b) { return a + b; }\n',
      'half.c': 'int half(int a) { return a / 2; }\n',
      'tests/halves.c': 'int half(int);\nint main(void) { return half(4) != 2; }\n',
      'tests/adds.c': 'int add(int, int);\nint main(void) { return add(1, 2) != 3; }\n',
      'tests/idle.c': '#warning idle\nint main(void) { return 0; }\n',
    });
    expect(outcomes(verify(box))).toEqual(['load-failure', 'assertion', 'already-passing']);
  },
);
