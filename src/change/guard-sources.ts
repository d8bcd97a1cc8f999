import type { Edit, Sources } from '../core/guards/inputs.js';
import type { Change } from '../core/model/change.js';
import { memo } from '../core/util/collections.js';
import { LIMITS, MIB } from '../core/util/limits.js';
import { decodeLoosely } from '../core/util/text.js';
import { MODE, type TreeEntry } from '../git/objects.js';
import { diffTrees, type FileChange } from '../git/tree-diff.js';
import { grammarFiles } from '../process/grammars.js';
import { withoutInstalledFiles } from './installed-files.js';
import { changedFiles, type Position } from './load-change.js';

const MOST_KEPT_BYTES = 64 * MIB;

const blobOf = (entry: TreeEntry | undefined): string | undefined =>
  entry && entry.mode !== MODE.submodule && entry.mode !== MODE.tree ? entry.oid : undefined;

function editOf({ path, before, after }: FileChange): Edit {
  return { path, before: blobOf(before), after: blobOf(after) };
}

/** What the guards are given: the change as git's objects have it, whatever attributes and diff settings say. */
export async function guardSources(position: Position, change: Change): Promise<Sources> {
  const { repo, baseTree, target } = position;
  const { objects } = repo;
  const trees = { before: baseTree, after: target.tree };
  const listings = new Map<string, Promise<Map<string, string>>>();

  // Several guards read the same files.
  const texts = new Map<string, Promise<string | undefined>>();
  let keptBytes = 0;
  const readText = (id: string): Promise<string | undefined> => {
    const text = objects.blob(id, LIMITS.guardedFileBytes).then((bytes) => {
      keptBytes += bytes.length;
      if (keptBytes > MOST_KEPT_BYTES) texts.delete(id);
      // NUL bytes between the letters of a secret must not hide it.
      return bytes.length > LIMITS.guardedFileBytes ? undefined : decodeLoosely(bytes).replaceAll('\0', '');
    });
    texts.set(id, text);
    return text;
  };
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
    text: (id) => texts.get(id) ?? readText(id),
    async idAt(side, path) {
      const tree = trees[side];
      return tree && blobOf(await objects.entryAt(tree, path));
    },
    listing(side) {
      return memo(listings, side, async () => {
        const files = await diffTrees(objects, undefined, trees[side]);
        return new Map(files.map(editOf).flatMap(({ path, after }) => (after ? [[path, after] as const] : [])));
      });
    },
  };
}
