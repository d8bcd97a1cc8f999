// An approval outlasts a rebase and a merge queue. It must not outlast its change, or it would lift the same edit a second time.
import { pathHash } from '../core/model/approvable.js';
import type { Change } from '../core/model/change.js';
import { PLANS_DIR } from '../core/model/paths.js';
import type { Since, Stored } from '../core/model/records.js';
import { ofKind } from '../core/model/records.js';
import { LIMITS } from '../core/util/limits.js';
import { logRange } from '../git/history.js';
import type { Repo } from '../git/repo.js';
import type { Position } from './load-change.js';

const MOST_COMMITS = 5000;

interface Source {
  repo: Repo;
  position: Position;
  change: Change;
}

/** Whether one of some commits had a line that the change adds to a file, or lacked one that it takes out. */
async function hadEdit(
  { repo: { objects }, position, change }: Source,
  path: string,
  commits: readonly string[],
): Promise<boolean> {
  const blobIn = async (tree: string | undefined): Promise<string | undefined> =>
    tree ? (await objects.entryAt(tree, path))?.oid : undefined;
  const linesOf = async (blob: string | undefined): Promise<Set<string>> => {
    const bytes = blob ? (await objects.reader.read(blob, LIMITS.guardedFileBytes))?.bytes : undefined;
    return new Set(bytes?.toString('latin1').split('\n') ?? (blob ? [blob] : []));
  };
  const [atBase, atTarget] = [await blobIn(position.baseTree), await blobIn(change.target.tree)];
  const versions = new Set<string | undefined>();
  for (const commit of commits) versions.add(await blobIn((await objects.commit(commit)).tree));
  versions.delete(atBase);
  if (versions.size === 0 || versions.has(atTarget)) return versions.size > 0;
  const [old, now] = [await linesOf(atBase), await linesOf(atTarget)];
  const [added, removed] = [[...now].filter((line) => !old.has(line)), [...old].filter((line) => !now.has(line))];
  for (const version of versions) {
    const lines = await linesOf(version);
    if (added.some((line) => lines.has(line)) || removed.some((line) => !lines.has(line))) return true;
  }
  return false;
}

async function isCarried(source: Source, { base, baseCommit, files = [] }: Since): Promise<boolean> {
  const { repo, change } = source;
  if (
    !baseCommit ||
    !change.base.commit ||
    base === change.baseContent ||
    !(await repo.objects.commitIfAny(baseCommit))
  )
    return false;
  const commits = (await logRange(repo, PLANS_DIR, baseCommit, change.base.commit)).map(({ oid }) => oid);
  if (commits.length === 0 || commits.length > MOST_COMMITS) return false;
  const hashes = new Set(files);
  for (const { path } of change.changedFiles)
    if (hashes.has(pathHash(path)) && (await hadEdit(source, path, commits))) return false;
  return true;
}

/** The names of the approvals that were made on an earlier base, and whose edits have not landed since. */
export async function carriedApprovals(source: Source, records: readonly Stored[]): Promise<Set<string>> {
  const names = new Set<string>();
  for (const {
    name,
    record: { subject },
  } of ofKind(records, 'approval'))
    if ('baseCommit' in subject && (await isCarried(source, subject))) names.add(name);
  return names;
}
