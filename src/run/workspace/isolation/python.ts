import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { shellWord } from '../../../core/util/phrases.js';
import { jsonIfAny } from '../../../core/util/text.js';
import type { Environment } from '../../../git/git.js';
import { findProgram } from '../../../process/find-program.js';
import { readPackageFile } from '../../../process/package-files.js';
import { isInside } from '../../../process/paths.js';
import { outputOf } from '../../../process/run-command.js';
import { foldersOf, prepended } from './environment.js';
import { textIfAny } from './manifests.js';
import type { Measures, Site } from './site.js';

const MANIFEST = /(?:^|\/)(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|requirements[^/]*\.txt)$/;

const HELPERS = [
  'isolation/sitecustomize.py',
  'isolation/git_fable_imports.py',
  'isolation/make_environment.py',
  'resident/git_fable_resident.py',
];

/** A virtual environment of the workspace's own, which sees the user's packages. */
interface Layer {
  programs: string;
  packages: string;
  /** The folders whose scripts it has too. */
  mirrored: string[];
}

function writeHelpers({ ways, env, scratch, escapeLog }: Site): string {
  const folder = join(scratch, 'python');
  mkdirSync(folder);
  for (const path of HELPERS) writeFileSync(join(folder, basename(path)), readPackageFile(`hooks/${path}`));
  const settings = {
    ROOTS: ways.roots,
    WORKSPACE: ways.workspace,
    OWN: ways.ownFolder,
    ESCAPE_LOG: escapeLog,
    NO_BYTECODE: env.PYTHONDONTWRITEBYTECODE ? 'yes' : 'no',
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`);
  writeFileSync(join(folder, 'git_fable_settings.py'), lines.join(''));
  return folder;
}

/** The layer is made if the user's Python leads back to a checkout, or if a command may install into it. */
async function layerOver(site: Site, helpers: string): Promise<Measures> {
  const { ways, env, setup, commands, installed } = site;
  const folders = foldersOf(env.PATH);
  const python = folders.flatMap((folder) => findProgram('python3', folder) ?? findProgram('python', folder) ?? [])[0];
  if (!python) return {};
  const mayInstall =
    /\bpip3? install\b/.test(commands) ||
    (ways.files.some((file) => MANIFEST.test(file)) &&
      (setup !== undefined || /\b(?:install|sync|develop|make)\b/.test(commands)));
  const folder = join(installed, 'python');
  const argv = [python, join(helpers, 'make_environment.py'), folder, mayInstall ? 'always' : 'if-needed'];
  const printed = await outputOf(argv, ways.workspace, { ...env, PYTHONPATH: helpers });
  const layer = jsonIfAny(printed.trim().split('\n').at(-1) ?? '') as Layer | null | undefined;
  if (!layer) return {};

  const at = folders.findIndex((each) => [dirname(python), ...layer.mirrored].includes(each));
  const isActive = (prefix: string | undefined): boolean => Boolean(prefix && !isInside(ways.workspace, prefix));
  // uv and Poetry install into the environment that is active. They leave conda's base alone.
  const replacesActive =
    isActive(env.VIRTUAL_ENV) ||
    (isActive(env.CONDA_PREFIX) && env.CONDA_DEFAULT_ENV !== 'base') ||
    env.UV_SYSTEM_PYTHON;
  return {
    env: {
      PATH: [...folders.slice(0, at), layer.programs, ...folders.slice(at)].join(delimiter),
      ...(replacesActive && { VIRTUAL_ENV: folder, UV_SYSTEM_PYTHON: undefined }),
      ...(/ --user\b/.test(commands) && { PYTHONUSERBASE: folder }),
    },
    hasInstalled: () => readdirSync(layer.packages).length > 1,
  };
}

/** Poetry removes and replaces packages as it installs, so it gets a whole environment in the workspace. */
const OWN_POETRY_ENVIRONMENT: Environment = {
  VIRTUAL_ENV: undefined,
  CONDA_PREFIX: undefined,
  POETRY_VIRTUALENVS_CREATE: 'true',
  POETRY_VIRTUALENVS_IN_PROJECT: 'true',
};

/**
 * A script can start a Python of its own choice, with a PYTHONPATH of its own. The helpers never reach that one,
 * but its bytecode shows which files it imported.
 */
function takeUnwatchedLoads({ ways }: Site, bytecode: string): string[] {
  const names = existsSync(bytecode) ? readdirSync(bytecode, { recursive: true, encoding: 'utf8' }) : [];
  const sources = names.flatMap((name) =>
    name.endsWith('.pyc') ? [resolve('/', name.replace(/\.[^/\\]*$/, '.py'))] : [],
  );
  // Python would also take the bytecode of a file that has been replaced within the same second.
  for (const name of names.filter((each) => each.endsWith('.pyc'))) {
    const path = resolve('/', name);
    if (isInside(ways.workspace, path) || ways.withinCheckout(path) !== undefined) rmSync(join(bytecode, name));
  }
  return sources.filter((path) => ways.files.includes(ways.withinCheckout(path) ?? ''));
}

/** With -I or -E, a Python that is named by its path ignores every variable. */
async function unwatchable({ ways, env, commands }: Site, helpers: string): Promise<string | undefined> {
  const scripts = ways.files.filter(
    (file) => (file.endsWith('.sh') && commands.includes(basename(file))) || file === 'Makefile',
  );
  const text = [commands, ...scripts.map((file) => textIfAny(join(ways.workspace, file)))].join('\n');
  for (const [call, python = ''] of text.matchAll(
    /(?<![^\s"'])(\/[^\s"']*\/python[\d.]*)["']?(?: -[WX] ?\S+| -[bBdOqsSuv]+)* -[bBdOqsSuv]*[IE]/g,
  )) {
    const asked = [python, '-c', 'import git_fable_imports as i; print(i.leads_back())'];
    if ((await outputOf(asked, ways.workspace, { ...env, PYTHONPATH: helpers })).includes('True'))
      return `runs ${call}, which would import your checkout and not the copy under test. Let the check find python on PATH`;
  }
  return undefined;
}

/**
 * An editable install imports from the checkout. The helpers redirect that: PYTHONPATH takes them to any Python, and
 * the layer takes them to the usual one even where a test or a Makefile replaces PYTHONPATH.
 */
export async function isolatePython(site: Site): Promise<Measures> {
  if (!site.ways.files.some((file) => file.endsWith('.py') || MANIFEST.test(file))) return {};
  const helpers = writeHelpers(site);
  const layer = await layerOver(site, helpers);
  const bytecode = join(site.scratch, 'bytecode');
  return {
    ...layer,
    escape: await unwatchable(site, helpers),
    takeLoads: () => takeUnwatchedLoads(site, bytecode),
    env: {
      ...layer.env,
      PYTHONPYCACHEPREFIX: bytecode,
      PYTHONDONTWRITEBYTECODE: undefined,
      ...(/\bpoetry\b[^;&|\n]* (?:install|sync)\b/.test(site.commands) && OWN_POETRY_ENVIRONMENT),
      PYTHONPATH: prepended(helpers, site.env.PYTHONPATH),
    },
    command: (command) =>
      delimiter === ':'
        ? command.replace(/(?<=^|[\s;&|(])PYTHONPATH=/g, (name) => `${name}${shellWord(helpers)}:`)
        : command,
  };
}
