import { expect, test } from 'vitest';
import { detect } from '../../../src/core/toolchains/detect.js';
import { serviceToFillIn } from '../../../src/core/toolchains/services.js';

const projectOf = (files, works = true) => ({
  files: new Set(Object.keys(files)),
  read: (path) => files[path] ?? '',
  hasFolder: (path) => Object.keys(files).some((file) => file.startsWith(`${path.replace(/\/$/, '')}/`)),
  works: async () => works,
});
const short = (command) => command.replace(/ --continue-on-collection-errors --junitxml=\S+| --buffer.*/, '');
const commandsIn = async (files) => (await detect(projectOf(files))).checks.map(({ command }) => short(command));

const PYTHON = { 'tests/test_a.py': '' };
const GO = { 'go.mod': 'module a\n' };
const workflow = (command) => ({ '.github/workflows/ci.yml': `jobs:\n  a:\n    steps:\n      - run: ${command}\n` });

test.each([
  [
    "tox's variables and arguments",
    {
      'tox.ini':
        '[testenv]\nsetenv =\n    APP_ENV = a b\n    DATA={toxinidir}/data\ncommands = pytest -q -m "not slow" --cov app {posargs:tests}\n',
    },
    ['APP_ENV="a b" DATA="$PWD/data" python3 -m pytest -m "not slow" tests'],
  ],
  [
    'the same with CRLF and a continued line',
    { 'tox.ini': '[testenv]\r\nset_env =\r\n  A = 1\r\ncommands =\r\n  pytest \\\r\n    tests\r\n' },
    ['A=1 python3 -m pytest tests'],
  ],
  [
    "the lines of tox's newest environment",
    {
      'tox.ini':
        '[tox]\nenvlist = py{39,312}-django{42,52}, lint\n[testenv]\ncommands =\n  lint: flake8\n  django42: pytest old\n  !lint-django52: {envpython} -W error -m pytest new\n',
    },
    ['python3 -W error -m pytest new'],
  ],
  [
    'tox in TOML',
    {
      'pyproject.toml':
        '[tool.tox.env_run_base]\nset_env = { A = "1" }\ncommands = [["pytest", "-k", "a or b", { replace = "posargs", default = ["tests"], extend = true }]]',
    },
    ['A=1 python3 -m pytest -k "a or b" tests'],
  ],
  [
    'a folder that tox enters, and a step after the runner',
    {
      'tox.ini':
        '[testenv]\nchangedir = tests\ncommands =\n  coverage run -m unittest discover\n  coverage report\n  python -m doctest a.rst\n',
    },
    ['cd tests && python3 -m unittest discover', 'cd tests && python3 -m doctest a.rst'],
  ],
  [
    'tox whole, where a value is unknown',
    { 'tox.ini': '[testenv]\ncommands = pytest {distdir}/a\n' },
    ['python3 -m pytest', 'tox -e py'],
  ],
  [
    'the source in place of the package that tox installs',
    { 'tox.ini': '[testenv]\ncommands = pytest --doctest-modules {env_site_packages_dir}/a {tox_root}/tests' },
    ['python3 -m pytest --doctest-modules a tests'],
  ],
  [
    'unittest, where the pipeline runs that',
    workflow('python -m unittest discover'),
    ['python3 -m unittest discover -s tests'],
  ],
  [
    'paths from the root after tox has entered a folder',
    {
      'tox.ini': '[testenv]\nchangedir = tests\nsetenv = A={toxinidir}/a\ncommands = python -m unittest {toxinidir}/b',
    },
    ['cd tests && A="$PWD/../a" python3 -m unittest ../b'],
  ],
  [
    'no folder that the project lacks',
    { 'tox.ini': '[testenv]\nchangedir = .tox\ncommands = pytest' },
    ['python3 -m pytest'],
  ],
  [
    'a session of nox',
    {
      'noxfile.py':
        '@nox.session(python=["3.12"])\ndef tests(session):\n    """Docs."""\n    args = session.posargs or ["-m", "fast"]\n    session.run(\n        "pytest", *args, env={"A": "1"}\n    )\n',
    },
    ['A=1 python3 -m pytest -m fast'],
  ],
  [
    'nox whole, where it decides as it runs',
    { 'noxfile.py': '@nox.session\ndef tests(s):\n    if s.python:\n        s.run("pytest")\n' },
    ['python3 -m pytest', 'nox -s tests'],
  ],
  [
    "a Makefile's variables and prerequisites",
    {
      Makefile:
        'PY ?= python3\nexport MODE := test\ntest: venv lint data\n\t@$(PY) -m unittest -v $(ONLY)\nlint:\n\tblack .\n\tflake8 app\ndata:\n\t./make-data\nvenv:\n\tpython -m venv venv\n',
    },
    ['MODE=test ./make-data && MODE=test python3 -m unittest', 'MODE=test flake8 app'],
  ],
  [
    'make whole, with a report',
    { Makefile: 'ifdef CI\nARGS = -x\nendif\ntest:\n\tpytest $(ARGS)\n' },
    ['PYTEST_ADDOPTS="--junitxml=$PWD/.fable/out/pytest.xml" make test'],
  ],
  ['a script that a Makefile calls', { Makefile: 'test:\n\t./run-tests.sh\n' }, ['python3 -m pytest', 'make test']],
  ['nothing that needs a container', { Makefile: 'test:\n\tdocker compose run web pytest\n' }, ['python3 -m pytest']],
  [
    "a justfile's variables and parameters",
    { justfile: 'export A := "1"\nfolder := "tests"\n\n# Runs them.\ntest *args:\n    pytest {{ folder }} {{args}}\n' },
    ['A=1 python3 -m pytest tests'],
  ],
  [
    'the doctests that only a pipeline runs',
    {
      'tox.ini': '[testenv]\ncommands = py.test\n',
      'app/a.py': '',
      ...workflow('|\n          coverage run -m pytest --doctest-modules app/\n          pytest tests'),
    },
    ['python3 -m pytest --doctest-modules app/ tests'],
  ],
  [
    'unittest, where a test file adds tests',
    { 'tests/test_a.py': 'def load_tests(a, b, c): pass' },
    ['python3 -m unittest discover -s tests'],
  ],
  [
    "Django's check for missing migrations",
    {
      'manage.py': 'import django',
      'a/migrations/0001_initial.py': '',
      Makefile: 'test:\n\t./manage.py test --settings=a.test -v 3\n',
    },
    [
      'python3 ./manage.py test --settings=a.test --noinput',
      'python3 manage.py makemigrations --check --dry-run --settings=a.test',
    ],
  ],
  [
    'one check, though its tests list what they need',
    { 'tests/requirements.txt': '', 'pyproject.toml': '' },
    ['.venv/bin/python -m pytest'],
  ],
  [
    'one check, though package.json calls pytest too',
    { 'package.json': '{"scripts":{"test":"python3 -m pytest"}}' },
    ['python3 -m pytest'],
  ],
])('Python gets %s', async (_, files, commands) => {
  expect(await commandsIn({ ...PYTHON, ...files })).toEqual(commands);
});

