import type { TreeEntry } from '../git/objects.js';
import { digestOf } from '../model/digest.js';
import type { Policy } from '../model/policy.js';

/** Lockfiles, manifests and whatever else an install reads. */
const DEPENDENCY_FILE = new RegExp(
  [
    /(?:^|\/)(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|\.npmrc|\.yarnrc(?:\.yml)?)$/,
    /(?:^|\/)(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|(?:requirements|constraints)[^/]*(?:\/[^/]+)?\.(?:txt|in))$/,
    /(?:^|\/)(?:go\.(?:mod|sum|work)|Cargo\.toml|Gemfile|composer\.json|pom\.xml)$/,
    /\.(?:lockb?|lockfile|gradle(?:\.kts)?|gemspec|prisma)$/,
    /(?:^|\/)patches\//,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** Dependency folders are kept for as long as this stays the same. It covers any file that `setup` names, such as its script. */
export function dependencyKey({ setup, keep }: Policy, files: readonly TreeEntry[]): string {
  const named = new Set(setup?.split(/[\s"';&|()<>=]+/).map((word) => word.replace(/^\.\//, '')));
  const inputs = files
    .filter(({ name }) => named.has(name) || DEPENDENCY_FILE.test(name))
    .map(({ name, oid }) => `${oid} ${name}`);
  return digestOf({ setup, keep, inputs, node: process.versions.modules });
}
