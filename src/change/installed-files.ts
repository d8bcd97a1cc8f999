import type { Objects } from '../git/objects.js';
import type { FileChange } from '../git/tree-diff.js';
import { isOneOf } from '../model/evidence-types.js';
import { CLIENT_HOOKS, isOurHook, KEPT_SUFFIX, OUR_BLOCK } from '../model/hook-files.js';

const HOOK_BYTES = 65_536;

/** Leaves out what `hooks install` writes where the hooks folder is tracked: our scripts, and the ones that they keep. */
export async function withoutInstalledFiles(objects: Objects, changes: readonly FileChange[]): Promise<FileChange[]> {
  const installed = new Set<FileChange>();
  for (const change of changes) {
    const { path, before, after } = change;
    if (!after || !isOneOf(CLIENT_HOOKS, path.slice(path.lastIndexOf('/') + 1))) continue;
    const textOf = async (oid: string): Promise<string> =>
      (await objects.reader.read(oid, HOOK_BYTES))?.bytes.toString() ?? '';
    const script = await textOf(after.oid);
    const isOurBlock =
      OUR_BLOCK.test(script) && script.replace(OUR_BLOCK, '') === (before ? await textOf(before.oid) : '');
    if (!isOurBlock && !isOurHook(script)) continue;
    installed.add(change);
    const kept = changes.find(
      (other) => other.path === path + KEPT_SUFFIX && before && other.after?.oid === before.oid,
    );
    if (kept) installed.add(kept);
  }
  return changes.filter((change) => !installed.has(change));
}
