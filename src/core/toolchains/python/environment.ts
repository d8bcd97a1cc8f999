// How a Python project's packages are installed, and how its commands are started among them.

import { unique } from '../../util/collections.js';
import { unquoted } from '../common/shell.js';
import { at, entriesAt, parseToml, valuesAt } from '../common/tables.js';
import type { Entry } from '../entries/entry.js';
import { hasFile, type Project } from '../project.js';
import { UNMET_REQUIREMENTS } from './installed.js';
import { packages } from './packages.js';

const FOR_TESTS = /^(?:tests?|testing|dev)$/;

export interface Environment {
  setup?: string;
  /** The file that the install writes the package's version to. It does not make `setup` run again. */
  versionFile?: string | undefined;
  /** Undefined if no Python of this machine has the runner. `up` is the way back from the folder that it runs in. */
  python?(up: string): string;
  /** What goes before any other program. */
  prefix(up: string): string;
}

/** The names of the extras or groups that the tests need: those that are named for them, or that bring pytest. */
function forTests(root: unknown, table: string): string[] {
  return entriesAt(root, table)
    .filter(([name, list]) => /^[\w-]+$/.test(name) && (FOR_TESTS.test(name) || /"pytest\b/.test(JSON.stringify(list))))
    .map(([name]) => name);
}

/** `dev` mostly has the linters too, so it is taken only where nothing else is for the tests. */
const narrowest = (names: string[]): string[] => (names.length > 1 ? names.filter((name) => name !== 'dev') : names);

function lockedEnvironment({ files }: Project, root: unknown): Environment | undefined {
  const flags = (flag: string, table: string): string =>
    forTests(root, table)
      .map((name) => ` ${flag} ${name}`)
      .join('');
  const under = (setup: string, run: string): Environment => ({
    setup,
    python: () => `${run} python`,
    prefix: () => `${run} `,
  });
  if (files.has('uv.lock')) {
    const members = at(root, 'tool/uv/workspace') ? ' --all-packages' : '';
    const groups = flags('--group', 'dependency-groups').replace(/ --group dev(?= |$)/, '');
    const wanted = `--frozen${members}${flags('--extra', 'project/optional-dependencies')}${groups}`;
    return under(`uv sync ${wanted}`, `uv run ${wanted}`);
  }
  if (!files.has('poetry.lock')) return undefined;
  const optional = forTests(root, 'tool/poetry/group').filter((name) => at(root, `tool/poetry/group/${name}/optional`));
  const wanted =
    flags('--extras', 'project/optional-dependencies') + optional.map((name) => ` --with ${name}`).join('');
  return under(`poetry install${wanted}`, 'poetry run');
}

/** The files that list what the program and its tests need, and not those for its docs or its servers. */
function requirementFiles({ files }: Project): string[] {
  const parts = [...files].flatMap((file) => {
    const [, ...names] =
      /^(?:([a-z]+)[_.-])?requirements(?:[_./-]([a-z]+))?\.txt$|^(tests?)\/requirements\.txt$/.exec(file) ?? [];
    return names.length > 0 ? [{ file, part: names.join('') }] : [];
  });
  const having = (pattern: RegExp): string[] => parts.flatMap(({ file, part }) => (pattern.test(part) ? [file] : []));
  const forTesting = having(/^test(?:s|ing)?$/);
  return [
    ...having(/^(?:|base|common|main)$/),
    ...(forTesting.length > 0 ? forTesting : having(/^(?:dev(?:elopment)?|local)$/)),
  ];
}

function groupOf(root: unknown, name: string, depth = 0): string[] {
  return valuesAt(root, `dependency-groups/${name}`).flatMap((item) =>
    typeof item === 'string'
      ? /^\w/.test(item)
        ? [item]
        : []
      : depth < 5
        ? groupOf(root, String(at(item, 'include-group')), depth + 1)
        : [],
  );
}

/** A group for developers has these too, and no test needs them. */
const OTHER_TOOL =
  /^(?:sphinx|mkdocs|doc8|rstcheck|flake8|ruff|black|isort|mypy|pyright|pylint|pre-commit|twine|tox|nox|ipython)/i;

const pipWords = (item: string): string => {
  const [, option = '', value = ''] = /^(-[rce] )?(.*)/s.exec(item) ?? [];
  return option + (/^[\w./-]+$/.test(value) ? value : `"${value.replaceAll('"', "'").replace(/[$`\\]/g, '')}"`);
};

/** What an environment of tox or nox installs with commands, and not with its list. */
function installedBy({ installs, lines }: Partial<Entry> = {}): string[] {
  return (installs ? (lines ?? []) : [])
    .flatMap((line) => /\bpip3? install (.*)/.exec(line)?.[1]?.match(/-[rce] \S+|\S+/g) ?? [])
    .map(unquoted)
    .filter((item) => !/^-(?![rce] )/.test(item));
}

