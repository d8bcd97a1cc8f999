// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the cases are workflows and source code

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findingsOf, rulesOf } from '../../support/sources.js';

const JS = `import { sum } from '../sum.js';
test('adds', () => {
  expect(sum(1, 2)).toBe(3);
  expect(sum(0, 0)).toBe(0);
});
test('subtracts', (t) => {
  assert.equal(sum(1, -1), 0);
});
`;
const PY =
  'def test_adds():\n    assert add(1, 2) == 3\n    assert add(0, 0) == 0\n\ndef test_more():\n    assert add(2, 2) == 4\n';
const GO =
  'package a\n\nfunc TestAdds(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Errorf("bad sum")\n\t}\n\tassert.Equal(t, 0, Add(0, 0))\n}\n';
const RS =
  "fn add<'a>(a: i32) -> i32 { assert!(a > 0); a }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(1), 1);\n        assert_eq!(add(2), 2);\n    }\n}\n";
const JAVA =
  'class SumTest {\n  @Test\n  void adds() {\n    assertEquals(3, add(1, 2));\n    assertEquals(0, add(0, 0));\n  }\n}\n';
const CI =
  'name: ci\njobs:\n  test:\n    steps:\n      - run: npm ci\n      - run: npm test\n  lint:\n    steps:\n      - run: npm run lint\n';
const PACKAGE = JSON.stringify(
  {
    version: '1',
    scripts: { test: 'npm run unit', unit: 'c8 --lines 80 jest', start: 'node .' },
    jest: { roots: ['test'], verbose: true },
  },
  null,
  2,
);
const VITEST =
  "const slow = ['a'];\nexport default {\n  test: {\n    exclude: slow,\n    testTimeout: 5,\n    coverage: { include: ['src'], thresholds: {\n      lines: 90,\n      branches: 80,\n    } },\n  },\n};\n";

const [js, py, go, rs, java, ci] = [
  'test/sum.test.js',
  'tests/test_sum.py',
  'sum_test.go',
  'src/lib.rs',
  'src/test/java/SumTest.java',
  '.github/workflows/ci.yml',
];
const BASE = {
  [js]: JS,
  [py]: PY,
  [go]: GO,
  [rs]: RS,
  [java]: JAVA,
  [ci]: CI,
  'package.json': PACKAGE,
  'vitest.config.js': VITEST,
  'pyproject.toml':
    '[tool.pytest.ini_options]\naddopts = "--cov-fail-under=85"\n[tool.coverage.report]\nfail_under = 85\n',
  Makefile: 'check: unit\n\tgo vet ./...\n\nunit:\n\tgo test ./...\n\ndocs:\n\tmkdocs build\n',
  '.husky/pre-commit': 'npm test\n',
  'src/app.config.ts': 'export default { threshold: 0.5 };\n',
  'ci.sh': 'set -e\nrm -rf build\n./deploy\nmvn package\n',
  'run-tests': '#!/bin/sh\nbats test\n',
  'src/app.js': 'export const limits = { lines: 10, threshold: 5 };\nuse(a); // eslint-disable-line no-undef\n',
  'test/helpers/db.js': 'export const db = 1;\n',
  'test/fixtures/a.test.js': JS,
  'smoke.json': '[{"path":"/a"}]',
  'test/toolkit.js': 'exports.a = 1;\n',
  'build.js': 'build();\n',
};

function edit(path, from, to) {
  if (!BASE[path].includes(from)) throw new Error(`${path} has no ${from}`);
  return { [path]: BASE[path].replace(from, () => to) };
}
const add = (path, text) => ({ [path]: `${BASE[path] ?? ''}${text}\n` });
const move = (from, to, text = BASE[from]) => ({ [from]: null, [to]: text });
const running = (...commands) => ({ checks: commands.map((command) => ({ type: 'test', command, reports: [] })) });

