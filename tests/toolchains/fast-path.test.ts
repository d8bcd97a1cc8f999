import { describe, expect, test } from 'vitest';
import { Sandbox, scratchFolder } from '../support/sandbox.js';
import { initialised, tally, UNCOMPARED, verify } from '../support/suites.js';
import { GO_ENV, LINK_PACKAGES, lacks, PACKAGES } from '../support/tools.js';

// One change in five toolchains: `fee` is fixed and tested, `half` is new and tested, and `bonus` is new and only called.
const script = (exported, imports, note) => ({
  setup: LINK_PACKAGES,
  source: (isNew) => ({
    'shop.js': `${exported('fee')}(n) {\n  return n > ${isNew ? 10 : 50} ? 0 : 5;\n};\n${isNew ? `${exported('half')}(n) {\n  return n / 2;\n};\n${exported('bonus')}(n) {\n  return n + n;\n};\n` : ''}`,
  }),
  tests: (log, first = '') => ({
    'test/shop.test.js': `${imports}\nbeforeAll(() => fs.appendFileSync('${log}', ${note} + '\\n'));\n${first}\ntest('fee', () => expect([shop.fee(20), shop.fee(1)]).toEqual([0, 5]));\ntest('half', () => {\n  shop.bonus(1);\n  expect(shop.half(8)).toBe(4);\n});\n`,
  }),
  leavesState:
    "beforeAll(() => {\n  if (globalThis.seen || process.env.SEEN || fs.seen) throw new Error('stale');\n  globalThis.seen = process.env.SEEN = 1;\n  if (process.env.HOME.includes('/git-fable-')) for (const folder of [process.env.HOME, process.env.TMPDIR]) fs.mkdirSync(folder + '/left');\n});",
});
const SHOPS = {
  vitest: {
    ...script(
      (name) => `export function ${name}`,
      "import fs from 'node:fs';\nimport { beforeAll, expect, test } from 'vitest';\nimport * as shop from '../shop.js';",
      'process.ppid',
    ),
    files: { 'package.json': '{"type": "module", "scripts": {"test": "vitest"}}' },
  },
  jest: {
    ...script(
      (name) => `exports.${name} = function `,
      "const fs = require('node:fs');\nconst shop = require('../shop.js');",
      'process.pid',
    ),
    files: { 'package.json': '{"scripts": {"test": "jest"}}' },
  },
  pytest: {
    probe: 'python3 -m pytest --version',
    files: { 'pytest.ini': '' },
    source: (isNew) => ({
      'shop.py': `def fee(n):\n    return 0 if n > ${isNew ? 10 : 50} else 5\n${isNew ? 'def half(n):\n    return n / 2\ndef bonus(n):\n    return n + n\n' : ''}`,
    }),
    tests: (log, first = '') => ({
      'tests/test_shop.py': `import os, shop\nopen('${log}', 'a').write(f'{os.getppid()}\\n')\n${first}\ndef test_fee():\n    assert [shop.fee(20), shop.fee(1)] == [0, 5]\ndef test_half():\n    shop.bonus(1)\n    assert shop.half(8) == 4\n`,
    }),
    leavesState:
      "import tempfile\nassert not hasattr(os, 'seen')\nos.seen = True\nif '/git-fable-' in os.environ['HOME']: os.mkdir(tempfile.gettempdir() + '/left')",
  },
  go: {
    probe: 'go version',
    files: { 'go.mod': 'module shop\n' },
    source: (isNew) => ({
      'shop.go': `package shop\nfunc fee(n int) int {\n\tif n > ${isNew ? 10 : 50} { return 0 }\n\treturn 5\n}\n`,
      ...(isNew && {
        'more.go':
          'package shop\nfunc half(n int) int {\n\treturn n / 2\n}\nfunc bonus(n string) string {\n\treturn n + n\n}',
      }),
    }),
    tests: () => ({
      'fee_test.go':
        'package shop\nimport "testing"\nfunc TestFee(t *testing.T) { if fee(20) != 0 || fee(1) != 5 { t.Fail() } }\nfunc TestHalf(t *testing.T) { bonus("1"); if half(8) != 4 { t.Fail() } }\n',
    }),
  },
  cargo: {
    probe: 'cargo --version',
    files: {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml':
        '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\ntest = false\n',
    },
    source: (isNew) => ({
      'src/lib.rs': `#![deny(warnings)]\npub fn fee(n: u32) -> u32 {\n    if n > ${isNew ? 10 : 50} { 0 } else { 5 }\n}\n${isNew ? 'pub fn half(n: u32) -> u32 {\n    n / 2\n}\npub fn bonus(n: &str) -> String {\n    n.to_string() + n\n}\n' : ''}`,
    }),
    tests: () => ({
      'tests/shop.rs':
        '#[test]\nfn fee() { assert_eq!([shop::fee(20), shop::fee(1)], [0, 5]); }\n#[test]\nfn half() { shop::bonus("1"); assert_eq!(shop::half(8), 4); }\n',
    }),
  },
};

