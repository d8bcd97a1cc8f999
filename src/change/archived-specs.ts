import type { FileChange } from '../git/tree-diff.js';

const ARCHIVED = /^((?:.*\/)?openspec\/changes\/)archive\/(?:\d{4}-\d\d-\d\d-)?(.+)/;

/** Leaves out what `openspec archive` moved: a change's folder as it was, or with its Markdown edited, as when tasks are ticked. */
export function withoutArchived(changes: readonly FileChange[], isSource: (path: string) => boolean): FileChange[] {
  const deleted = new Map(changes.filter(({ after }) => !after).map((change) => [change.path, change]));
  const moved = new Set<FileChange>();
  for (const change of changes) {
    const { path, before, after } = change;
    const origin = !before && ARCHIVED.test(path) ? deleted.get(path.replace(ARCHIVED, '$1$2')) : undefined;
    if (origin && (origin.before?.oid === after?.oid || path.endsWith('.md'))) moved.add(change).add(origin);
  }
  // The spec that it was merged into may have no scenario of its own, and then it is no plan.
  const isMerged = ({ path }: FileChange): boolean =>
    moved.size > 0 && /(?:^|\/)openspec\/specs\/.*\.md$/.test(path) && isSource(path);
  return changes.filter((change) => !moved.has(change) && !isMerged(change));
}
