import { hasFile } from '../project.js';
import { within } from '../subfolders.js';
import type { Toolchain } from '../toolchain.js';
import { detectPython, TEST_FILE } from './detect.js';
import { testParts } from './doctests.js';
import { language } from './language.js';
import { packages, VERSIONS } from './packages.js';
import { listedPaths, pytestSettings, RUNNERS } from './runners.js';

export const python: Toolchain = {
  name: 'python',
  languages: [language],
  projectFile: /^(?:pyproject\.toml|setup\.py|requirements\.txt|manage\.py|pytest\.(?:ini|toml))$/,
  packageFile: /^(?:pyproject\.toml|__init__\.py)$/,
  runnerFinds: (path) => TEST_FILE.test(path),
  detect: detectPython,
  isSeparate(outer, folder) {
    const inner = within(outer, folder);
    const searched = listedPaths(outer, 'testpaths');
    const isSearched = searched.some(
      (path) => `${folder}/`.startsWith(path.replace(/\*.*/, '')) || path.startsWith(`${folder}/`),
    );
    const hasOwnSetUp =
      /\[(?:tool[.:])?pytest/.test(pytestSettings(inner)) ||
      hasFile(inner, /^(?:(?:uv|poetry)\.lock|manage\.py|requirements\.txt)$/);
    // A folder of tests may list what those need, and is no project for that.
    return !/^tests?$/.test(folder) && !isSearched && hasFile(inner, TEST_FILE) && (hasOwnSetUp || searched.length > 0);
  },
  runners: RUNNERS,
  launchers: [{ call: /poetry run|uv run --no-sync/, programs: '.venv/bin' }],
  readsItsSources: true,
  settings: [
    {
      name: 'pytest',
      command: /\b(?:pytest|tox|nox)\b/,
      files: /^(?:\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|conftest\.py)$/,
      keys: 'addopts|testpaths|python_(?:files|classes|functions)|norecursedirs|collect_ignore(?:_glob)?|commands',
      freeForm: [
        /^conftest\.py$/,
        /^def pytest_(?:collection\w*|ignore_collect|runtest_\w+|pyfunc_call|sessionfinish)\(.*(?:\r?\n(?:[ \t].*)?$)*/gm,
      ],
    },
  ],
  packages,
  testParts,
  versions: VERSIONS,
};
