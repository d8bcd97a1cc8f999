import { expect, test } from 'vitest';
import { detect } from '../../../src/core/toolchains/detect.js';
import { exemptIn } from '../../../src/core/toolchains/exempt.js';

const manifest = (fields) => ({ 'package.json': JSON.stringify(fields) });

test.each([
  [
    { ...manifest({ scripts: { test: 'TZ=UTC jest --watch src' } }), 'yarn.lock': '' },
    'yarn install --frozen-lockfile',
    ['TZ=UTC yarn jest src --ci --bail=0 --watchAll=false --json --outputFile=.fable/out/unit.json'],
  ],
  [
    {
      ...manifest({ scripts: { test: 'npm run unit', unit: 'nyc mocha -R dot --recursive' } }),
      'package-lock.json': '',
    },
    'npm ci',
    ['npx --no-install nyc mocha --recursive --forbid-only --reporter json'],
  ],
  [
    {
      ...manifest({ devDependencies: { vitest: '4' }, scripts: { lint: 'x', build: 'y', 'type-check': 'z' } }),
      'pnpm-lock.yaml': '',
    },
    'pnpm install --frozen-lockfile',
    [
      expect.stringMatching(/^pnpm exec vitest run .*--reporter=json/),
      'pnpm run lint',
      'pnpm run build',
      'pnpm run type-check',
    ],
  ],
  [{ 'test/a.mjs': "import test from 'node:test';" }, undefined, ['node --test-reporter=tap --test']],
  [
    { 'tests/test_a.py': '', 'src/a.py': '' },
    undefined,
    ['python3 -m pytest -o "pythonpath=src" --continue-on-collection-errors --junitxml=.fable/out/pytest.xml'],
  ],
  [{ 'pyproject.toml': '[tool.pytest]', 'uv.lock': '' }, 'uv sync --frozen', [expect.stringMatching(/^uv run /)]],
  [
    { 'go.mod': '', 'Cargo.toml': '' },
    undefined,
    ['go test -json -count=1 ./...', 'cargo test --workspace --no-fail-fast'],
  ],
  [{ 'pom.xml': '', 'build.gradle.kts': '', gradlew: '' }, undefined, ['mvn -B --fail-at-end test']],
  [{ 'build.gradle.kts': '', gradlew: '' }, undefined, ['./gradlew test --continue --no-build-cache']],
  [
    manifest({ scripts: { test: 'node test.js' }, dependencies: { a: '1' } }),
    'npm install --no-package-lock',
    ['node test.js'],
  ],
  [
    manifest({ scripts: { test: 'tape t.js && jest -t "(a|b)"' } }),
    undefined,
    ['npx --no-install tape t.js', expect.stringContaining('jest -t "(a|b)" --ci')],
  ],
  [
    {
      'api/go.mod': '',
      'api/tools/go.mod': '',
      'examples/a/go.mod': '',
      'apps/web/package.json': '{"scripts":{"test":"jest"}}',
      'apps/web/package-lock.json': '',
    },
    'cd apps/web && npm ci && cd ../..',
    [
      'cd apps/web && npx --no-install jest --ci --bail=0 --watchAll=false --json --outputFile=../../.fable/out/apps-web-unit.json',
      'cd api && go test -json -count=1 ./...',
    ],
  ],
  [
    { 'pytest.ini': '[pytest]', 'tests/test_a.py': '', 'web/package.json': '{"scripts":{"build":"x"}}' },
    undefined,
    [expect.stringMatching(/^python3 -m pytest/)],
  ],
  [
    { 'api/requirements.txt': '', 'api/test_a.py': '', '.venv/': '' },
    'cd api && python3 -m venv .venv && .venv/bin/pip install pytest -r requirements.txt && cd ..',
    [expect.stringMatching(/^cd api && \.venv/)],
  ],
  [{ 'go.mod': '', 'tools/go.mod': '' }, undefined, ['go test -json -count=1 ./...']],
  [
    {
      '.venv/': '',
      'pyproject.toml':
        '[project.optional-dependencies]\ntest = ["pytest"]\ndocs = []\n[dependency-groups]\ndev = ["respx>=0.2", "$(a)"]',
    },
    'python3 -m venv .venv && .venv/bin/pip install pytest "respx>=0.2" -e ".[test]"',
    [expect.stringMatching(/^\.venv\/bin\/python -m pytest/)],
  ],
  [{ 'package.json': '{' }, undefined, []],
])('init detects: %#', async (files, setup, commands) => {
  const found = await detect({
    files: new Set(Object.keys(files)),
    read: (path) => files[path] ?? '',
    hasFolder: (path) => `${path}/` in files,
    works: async () => true,
  });
  expect([found.setup, found.checks.map(({ command }) => command)]).toEqual([setup, commands]);
});

const foundIn = (files) =>
  detect({
    files: new Set(Object.keys(files)),
    read: (path) => files[path] ?? '',
    hasFolder: () => false,
    works: async () => true,
  });
