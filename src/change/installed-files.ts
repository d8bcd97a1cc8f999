import { AGENT_FILE } from '../core/model/agent-files.js';
import { CLIENT_HOOKS, isOurHook, KEPT_SUFFIX, OUR_BLOCK } from '../core/model/hook-files.js';
import { isOneOf } from '../core/util/collections.js';
import type { Objects } from '../git/objects.js';
import type { FileChange } from '../git/tree-diff.js';

const MOST_BYTES = 1_000_000;

/** Leaves out the files that `agent install` wrote and, with `hooksToo`, those that `hooks install` wrote or kept. */
export async function withoutInstalledFiles(
  objects: Objects,
  changes: readonly FileChange[],
  hooksToo: boolean,
): Promise<FileChange[]> {
  const installed = new Set<FileChange>();
  const textOf = async (oid: string): Promise<string> =>
    (await objects.reader.read(oid, MOST_BYTES))?.bytes.toString() ?? '';
  for (const change of changes) {
    const { path, before, after } = change;
    if (after && AGENT_FILE.test(path)) {
      const { isAgentInstall } = await import('./agent-kit.js');
      if (await isAgentInstall(path, before && (await textOf(before.oid)), await textOf(after.oid)))
        installed.add(change);
    }
    if (!after || !hooksToo || !isOneOf(CLIENT_HOOKS, path.slice(path.lastIndexOf('/') + 1))) continue;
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