test.each([
  [
    {
      ...GO,
      Makefile:
        'test:\n\tgo clean -testcache && $(MAKE) a && $(MAKE) b\na:\n\tgo test -race -v .\nb:\n\tgo test -race -v ./b\n',
    },
    ['go test -json -count=1 -race . ./b'],
  ],
  [
    {
      ...GO,
      Makefile:
        'test:\n\tgo vet ./...\n\tgo test -tags fts5 -coverprofile c.out ./... | tee log\n\tgo test -tags fts5 -race ./...\n\tnpm test\n',
    },
    ['go test -json -count=1 -race -tags fts5 ./...', 'go vet ./...'],
  ],
  [{ ...GO, ...workflow('go test -race -short ./a') }, ['go test -json -count=1 -race ./...']],
  [{ ...GO, 'web/package.json': '{}' }, ['go test -json -count=1 $(go list -e ./... | grep -v /node_modules/)']],
  [{ ...GO, Makefile: 'test:\n\tgo test $(patsubst %,./%,a)\n' }, ['GOFLAGS="-json -count=1" make test']],
  [{ 'Cargo.toml': '[features]\ntext = []' }, ['cargo test --workspace --all-features --no-fail-fast']],
  [
    {
      'Cargo.toml': '[features]\na = []\nb = []\nc = []\nnightly = []',
      'src/lib.rs': '#[cfg(all(feature = "a", feature = "b"))]\ncompile_error!("one");',
    },
    ['cargo test --workspace --features c --no-fail-fast'],
  ],
  [
    {
      'Cargo.toml': '[features]\na = []\nb = []',
      justfile: 'test:\n  cargo test -q --features a -- --test-threads=1\n',
    },
    ['cargo test --features a --no-fail-fast -- --test-threads=1'],
  ],
  [
    {
      'package.json': '{"scripts":{"test":"make test"}}',
      Makefile: 'test:\n\t@NODE_ENV=test ./node_modules/.bin/mocha -R dot test/a\n',
    },
    ['NODE_ENV=test npx --no-install mocha test/a --forbid-only --reporter json'],
  ],
  [
    { 'package.json': '{"scripts":{"test":"mocha && c8 mocha"}}' },
    ['npx --no-install mocha --forbid-only --reporter json'],
  ],
  [
    {
      'package.json': JSON.stringify({
        scripts: { test: 'run-p lint:* unit', lint: 'run-p lint:*', 'lint:a': 'eslint', unit: 'ava' },
      }),
    },
    ['npm run lint:a', 'npx --no-install ava --tap'],
  ],
  [{ 'main.c': '', Makefile: 'check: main\n\t./main --self-test\n' }, ['make check']],
  [
    { 'global.json': '{"test":{"runner":"Microsoft.Testing.Platform"}}', 'A.slnx': '', 'T/T.csproj': 'MSTest.Sdk' },
    ['dotnet test --solution A.slnx --report-trx --results-directory .fable/out/trx'],
  ],
])('other toolchains get their own entry: %#', async (files, commands) => {
  expect(await commandsIn(files)).toEqual(commands);
});

