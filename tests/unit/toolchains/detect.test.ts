import { expect, test } from 'vitest';
import { detect } from '../../../src/core/toolchains/detect.js';

const manifest = (fields) => ({ 'package.json': JSON.stringify(fields) });

test.each([
  [
    { ...manifest({ scripts: { test: 'TZ=UTC jest --watch src' } }), 'yarn.lock': '' },
    'yarn install --frozen-lockfile',
    ['TZ=UTC yarn jest src --ci --watchAll=false --json --outputFile=.fable/out/unit.json'],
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
  [{ 'test/a.mjs': "import test from 'node:test';" }, undefined, ['node --test --test-reporter=tap']],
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
  [
    { 'pom.xml': '', 'build.gradle.kts': '', gradlew: '' },
    undefined,
    ['mvn -B --fail-at-end test', './gradlew test --continue --no-build-cache'],
  ],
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
      'cd apps/web && npx --no-install jest --ci --watchAll=false --json --outputFile=../../.fable/out/apps-web-unit.json',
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
