import { OUT_DIR } from '../model/paths.js';
import type { Found, Project } from './project.js';

const REPORT = `${OUT_DIR}/pytest.xml`;

const FOR_TESTS = /^(?:tests?|testing|dev)$/;

/** pip's arguments for the project and what its tests need. The install is editable, so that no copy is tested. */
async function ownPackage({ files, read }: Project): Promise<string[]> {
  const { parse } = await import('smol-toml');
  let root: { project?: { 'optional-dependencies'?: object }; 'dependency-groups'?: object } = {};
  try {
    root = parse(read('pyproject.toml'));
  } catch {
    // pip will say what is wrong with it.
  }
  if (!root.project && !files.has('setup.py')) return [];
  const extras = Object.keys(root.project?.['optional-dependencies'] ?? {}).filter((name) => FOR_TESTS.test(name));
  const grouped = Object.entries(root['dependency-groups'] ?? {})
    .flatMap(([name, list]) => (FOR_TESTS.test(name) ? list : []))
    .filter((item) => typeof item === 'string' && /^\w[\w.,<>=!~[\] -]*$/.test(item));
  return [...grouped.map((item) => `"${item}"`), extras.length > 0 ? `-e ".[${extras.join(',')}]"` : '-e .'];
}

async function launcherOf(project: Project): Promise<{ setup?: string; pytest: string }> {
  const { files, hasFolder, works } = project;
  if (files.has('uv.lock')) return { setup: 'uv sync --frozen', pytest: 'uv run --frozen python -m pytest' };
  if (files.has('poetry.lock')) return { setup: 'poetry install', pytest: 'poetry run python -m pytest' };
  const requirements = [...files].filter((file) => /^requirements[\w.-]*\.txt$/.test(file));
  // The checkout's own environment is not in the workspace, so the workspace needs one too.
  if (hasFolder('.venv') || hasFolder('venv')) {
    const wanted = requirements.length > 0 ? requirements.map((file) => `-r ${file}`) : await ownPackage(project);
    const install = ['.venv/bin/pip install pytest', ...wanted].join(' ');
    return { setup: `python3 -m venv .venv && ${install}`, pytest: '.venv/bin/python -m pytest' };
  }
  for (const python of ['python3', 'python'])
    if (await works([python, '-I', '-c', 'import pytest'])) return { pytest: `${python} -m pytest` };
  return { pytest: 'pytest' };
}

export async function detectPython(project: Project): Promise<Found> {
  const files = [...project.files];
  const settings = ['pytest.ini', 'pyproject.toml', 'setup.cfg', 'tox.ini'].map(project.read).join('\n');
  const isMentioned = /\bpytest\b/.test(
    settings +
      files
        .filter((file) => /^requirements.*\.txt$/.test(file))
        .map(project.read)
        .join('\n'),
  );
  const hasTests = files.some((file) => /^(?:[^/]+\/){0,2}(?:conftest|test_[^/]*|[^/]*_test)\.py$/.test(file));
  if (!isMentioned && !hasTests) return { checks: [], notes: [] };

  const { setup, pytest } = await launcherOf(project);
  // Without this a package that is not installed would not be found.
  const paths = [
    ...(files.some((file) => /^src\/.*\.py$/.test(file)) ? ['src'] : []),
    ...(pytest === 'pytest' ? ['.'] : []),
  ];
  // The option replaces the project's own setting, so it repeats that.
  const setting = /^\s*pythonpath\s*=\s*(\[[^\]]*|.*(?:\n[ \t]+\S.*)*)/m.exec(settings)?.[1] ?? '';
  const own: string[] = setting.replace(/#.*/g, '').match(/[\w./-]+/g) ?? [];
  const added = paths.filter((path) => !own.some((each) => each.replace(/^\.\/|\/$/g, '') === path));
  const pythonPath = added.length > 0 ? ` -o "pythonpath=${[...own, ...added].join(' ')}"` : '';
  const command = `${pytest}${pythonPath} --continue-on-collection-errors --junitxml=${REPORT}`;
  return {
    setup,
    checks: [{ name: 'pytest', type: 'test', command, reports: [REPORT], what: 'pytest, read as JUnit' }],
    notes: setup
      ? []
      : [
          'pytest will use the Python packages of this machine. To install them for each run, add a "setup" command (git fable help verify).',
        ],
  };
}
