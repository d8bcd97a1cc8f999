import { entriesAt, isAmong } from '../../change/check-paths.js';
import { memo, weaklyMemoised } from '../../core/util/collections.js';
import { digestOf } from '../../core/util/digest.js';
import { foldersAbove } from '../../core/util/source-text.js';
import { listFiles, overlayTree, writeBlob } from '../../git/checkout.js';
import type { TreeEntry } from '../../git/objects.js';
import { emptyTreeId } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
/** A file of an experiment. One with `bytes` is not in the repository. */
export type FileEntry = TreeEntry & { bytes?: Buffer | undefined };

/** A tree with some files laid over it, or taken out. It is written to the repository only where git needs it. */
export interface Contents {
  tree: string;
  overlay?: ReadonlyMap<string, Omit<FileEntry, 'name'> | undefined> | undefined;
}

export function nameOfContents({ tree, overlay }: Contents): string {
  return overlay?.size ? digestOf([tree, Array.from(overlay, ([path, file]) => [path, file?.mode, file?.oid])]) : tree;
}

/** A tree with nothing but the files that a check's `paths` name. */
export async function treeOfPaths(repo: Repo, tree: string, paths: readonly string[] | undefined): Promise<string> {
  if (!paths) return tree;
  const isWanted = isAmong(await entriesAt(repo.objects, tree, paths));
  const files = (await listFiles(repo.git, tree)).filter(({ name }) => isWanted(name));
  return overlayTree(
    repo,
    emptyTreeId(tree.length),
    files.map(({ name, mode, oid }) => ({ path: name, now: { mode, oid } })),
  );
}

/** Writes some contents to the repository. */
export async function treeOf(repo: Repo, { tree, overlay }: Contents, paths?: readonly string[]): Promise<string> {
  const files = [...(overlay ?? [])];
  for (const [, file] of files) if (file?.bytes) await writeBlob(repo, file.bytes);
  const changes = files.map(([path, now]) => ({ path, now }));
  return treeOfPaths(repo, await overlayTree(repo, tree, changes), paths);
}

const listingsIn = weaklyMemoised((_: Repo) => new Map<string, Promise<TreeEntry[]>>());

const listing = (repo: Repo, tree: string, paths?: readonly string[]): Promise<TreeEntry[]> =>
  memo(listingsIn(repo), digestOf([tree, paths]), async () =>
    listFiles(repo.git, await treeOfPaths(repo, tree, paths)),
  );

/** The files that a workspace has for some contents. */
export async function filesOf(repo: Repo, contents: Contents, paths?: readonly string[]): Promise<FileEntry[]> {
  const { tree, overlay } = contents;
  if (!overlay?.size) return listing(repo, tree, paths);
  const added = new Map([...overlay].filter(([, file]) => file));
  for (const { name } of await listing(repo, tree)) added.delete(name);
  // Only git knows what a new file does to a folder or a file of its name, and which of `paths` it is below.
  const parents = new Set([...added.keys()].flatMap(foldersAbove));
  const collides = ({ name }: TreeEntry): boolean =>
    parents.has(name) || foldersAbove(name).some((up) => added.has(up));
  if (added.size > 0 && (paths || (await listing(repo, tree)).some(collides)))
    return listing(repo, await treeOf(repo, contents), paths);
  return [
    ...(await listing(repo, tree, paths)),
    ...Array.from(added.keys(), (name) => ({ name, mode: '', oid: '' })),
  ].flatMap((entry) => {
    const file = overlay.has(entry.name) ? overlay.get(entry.name) : entry;
    return file ? [{ ...file, name: entry.name }] : [];
  });
}

export const isPlainFile = ({ mode }: Pick<TreeEntry, 'mode'>): boolean => mode.startsWith('100');

/** The paths in which two lists of files differ, each with what the first and the second has there. */
export function differences(
  before: readonly FileEntry[],
  after: readonly FileEntry[],
): { path: string; was: FileEntry | undefined; now: FileEntry | undefined }[] {
  const left = new Map(before.map((file) => [file.name, file]));
  const changed = after.flatMap((now) => {
    const was = left.get(now.name);
    left.delete(now.name);
    return was?.oid === now.oid && was.mode === now.mode ? [] : [{ path: now.name, was, now }];
  });
  return [...Array.from(left, ([path, was]) => ({ path, was, now: undefined })), ...changed];
}
