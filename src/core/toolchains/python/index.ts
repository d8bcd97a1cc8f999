import { program } from '../common/command.js';
import { fileArguments, hasOption, plainNames } from '../common/filters.js';
import { hasFile } from '../project.js';
import { within } from '../subfolders.js';
import type { Runner, Selection, Toolchain } from '../toolchain.js';
import { detectPython, listedPaths, pytestSettings, TEST_FILE } from './detect.js';
import { language } from './language.js';
import { packages } from './packages.js';

/** A parameter is left out, because pytest runs nothing if one of the ids that it is given is unknown. */
const functionNames = ({ tests }: Selection): string[] | undefined =>
  plainNames(tests.map(({ name }) => name.replace(/\[.*/s, '')));

const pytest: Runner = {
  name: 'pytest',
  call: program(String.raw`py\.?test`),
  select(selection) {
    const [files, names] = [fileArguments(selection.tests), functionNames(selection)];
    const filter = names && !hasOption(selection.args, '-k') ? ['-k', `"${names.join(' or ')}"`] : [];
    return [...(files ? [...files, ...selection.options] : selection.args), ...filter];
  },
  searches(project) {
    const paths = listedPaths(project, 'testpaths');
    return paths.length > 0 ? paths.flatMap((path) => [path, `${path}/`]) : undefined;
  },
};

function byName(selection: Selection): string[] | undefined {
  const names = hasOption(selection.args, '-k') ? undefined : functionNames(selection);
  return names && [...selection.args, ...names.flatMap((name) => ['-k', `"*.${name}"`])];
}

export const python: Toolchain = {
  name: 'python',
  languages: [language],
  projectFile: /^(?:pyproject\.toml|setup\.py|requirements\.txt|manage\.py|pytest\.ini)$/,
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
    return !isSearched && hasFile(inner, TEST_FILE) && (hasOwnSetUp || searched.length > 0);
  },
  runners: [
    pytest,
    {
      name: 'django',
      call: program(String.raw`(?:manage\.py|django-admin|django) test`),
      select: byName,
      takesNoFiles: true,
    },
    { name: 'unittest', call: program('-m unittest'), select: byName },
  ],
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
};
