import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PLAN, planText, Sandbox, scratchFolder, statesOf } from '../support/sandbox.js';
import { verify } from '../support/suites.js';
import { lacks } from '../support/tools.js';

const SETUPTOOLS = '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n';
const PROJECT = '[project]\nname = "greet"\nversion = "1"\n[project.scripts]\ngreet = "greet.cli:main"\n';
const PYTEST = 'python -m pytest -q --junitxml=.fable/out/r.xml';
const PIP = 'pip install -q --no-index --no-build-isolation --no-deps';
const cli = (word) => `def main():\n    print("${word}")\n\nif __name__ == "__main__":\n    main()\n`;
const childTest = (call) =>
  `import os, subprocess, sys\n\ndef test_ac_1():\n    assert subprocess.check_output(${call}, text=True) == "hello\\n"\n`;
const IN_PROCESS =
  'from greet.cli import main\n\ndef test_ac_1(capsys):\n    main()\n    assert capsys.readouterr().out == "hello\\n"\n';

/** A fix on a branch, and an environment outside the checkout that has the project installed from it. */
function project({
  folder = 'src/greet',
  test = IN_PROCESS,
  install = `${PIP} -e .`,
  setup,
  command = PYTEST,
  files = {},
} = {}) {
  const outside = scratchFolder('env');
  const checks = { pytest: { type: 'test', command: command.replace('$ENV', outside), reports: ['.fable/out/r.xml'] } };
  const box = Sandbox.adopted({
    name: 'my project',
    config: { setup, checks },
    files: {
      'pyproject.toml': PROJECT + SETUPTOOLS,
      '.gitignore': '*.egg-info\n__pycache__\nbuild/\nlib/\n.venv\n',
      [`${folder}/__init__.py`]: '',
      [`${folder}/cli.py`]: cli('helo'),
      ...files,
    },
  });
  box.must('python3', ['-m', 'venv', '--without-pip', '--system-site-packages', outside]);
  box.env = {
    PATH: `${outside}/bin:${process.env.PATH}`,
    VIRTUAL_ENV: outside,
    PYTHONDONTWRITEBYTECODE: '1',
    UV_OFFLINE: '1',
  };
  box.git('switch', '-qc', 'work');
  box
    .write({ [`${folder}/cli.py`]: cli('hello'), 'tests/test_cli.py': test, [PLAN]: planText('AC-1: It greets.') })
    .commit();
  const packages = box.must('python', ['-c', 'import site; print(site.getsitepackages()[0])']).stdout.trim();
  if (typeof install === 'function') install(box, packages);
  else box.must('sh', ['-c', `python -m ${install}`]);
  const contents = () =>
    readdirSync(outside, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => `${name} ${readFileSync(join(parentPath, name), 'latin1')}`);
  return { box, folder, contents };
}

/** The fix is red before and green after, and a broken commit fails though the checkout has fixed it. */
function expectTheCopyIsTested({ box, folder, contents }) {
  const before = contents();
  expect(statesOf(verify(box))).toEqual(['verified']);
  box
    .write({ [`${folder}/cli.py`]: cli('broken') })
    .commit()
    .write({ [`${folder}/cli.py`]: cli('hello') });
  expect(statesOf(verify(box, '--commit', 'HEAD'))).toEqual(['failed']);
  expect(contents()).toEqual(before);
}

