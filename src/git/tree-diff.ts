import { MODE, type Objects, type TreeEntry } from './objects.js';

export interface FileChange {
  path: string;
  before: TreeEntry | undefined;
  after: TreeEntry | undefined;
}

const folderOf = (entry: TreeEntry | undefined): string | undefined =>
  entry?.mode === MODE.tree ? entry.oid : undefined;
const fileOf = (entry: TreeEntry | undefined): TreeEntry | undefined => (entry?.mode === MODE.tree ? undefined : entry);

/**
 * The files that differ between two trees (undefined: an empty one). It reads only the folders that differ.
 * Without `opensRemoved`, a folder that only `from` has is one change.
 */
export async function diffTrees(
  objects: Pick<Objects, 'tree'>,
  from: string | undefined,
  to: string | undefined,
  opensRemoved = true,
): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  const entriesOf = async (oid: string | undefined): Promise<Map<string, TreeEntry>> =>
    oid ? objects.tree(oid) : new Map();

  async function compare(prefix: string, left: string | undefined, right: string | undefined): Promise<void> {
    const [lefts, rights] = await Promise.all([entriesOf(left), entriesOf(right)]);
    const deeper: Promise<void>[] = [];
    for (const name of new Set([...lefts.keys(), ...rights.keys()])) {
      const [a, b] = [lefts.get(name), rights.get(name)];
      if (a?.oid === b?.oid && a?.mode === b?.mode) continue;
      if (fileOf(a) || fileOf(b)) changes.push({ path: prefix + name, before: fileOf(a), after: fileOf(b) });
      if (folderOf(a) && !b && !opensRemoved) changes.push({ path: prefix + name, before: a, after: undefined });
      else if (folderOf(a) || folderOf(b)) deeper.push(compare(`${prefix}${name}/`, folderOf(a), folderOf(b)));
    }
    await Promise.all(deeper);
  }

  if (from !== to) await compare('', from, to);
  return changes.sort((a, b) => (a.path < b.path ? -1 : 1));
}
