import { nameOfPaths, type Policies } from '../core/model/change.js';
import { FABLE_DIR } from '../core/model/paths.js';
import { digestOf } from '../core/util/digest.js';
import { globMatcher } from '../core/util/globs.js';
import { MODE, type Objects, type TreeEntry } from '../git/objects.js';

/** It reads only the folders that a glob's parts lead into, so a check does not list the whole tree. */
async function entriesMatching(objects: Objects, folder: TreeEntry, parts: readonly string[]): Promise<TreeEntry[]> {
  const [part, ...rest] = parts;
  if (part === undefined) return [folder];
  if (folder.mode !== MODE.tree) return [];
  const matches = part === '**' || /[*?[{(]/.test(part) ? globMatcher([part]) : () => false;
  const found = part === '**' ? await entriesMatching(objects, folder, rest) : [];
  for (const { name, mode, oid } of (await objects.tree(folder.oid)).values()) {
    const path = folder.name === '' ? name : `${folder.name}/${name}`;
    if (name !== part && (path === FABLE_DIR || !matches(name))) continue;
    for (const entry of await entriesMatching(objects, { name: path, mode, oid }, part === '**' ? parts : rest))
      found.push(entry);
  }
  return found;
}

/** The files and folders of a tree that a check's `paths` name. Each one's name is its whole path. */
export async function entriesAt(objects: Objects, tree: string, paths: readonly string[]): Promise<TreeEntry[]> {
  const root = { name: '', mode: MODE.tree, oid: tree };
  const found = await Promise.all(
    paths.map((glob) => {
      const parts = glob
        .replace(/(?:^|\/)\*\*\/?$/, '')
        .split(/[/\\]/)
        .filter((part) => part !== '' && part !== '.');
      return entriesMatching(objects, root, parts.length > 0 ? parts : ['*']);
    }),
  );
  return found.flat();
}

/** Whether a file is one of some entries, or is below one. */
export function isAmong(entries: readonly TreeEntry[]): (path: string) => boolean {
  const names = new Set(entries.map(({ name }) => name));
  return (path) => path.split('/').some((_, depth, parts) => names.has(parts.slice(0, depth + 1).join('/')));
}

export async function inputKeysOf(
  objects: Objects,
  tree: string,
  { trusted, proposed }: Policies,
): Promise<Map<string, string>> {
  const keys = new Map<string, string>();
  for (const { paths } of [...Object.values(trusted.checks), ...Object.values(proposed.checks)])
    if (paths && !keys.has(nameOfPaths(paths)))
      keys.set(nameOfPaths(paths), digestOf([paths, await entriesAt(objects, tree, paths)]));
  return keys;
}