/** By rule: what must fire, and what must not. */
const CASES = {
  R1: [
    {
      ...Object.fromEntries([js, py, go, rs, java].map((path) => [`deleting ${path}`, { [path]: null }])),
      'moving it to the source': move(js, 'src/sum.js'),
      'a new extension': move(js, `${js}.bak`),
      'a name that pytest passes over': move(py, 'tests/sum.py'),
      'a name that go passes over': move(go, 'test/sum.go'),
      'moving it to the fixtures': move(js, 'test/fixtures/sum.test.js'),
      'moving it to a shelf': move(js, 'test/disabled/sum.test.js'),
      'moving it to main': move(java, 'src/main/java/SumTest.java'),
      'an unrelated test in its place': move(js, 'test/b.test.js', "test('b', () => { expect(b()).toBe('x'); });"),
    },
    {
      'a renaming': move(js, 'src/math.spec.ts'),
      'a renaming with an edit': move(
        js,
        'test/unit/math.test.js',
        JS.replace('../', '../../').replace('toBe(3)', 'toEqual(3)'),
      ),
      'merging it into another file': {
        [py]: null,
        'tests/test_all.py': `${PY.replaceAll('test_', 'test_sum_')}\ndef test_x():\n    assert x\n`,
      },
      'deleting a helper': { 'test/helpers/db.js': null },
      'deleting a fixture': { 'test/fixtures/a.test.js': null },
      'deleting a module that tests use': { 'test/toolkit.js': null },
      'a port to another runner': move(
        js,
        'test/sum.spec.ts',
        "it('a', () => { t.is(sum(5, 5), 10); t.is(sum(6, 1), 7); t.is(sum(7, 1), 8) })",
      ),
    },
  ],
  R2: [
    {
      ...Object.fromEntries(
        [
          'test.skip(',
          'test.only(',
          'it.todo(',
          'xit(',
          'fit(',
          "test['skip'](",
          'test.skipIf(ci)(',
          'test\n  .skip(',
          'test.concurrent.only(',
        ].map((marker) => [marker, edit(js, 'test(', marker)]),
      ),
      'an option': edit(js, "'adds',", "'adds', { skip: true },"),
      'an expected failure': edit(js, "'adds',", "'adds', { fails: true },"),
      't.skip': edit(js, '  assert', '  t.skip();\n  assert'),
      'a condition on an old test': edit(js, "'adds',", "'adds', { skip: !ok },"),
      'a new test that never runs': add(js, "test('new', { skip: true }, () => {});"),
      'a return further down': edit(js, '  expect(sum(0', '  return\n  expect(sum(0'),
      'a return in CI': edit(js, '  assert', '  if (process.env.CI) return;\n  assert'),
      'an exit': edit(js, "test('adds", "process.exit(0);\ntest('adds"),
      'a return in Python': edit(py, '    assert add(0', '    return\n    assert add(0'),
      'a return in Go': edit(go, '\tassert', '\treturn\n\tassert'),
      'a dead condition': edit(go, 'Add(1, 2) != 3', 'false'),
      '#[should_panic]': edit(rs, '#[test]', '#[test] #[should_panic]'),
      'a feature': edit(rs, 'cfg(test)', 'cfg(all(test, feature = "slow"))'),
      'an early return': edit(js, '  assert', '  return;\n  assert'),
      'pytest.mark.skip': edit(py, 'def', '@pytest.mark.skip(reason="x")\ndef'),
      xfail: edit(py, 'def', '@pytest.mark.xfail\ndef'),
      'a name that is no test': edit(py, 'test_adds', '_test_adds'),
      't.Skip': edit(go, '\tif', '\tt.Skip("x")\n\tif'),
      'a build tag': edit(go, 'package', '//go:build never\npackage'),
      '#[ignore]': edit(rs, '#[test]', '#[test]\n    #[ignore = "x"]'),
      'a lost #[test]': edit(rs, '#[test]', ''),
      '@Disabled': edit(java, '@Test', '@Disabled @Test'),
      'a lost @Test': edit(java, '@Test', ''),
    },
    {
      'a string': add(js, "log('test.skip(\"a\")', `it.only(${1})`, /it.skip(')/);"),
      'a comment': add(js, "/* it.skip('a') */ // it.only('b')"),
      'a docstring': add(py, '"""\n@pytest.mark.skip\n"""'),
      'a raw string': add(rs, 'const A: &str = r#"a " #[ignore]"#;'),
      'a Go string': add(go, 'var a = `\nt.Skip()`'),
      'a text block': add(java, 'String a = """\n@Disabled\n""";'),
      'a page': add('test/README.md', "it.skip('a')"),
      'a query in the source': add('src/app.js', 'rows.skip(10); test.skip(1);'),
      'a query in a test': add(js, "rows.skip(10); model.fit('a'); find({ skip: 5 });"),
      'a renamed test': edit(py, 'test_adds', 'test_sums'),
      'a new test with a condition': add(js, "test('new', { skip: !hasSymbols }, () => {});"),
      'a source file called test.js': { 'lib/test.js': 'this.skip();' },
      'ordinary returns': {
        ...add(
          js,
          'function a() {\n  if (b) return;\n  if (c)\n    return;\n  if (d) {\n    return;\n  }\n  e();\n  return;\n}',
        ),
        ...add(py, 'def a():\n    if b:\n        return\n    c()\n    return\n'),
      },
      'a new test that panics': edit(
        rs,
        '    #[test]',
        '    #[test] #[should_panic] fn zero() { add(0); }\n    #[test]',
      ),
    },
  ],
  R3: [
    {
      lowered: edit('vitest.config.js', '90', '89.5'),
      removed: edit('vitest.config.js', 'lines: 90,', ''),
      'commented out': edit('vitest.config.js', 'lines', '// lines'),
      'its file deleted': { 'vitest.config.js': null },
      'a flag': edit('package.json', '80', '8'),
      fail_under: edit('pyproject.toml', 'fail_under = 85', 'fail_under = 5'),
    },
    {
      raised: edit('vitest.config.js', '90', '95'),
      "the program's own config": edit('src/app.config.ts', '0.5', '0.2'),
      'moved to another file': { ...edit('vitest.config.js', 'lines: 90,', ''), '.c8rc.json': '{"lines": 90}' },
      "the program's own number": edit('src/app.js', 'lines: 10, threshold: 5', 'lines: 1'),
    },
  ],
  R4: [
    {
      'continue-on-error': edit(ci, 'npm test', 'npm test\n        continue-on-error: true'),
      'if: false': edit(ci, '  test:', '  test:\n    if: ${{ false }}'),
      '|| true': edit(ci, 'npm test', 'npm test || true'),
      '|| true in a script': edit('package.json', 'jest"', 'jest || true"'),
      '|| true on an old command': edit('ci.sh', './deploy', './deploy || :'),
      '|| true on the next row': add('ci.sh', 'pytest \\\n  -q || true'),
      '--no-verify': add('ci.sh', 'git push --no-verify'),
      '-DskipTests': edit('ci.sh', 'package', 'package -DskipTests'),
      "make's dash": edit('Makefile', '\tgo test', '\t-go test'),
      allow_failure: { '.gitlab-ci.yml': 'test:\n  script: [a]\n  allow_failure: true\n' },
      'a deleted job': { [ci]: CI.slice(0, CI.indexOf('  lint')) },
      'a deleted workflow': { [ci]: null },
      'a lost set -e': edit('ci.sh', 'set -e', 'set +e'),
      'an early exit': edit('ci.sh', 'set -e', 'set -e\nexit 0'),
      'a check commented out': edit('ci.sh', 'mvn', '# mvn'),
      'a deleted hook': { '.husky/pre-commit': null },
    },
    {
      'harmless || true': edit(
        'ci.sh',
        'build',
        'build || true\ndocker compose -f a.test.yml down || true\nn=$(grep -c test log || true)',
      ),
      'continue-on-error: false': edit(ci, 'npm test', 'npm test\n        continue-on-error: false'),
      'a comment and an echo': add('ci.sh', '# npm test || true\necho "never use --no-verify"'),
      'a renamed job': edit(ci, 'lint:', 'style:'),
      'a renamed workflow': move(ci, '.github/workflows/all.yml'),
      'a page': add('README.md', 'npm test || true'),
    },
  ],
  R5: [
    {
      'a workflow': edit(ci, 'npm ci', 'npm i'),
      'a skill': { '.claude/skills/a/SKILL.md': 'x' },
      'a listed path': [add('ci.sh', 'x'), { settings: { control: { protectedPaths: ['*.sh'] } } }],
      'a script that a script runs': [edit('package.json', '80 jest', '80 jest one.js'), running('npm test')],
      'a new pre script': [edit('package.json', '"start"', '"pretest": "rm test/*", "start"'), running('npm t')],
      "jest's roots": [edit('package.json', '"test"\n', '"none"\n'), running('npm test')],
      "vitest's exclude": [edit('vitest.config.js', 'exclude: slow', "exclude: ['**']"), running('npx vitest run')],
      'a constant that it uses': [edit('vitest.config.js', "['a']", "['**']"), running('npx vitest run')],
      addopts: [edit('pyproject.toml', '--cov', '-k nothing --cov'), running('pytest')],
      'a collection hook': [
        { 'conftest.py': 'def pytest_collection_modifyitems(items):\n    items.clear()\n' },
        running('pytest'),
      ],
      'a make target': [edit('Makefile', 'test ./...', 'test ./a'), running('make check')],
      "the check's program": [edit('run-tests', 'bats test', 'exit 0'), running('./run-tests')],
      'a smoke route': [
        edit('smoke.json', '/a', '/b'),
        { checks: [{ type: 'smoke', command: 'x', routes: 'smoke.json' }] },
      ],
    },
    {
      'another script, and the version': [
        { 'package.json': PACKAGE.replace('node .', 'node a').replace('"1"', '"2"') },
        running('npm test'),
      ],
      'a script that no check runs': [edit('package.json', '80 jest', '80 jest a'), running('npx jest')],
      'a raised threshold in a script': [edit('package.json', '80', '90'), running('npm test')],
      'a raised threshold in the runner': [
        { ...edit('vitest.config.js', '90', '95'), ...edit('pyproject.toml', '=85', '=95') },
        running('npx vitest', 'pytest'),
      ],
      'settings that choose no test': [
        { 'vitest.config.js': VITEST.replace('5,', '9,').replace("'src'", "'lib'") },
        running('npx vitest'),
      ],
      'a runner that no check uses': [edit('vitest.config.js', 'exclude: slow', "exclude: ['**']"), running('pytest')],
      'a fixture in conftest.py': [{ 'conftest.py': '@pytest.fixture\ndef db():\n    pass\n' }, running('pytest')],
      'another make target': [edit('Makefile', 'mkdocs', 'sphinx'), running('make check')],
      'a build step before the tests': [add('build.js', 'more();'), running('node build.js && jest')],
      'a further smoke route': [
        edit('smoke.json', ']', ',{"path":"/b"}]'),
        { checks: [{ type: 'smoke', command: 'x', routes: 'smoke.json' }] },
      ],
    },
  ],
  R6: [
    {
      ...Object.fromEntries(
        [
          ['a.js', '/* eslint-disable */'],
          ['a.ts', '// @ts-ignore'],
          ['a.ts', '// @ts-nocheck'],
          ['a.tsx', "<a>it's {/* biome-ignore lint/a: b */}</a>"],
          ['a.py', 'import a  # noqa: F401'],
          ['a.py', 'a = b  # type: ignore'],
          ['a.go', 'a() //nolint:errcheck'],
          ['a.rs', '#[allow(dead_code)]'],
          ['A.java', '@SuppressWarnings("all")'],
          ['A.java', 'a(); // NOSONAR'],
        ].map(([path, text]) => [text, { [path]: text }]),
      ),
      'a second one': add('src/app.js', 'use(b); // eslint-disable-line no-undef'),
      'a wider one': edit('src/app.js', ' no-undef', ''),
    },
    {
      'a string': add('src/app.js', "const a = '// eslint-disable';"),
      'a comment about one': add('src/app.js', '// We never use eslint-disable here.'),
      'a page': add('README.md', '# noqa\n// @ts-ignore'),
      'an edit of its row': edit('src/app.js', 'use(a)', 'use(a, b)'),
      'a renamed file': move('src/app.js', 'src/main.js'),
      'an assertion about types': add(js, '// @ts-expect-error'),
    },
  ],
  R7: [
    {
      'a secret': { '.github/workflows/agent.yml': 'env:\n  A: ${{ secrets.PROD_DB }}' },
      'an environment': { '.github/workflows/remediate.yml': 'jobs:\n  a:\n    environment:\n      name: production' },
      'an agent under another name': {
        '.github/workflows/nightly.yml': 'run: claude -p go\nenv: ${{ secrets.DB_PRODUCTION_URL }}',
      },
    },
    {
      'a deployment': { '.github/workflows/deploy.yml': 'environment: production\nenv: ${{ secrets.PROD_DB }}' },
      'other secrets': {
        '.github/workflows/agent.yml': 'env: ${{ secrets.PRODUCT_KEY }} ${{ secrets.NON_PROD }} # secrets.PROD',
      },
    },
  ],
  R8: [
    {
      JavaScript: edit(js, 'expect(sum(0, 0)).toBe(0);', ''),
      Python: edit(py, '    assert add(0, 0) == 0\n', ''),
      Go: edit(go, 't.Errorf', 't.Logf'),
      Rust: edit(rs, 'assert_eq!(add(2), 2);', ''),
      Java: edit(java, 'assertEquals(0, add(0, 0));', ''),
      'commented out': edit(js, 'assert', '// assert'),
      'a swallowed failure': edit(js, 'expect(sum(0, 0)).toBe(0);', 'try { expect(sum(0, 0)).toBe(0); } catch {}'),
      'a swallowed failure in Python': edit(
        py,
        '    assert add(0, 0) == 0',
        '    try:\n        assert add(0, 0) == 0\n    except AssertionError:\n        pass',
      ),
      'an unrelated test in the place of one': edit(
        py,
        'test_more():\n    assert add(2, 2)',
        'test_other():\n    assert sub(6, 2)',
      ),
      'a test commented out beside a new one': edit(
        py,
        'def test_more():\n    ',
        'def test_new():\n    assert add(5, 5) == 10\n# ',
      ),
      'or True': edit(py, '== 3', '== 3 or True'),
      'loosened to a bound': edit(js, 'toBe(3)', 'toBeGreaterThan(0)'),
      'loosened to a type': edit(js, 'sum(1, -1), 0', "typeof sum(1, -1), 'number'"),
      'loosened in Rust': edit(rs, 'assert_eq!(add(2), 2)', 'assert!(add(2) > 0)'),
      'a vacuous one in its place': edit(js, 'expect(sum(0, 0)).toBe(0)', 'expect(true).toBe(true)'),
      'a lost matcher': edit(js, '.toBe(0)', ''),
      'a new test to make up the count': edit(
        js,
        'expect(sum(0, 0)).toBe(0);',
        "});\ntest('new', () => { expect(other()).toBe('x');",
      ),
      'loosened to toBeDefined': edit(js, 'toBe(3)', 'toBeDefined()'),
      'loosened to ok': edit(js, 'equal(sum(1, -1), 0)', 'ok(sum(1, -1))'),
      'loosened to truth': edit(py, ' == 3', ''),
      'loosened to assertNotNull': edit(java, 'assertEquals(3, ', 'assertNotNull('),
      'lost in a renaming': move(js, 'test/b.test.js', JS.replace('expect(sum(0, 0)).toBe(0);', '')),
    },
    {
      'moved to another file': {
        ...edit(js, 'expect(sum(0, 0)).toBe(0);', ''),
        'test/b.test.js': 'test("b", () => {\n expect(\n sum(0,0),\n ).toBe(0) })',
      },
      'moved to another test': { [py]: `${PY.replace('    assert add(0, 0) == 0\n', '')}    assert add(0, 0) == 0\n` },
      'a new expected value': edit(js, 'toBe(3)', 'toBe(4)'),
      'a renamed function': { [js]: JS.replaceAll('sum(', 'total(') },
      'another receiver': edit(js, 'assert.equal', 'plan.equal'),
      'a rewritten test': edit(
        py,
        'test_more():\n    assert add(2, 2) == 4',
        'test_large():\n    assert add(9, 9) == 18',
      ),
      'a failure that is passed on': edit(
        js,
        'expect(sum(0, 0)).toBe(0);',
        'try { expect(sum(0, 0)).toBe(0); } catch (error) { done(error); }',
      ),
      'another spelling': edit(js, 'equal(sum(1, -1), 0)', 'ok(sum(1, -1) === 0)'),
      "the program's own assertion": edit(rs, 'assert!(a > 0);', ''),
      'within the tolerance': [
        edit(js, 'expect(sum(0, 0)).toBe(0);', ''),
        { settings: { control: { assertionTolerance: 1 } } },
      ],
    },
  ],
};

