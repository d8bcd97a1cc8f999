import { jsonIfAny } from '../../util/text.js';
import { entriesAt, indirect, tableOf, textAt, withoutVersionNumbers } from '../common/tables.js';
import type { Dependency, Manifest, Packages, Versions } from '../toolchain.js';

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

function withoutOwnVersion(fileName: string, text: string): string {
  const root = fileName.endsWith('.json') ? jsonIfAny(text) : undefined;
  if (root === undefined) return text;
  const members = entriesAt(root, 'packages').filter(([path]) => !path.includes('node_modules/'));
  for (const own of [root, ...members.map(([, entry]) => entry)]) delete tableOf(own).version;
  return JSON.stringify(root);
}

export const packages: Packages = {
  manifest: /(?:^|\/)package\.json$/,
  read: (_, text) => npm(text),
  lockfile: /^(?:(?:package-lock|npm-shrinkwrap)\.json|pnpm-lock\.yaml|bun\.lockb?|(?:yarn|deno)\.lock)$/,
  alsoRead: /(?:^|\/)(?:pnpm-workspace\.yaml|\.npmrc|\.yarnrc(?:\.yml)?|deno\.jsonc?)$|\.prisma$/,
  withoutOwnVersion,
};

export const VERSIONS: Versions[] = [
  {
    file: /(?:^|\/)package\.json$/,
    keys: /^(?:version|packageManager|(?:(?:(?:dev|peer|optional)D|d)ependencies|(?:pnpm\/)?overrides|resolutions|engines|volta|(?:workspaces\/)?catalogs?)\/.+|devEngines\/.*version)$/,
  },
  { file: /(?:^|\/)(?:pnpm-workspace\.yaml|\.yarnrc\.yml)$/, keys: /^(?:catalogs?|overrides)\// },
  { file: /(?:^|\/)(?:jsr|deno|lerna)\.jsonc?$/, keys: /^version$|^imports\// },
  { file: /(?:^|\/)\.(?:nvmrc|node-version|bun-version|dvmrc)$/, without: withoutVersionNumbers },
];
