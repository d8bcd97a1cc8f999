import type { Edit, Sources } from '../core/analysis/sources.js';
import type { Change } from '../core/model/change.js';
import { memo, memoised } from '../core/util/collections.js';
import { LIMITS, MIB } from '../core/util/limits.js';
import { decodeLoosely } from '../core/util/text.js';
import { MODE, type TreeEntry } from '../git/objects.js';
import { diffTrees, type FileChange } from '../git/tree-diff.js';
import { grammarFiles } from '../process/grammars.js';
import { withoutInstalledFiles } from './installed-files.js';
import { changedFiles, type Position } from './load-change.js';
import { filesMatching } from './source-files.js';

const MOST_KEPT_BYTES = 64 * MIB;

const blobOf = (entry: TreeEntry | undefined): string | undefined =>
  entry && entry.mode !== MODE.submodule && entry.mode !== MODE.tree ? entry.oid : undefined;

function editOf({ path, before, after }: FileChange): Edit {
  return { path, before: blobOf(before), after: blobOf(after) };
}

/** The change as git's objects have it, whatever attributes and diff settings say. */
export async function sourcesOf(position: Position, change: Change): Promise<Sources> {
  const { repo, baseTree, target } = position;
  const { objects } = repo;
  const trees = { before: baseTree, after: target.tree };

  // The analysis and several guards read the same files.
  const blobs = new Map<string, Promise<Buffer | undefined>>();
  let keptBytes = 0;
  const bytes = (id: string): Promise<Buffer | undefined> =>
    memo(blobs, id, async () => {
      const blob = await objects.blob(id, LIMITS.guardedFileBytes);
      keptBytes += blob.length;
      if (keptBytes > MOST_KEPT_BYTES) blobs.delete(id);
      return blob.length > LIMITS.guardedFileBytes ? undefined : blob;
    });
  const listing = memoised(async (side: keyof typeof trees) => {
    const files = await diffTrees(objects, undefined, trees[side]);
    return new Map(files.map(editOf).flatMap(({ path, after }) => (after ? [[path, after] as const] : [])));
  });
  /** For a merge, this lists only what none of its parents has. */
  const stepOf = async (parents: readonly (string | undefined)[], tree: string): Promise<Edit[]> => {
    const [first = [], ...others] = await Promise.all(
      (parents.length > 0 ? parents : [undefined]).map((parent) => diffTrees(objects, parent, tree)),
    );
    const differing = others.map((changes) => new Set(changes.map(({ path }) => path)));
    return first.filter(({ path }) => differing.every((paths) => paths.has(path))).map(editOf);
  };

  return {
    edits: (await withoutInstalledFiles(objects, await changedFiles(position), true)).map(editOf),
    grammar: grammarFiles,
    hasBase: baseTree !== undefined,
    async steps() {
      const committed = change.history.commits.toReversed().map(async (commit) => {
        const { tree, parents } = await objects.commit(commit);
        const parentTrees = await Promise.all(parents.map(async (oid) => (await objects.commitIfAny(oid))?.tree));
        return { commit, edits: await stepOf(parentTrees, tree) };
      });
      const uncommitted = target.uncommitted
        ? [{ commit: undefined, edits: await stepOf([target.commit?.tree], target.tree) }]
        : [];
      return [...(await Promise.all(committed)), ...uncommitted];
    },
    bytes,
    // NUL bytes between the letters of a secret must not hide it.
    text: (id) => bytes(id).then((blob) => blob && decodeLoosely(blob).replaceAll('\0', '')),
    async filesWith(side, words) {
      const tree = trees[side];
      if (!tree || words.length === 0) return [];
      return repo.hasGit ? filesMatching(repo, tree, ['-F'], words) : [...(await listing(side)).keys()];
    },
    async idAt(side, path) {
      const tree = trees[side];
      return tree && blobOf(await objects.entryAt(tree, path));
    },
    listing,
  };
}