const WHOLE = ['PYTEST_ADDOPTS="--junitxml=$PWD/.fable/out/pytest.xml" make test'];
const session = (...lines) => ({ 'noxfile.py': ['@nox.session', 'def tests(s):', ...lines].join('\r\n') });

test.each([
  [
    { Makefile: 'test:\n\tfind $(TMPDIR)/a -delete\n\tpytest $(ARGS)\n' },
    [`find $${'{TMPDIR}'}/a -delete && python3 -m pytest`],
  ],
  [{ Makefile: 'APP_DB = test.db\nPY = python\ntest:\n\t$(PY) -m pytest\n' }, ['APP_DB=test.db python3 -m pytest']],
  [{ Makefile: 'A = 1\nexport A # never another\ntest:\n\tpytest\n' }, ['A=1 python3 -m pytest']],
  [
    { Makefile: 'include a.mk\nMORE = b\ntest: $(MORE)\n\tpytest a\n', 'a.mk': 'export A = 1\nb:\n\tpytest b\n' },
    ['A=1 python3 -m pytest b', 'A=1 python3 -m pytest a'],
  ],
  [{ Makefile: 'test: setup-env\n\tpytest\nsetup-env:\n\tcp a .env\n' }, ['cp a .env && python3 -m pytest']],
  [
    { Makefile: 'test:\n\tdotenv -f .env.test run coverage run -m pytest\n' },
    ['dotenv -f .env.test run python3 -m pytest'],
  ],
  [{ Makefile: 'test:\n\tuv run --env-file .env.test pytest\n' }, WHOLE],
  [{ Makefile: '-include .env\ntest:\n\tpytest\n' }, WHOLE],
  [{ Makefile: 'test: test-a\n\tpytest\ntest-%:\n\t./run $*\n' }, WHOLE],
  [{ Makefile: 'test:\n\tcd /var/a && find . -delete\n\tpytest\n' }, WHOLE],
  [{ justfile: 'test $DB="a":\n  pytest\n' }, [WHOLE[0].replace('make', 'just')]],
  [{ justfile: 'set dotenv-load\ntest:\n  pytest\n' }, [WHOLE[0].replace('make', 'just')]],
  [{ justfile: "[working-directory: 'a']\ntest:\n  pytest\n" }, [WHOLE[0].replace('make', 'just')]],
  [{ justfile: '[unix]\ntest:\n  pytest a\n[windows]\ntest:\n  pytest b\n' }, ['python3 -m pytest a']],
  [
    session('    s.run("pytest", "a", env={"A": "1"})', '# More.', '    s.run("pytest", "b")'),
    ['A=1 python3 -m pytest a', 'python3 -m pytest b'],
  ],
  [session('    s.env["A"] = "1"', '    more(s)', '    s.run("pytest")'), ['A=1 python3 -m pytest', 'nox -s tests']],
  [session('    args = []', '    args += ["a"]', '    s.run("pytest", *args)'), ['python3 -m pytest', 'nox -s tests']],
  [
    { 'tox.ini': '[testenv]  ; all\ncommands = pytest \\\n  # b\n  a\ncommands_post = pytest c\n' },
    ['python3 -m pytest a', 'python3 -m pytest c'],
  ],
  [
    { 'tox.ini': '[tox]\nenvlist = py{310,311}-{a,b}\n[testenv]\ncommands =\n  a: pytest a\n  b: pytest b\n' },
    ['python3 -m pytest a', 'python3 -m pytest b'],
  ],
  [{ 'tox.ini': '[testenv]\nsetenv = A={env:B:c}\ncommands = pytest' }, [`A="$${'{B:-c}'}" python3 -m pytest`]],
])('nothing of an entry is dropped in silence: %j', async (files, commands) => {
  expect(await commandsIn({ ...PYTHON, ...files })).toEqual(commands);
});

