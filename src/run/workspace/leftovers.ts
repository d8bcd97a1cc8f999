import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFablePath } from '../../core/model/paths.js';
import type { Outcome } from '../../core/model/records.js';
import { LIMITS } from '../../core/util/limits.js';
import { objectId } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { diffTrees, type FileChange } from '../../git/tree-diff.js';
import type { CommandResult } from '../../process/run-command.js';

export interface FileEffects {
  /** Files of the judged content that the run edited or deleted. */
  changed: string[];
  /** New files that git does not ignore. */
  leftovers: string[];
}

/** A file that was only touched gets a new blob if git wants to renormalise its line ends. */
function isAsStored({ root, places }: Repo, { path, before, after }: FileChange): boolean {
  const stats =
    after && after.mode === before?.mode ? lstatSync(join(root, path), { throwIfNoEntry: false }) : undefined;
  if (!stats?.isFile() || stats.size > LIMITS.reportBytes) return false;
  return objectId('blob', readFileSync(join(root, path)), places.oidLength) === before?.oid;
}

export async function fileEffectsOf(repo: Repo, treeBefore: string, treeAfter: string): Promise<FileEffects> {
  const changes = await diffTrees(repo.objects, treeBefore, treeAfter);
  return {
    changed: changes.filter((change) => change.before && !isAsStored(repo, change)).map(({ path }) => path),
    leftovers: changes.filter(({ before, path }) => !before && !isFablePath(path)).map(({ path }) => path),
  };
}

/** The gitignore pattern of exactly one path. */
export function ignorePattern(path: string): string {
  return `/${path.replace(/[\\*?[]| $/g, '\\$&').replace(/\p{Cc}/gu, '?')}`;
}

/** The .gitignore lines for some leftovers: each new folder whole, and each other file by itself. */
export async function ignoreLinesFor(repo: Repo, treeBefore: string, leftovers: readonly string[]): Promise<string[]> {
  const lines = new Set<string>();
  for (const path of leftovers) {
    const parts = path.split('/');
    let depth = 1;
    while (depth < parts.length && (await repo.objects.entryAt(treeBefore, parts.slice(0, depth).join('/')))) depth++;
    lines.add(ignorePattern(`${parts.slice(0, depth).join('/')}${depth < parts.length ? '/' : ''}`));
  }
  return [...lines];
}

/** Rule 3, as far as the command's ending decides it. */
export function outcomeOfEnding({ ending, exitCode }: Pick<CommandResult, 'ending' | 'exitCode'>): Outcome {
  if (ending === 'not-started' || ending === 'interrupted') return ending;
  return ending === 'exited' && exitCode === 0 ? 'passed' : 'failed';
}