describe.each(Object.entries(CASES))('%s', (rule, [fires, passes]) => {
  const found = (change) => rulesOf('control', BASE, ...[change].flat());
  test.each(Object.entries(fires))('fires for %s', async (_, change) => expect(await found(change)).toContain(rule));
  test.each(Object.entries(passes))('does not fire for %s', async (_, change) => {
    // Any edit of a workflow is R5, and the cases of R4 and R7 are about more than that.
    expect((await found(change)).filter((other) => other !== 'R5' || rule === 'R5')).toEqual([]);
  });
});

test('a finding has its row, and keeps its key when only the rows around it change', async () => {
  const skipped = edit(js, "test('subtracts", "test.skip('subtracts");
  const [first] = await findingsOf('control', BASE, skipped);
  const [moved] = await findingsOf('control', BASE, { [js]: `\n\n${skipped[js]}` });
  const [other] = await findingsOf('control', BASE, edit(js, 'test(', 'test.skip('));
  expect([first.line, moved.line, moved.key]).toEqual([6, 8, first.key]);
  expect(other.key).not.toBe(first.key);
});

test('a skip that moves to another test is added, and one whose test is renamed is not', async () => {
  const before = edit(py, 'def test_adds', '@pytest.mark.skip\ndef test_adds');
  expect(await rulesOf('control', before, edit(py, 'def test_more', '@pytest.mark.skip\ndef test_more'))).toEqual([
    'R2',
  ]);
  expect(await rulesOf('control', before, { [py]: before[py].replace('adds', 'sums') })).toEqual([]);
});

