import { groupEnd } from '../../util/source-text.js';
import {
  at,
  indirect,
  parseToml,
  textAt,
  tomlEntries,
  valuesAt,
  withoutNumbers,
  withoutTomlVersion,
} from '../common/tables.js';
import type { Dependency, Manifest, Packages } from '../toolchain.js';

/** The patterns below take quadratic time in a line's length, so they read only its start, without padding. */
const LONGEST_REQUIREMENT = 2000;

function requirement(line: unknown): Dependency[] {
  const text =
    typeof line === 'string'
      ? line
          .replace(/\s+/g, ' ')
          .replace(/(?:^| )#.*/, '')
          .replace(/^ ?(?:-e|--editable) /, '')
          .replace(/^( ?[A-Za-z0-9][\w.-]*) ?\[[^\]]*\]/, '$1')
          .trim()
          .slice(0, LONGEST_REQUIREMENT)
      : '';
  const index = /^(?:-i|--(?:extra-)?index-url|-f|--find-links)[ =]+(\w+:\/\/\S+)/.exec(text)?.[1];
  if (index) return [{ name: 'the package index', spec: index, isIndirect: true }];
  if (/^[\w+]+:\/\//.test(text))
    return [
      {
        name: /[#&]egg=([\w.-]+)/.exec(text)?.[1] ?? /([\w.-]+?)(?:\.git)?(?:@[^/]*)?\/?$/.exec(text)?.[1] ?? text,
        spec: text,
      },
    ];
  const [, name, spec = ''] =
    /^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:@\s*|(?=[<>=!~(;\\]|$))([^;\\]*)/.exec(text) ?? [];
  return name ? [{ name, spec: spec.trim().replace(/^==\s*\*$/, '*') }] : [];
}

function pyproject(root: unknown): Manifest {
  const lists = [
    'project/dependencies',
    'project/optional-dependencies',
    'dependency-groups',
    'build-system/requires',
    'tool/uv/dev-dependencies',
    'tool/pdm/dev-dependencies',
  ];
  const poetry = [at(root, 'tool/poetry'), ...valuesAt(root, 'tool/poetry/group')].flatMap((table) =>
    tomlEntries(table, 'dependencies', 'dev-dependencies'),
  );
  return {
    own: textAt(root, 'project/name') ?? textAt(root, 'tool/poetry/name'),
    dependencies: [
      ...lists.flatMap((path) => valuesAt(root, path).flat()).flatMap(requirement),
      ...poetry.filter((dependency) => dependency.name !== 'python'),
      ...tomlEntries(root, 'tool/uv/sources')
        .filter(({ spec }) => spec !== '')
        .map(indirect),
    ],
  };
}

/** The lists that setup.py spells out. What it computes cannot be seen. */
function setupScript(text: string): string[] {
  return [...text.matchAll(/\b(?:install_requires|tests_require|setup_requires|extras_require)\s*=\s*[[{(]/g)].flatMap(
    ({ 0: opening, index }) =>
      Array.from(
        text.slice(index, groupEnd(text, index + opening.length - 1)).matchAll(/(["'])(.*?)\1(\s*:)?/g),
        ([, , value = '', isKey]) => (isKey ? '' : value),
      ),
  );
}

function setupConfig(text: string): string[] {
  const extras =
    /^\[options\.extras_require\][\s\S]*?(?=^\[|$(?![\s\S]))/m.exec(text)?.[0].replace(/^\[.*|^[\w-]+\s*=/gm, '') ?? '';
  const lists = Array.from(
    text.matchAll(/^(?:install_requires|tests_require|setup_requires)\s*=(.*(?:\r?\n[ \t].*)*)/gm),
    ([, lines]) => lines,
  );
  return [...lists, extras].join('\n').split('\n');
}

async function read(name: string, text: string): Promise<Manifest> {
  if (name === 'pyproject.toml') return pyproject(await parseToml(text));
  if (name === 'Pipfile')
    return { own: undefined, dependencies: tomlEntries(await parseToml(text), 'packages', 'dev-packages') };
  const lines =
    name === 'setup.py' ? setupScript(text) : name === 'setup.cfg' ? setupConfig(text) : text.split(/\r?\n/);
  return { own: undefined, dependencies: lines.flatMap(requirement) };
}

const OWN_TABLE = /^\[(?:project|tool\.poetry|metadata)\]|^source = \{ (?:editable|virtual) =/m;

/** A module of the program can be called setup.py too. */
const withoutSetupVersion = (text: string): string =>
  /\b(?:setuptools|distutils)\b|^\[metadata\]/m.test(text)
    ? text.replace(/^(\s*version ?= ?["']?)\d+\.[\w.+-]*/m, '$1')
    : text;

export const packages: Packages = {
  manifest:
    /(?:^|\/)(?:pyproject\.toml|Pipfile|setup\.(?:py|cfg))$|(?:requirements[^/]*|requirements\/[^/]+)\.(?:txt|in)$/,
  read,
  joinsNames: true,
  versionKeys:
    /^(?:project|tool\/poetry)\/version$|^(?:project\/(?:optional-)?dependencies|dependency-groups|build-system\/requires|tool\/(?:uv|pdm)\/dev-dependencies)\/|^tool\/poetry\/(?:.*\/)?(?:dev-)?dependencies\/(?!python$)[^/]+(?:\/version)?$/,
  withoutVersions: (name, text) =>
    name.startsWith('setup.')
      ? withoutSetupVersion(text)
      : withoutNumbers(text.replace(/(?:^|\s)#.*|\s*\\\r?\n\s*--hash=\S+/g, ''))
          .replace(/\s+/g, ' ')
          .trim(),
  lockfile: /^(?:poetry|uv|pdm|Pipfile)\.lock$/,
  alsoRead: /(?:^|\/)constraints[^/]*(?:\/[^/]+)?\.(?:txt|in)$/,
  // These install the project itself, and with it a version that its tests can read. `uv run` renews that by itself.
  withoutOwnVersion: (_, text, setup) =>
    /\bpoetry\b|\binstall\b[^&;|]* "?\.(?![\w/.])/.test(setup)
      ? text
      : withoutTomlVersion(text, (table) => OWN_TABLE.test(table)),
};
