import { badInput } from '../core/model/errors.js';
import { type Commit, MODE, type Objects } from './objects.js';
import { diffTrees } from './tree-diff.js';

export interface LoggedCommit {
  oid: string;
  /** The files below the asked path that it changed, with their new blobs. A merge has none. */
  files: { path: string; blob: string | undefined }[];
}

/** What judging asks about commits. git answers it, and so does a walk over the objects, under one contract suite. */
export interface History {
  /** The object that a ref or an id names. */
  resolve(name: string): Promise<string | undefined>;
  mergeBase(a: string, b: string): Promise<string | undefined>;
  /** Every commit after `base` up to `tip`, children first, each with what it did to one folder. */
  range(folder: string, base: string | null, tip: string): Promise<LoggedCommit[]>;
  /** The last commit up to `tip` that changed a path. */
  lastChange(path: string, tip: string): Promise<string | undefined>;
}

/** The part of a repository that the functions below need. */
interface Commits {
  objects: Objects;
  history: History;
}

export async function findCommit(repo: Commits, revision: string): Promise<Commit | undefined> {
  // git takes a whole id for an id, whatever refs there are.
  const known = /^[0-9a-f]{40}$/.test(revision) && (await repo.objects.commitIfAny(revision));
  if (known && known.oid === revision) return known;
  const oid = revision.startsWith('-') ? undefined : await repo.history.resolve(revision);
  return oid === undefined ? undefined : repo.objects.peeled(oid);
}

export async function requireCommit(repo: Commits, revision: string): Promise<Commit> {
  const commit = await findCommit(repo, revision);
  if (!commit) throw badInput(`"${revision}" is not a commit of this repository.`, 'git log --oneline');
  return commit;
}

/** Reading this many commits one by one costs about as much as starting one git. */
const SHORT_LINE = 20;

/** The commits from `tip` back to just after `ancestor`, newest first, if that is a short line with no merge. */
export async function shortLine(objects: Objects, ancestor: string, tip: string): Promise<Commit[] | undefined> {
  const line: Commit[] = [];
  for (let oid = tip; oid !== ancestor; ) {
    const commit = line.length < SHORT_LINE ? await objects.commitIfAny(oid) : undefined;
    const [parent, other] = commit?.parents ?? [];
    if (!commit || !parent || other) return undefined;
    line.push(commit);
    oid = parent;
  }
  return line;
}

export async function isAncestor({ history }: Commits, ancestor: string, of: string): Promise<boolean> {
  return (await history.mergeBase(ancestor, of)) === ancestor;
}

/** What a commit that is no merge did to a folder. */
export async function folderChanges(
  objects: Objects,
  folder: string,
  { oid, parents: [parent, other] }: Commit,
): Promise<LoggedCommit['files']> {
  const folderIn = async (commit: string | undefined): Promise<string | undefined> => {
    const entry = commit ? await objects.entryAt((await objects.commit(commit)).tree, folder) : undefined;
    return entry?.mode === MODE.tree ? entry.oid : undefined;
  };
  const changes = other ? [] : await diffTrees(objects, ...(await Promise.all([folderIn(parent), folderIn(oid)])));
  return changes.map(({ path, after }) => ({ path: `${folder}/${path}`, blob: after?.oid }));
}

/** `History.range`, without a process where the line is short. */
export async function logRange(
  { objects, history }: Commits,
  folder: string,
  base: string | null,
  tip: string,
): Promise<LoggedCommit[]> {
  const line = base ? await shortLine(objects, base, tip) : undefined;
  if (!line) return history.range(folder, base, tip);
  return Promise.all(
    line.map(async (commit) => ({ oid: commit.oid, files: await folderChanges(objects, folder, commit) })),
  );
}