/** A build writes files that the package imports. */
const NEEDS_A_BUILD =
  /setuptools[_-](?:scm|git)|hatch-vcs|versioningit|ext_modules|ext-modules|maturin|\bCython\b|meson|scikit-build/;

/** `modules` are the runner's. */
export async function environmentOf(project: Project, modules: string[], entry?: Entry): Promise<Environment> {
  const { files, read, hasFolder, works } = project;
  // The installer will say what is wrong with a file that does not parse.
  const root = await parseToml(read('pyproject.toml')).catch(() => ({}));
  const locked = lockedEnvironment(project, root);
  if (locked) return locked;

  const [asked, isGuessed] = [[...(entry?.installs ?? []), ...installedBy(entry)], entry?.installs === undefined];
  const isUsed = (item: string): boolean => {
    const tool = OTHER_TOOL.exec(item)?.[0];
    return !tool || entry?.lines.some((line) => line.includes(tool)) === true;
  };
  const isOwn = (item: string): boolean => /^(?:-e )?\.(?:\[|$)/.test(item);
  const askedExtras = asked.filter(isOwn).flatMap((item) => item.match(/(?<=[[,])[\w-]+/g) ?? []);
  const groups = asked.flatMap((item) => /^--group (.*)/.exec(item)?.[1] ?? []);
  const others = asked.filter(
    (item) =>
      !isOwn(item) && !item.startsWith('--') && !/^(?:(?:coverage|pytest-cov|codecov)\b|(?:uv|pip)$)/.test(item),
  );
  const extras = isGuessed ? narrowest(forTests(root, 'project/optional-dependencies')) : askedExtras;
  const lists = requirementFiles(project).filter((file) => isGuessed || file === 'requirements.txt');
  const listed = unique([
    ...lists.map((file) => `-r ${file}`),
    ...others,
    ...(isGuessed && lists.length === 0 ? narrowest(forTests(root, 'dependency-groups')) : groups).flatMap((name) =>
      groupOf(root, name).filter(isUsed),
    ),
  ]);
  const ofSetup = await Promise.all(['setup.py', 'setup.cfg'].map((name) => packages.read(name, read(name))));
  const ofPackage = [
    ...['dependencies', ...extras.map((name) => `optional-dependencies/${name}`)].flatMap((key) =>
      valuesAt(root, `project/${key}`).map(String),
    ),
    ...ofSetup.flatMap(({ dependencies }) =>
      dependencies.flatMap(({ name, spec, isOptional }) => (isOptional ? [] : [name + spec])),
    ),
  ];
  const isPackage = at(root, 'project') !== undefined || files.has('setup.py');
  const mustBuild = isPackage && NEEDS_A_BUILD.test(['pyproject.toml', 'setup.py'].map(read).join());
  const hasOwnEnvironment = hasFolder('.venv') || hasFolder('venv');

  const installsList = listed.some((item) => item.startsWith('-'));
  const hasUnreadExtras = extras.length > 0 && !at(root, 'project');
  if (!hasOwnEnvironment && !installsList && !mustBuild && !hasUnreadExtras) {
    const wanted = [...listed, ...ofPackage];
    for (const python of ['python3', 'python'])
      if (
        (await works([python, '-I', '-c', `import ${['sys', ...modules].join(', ')}`])) &&
        (wanted.length === 0 || (await works([python, '-I', '-c', UNMET_REQUIREMENTS, ...wanted])))
      )
        return { python: () => python, prefix: () => '' };
    if (wanted.every((item) => modules.includes(item))) return { prefix: () => '' };
  }
  // The install is editable, so that no copy is tested. An application's folders are often no package that could be.
  const isInstallable =
    isPackage && (at(root, 'build-system') || files.has('setup.py') || !hasFile(project, /^manage\.py$/));
  const needsPackage = mustBuild || ofPackage.length > 0 || extras.length > 0 || (hasOwnEnvironment && !installsList);
  const own = !needsPackage
    ? []
    : isInstallable
      ? [extras.length > 0 ? `-e .[${extras.join(',')}]` : '-e .']
      : ofPackage;
  const isNamed = (module: string): boolean =>
    listed.some((item) => new RegExp(`^${module}(?![\\w-])`, 'i').test(item));
  const wanted = [...modules.filter((module) => !isNamed(module)), ...listed, ...own].map(pipWords);
  // Where the checkout has no environment, its users have packages on their machines, and pip adds only what differs.
  const create = `python3 -m venv ${hasOwnEnvironment ? '' : '--system-site-packages '}.venv`;
  return {
    setup: wanted.length > 0 ? `${create} && .venv/bin/pip install ${wanted.join(' ')}` : create,
    versionFile: /\b(?:version[-_]file|write_to) *= *["']([\w./-]+)/.exec(read('pyproject.toml'))?.[1],
    python: (up) => `${up}.venv/bin/python`,
    prefix: (up) => `PATH="$PWD/${up}.venv/bin:$PATH" `,
  };
}
