import { fileNameOf, groupEnd } from './text.js';

export type Ecosystem = 'npm' | 'python' | 'go' | 'cargo';

export interface Dependency {
  name: string;
  /** A version, a range, a URL or a path. Empty where none is given. */
  spec: string;
  /** It only overrides or lists a dependency that something else requires. */
  isIndirect?: boolean;
}

export interface Manifest {
  /** The package that it describes. */
  own: string | undefined;
  dependencies: Dependency[];
}

export function ecosystemOf(path: string): Ecosystem | undefined {
  const name = fileNameOf(path);
  if (name === 'package.json') return 'npm';
  if (name === 'go.mod') return 'go';
  if (name === 'Cargo.toml') return 'cargo';
  const isPython =
    /^(?:pyproject\.toml|Pipfile|setup\.(?:py|cfg))$/.test(name) ||
    /(?:requirements[^/]*|requirements\/[^/]+)\.(?:txt|in)$/.test(path);
  return isPython ? 'python' : undefined;
}

/** Python and Cargo take `a_b` and `a-b` for one name. */
export function normalName(ecosystem: Ecosystem, name: string): string {
  const lower = name.toLowerCase();
  return ecosystem === 'python' || ecosystem === 'cargo' ? lower.replace(/[-_.]+/g, '-') : lower;
}

const tableOf = (value: unknown): Record<string, unknown> =>
  typeof value === 'object' && value ? (value as Record<string, unknown>) : {};
const at = (root: unknown, path: string): unknown => path.split('/').reduce((value, key) => tableOf(value)[key], root);
const entriesAt = (root: unknown, path: string): [string, unknown][] => Object.entries(tableOf(at(root, path)));
const valuesAt = (root: unknown, path: string): unknown[] => Object.values(tableOf(at(root, path)));
const textAt = (root: unknown, path: string): string | undefined => {
  const value = at(root, path);
  return typeof value === 'string' ? value : undefined;
};
const indirect = (dependency: Dependency): Dependency => ({ ...dependency, isIndirect: true });

function npmEntry([name, value]: [string, unknown]): Dependency[] {
  if (typeof value !== 'string') return Object.entries(tableOf(value)).flatMap(npmEntry);
  const [, real, range = '*'] = /^npm:(@?[^@]+)(?:@(.*))?$/.exec(value) ?? [];
  return [real ? { name: real, spec: range } : { name, spec: value.trim() || '*' }];
}

function npm(text: string): Manifest {
  const root: unknown = JSON.parse(text);
  const from = (...keys: string[]): Dependency[] => keys.flatMap((key) => entriesAt(root, key).flatMap(npmEntry));
  // A peer's range says what a package can work with, and installs no version by itself.
  const peers = from('peerDependencies').map(({ name, spec }) => ({ name, spec: spec === '*' ? 'any' : spec }));
  const dependencies = [
    ...from('dependencies', 'devDependencies', 'optionalDependencies'),
    ...peers,
    ...from('overrides', 'resolutions', 'pnpm/overrides').map(indirect),
  ];
  return { own: textAt(root, 'name'), dependencies };
}

/** `name = "1"`, or `name = { version, git, path… }`, as Cargo, Poetry, Pipenv and uv have it. */
function tomlEntry([name, value]: [string, unknown]): Dependency {
  const field = (key: string): string | undefined => textAt([value].flat()[0], key);
  const local = field('path') ?? (at(value, 'workspace') ? '' : undefined);
  const spec = field('git') ?? field('url') ?? (local === undefined ? field('version') : `file:${local}`);
  return { name: field('package') ?? name, spec: typeof value === 'string' ? value : (spec ?? '') };
}

/** The patterns below take quadratic time in a line's length, so they read only its start, without padding. */
const LONGEST_REQUIREMENT = 2000;

function requirement(row: unknown): Dependency[] {
  const text =
    typeof row === 'string'
      ? row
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

async function toml(name: string, text: string): Promise<Manifest> {
  const root = (await import('smol-toml')).parse(text);
  const from = (table: unknown, ...keys: string[]): Dependency[] =>
    keys.flatMap((key) => entriesAt(table, key).map(tomlEntry));
  if (name === 'Pipfile') return { own: undefined, dependencies: from(root, 'packages', 'dev-packages') };
  if (name === 'Cargo.toml') {
    const tables = [root, at(root, 'workspace'), ...valuesAt(root, 'target')];
    const patches = valuesAt(root, 'patch').flatMap((table) => Object.entries(tableOf(table)).map(tomlEntry));
    const direct = tables.flatMap((table) => from(table, 'dependencies', 'dev-dependencies', 'build-dependencies'));
    return { own: textAt(root, 'package/name'), dependencies: [...direct, ...patches.map(indirect)] };
  }
  const lists = [
    'project/dependencies',
    'project/optional-dependencies',
    'dependency-groups',
    'build-system/requires',
    'tool/uv/dev-dependencies',
    'tool/pdm/dev-dependencies',
  ];
  const poetry = [at(root, 'tool/poetry'), ...valuesAt(root, 'tool/poetry/group')].flatMap((table) =>
    from(table, 'dependencies', 'dev-dependencies'),
  );
  return {
    own: textAt(root, 'project/name') ?? textAt(root, 'tool/poetry/name'),
    dependencies: [
      ...lists.flatMap((path) => valuesAt(root, path).flat()).flatMap(requirement),
      ...poetry.filter((dependency) => dependency.name !== 'python'),
      ...from(root, 'tool/uv/sources')
        .filter(({ spec }) => spec !== '')
        .map(indirect),
    ],
  };
}

function goModule(text: string): Manifest {
  const dependencies: Dependency[] = [];
  let block = '';
  for (const row of text.split('\n')) {
    const [, verb = block, rest = ''] =
      /^\s*(?:(require|replace|exclude|retract|tool|module|go|toolchain)\b)?\s*(.*)/.exec(row) ?? [];
    const [name = '', ...words] = rest
      .replace(/\/\/.*/, '')
      .replaceAll('"', '')
      .trim()
      .split(/\s+/);
    const source = words[words.indexOf('=>') + 1] ?? '';
    if (name === '(' || name === ')') block = name === '(' ? verb : '';
    else if (name && verb === 'require')
      dependencies.push({ name, spec: words[0] ?? '', isIndirect: /\/\/\s*indirect/.test(row) });
    else if (name && verb === 'replace' && source !== name)
      dependencies.push({
        name,
        spec: /^\.{0,2}\//.test(source) ? `file:${source}` : `https://${source}`,
        isIndirect: true,
      });
  }
  return { own: /^module\s+"?([^\s"]+)/m.exec(text)?.[1], dependencies };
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
    ([, rows]) => rows,
  );
  return [...lists, extras].join('\n').split('\n');
}

/** Undefined for a file that its own tool could not read either. */
export async function readManifest(path: string, text: string): Promise<Manifest | undefined> {
  const name = fileNameOf(path);
  try {
    if (name === 'package.json') return npm(text);
    if (name.endsWith('.toml') || name === 'Pipfile') return await toml(name, text);
  } catch {
    return undefined;
  }
  if (name === 'go.mod') return goModule(text);
  const rows = name === 'setup.py' ? setupScript(text) : name === 'setup.cfg' ? setupConfig(text) : text.split(/\r?\n/);
  return { own: undefined, dependencies: rows.flatMap(requirement) };
}
