import type { Dependency, Manifest } from '../toolchain.js';

export const tableOf = (value: unknown): Record<string, unknown> =>
  typeof value === 'object' && value ? (value as Record<string, unknown>) : {};
export const at = (root: unknown, path: string): unknown =>
  path.split('/').reduce((value, key) => tableOf(value)[key], root);
export const entriesAt = (root: unknown, path: string): [string, unknown][] => Object.entries(tableOf(at(root, path)));
export const valuesAt = (root: unknown, path: string): unknown[] => Object.values(tableOf(at(root, path)));
export const textAt = (root: unknown, path: string): string | undefined => {
  const value = at(root, path);
  return typeof value === 'string' ? value : undefined;
};
export const indirect = (dependency: Dependency): Dependency => ({ ...dependency, isIndirect: true });

/** `name = "1"`, or `name = { version, git, path… }`, as Cargo, Poetry, Pipenv and uv have it. */
export function tomlEntry([name, value]: [string, unknown]): Dependency {
  const field = (key: string): string | undefined => textAt([value].flat()[0], key);
  const local = field('path') ?? (at(value, 'workspace') ? '' : undefined);
  const spec = field('git') ?? field('url') ?? (local === undefined ? field('version') : `file:${local}`);
  return { name: field('package') ?? name, spec: typeof value === 'string' ? value : (spec ?? '') };
}

export const tomlEntries = (table: unknown, ...keys: string[]): Dependency[] =>
  keys.flatMap((key) => entriesAt(table, key).map(tomlEntry));

export async function parseToml(text: string): Promise<unknown> {
  return (await import('smol-toml')).parse(text);
}

/** A manifest of which only the names of the dependencies are read. */
export function namedBy(text: string, pattern: RegExp): Manifest {
  const names = Array.from(text.matchAll(pattern), (match) => match.slice(1).join(':'));
  return { own: undefined, dependencies: names.map((name) => ({ name, spec: 'any' })) };
}

/** A TOML file without the `version` of some tables. */
export function withoutTomlVersion(text: string, isOwn: (table: string) => boolean): string {
  return text
    .split(/^(?=\[)/m)
    .map((table) => (isOwn(table) ? table.replace(/^version\s*=.*/m, '') : table))
    .join('');
}

/** A version, a range or a requirement without its numbers. A URL keeps them, because they choose its source. */
export function withoutNumbers(text: string): string {
  return text.replace(
    /\S*:\/\/\S*|(?:^[~^]?|(?<=:)[~^]?|(?:[~^<>=!,|]|(?<=\w)@|\s-\s)[~^<>=!,|\s]*)v?\d[\w.*+-]*/g,
    (match) => (match.includes('://') ? match : ''),
  );
}

/** A file that holds little but versions, without them. */
export const withoutVersionNumbers = (text: string): string => text.replace(/\d+(?:\.\d+)*/g, '0').trim();
