import { FableError } from '../core/model/errors.js';
import { unique } from '../core/util/collections.js';
import { type Git, type GitResult, gitFailure, withConfig } from './git.js';
import type { Ref } from './object-reader.js';

export interface RefInfo extends Ref {
  /** HEAD is on this branch. */
  current?: boolean;
  symref?: string | undefined;
  upstream?: string | undefined;
}

export interface RefUpdate {
  ref: string;
  /** Undefined for a deletion. */
  next: string | undefined;
  /** Undefined for a new ref. */
  previous: string | undefined;
}

export async function listRefs(git: Git, patterns: readonly string[]): Promise<RefInfo[]> {
  const format = '--format=%(refname)%00%(objectname)%00%(HEAD)%00%(symref)%00%(upstream)';
  const { ok, stdout, stderr } = await git.attempt(['for-each-ref', format, ...patterns]);
  if (!ok) throw gitFailure(['for-each-ref'], stderr);
  // Taken for absent, the store would hide its failures.
  if (/ignoring broken ref refs\/fable\/evidence$/m.test(stderr))
    throw new FableError('store', 'The file of the ref refs/fable/evidence is damaged.', 'git fable fsck --repair');
  const lines = stdout.toString().split('\n').filter(Boolean);
  return lines.map((line) => {
    const [name = '', oid = '', head, symref, upstream] = line.split('\0');
    return { name, oid, current: head === '*', symref: symref || undefined, upstream: upstream || undefined };
  });
}

/** The value of exactly this ref. As a revision, its name could also mean a tag or branch that is called so. */
export async function refValue(git: Git, ref: string): Promise<string | undefined> {
  return (await listRefs(git, [ref])).find(({ name }) => name === ref)?.oid;
}

/** The object that a ref or revision names; undefined where it names none. */
export function resolveName(git: Git, name: string): Promise<string | undefined> {
  return git.textIfAny(['rev-parse', '--verify', '--quiet', name]);
}

/** What we write is on disk before a ref names it. */
export const DURABLE = { 'core.fsync': 'committed,reference' };
/** For reflog entries, and for commits where the user has no identity. */
export const IDENTITY = { name: 'git fable', email: 'git-fable@localhost' };

/** Moves a ref only if it still is where the caller saw it (undefined: absent). */
export function swapRef(
  git: Git,
  ref: string,
  next: string,
  seen: string | undefined,
  why: string,
): Promise<GitResult> {
  const identified = git.with({
    GIT_COMMITTER_NAME: IDENTITY.name,
    GIT_COMMITTER_EMAIL: IDENTITY.email,
    GIT_COMMITTER_DATE: undefined,
  });
  return identified.attempt(withConfig(DURABLE, 'update-ref', '--create-reflog', '-m', why, ref, next, seen ?? ''));
}

export async function deleteRefs(git: Git, names: readonly string[]): Promise<void> {
  if (names.length === 0) return;
  await git.attempt(
    ['update-ref', '-z', '--stdin'],
    names.map((name) => `delete ${name}\0\0`),
  );
}

/** The last values of a ref, newest first, also where their objects are gone. */
export async function reflogValues(git: Git, ref: string, most: number): Promise<string[]> {
  // git answers until it comes to an entry that is not there.
  const { stdout } = await git.attempt(['rev-parse', ...Array.from({ length: most }, (_, at) => `${ref}@{${at}}`)]);
  return unique(stdout.toString().match(/^[0-9a-f]{40,64}$/gm) ?? []);
}

/** A reflog keeps every value that a ref has had, and with it all that those hold. */
export async function forgetReflog(git: Git, ref: string): Promise<void> {
  await git.attempt(['reflog', 'expire', '--expire=all', '--expire-unreachable=all', ref]);
}

/** The branch that a local or remote-tracking ref stands for. */
export function branchNameOf(ref: string): string | undefined {
  return /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec(ref)?.[1];
}
