import { doctestItemOf } from '../../test-reports/formats/libtest.js';
import { globMatcher } from '../../util/globs.js';
import { program } from '../common/command.js';
import { plainNames } from '../common/filters.js';
import {
  at,
  indirect,
  parseToml,
  tableOf,
  textAt,
  tomlEntries,
  tomlEntry,
  valuesAt,
  withoutTomlVersion,
  withoutVersionNumbers,
} from '../common/tables.js';
import type { Project } from '../project.js';
import { within } from '../subfolders.js';
import type { Manifest, Runner, Selection, Toolchain } from '../toolchain.js';
import { detectRust } from './detect.js';
import { language } from './language.js';
import { testParts } from './test-parts.js';

async function readManifest(text: string): Promise<Manifest> {
  const root = await parseToml(text);
  const tables = [root, at(root, 'workspace'), ...valuesAt(root, 'target')];
  const patches = valuesAt(root, 'patch').flatMap((table) => Object.entries(tableOf(table)).map(tomlEntry));
  const direct = tables.flatMap((table) =>
    tomlEntries(table, 'dependencies', 'dev-dependencies', 'build-dependencies'),
  );
  return { own: textAt(root, 'package/name'), dependencies: [...direct, ...patches.map(indirect)] };
}

/** rustdoc splits a filter at its spaces, so a doctest can only be asked for by a part of its name. */
function select({ tests, args }: Selection): string[] | undefined {
  const hasDoctest = tests.some(({ name }) => doctestItemOf(name) !== undefined);
  const names = plainNames(
    tests.map(({ name, groups, file }) => {
      const item = doctestItemOf(name);
      // The docs of a module are named for its file alone.
      return item === undefined
        ? [...groups, name].join('::')
        : file?.includes(item) || file?.endsWith('mod.rs')
          ? (file.split('/').at(-1) ?? '')
          : item;
    }),
  );
  return names && [...args, ...(args.includes('--') ? [] : ['--']), ...(hasDoctest ? [] : ['--exact']), ...names];
}

const runnerFinds = (path: string, { read }: Project): boolean =>
  path.endsWith('.rs') && /#\[(?:\w+::)*(?:test|rstest)\b/.test(read(path));

function isSeparate(outer: Project, folder: string): boolean {
  const table = /^\[workspace\]([\s\S]*?)(?=^\[|$(?![\s\S]))/m.exec(outer.read('Cargo.toml'))?.[1];
  const excluded = /^exclude\s*=\s*\[([^\]]*)/m.exec(table ?? '')?.[1]?.match(/[\w.*/-]+/g) ?? [];
  const inner = within(outer, folder);
  const isMember =
    table !== undefined &&
    !globMatcher(excluded.flatMap((glob) => [glob, `${glob}/`]))(folder) &&
    !/^\[workspace\]/m.test(inner.read('Cargo.toml'));
  return !isMember && [...inner.files].some((file) => runnerFinds(file, inner));
}

const runner: Runner = {
  name: 'cargo',
  call: program(String.raw`cargo(?: \+\S+)? test`),
  select,
  takesNoFiles: true,
  exitCodeFor: (_, args) => (args.includes('--no-fail-fast') ? 101 : undefined),
};

export const rust: Toolchain = {
  name: 'cargo',
  languages: [language],
  projectFile: /^Cargo\.toml$/,
  packageFile: /^Cargo\.toml$/,
  runnerFinds,
  detect: (project) => detectRust(project, runner),
  isSeparate,
  stopsAtSeparate: true,
  runners: [runner],
  readsItsSources: true,
  settings: [
    {
      name: 'cargo',
      command: /\bcargo\b/,
      files: /^(?:Cargo|nextest|config)\.toml$/,
      keys: 'autotests|test|doctest|harness|default-members|default-filter|retries|runner',
    },
  ],
  packages: {
    manifest: /(?:^|\/)Cargo\.toml$/,
    read: (_, text) => readManifest(text),
    joinsNames: true,
    lockfile: /^Cargo\.lock$/,
    withoutOwnVersion: (_, text) =>
      withoutTomlVersion(
        text,
        (table) =>
          /^\[(?:workspace\.)?package\]/.test(table) || (table.startsWith('[[package]]') && !/^source =/m.test(table)),
      ),
  },
  versions: [
    {
      file: /(?:^|\/)Cargo\.toml$/,
      keys: /^(?:workspace\/)?package\/(?:rust-)?version$|(?:^|\/)(?:dev-|build-)?dependencies\/[^/]+(?:\/version)?$/,
    },
    { file: /(?:^|\/)rust-toolchain\.toml$/, keys: /^toolchain\/channel$/ },
    { file: /(?:^|\/)rust-toolchain$/, without: withoutVersionNumbers },
  ],
  buildCache: {
    folders: ['debug', 'release'].flatMap((profile) =>
      ['deps', 'build', '.fingerprint', 'incremental'].map((name) => `target/${profile}/${name}`),
    ),
    // Cargo goes by file times, and does not see every file that a build script or a macro reads.
    isOwn: (path, packages) =>
      packages.includes(/\/(?:\.fingerprint|build)\/([^/]+)-[0-9a-f]{16}$/.exec(path)?.[1] ?? ''),
  },
  testParts,
  // A quiet cargo prints no test's name.
  variables: { CARGO_TERM_QUIET: 'false' },
};
