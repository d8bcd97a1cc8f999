import type { Objects } from '../git/objects.js';
import type { FileChange } from '../git/tree-diff.js';
import { isOneOf } from '../model/evidence-types.js';
import { HOOK_NAMES, isOurHook, KEPT_SUFFIX } from '../model/hook-files.js';

const HOOK_BYTES = 8192;

/** Leaves out what `hooks install` writes where the hooks folder is tracked: our scripts, and the ones that they keep. */
export async function withoutInstalledFiles(objects: Objects, changes: readonly FileChange[]): Promise<FileChange[]> {
  const installed = new Set<FileChange>();
  for (const change of changes) {
    const { path, before, after } = change;
    if (!after || !isOneOf(HOOK_NAMES, path.slice(path.lastIndexOf('/') + 1))) continue;
    if (!isOurHook((await objects.reader.read(after.oid, HOOK_BYTES))?.bytes.toString() ?? '')) continue;
    installed.add(change);
    const kept = changes.find(
      (other) => other.path === path + KEPT_SUFFIX && before && other.after?.oid === before.oid,
    );
    if (kept) installed.add(kept);
  }
  return changes.filter((change) => !installed.has(change));
}
