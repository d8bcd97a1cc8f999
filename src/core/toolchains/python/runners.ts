import { program } from '../common/command.js';
import { fileArguments, hasOption, plainNames } from '../common/filters.js';
import type { Project } from '../project.js';
import type { Runner, Selection } from '../toolchain.js';

export const PYTEST_FILES = [
  'pytest.toml',
  '.pytest.toml',
  'pytest.ini',
  '.pytest.ini',
  'pyproject.toml',
  'setup.cfg',
  'tox.ini',
];

export const pytestSettings = ({ read }: Project): string => PYTEST_FILES.map(read).join('\n');

/** The paths that a setting of pytest lists. */
export function listedPaths(project: Project, key: string): string[] {
  const pattern = new RegExp(String.raw`^\s*${key}\s*=\s*(\[[^\]]*|.*(?:\n[ \t]+\S.*)*)`, 'm');
  return (pattern.exec(pytestSettings(project))?.[1] ?? '').replace(/#.*/g, '').match(/[\w.*/-]+/g) ?? [];
}

/** A parameter is left out, because pytest runs nothing if one of the ids that it is given is unknown. So is a doctest's module. */
const functionNames = ({ tests }: Selection): string[] | undefined =>
  plainNames(tests.map(({ name }) => name.replace(/\[.*/s, '').replace(/.*\./, '')));

export const pytest: Runner = {
  name: 'pytest',
  call: program(String.raw`py\.?test`),
  stopsEarly: ['-x'],
  resident: { call: /py\.?test$/, hasWorkers: true },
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

export const django: Runner = {
  name: 'django',
  call: program(String.raw`(?:manage\.py|django-admin|django) test`),
  select: byName,
  takesNoFiles: true,
  stopsEarly: ['--failfast'],
};

export const unittest: Runner = {
  name: 'unittest',
  call: program('-m unittest'),
  select: byName,
  onlySearches: (args) => args[0] === 'discover',
  stopsEarly: ['--failfast'],
};

export const RUNNERS = [pytest, django, unittest];
