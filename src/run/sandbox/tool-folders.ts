import { existsSync } from 'node:fs';
import { homedir, tmpdir, userInfo } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Environment } from '../../git/git.js';
import { withHome } from '../../process/home.js';
import { textIfAny } from '../workspace/isolation/manifests.js';

/** Something that a toolchain keeps for the user: itself, its settings or its cache. */
interface Row {
  /** Where it is by default, from the home folder or, after `$TMPDIR/`, from the temporary one. */
  at?: string[];
  /** The variable that moves it. An experiment gets that variable, because many caches hold their own path. */
  variable?: string;
  /** The file of settings that can move it too, and the key there. */
  setting?: [files: string[], key: string];
  /** Whether an experiment may write to it, or to which of its entries. */
  cache?: true | string[];
}

const cached = (name: string): string[] => [`.cache/${name}`, `Library/Caches/${name}`];
const shared = (name: string): string[] => [`.local/share/${name}`, `Library/Application Support/${name}`];
const configured = (name: string): string[] => [`.config/${name}`, `Library/Application Support/${name}`];
const caches = (...at: string[]): Row[] => at.map((path) => ({ at: [path], cache: true }));
const settings = (...at: string[]): Row[] => at.map((path) => ({ at: [path] }));
const movedCaches = (...variables: string[]): Row[] => variables.map((variable) => ({ variable, cache: true }));

const GO_SETTINGS = configured('go/env');
const uid = process.getuid?.() ?? 0;

const ROWS: Row[] = [
  // git and the version managers
  ...settings('.gitconfig', '.config/git/config', '.config/git/ignore', '.config/git/attributes'),
  ...settings('.tool-versions', '.asdfrc', '.python-version', '.node-version', '.ruby-version', '.nvmrc'),
  ...settings('.config/mise', '.local/state/mise', '.nvm', '.sdkman', '.rvm', '.local/bin'),
  { at: ['.asdf'], variable: 'ASDF_DATA_DIR' },
  { at: ['.local/share/mise'], variable: 'MISE_DATA_DIR' },
  { at: ['.volta'], variable: 'VOLTA_HOME', cache: ['tmp', 'volta.lock'] },
  { at: ['.pyenv'], variable: 'PYENV_ROOT' },
  { at: ['.rbenv'], variable: 'RBENV_ROOT' },
  { at: ['.nodenv'], variable: 'NODENV_ROOT' },
  { at: ['.goenv'], variable: 'GOENV_ROOT' },

  // JavaScript
  ...settings('.npmrc', '.yarnrc', '.yarnrc.yml', '.bunfig.toml', '.config/pnpm/rc'),
  { at: ['.npm'], variable: 'npm_config_cache', setting: [['.npmrc'], 'cache'], cache: true },
  { at: ['.local/share/pnpm', 'Library/pnpm'], variable: 'PNPM_HOME', cache: ['store', '.tools'] },
  { variable: 'npm_config_store_dir', setting: [['.npmrc', '.config/pnpm/rc'], 'store-dir'], cache: true },
  { at: ['.yarn/berry'], variable: 'YARN_GLOBAL_FOLDER', cache: true },
  { at: ['.bun/install/cache'], variable: 'BUN_INSTALL_CACHE_DIR', cache: true },
  { at: cached('deno'), variable: 'DENO_DIR', cache: true },
  { at: cached('node/corepack'), variable: 'COREPACK_HOME', cache: true },
  { at: cached('ms-playwright'), variable: 'PLAYWRIGHT_BROWSERS_PATH', cache: true },
  { at: cached('Cypress'), variable: 'CYPRESS_CACHE_FOLDER', cache: true },
  { at: cached('puppeteer'), variable: 'PUPPETEER_CACHE_DIR', cache: true },
  ...caches(...['pnpm', 'yarn', 'node-gyp', 'prisma', 'electron', 'selenium'].flatMap(cached), 'Library/Caches/Yarn'),
  ...caches(`$TMPDIR/jest_${uid.toString(36)}`, `$TMPDIR/tsx-${uid}`, '$TMPDIR/node-compile-cache'),
  ...caches(`$TMPDIR/playwright-transform-cache-${uid}`),
  ...movedCaches('YARN_CACHE_FOLDER', 'NODE_COMPILE_CACHE'),

  // Python
  ...settings('.config/pip/pip.conf', '.pip/pip.conf', '.config/uv/uv.toml', '.condarc', '.netrc'),
  ...settings(
    ...configured('pypoetry/config.toml'),
    ...configured('pypoetry/auth.toml'),

    'Library/Python',
  ),
  { at: cached('pip'), variable: 'PIP_CACHE_DIR', cache: true },
  { at: cached('uv'), variable: 'UV_CACHE_DIR', cache: true },
  { at: shared('uv/python'), variable: 'UV_PYTHON_INSTALL_DIR' },
  { at: cached('pypoetry'), variable: 'POETRY_CACHE_DIR', cache: true },
  { at: cached('pre-commit'), variable: 'PRE_COMMIT_HOME', cache: true },
  { at: ['.local/share/virtualenvs'], variable: 'WORKON_HOME' },
  ...caches(...['pdm', 'pipenv', 'hatch', 'virtualenv'].flatMap(cached), ...shared('virtualenv'), ...shared('hatch')),

  // Go
  { at: GO_SETTINGS },
  { at: cached('go-build'), variable: 'GOCACHE', setting: [GO_SETTINGS, 'GOCACHE'], cache: true },
  { at: ['go'], variable: 'GOPATH', setting: [GO_SETTINGS, 'GOPATH'], cache: ['pkg'] },
  { variable: 'GOMODCACHE', setting: [GO_SETTINGS, 'GOMODCACHE'], cache: true },

  // Rust, C and C++
  { at: ['.rustup'], variable: 'RUSTUP_HOME' },
  {
    at: ['.cargo'],
    variable: 'CARGO_HOME',
    cache: ['registry', 'git', '.package-cache', '.package-cache-mutate', '.global-cache'],
  },
  { at: [...cached('ccache'), '.ccache'], variable: 'CCACHE_DIR', cache: true },

  // Java, .NET, Ruby, PHP and Dart
  ...settings('.m2/settings.xml', '.m2/settings-security.xml', '.m2/toolchains.xml', '.nuget/NuGet/NuGet.Config'),
  ...caches('.m2/repository', '.m2/wrapper'),
  {
    at: ['.gradle'],
    variable: 'GRADLE_USER_HOME',
    cache: ['caches', 'wrapper', 'daemon', 'native', 'jdks', 'workers', 'notifications', '.tmp'],
  },
  { at: ['.nuget/packages'], variable: 'NUGET_PACKAGES', cache: true },
  ...settings('.gem', '.local/share/gem', '.bundle/config', '.config/composer/auth.json'),
  { at: cached('composer'), variable: 'COMPOSER_CACHE_DIR', cache: true },
  { at: ['.pub-cache'], variable: 'PUB_CACHE', cache: true },
];