test('a Makefile whose variables refer to each other for ever is called whole', async () => {
  const files = { ...GO, Makefile: 'A = $(B) $(B)\nB = $(A) $(A)\ntest:\n\tgo test $(A)\n' };
  expect(await commandsIn(files)).toEqual(['GOFLAGS="-json -count=1" make test']);
});

test.each([
  ['Django==2.2.28', false],
  ['django>=2.2,<3.1', false],
  ['Django==3.2', true],
  ['Django>=2.2,<3.2', true],
  ['django-extensions==2.2', true],
])('with %s, Django is asked to buffer what tests print: %s', async (line, buffers) => {
  const { checks } = await detect(projectOf({ ...PYTHON, 'manage.py': 'import django', 'requirements.txt': line }));
  expect(checks[0].command.includes('--buffer')).toBe(buffers);
});

const VENV = 'python3 -m venv --system-site-packages .venv && .venv/bin/pip install';

test.each([
  [
    { 'requirements.txt': 'a', 'requirements-dev.txt': 'b', 'requirements-docs.txt': 'c' },
    true,
    `${VENV} pytest -r requirements.txt -r requirements-dev.txt`,
  ],
  [
    { 'requirements/base.txt': 'a', 'requirements/test.txt': 'b', 'requirements/local.txt': 'c' },
    true,
    `${VENV} pytest -r requirements/base.txt -r requirements/test.txt`,
  ],
  [{ 'pyproject.toml': '[project]\ndependencies = ["a"]' }, true, undefined],
  [{ 'pyproject.toml': '[project]\ndependencies = ["a"]' }, false, `${VENV} pytest -e .`],
  [
    { 'setup.py': '', 'tox.ini': '[testenv]\ndeps = uv\ncommands = uv pip install -q -e .[dev]\n  pytest' },
    false,
    `${VENV} pytest -e ".[dev]"`,
  ],
  [{ 'pyproject.toml': '[dependency-groups]\ndev = ["respx", "sphinx", "ruff"]' }, false, `${VENV} pytest respx`],
  [{ 'requirements/testing.txt': 'ruff', 'tox.ini': '[testenv]\ncommands = python -m unittest' }, true, undefined],
  [
    {
      'setup.py': '',
      'tox.ini': '[testenv]\nextras = t\ndeps =\n  pytest>=8\n  -r{toxinidir}/r.txt\ncommands = pytest',
    },
    true,
    `${VENV} "pytest>=8" -r r.txt -e ".[t]"`,
  ],
])('setup installs what Python needs: %#', async (files, machineHasAll, setup) => {
  expect((await detect(projectOf({ ...PYTHON, ...files }, machineHasAll))).setup).toBe(setup);
});