describe.skipIf(lacks('python3 -c "import pytest, pip, setuptools.command.bdist_wheel"'))('an editable install', () => {
  test.each([
    ['a child process', { test: childTest('[sys.executable, "-m", "greet.cli"]') }],
    ['its console script, in a flat layout', { folder: 'greet', test: childTest('["greet"]') }],
    [
      'an isolated child with an empty environment',
      { test: childTest('[sys.executable, "-I", "-m", "greet.cli"], env={}') },
    ],
    ['a folder of links', { install: `${PIP} --config-settings editable_mode=strict -e .` }],
    [
      'a link in site-packages',
      { install: (box, packages) => symlinkSync(box.path('src/greet'), join(packages, 'greet')) },
    ],
    [
      'an interpreter that the check names, with a PYTHONPATH of its own',
      {
        command: `PYTHONPATH=tests $ENV/bin/${PYTEST}`,
        test: childTest('[sys.executable, "-m", "greet.cli"], env={}'),
      },
    ],
    ['a setup that installs the project again', { setup: `python -m ${PIP} -e .`, test: childTest('["greet"]') }],
  ])('is redirected: %s', (_, options) => {
    expectTheCopyIsTested(project(options));
  });

  test('does not supply a module that the commit lacks', () => {
    const { box } = project({ folder: 'greet' });
    box
      .write({
        'greet/lib/__init__.py': cli('hello'),
        'greet/cli.py': 'def main():\n    from greet.lib import main\n    main()\n',
      })
      .commit();
    expect(box.run('sh', ['-c', PYTEST]).code).toBe(0);
    expect(statesOf(verify(box))).toEqual(['failed']);
  });

  test.each([
    ['an installed copy', { install: `${PIP} .` }, /loaded .*site-packages.greet.*an installed copy of this project/],
    [
      'a child that ignores the redirection',
      { command: `$ENV/bin/${PYTEST}`, test: childTest('[sys.executable, "-I", "-m", "greet.cli"]') },
      /started .*python -I, which would import your checkout/,
    ],
  ])('%s proves nothing, and says why', (_, options, message) => {
    const verdict = verify(project(options).box);
    expect(statesOf(verdict)).toEqual(['missing']);
    expect(verdict.reasons.map(({ message }) => message).join()).toMatch(message);
  });

  test("the user's own sitecustomize still runs", () => {
    const test =
      'import builtins\nfrom greet.cli import main\n\ndef test_ac_1(capsys):\n    main()\n    assert capsys.readouterr().out == builtins.WORD\n';
    const { box } = project({ test });
    box.env.PYTHONPATH = new Sandbox().write({
      'sitecustomize.py': 'import builtins\nbuiltins.WORD = "hello\\n"\n',
    }).dir;
    expect(statesOf(verify(box))).toEqual(['verified']);
  });

  test.skipIf(lacks('uv --version'))('uv installs into neither the active nor the configured environment', () => {
    const made = project({
      setup: 'uv pip install -q --no-build-isolation --no-deps -e . && test -z "$UV_PROJECT_ENVIRONMENT"',
    });
    made.box.env.UV_PROJECT_ENVIRONMENT = made.box.env.VIRTUAL_ENV;
    expectTheCopyIsTested(made);
  });

  test.skipIf(lacks('poetry --version'))('Poetry leaves the active environment as it was', () => {
    const poetry =
      '[tool.poetry]\nname = "greet"\nversion = "1"\ndescription = ""\nauthors = []\n[tool.poetry.dependencies]\npython = "*"\n';
    const made = project({
      files: {
        'pyproject.toml': poetry,
        'poetry.toml': '[virtualenvs.options]\nsystem-site-packages = true\nno-pip = true\n',
      },
      install: (box) => box.must('poetry', ['install', '-q']) && box.commit(),
      setup: 'poetry install -q',
      command: `poetry run ${PYTEST}`,
    });
    expectTheCopyIsTested(made);
  });
});

describe.skipIf(lacks('python3 -c "import pytest, pip, setuptools.command.bdist_wheel"'))(
  'a Python that is not watched',
  () => {
    const script = { 'test.sh': `. "$1/bin/activate"\nexport PYTHONPATH=.\nexec ${PYTEST}\n` };
    test.each([
      ['a script activates it, and sets PYTHONPATH', { command: 'sh test.sh $ENV', files: script }],
      ['the check starts it with -I', { command: `$ENV/bin/${PYTEST.replace('-m', '-W error -I -m')}` }],
      [
        'a test starts it with -I after another option',
        { command: `$ENV/bin/${PYTEST}`, test: childTest('[sys.executable, "-W", "error", "-I", "-m", "greet.cli"]') },
      ],
    ])('proves nothing: %s', (_, options) => {
      const { allowed, checks, issues } = verify(project(options).box);
      expect([allowed, checks[0].state]).toEqual([false, 'missing']);
      expect(issues.join()).toContain('your checkout');
    });
  },
);