function changed(shop, { edit = (command) => command, first, files = {}, env = {} } = {}) {
  const log = tally();
  const box = Object.assign(new Sandbox(), { env: { ...GO_ENV, ...env } }).write({
    ...shop.files,
    ...shop.source(false),
    ...files,
  });
  if (shop === SHOPS.go)
    box.write({ 'old_test.go': 'package shop\nimport "testing"\nfunc TestOld(t *testing.T) {}\n' });
  initialised(box, shop.setup, ({ checks, ...config }) => ({
    ...config,
    ...UNCOMPARED,
    writable: [log.path],
    checks: Object.fromEntries(
      Object.entries(checks).map(([name, check]) => [name, { ...check, command: edit(check.command) }]),
    ),
  }));
  box.write({ ...shop.source(true), ...shop.tests(log.path, first) });
  return { box, starts: () => new Set(log.rows()).size };
}

const statesIn = ({ parts }) => Object.fromEntries(parts.map(({ name, state }) => [name, state]));
const STATES = { fee: 'proven', half: 'proven', bonus: 'hollow' };
const findingsIn = ({ parts, gaps, criteria, challenges }) => ({
  states: statesIn({ parts }),
  gaps,
  red: criteria.map(({ description, red }) => [description, red]),
  mutants: challenges.at(-1).mutants,
});

describe.each(['vitest', 'jest', 'pytest'])('%s', (runner) => {
  const shop = SHOPS[runner];
  const hasTool = !(shop.probe && lacks(shop.probe));

  test.runIf(hasTool)('stays up, with fresh state for each experiment, and finds what the plain path finds', () => {
    const fast = changed(shop, { first: shop.leavesState });
    // A second step keeps the runner from staying up, and an attribute keeps files from being patched.
    const plain = changed(shop, { edit: (command) => `${command} && true`, files: { '.gitattributes': '* ident\n' } });
    const found = findingsIn(verify(fast.box, '--mutants'));
    expect(found).toEqual(findingsIn(verify(plain.box, '--mutants')));
    expect(found).toMatchObject({ states: STATES, mutants: { survived: 2, unviable: 0 } });
    expect(found.gaps).toContainEqual(expect.objectContaining({ after: expect.stringContaining('n >= 10') }));
    // The suite's own, the resident's, and for Vitest that of its threads.
    expect([fast.starts(), plain.starts() > 10]).toEqual([runner === 'vitest' ? 3 : 2, true]);
  });
});

