import { OUT_DIR } from '../../model/paths.js';
import { at, entriesAt, parseToml } from '../common/tables.js';
import { type Found, hasFile, NOTHING, oneSuite, type Project } from '../project.js';
import { NOT_OURS } from '../subfolders.js';

const REPORT = `${OUT_DIR}/pytest.xml`;

export const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests)\.py$/;
const FOR_TESTS = /^(?:tests?|testing|dev)$/;

export const pytestSettings = ({ read }: Project): string =>
  ['pytest.ini', 'pyproject.toml', 'setup.cfg', 'tox.ini'].map(read).join('\n');

/** The paths that a setting of pytest lists. */
export function listedPaths(project: Project, key: string): string[] {
  const pattern = new RegExp(String.raw`^\s*${key}\s*=\s*(\[[^\]]*|.*(?:\n[ \t]+\S.*)*)`, 'm');
  return (pattern.exec(pytestSettings(project))?.[1] ?? '').replace(/#.*/g, '').match(/[\w.*/-]+/g) ?? [];
}

/** The names of the extras or groups that the tests need: those that are named for them, or that bring pytest. */
function forTests(root: unknown, table: string): string[] {
  return entriesAt(root, table)
    .filter(([name, list]) => /^[\w-]+$/.test(name) && (FOR_TESTS.test(name) || /"pytest\b/.test(JSON.stringify(list))))
    .map(([name]) => name);
}

/** pip's arguments for the project and what its tests need. The install is editable, so that no copy is tested. */
function ownPackage({ files }: Project, root: unknown): string[] {
  if (!at(root, 'project') && !files.has('setup.py')) return [];
  const extras = forTests(root, 'project/optional-dependencies');
  const grouped = forTests(root, 'dependency-groups')
    .flatMap((name) => at(root, `dependency-groups/${name}`))
    .filter((item) => typeof item === 'string' && /^\w[\w.,<>=!~[\] -]*$/.test(item));
  return [...grouped.map((item) => `"${item}"`), extras.length > 0 ? `-e ".[${extras.join(',')}]"` : '-e .'];
}

/** How Python is started. `python` is undefined if none of this machine has the module. */
async function launcherOf(project: Project, module: string): Promise<{ setup?: string; python: string | undefined }> {
  const { files, hasFolder, works } = project;
  // The installer will say what is wrong with a file that does not parse.
  const root = await parseToml(project.read('pyproject.toml')).catch(() => ({}));
  const flags = (flag: string, table: string): string =>
    forTests(root, table)
      .map((name) => ` ${flag} ${name}`)
      .join('');
  if (files.has('uv.lock')) {
    const members = at(root, 'tool/uv/workspace') ? ' --all-packages' : '';
    const groups = flags('--group', 'dependency-groups').replace(/ --group dev(?= |$)/, '');
    const wanted = `--frozen${members}${flags('--extra', 'project/optional-dependencies')}${groups}`;
    return { setup: `uv sync ${wanted}`, python: `uv run ${wanted} python` };
  }
  if (files.has('poetry.lock')) {
    const optional = forTests(root, 'tool/poetry/group').filter((name) =>
      at(root, `tool/poetry/group/${name}/optional`),
    );
    const wanted =
      flags('--extras', 'project/optional-dependencies') + optional.map((name) => ` --with ${name}`).join('');
    return { setup: `poetry install${wanted}`, python: 'poetry run python' };
  }
  const requirements = [...files].filter((file) => /^requirements[\w.-]*\.txt$/.test(file));
  // The checkout's own environment is not in the workspace, so the workspace needs one too.
  if (hasFolder('.venv') || hasFolder('venv')) {
    const wanted = requirements.length > 0 ? requirements.map((file) => `-r ${file}`) : ownPackage(project, root);
    return {
      setup: `python3 -m venv .venv && .venv/bin/pip install ${[module, ...wanted].join(' ')}`,
      python: '.venv/bin/python',
    };
  }
  for (const python of ['python3', 'python'])
    if (await works([python, '-I', '-c', `import ${module}`])) return { python };
  return { python: undefined };
}

const OWN_PACKAGES_NOTE =
  'The tests will use the Python packages of this machine. To install them for each run, add a "setup" command (git fable help verify).';

/** Both print their results on standard error, and only the verbose form names each test. */
async function withUnittest(project: Project): Promise<Found> {
  const isDjango = project.files.has('manage.py');
  const { setup, python = 'python3' } = isDjango ? await launcherOf(project, 'django') : { setup: undefined };
  const folder = ['tests', 'test'].find(
    (name) => hasFile(project, new RegExp(`^${name}/test[^/]*\\.py$`)) && !project.files.has(`${name}/__init__.py`),
  );
  const found = isDjango
    ? oneSuite(
        'django',
        `${python} manage.py test --noinput --buffer -v 2 2>&1`,
        "Django's runner, read from its output",
      )
    : oneSuite(
        'unittest',
        `${python} -m unittest discover${folder ? ` -s ${folder}` : ''} --buffer -v 2>&1`,
        'unittest, read from its output',
      );
  return { ...found, setup, notes: setup ? [] : [OWN_PACKAGES_NOTE] };
}

export async function detectPython(project: Project): Promise<Found> {
  const files = [...project.files];
  const requirements = files.filter((file) => /^requirements.*\.txt$/.test(file)).map(project.read);
  const isMentioned =
    /\bpytest\b/.test([pytestSettings(project), ...requirements].join('\n')) ||
    hasFile(project, /(?:^|\/)conftest\.py$/);
  const tests = files.filter((file) => TEST_FILE.test(file) && !NOT_OURS.test(file));
  if (tests.length === 0 && !/\bpytest\b/.test([pytestSettings(project), ...requirements].join('\n'))) return NOTHING;
  if (!isMentioned && /django/i.test(project.read('manage.py'))) return withUnittest(project);

  const { setup, python } = await launcherOf(project, 'pytest');
  const usesUnittest = tests.slice(0, 200).every((file) => /\bunittest\b/.test(project.read(file)));
  if (!isMentioned && !python && usesUnittest) return withUnittest(project);
  const pytest = python ? `${python} -m pytest` : 'pytest';
  // Without this a package that is not installed would not be found.
  const paths = [
    ...(files.some((file) => /^src\/.*\.py$/.test(file)) ? ['src'] : []),
    ...(pytest === 'pytest' ? ['.'] : []),
  ];
  // The option replaces the project's own setting, so it repeats that.
  const own = listedPaths(project, 'pythonpath');
  const added = paths.filter((path) => !own.some((each) => each.replace(/^\.\/|\/$/g, '') === path));
  const pythonPath = added.length > 0 ? ` -o "pythonpath=${[...own, ...added].join(' ')}"` : '';
  const command = `${pytest}${pythonPath} --continue-on-collection-errors --junitxml=${REPORT}`;
  return {
    ...oneSuite('pytest', command, 'pytest, read as JUnit', REPORT),
    setup,
    notes: setup ? [] : [OWN_PACKAGES_NOTE],
  };
}