/** The XDG folders, each with its place in a home folder that sets none. */
export const XDG_FOLDERS = {
  XDG_CONFIG_HOME: '.config',
  XDG_CACHE_HOME: '.cache',
  XDG_DATA_HOME: '.local/share',
  XDG_STATE_HOME: '.local/state',
};

export const IN_TEMPORARY = '$TMPDIR/';

/** A toolchain's file or folder, as this user has it. */
export interface ToolFolder {
  path: string;
  /** Where a tool looks for it by default. */
  at: string | undefined;
  variable: string | undefined;
  writable: string[];
}

function usersPath(at: string, env: Environment): string {
  if (at.startsWith(IN_TEMPORARY)) return join(tmpdir(), at.slice(IN_TEMPORARY.length));
  const [variable = '', usual = ''] = Object.entries(XDG_FOLDERS).find(([, path]) => at.startsWith(`${path}/`)) ?? [];
  return env[variable] ? join(env[variable], at.slice(usual.length)) : join(homedir(), at);
}

function settingIn([files, key]: NonNullable<Row['setting']>, env: Environment): string | undefined {
  const text = files.map((file) => textIfAny(usersPath(file, env))).join('\n');
  const value = new RegExp(`^${key} *= *"?(.*?)"?\\s*$`, 'm').exec(text)?.[1];
  return value && withHome(value);
}

/** What the user's toolchains have on this machine, given the environment of the user's own run. */
export function toolFolders(env: Environment): ToolFolder[] {
  return ROWS.flatMap(({ at = [], variable, setting, cache }) => {
    const found = at.find((path) => existsSync(usersPath(path, env)));
    const path =
      (variable && (env[variable] || env[variable.toUpperCase()])) ||
      (setting && settingIn(setting, env)) ||
      (found && usersPath(found, env));
    if (!path || !isAbsolute(path)) return [];
    const writable =
      cache === true ? [path] : (cache ?? []).map((entry) => join(path.split(delimiter)[0] ?? path, entry));
    return [{ path, at: found, variable, writable }];
  });
}

/** The folders that are the user's home: by the variable, and by the system's list of users. */
export function homeFolders(): string[] {
  try {
    return [homedir(), userInfo().homedir];
  } catch {
    // A container's user may be on no list.
    return [homedir()];
  }
}