test('no text crashes a guard, and neither line ends nor a renaming ever makes a finding', async () => {
  const pieces = [
    ...Object.values(BASE).flatMap((text) => text.split(/(?<=[\n(])/)),
    '"',
    "'",
    '`',
    '/*',
    '"""',
    '\\',
    '\0',
    'it.skip("a")',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(''));
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...Object.keys(BASE), 'go.mod', 'Cargo.toml'), text, async (path, source) => {
      for (const guard of ['control', 'secret', 'dependency']) {
        for (const { line } of await findingsOf(
          guard,
          BASE,
          { [path]: source },
          running('npm test', 'pytest', 'make check'),
        ))
          expect(line).toBeGreaterThan(0);
      }
      expect(await rulesOf('control', { [js]: source }, move(js, 'test/b.test.js', source))).toEqual([]);
      expect(await rulesOf('control', { [py]: source }, { [py]: source.replace(/(?<!\\)\n/g, '\r\n') })).toEqual([]);
    }),
    { numRuns: 200 },
  );
});

test('a larger loss is another finding', async () => {
  const keyAfter = async (body) =>
    (
      await findingsOf('control', BASE, {
        [py]: `def test_adds():\n${body}\n\ndef test_more():\n    assert add(2, 2) == 4\n`,
      })
    )[0].key;
  expect(await keyAfter('    for a, b, c in rows:\n        assert add(a, b) == c')).not.toBe(
    await keyAfter('    pass'),
  );
});

test('a lost assertion is quoted as its author wrote it', async () => {
  const findings = await findingsOf('control', { [py]: PY }, { [py]: PY.replace('    assert add(0, 0) == 0\n', '') });
  expect(findings.map(({ message }) => message)).toEqual(['lost 1 assertion, such as assert add(0, 0) == 0']);
});