test.each(['go', 'cargo'].filter((runner) => !lacks(SHOPS[runner].probe)))(
  '%s builds all faults at once, without those that do not compile',
  (runner) => {
    const { box } = changed(SHOPS[runner]);
    const { stdout, stderr } = box.fable('verify', '--mutants', '--verbose', '--json');
    expect(findingsIn(JSON.parse(stdout))).toMatchObject({ states: STATES, mutants: { survived: 1, unviable: 1 } });
    expect(stderr.match(/^[✓✗] .*\(with switches\)/gm).map((line) => line[0])).toEqual(['✓', '✗', '✓']);
    const built = stderr
      .split(/^▸ /m)
      .filter((run) => /^\S+ \((?:mutant|.*undone|.*emptied)/.test(run) && run.includes('Compiling'));
    // Only the mutant that does not compile has a build of its own.
    if (runner === 'cargo') expect(built.map((run) => run.split('\n', 1)[0])).toHaveLength(1);
  },
);

test.skipIf(lacks(SHOPS.go.probe))('a test that only the switches break does not count as noticing', () => {
  const { box } = changed(SHOPS.go, { edit: (command) => command.replace(' -count=1', '') });
  const where = 'func where() int {\n\t_, _, line, _ := runtime.Caller(0)\n\treturn line\n}\n';
  const asserting = 'package shop\nimport "testing"\nfunc TestWhere(t *testing.T) { if where() != 8 { t.Fail() } }\n';
  const withLine = (text) => `${text.replace('package shop\n', 'package shop\nimport "runtime"\n')}${where}`;
  const [old, now] = [false, true].map((isNew) => ({ 'shop.go': withLine(SHOPS.go.source(isNew)['shop.go']) }));
  box.git('switch', '-q', 'main');
  box.write({ ...old, 'where_test.go': asserting }).git('add', 'shop.go', 'where_test.go');
  box.git('commit', '-qm', 'where');
  box.git('switch', '-qC', 'work');
  // Its command also leaves Go's cache of results on.
  const found = findingsIn(verify(box.write(now), '--mutants'));
  expect(found).toMatchObject({ states: STATES, mutants: { survived: 1, unviable: 1 } });
});

test.skipIf(lacks(SHOPS.cargo.probe))('a fault in a macro has a build of its own', () => {
  const macro = (body) =>
    `#[proc_macro]\npub fn price(_: proc_macro::TokenStream) -> proc_macro::TokenStream {\n    ${body}.to_string().parse().unwrap()\n}\n`;
  const added = 'fn half(n: u32) -> u32 {\n    n / 2\n}\nfn bonus(n: u32) -> u32 {\n    n + 7\n}\n';
  const { box } = changed({
    files: { ...SHOPS.cargo.files, 'Cargo.toml': `${SHOPS.cargo.files['Cargo.toml']}proc-macro = true\n` },
    source: (isNew) => ({ 'src/lib.rs': isNew ? macro('bonus(1);\n    half(8)') + added : macro('1') }),
    tests: () => ({ 'tests/shop.rs': '#[test]\nfn price() { assert_eq!(shop::price!(), 4); }\n' }),
  });
  expect(statesIn(verify(box)).bonus).toBe('hollow');
});

describe('what a failed test leaves behind does not make the next experiment fail', () => {
  const port = () => 20_000 + Math.floor(Math.random() * 10_000);

  test.each([
    [
      "a mock of one of Node's modules",
      () =>
        "const os = require('node:os');\nbeforeAll(() => {\n  expect(os.type()).not.toBe('mock');\n  os.type = () => 'mock';\n});",
    ],
    [
      'a server',
      () =>
        `beforeAll(() => new Promise((done, fail) => require('node:net').createServer().on('error', fail).listen(${port()}, '127.0.0.1', done).unref()));`,
    ],
  ])('under Jest: %s', (_, first) => {
    expect(statesIn(verify(changed(SHOPS.jest, { first: first() }).box))).toEqual(STATES);
  });

  test.skipIf(lacks(SHOPS.pytest.probe))('under pytest: a process', () => {
    const first = `import socket, subprocess\nheld = socket.create_server(('127.0.0.1', ${port()}))\nsubprocess.Popen(['sleep', '60'], pass_fds=[held.fileno()])`;
    expect(statesIn(verify(changed(SHOPS.pytest, { first }).box))).toEqual(STATES);
  });
});

test('a runner that has loaded a changed file by itself starts anew', () => {
  const config = "import { fee } from './shop.js';\nexport default { define: { FEE: fee(20) } };\n";
  const { box } = changed(SHOPS.vitest, { files: { 'vitest.config.js': config } });
  box.write({
    'test/shop.test.js': "import { expect, test } from 'vitest';\ntest('fee', () => expect(FEE).toBe(0));\n",
  });
  expect(statesIn(verify(box)).fee).toBe('proven');
});

describe('npx', () => {
  const withNpx = (first) => {
    const bin = new Sandbox(scratchFolder('bin'));
    bin.write({ npx: `#!/bin/sh\nshift\nname=$1\nshift\nBY_NPX=1 exec node_modules/.bin/$name "$@"\n` });
    const { box } = changed(SHOPS.jest, { first, env: { PATH: `${bin.dir}:${process.env.PATH}` } });
    const { stdout, stderr } = box.fable('verify', '--verbose', '--json');
    return [statesIn(JSON.parse(stdout)), stderr.match(/^▸ unit.*: npx/gm).length];
  };

  test('starts only the suite', () => expect(withNpx()).toEqual([STATES, 1]));

  test('starts the experiments too, where the tests need it', () => {
    const [states, starts] = withNpx("beforeAll(() => expect(process.env.BY_NPX).toBe('1'));");
    expect([states, starts > 5]).toEqual([STATES, true]);
  });
});

test("report writes the mutants as Stryker's JSON", async () => {
  const { box } = changed(SHOPS.jest);
  expect(box.fable('report', '--format', 'stryker')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('verify --mutants'),
  });
  verify(box, '--mutants');
  const report = JSON.parse(box.fable('report', '--format', 'stryker', '--output', '-').stdout);
  const [{ default: Ajv }, { default: formats }] = [await import('ajv'), await import('ajv-formats')];
  const schema = JSON.parse(
    box.read(`${PACKAGES}/mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json`),
  );
  const ajv = formats(new Ajv({ strict: false }));
  expect([ajv.validate(schema, report), ajv.errors]).toEqual([true, null]);
  expect(report.files['shop.js']).toMatchObject({ source: box.read('shop.js'), language: 'javascript' });
  expect(report.files['shop.js'].mutants).toContainEqual(
    expect.objectContaining({
      status: 'Survived',
      replacement: '>=',
      location: { start: { line: 2, column: 12 }, end: { line: 2, column: 13 } },
    }),
  );
});
