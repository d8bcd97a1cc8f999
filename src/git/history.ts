import { FableError } from '../model/errors.js';
import { isZeroId } from '../model/target.js';
import { type Git, gitFailure, withConfig } from './git.js';
import { type Commit, MODE, type Objects } from './objects.js';
import { resolveName } from './refs.js';
import type { Repo } from './repo.js';
import { diffTrees } from './tree-diff.js';

export async function findCommit(repo: Repo, revision: string): Promise<Commit | undefined> {
  const oid = revision.startsWith('-') ? undefined : await resolveName(repo.git, revision);
  return oid === undefined ? undefined : repo.objects.commitIfAny(`${oid}^{commit}`);
}

export async function requireCommit(repo: Repo, revision: string): Promise<Commit> {
  const commit = await findCommit(repo, revision);
  if (!commit)
    throw new FableError('bad-input', `"${revision}" is not a commit of this repository.`, 'git log --oneline');
  return commit;
}

export async function mergeBase(git: Git, a: string, b: string): Promise<string | undefined> {
  if (a === b) return a;
  const args = ['merge-base', a, b];
  const result = await git.attempt(args);
  if (!result.ok && result.exitCode !== 1) throw gitFailure(args, result.stderr);
  return result.ok ? result.stdout.toString().trim() : undefined;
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

export async function isAncestor(git: Git, ancestor: string, of: string): Promise<boolean> {
  return (await mergeBase(git, ancestor, of)) === ancestor;
}

export async function commitsBetween(git: Git, from: string, to: string): Promise<string[]> {
  return (await git.text(['rev-list', to, `^${from}`, '--'])).split('\n').filter(Boolean);
}

export interface LoggedCommit {
  oid: string;
  /** The files below the asked path that it changed, with their new blobs. */
  files: { path: string; blob: string | undefined }[];
}

const PLAIN_LOG = {
  'log.showSignature': 'false',
  'log.follow': 'false',
  'log.showRoot': 'true',
  'diff.relative': 'false',
};

/** Every commit after `base` up to `tip`, newest first, each with what it did to one folder. */
export async function logRange(repo: Repo, folder: string, base: string | null, tip: string): Promise<LoggedCommit[]> {
  const { objects } = repo;
  const line = base ? await shortLine(objects, base, tip) : undefined;
  if (!line)
    return logPath(repo.git, folder, [
      '--sparse',
      '--full-history',
      '--topo-order',
      tip,
      ...(base ? [`^${base}`] : []),
    ]);
  const folderIn = async (oid: string): Promise<string | undefined> => {
    const entry = await objects.entryAt((await objects.commit(oid)).tree, folder);
    return entry?.mode === MODE.tree ? entry.oid : undefined;
  };
  return Promise.all(
    line.map(async ({ oid, parents: [parent = ''] }) => {
      const changes = await diffTrees(objects, ...(await Promise.all([folderIn(parent), folderIn(oid)])));
      return { oid, files: changes.map(({ path, after }) => ({ path: `${folder}/${path}`, blob: after?.oid })) };
    }),
  );
}

/** `git log` of one path, newest first. */
export async function logPath(git: Git, path: string, options: readonly string[]): Promise<LoggedCommit[]> {
  const format = ['-z', '--raw', '--no-abbrev', '--no-renames', '--no-color', '--encoding=UTF-8', '--format=%H'];
  const fields = await git.fields(withConfig(PLAIN_LOG, 'log', ...format, ...options, '--', path));
  const commits: LoggedCommit[] = [];
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at]?.trim() ?? '';
    if (!field.startsWith(':')) {
      if (field) commits.push({ oid: field, files: [] });
      continue;
    }
    const blob = field.split(' ')[3] ?? '';
    commits.at(-1)?.files.push({ path: fields[++at] ?? '', blob: isZeroId(blob) ? undefined : blob });
  }
  return commits;
}