const commandsIn = async (files) => (await foundIn(files)).checks.map(({ type, command }) => `${type}: ${command}`);

test.each([
  [
    'dotenv -e .env.test -- vitest --coverage',
    [/^test: npx --no-install dotenv -e \.env\.test -- vitest run --coverage /],
  ],
  [
    'node --env-file=.env.test --test --test-name-pattern=fast',
    [/^test: node --env-file=\.env\.test \S+ --test .*pattern=fast/],
  ],
  ['c8 --check-coverage --lines 90 mocha', [/^test: npx --no-install c8 --check-coverage --lines 90 mocha /]],
  ['xo && ava && tsd', [/^lint: .* xo$/, /^test: .* ava --tap$/, /^typecheck: .* tsd$/]],
  ['eslint --fix . && jest -u', [/^lint: npx --no-install eslint \.$/, /^test: (?!.* -u)/]],
  ['prettier -lw . && jest', [/^lint: .*prettier --check \.$/, /^test: /]],
  ['node --test | tap-spec', [/^test: node --test-reporter=tap --test$/]],
  ['timeout 60 jest', [/^test: timeout 60 npx --no-install jest /]],
  [
    'node --test && node seed.js && mocha',
    [/^test: node \S+ --test$/, /^test: node seed\.js && npx --no-install mocha /],
  ],
  ['prettier --write . && jest', [/^lint: .*prettier --check \.$/, /^test: /]],
])('the test script "%s" keeps all that it does, and rewrites nothing', async (script, expected) => {
  expect(await commandsIn(manifest({ scripts: { test: script } }))).toEqual(
    expected.map((each) => expect.stringMatching(each)),
  );
});

test.each([
  [{ '.yarnrc.yml': '', 'yarn.lock': '', ...manifest({ scripts: { test: 'node --test' } }) }, /yarn node --test/],
  [
    { 'uv.lock': '', 'test_a.py': '', 'pyproject.toml': '[project.optional-dependencies]\ntests = ["pytest"]' },
    /uv run --frozen --extra tests /,
  ],
  [
    { ...manifest({ workspaces: ['libs/*'] }), 'libs/a/package.json': '{"scripts": {"test": "jest"}}' },
    /cd libs\/a && npx --no-install jest/,
  ],
  [{ 'go.mod': '', 'sub/go.mod': '', 'sub/a_test.go': '' }, /cd sub && go test/],
  [
    { 'Cargo.toml': '[workspace]\nexclude = ["x"]', 'x/Cargo.toml': '', 'x/src/lib.rs': '#[test]' },
    /cd x && cargo test/,
  ],
  [manifest({ scripts: { test: 'bun test' } }), /bun test --reporter=junit/],
  [{ 'deno.json': '{}', 'a_test.ts': '' }, /deno test --junit-path/],
  [{ Gemfile: '', 'spec/a_spec.rb': '' }, /bundle exec rspec/],
  [{ 'phpunit.xml': '' }, /phpunit --log-junit/],
  [{ 'A.sln': '', 'T/T.csproj': '<PackageReference Include="Microsoft.NET.Test.Sdk" />' }, /dotnet test A\.sln/],
  [{ 'manage.py': 'import django', 'app/tests.py': '' }, /manage\.py test/],
])('init finds the tests of %j', async (files, command) => {
  expect(await commandsIn(files)).toContainEqual(expect.stringMatching(command));
});

test.each([
  'find test -name "*.js" | xargs -n1 node',
  'node server.js & node --test; kill $!',
  'node --test; node other.js',
  'node check.js $npm_package_version && node --test',
])('the test script "%s" cannot be taken apart, so it is called whole', async (script) => {
  expect(await commandsIn(manifest({ scripts: { test: script } }))).toContainEqual(
    expect.stringMatching(/^test: npm (?:run )?test$/),
  );
});

test('a folder that one script enters is not where the next one starts', async () => {
  const scripts = { test: 'npm run web && npm run api', web: 'cd web && node --test', api: 'mocha' };
  expect((await commandsIn(manifest({ scripts })))[1]).toMatch(/^test: cd web && cd \.\. && npx --no-install mocha /);
});

test('a script that rewrites files out of reach is no check', async () => {
  expect(await commandsIn(manifest({ scripts: { lint: 'git ls-files | xargs eslint --fix' } }))).toEqual([]);
});

test('init says which tests it did not find a runner for', async () => {
  const { notes } = await foundIn({ 'go.mod': '', 'a_test.go': '', 'test/a.bats': '' });
  expect(notes).toEqual(['No check runs these test files: test/a.bats.']);
});

test('a new config exempts the pages and tool settings that the project has, but no package and no linter of a check', () => {
  const added = (files, commands = []) => exemptIn(new Set(files), commands).slice(exemptIn(new Set(), []).length);
  expect(added(['docs/conf.py', '.flake8', '.npmrc', 'src/a.py'])).toEqual(['docs/**', '.flake8']);
  expect(added(['docs/package.json', '.flake8'], ['flake8 .'])).toEqual([]);
});