test("the tests find a package's programs, and its version file is kept with what setup installs", async () => {
  const pyproject = '[project]\n[project.scripts]\na = "a:main"\n[tool.setuptools_scm]\nwrite_to = "a/_version.py"';
  const { checks, keep } = await detect(projectOf({ ...PYTHON, 'pyproject.toml': pyproject }));
  expect([short(checks[0].command), keep]).toEqual([
    'PATH="$PWD/.venv/bin:$PATH" .venv/bin/python -m pytest',
    ['**/a/_version.py'],
  ]);
});

const json = JSON.stringify;
const workspace = (root, core = { main: 'dist/index.js' }, more = {}) => ({
  'package.json': json({
    workspaces: ['packages/*'],
    scripts: { test: 'npm test --workspaces --if-present', ...root },
  }),
  'packages/core/package.json': json({ name: 'core', scripts: { build: 'tsc' }, ...core }),
  'packages/core/src/index.js': '',
  'packages/ui/package.json': json({ name: 'ui', dependencies: { core: '1' }, scripts: { test: 'node --test' } }),
  ...more,
});

test.each([
  [workspace({ build: 'x' }), { build: 'npm run build', 'packages-ui-unit': ['build'] }],
  [workspace({}), { build: 'npm run build --workspaces --if-present', 'packages-ui-unit': ['build'] }],
  [workspace({ build: 'x' }, { main: 'src/index.js' }), { build: 'npm run build', 'packages-ui-unit': undefined }],
  [
    workspace({ build: 'x' }, undefined, { 'packages/ui/vitest.config.js': 'alias' }),
    { build: 'npm run build', 'packages-ui-unit': undefined },
  ],
  [
    { 'package.json': json({ scripts: { build: 'tsc', pretest: 'npm run build', test: 'node --test' } }) },
    { build: 'npm run build', unit: ['build'] },
  ],
  [
    {
      'package.json': json({ scripts: { build: 'tsc', test: 'node --test' } }),
      'test/a.js': 'require("../dist/a.js")',
    },
    { build: 'npm run build', unit: ['build'] },
  ],
])('a check needs the build only where it uses that: %#', async (files, expected) => {
  const { checks } = await detect(projectOf(files));
  expect(
    Object.fromEntries(checks.map(({ name, type, command, needs }) => [name, type === 'build' ? command : needs])),
  ).toEqual(expected);
  expect(checks.filter(({ command }) => command.includes('run build'))).toHaveLength(1);
});

test('a compose file or the URL of a database gives a service to fill in', () => {
  const compose =
    'services:\n  web:\n    build: .\n  store:  # main\n    environment:\n      A: b\n    image: postgres:17\n';
  const service = JSON.parse(`{${serviceToFillIn(projectOf({ 'compose.yaml': compose })).text}}`).services.db;
  expect(service).toMatchObject({
    start: expect.stringMatching(/ up -d --wait store$/),
    ready: 'pg_isready -h localhost',
  });
  const ofUrl = serviceToFillIn(projectOf({ '.env.example': 'DATABASE_URL=mysql://a:secret@b/c' }));
  expect([ofUrl.source, ofUrl.text.includes('mysqladmin'), ofUrl.text.includes('secret')]).toEqual([
    '.env.example',
    true,
    false,
  ]);
  expect(serviceToFillIn(projectOf({ '.env.example': 'DATABASE_URL=sqlite:///a.db' }))).toBeUndefined();
});
