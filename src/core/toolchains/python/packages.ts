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
  withoutVersionNumbers,
} from '../common/tables.js';
import type { Dependency, Manifest, Packages, Versions } from '../toolchain.js';
import { installed } from './installed.js';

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
  const condition = /;([^\\]*?)(?: --hash.*|\\)?$/.exec(text)?.[1]?.trim();
  return name ? [{ name, spec: spec.trim().replace(/^==\s*\*$/, '*'), ...(condition && { condition }) }] : [];
}

const optional = (dependency: Dependency): Dependency => ({ ...dependency, isOptional: true });

function pyproject(root: unknown): Manifest {
  const lists = [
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
      ...valuesAt(root, 'project/dependencies').flatMap(requirement),
      ...lists
        .flatMap((path) => valuesAt(root, path).flat())
        .flatMap(requirement)
        .map(optional),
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

const FOR_OTHER_WORK = /doc|lint|prod|deploy|release|packag|build|typ|bench/;

async function read(name: string, text: string): Promise<Manifest> {
  if (name === 'pyproject.toml') return pyproject(await parseToml(text));
  if (name === 'Pipfile')
    return { own: undefined, dependencies: tomlEntries(await parseToml(text), 'packages', 'dev-packages') };
  if (!name.startsWith('setup.')) {
    const dependencies = text.split(/\r?\n/).flatMap(requirement);
    return { own: undefined, dependencies: FOR_OTHER_WORK.test(name) ? dependencies.map(optional) : dependencies };
  }
  const listedIn = name === 'setup.py' ? setupScript : setupConfig;
  const needed = new Set(listedIn(text.replace(/\b(?:extras|setup)_require/g, 'other')));
  const dependencies = listedIn(text).flatMap((line) =>
    needed.has(line) ? requirement(line) : requirement(line).map(optional),
  );
  return { own: undefined, dependencies };
}

const OWN_TABLE = /^\[(?:project|tool\.poetry|metadata)\]|^source = \{ (?:editable|virtual) =/m;

/** A module of the program can be called setup.py too. */
function withoutSetupVersions(text: string, name: string): string {
  if (!/\b(?:setuptools|distutils)\b|^\[(?:metadata|options)\]/m.test(text)) return text;
  const listed = new Set((name === 'setup.py' ? setupScript(text) : setupConfig(text)).map((line) => line.trim()));
  return text
    .replace(/^(\s*(?:version|python_requires) ?= ?["']?)[<>=!~]*\d[\w.+,<>=!~ *-]*/gm, '$1')
    .replace(name === 'setup.py' ? /(?<=["'])\w.*?(?=["'])/g : /(?<=^\s+|= )\w[^\r\n]*/gm, (each) =>
      listed.has(each.trim()) ? withoutNumbers(each) : each,
    );
}

const REQUIREMENTS = /(?:(?:requirements|constraints)[^/]*|requirements\/[^/]+)\.(?:txt|in)$/;

export const VERSIONS: Versions[] = [
  {
    file: /(?:^|\/)pyproject\.toml$/,
    keys: /^(?:project|tool\/poetry)\/(?:version|requires-python)$|^(?:project\/(?:optional-)?dependencies|dependency-groups|build-system\/requires|tool\/(?:uv|pdm)\/dev-dependencies)\/|^tool\/poetry\/(?:.*\/)?(?:dev-)?dependencies\/[^/]+(?:\/version)?$/,
  },
  { file: /(?:^|\/)setup\.(?:py|cfg)$/, without: withoutSetupVersions },
  { file: /(?:^|\/)Pipfile$/, without: (text) => text.replace(/(?<=")[<>=!~]*\d[\w.,<>=!~ *]*(?=")/g, '') },
  { file: /(?:^|\/)(?:\.python-version|runtime\.txt)$/, without: withoutVersionNumbers },
  {
    file: REQUIREMENTS,
    without: (text) =>
      withoutNumbers(text.replace(/(?:^|\s)#.*|\s*\\\r?\n\s*--hash=\S+/g, ''))
        .replace(/\s+/g, ' ')
        .trim(),
  },
];

export const packages: Packages = {
  manifest:
    /(?:^|\/)(?:pyproject\.toml|Pipfile|setup\.(?:py|cfg))$|(?:requirements[^/]*|requirements\/[^/]+)\.(?:txt|in)$/,
  read,
  joinsNames: true,
  installed,
  lockfile: /^(?:poetry|uv|pdm|Pipfile)\.lock$|^pylock(?:\.\w+)?\.toml$/,
  alsoRead: /(?:^|\/)constraints[^/]*(?:\/[^/]+)?\.(?:txt|in)$/,
  // These install the project itself, and with it a version that its tests can read. `uv run` renews that by itself.
  withoutOwnVersion: (_, text, setup) =>
    /\bpoetry\b|\binstall\b[^&;|]* "?\.(?![\w/.])/.test(setup)
      ? text
      : withoutTomlVersion(text, (table) => OWN_TABLE.test(table)),
};
