import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { badInput, FableError } from '../core/model/errors.js';
import { listSome, shellWord } from '../core/util/phrases.js';
import type { Ref } from '../git/object-reader.js';
import type { Repo } from '../git/repo.js';
import { sharingSettings } from './settings.js';

export interface Remote {
  /** What git is given: a name or a URL. */
  address: string;
  /** Undefined for a bare URL, which has no tracking ref. */
  name: string | undefined;
  /** For messages: never with a password. */
  label: string;
  /** Where it keeps the evidence. */
  ref: string;
  /** The other remote that holds its evidence, by name. */
  evidenceAt: string | undefined;
  /** Whether the config asks for notes to be shared with it. */
  sharesNotes: boolean;
}

/** For a push of our own refs. Without --no-verify, one from inside pre-push would start that hook again. */
export const OUR_REFS_ONLY = ['--no-verify', '--no-follow-tags', '--recurse-submodules=no'];

export async function remoteAt(repo: Repo, address: string, name: string | undefined): Promise<Remote> {
  const { remoteRef: ref, notes: sharesNotes, evidenceRemote } = await sharingSettings(repo);
  const evidenceAt = evidenceRemote === name ? undefined : evidenceRemote;
  return { address, name, ref, sharesNotes, evidenceAt, label: name ?? address.replace(/^(\w+:\/\/)[^/@]*@/, '$1') };
}

/** The remote that was asked for, else the one that git would use for the branch. */
export async function chooseRemote(
  repo: Repo,
  asked: string | undefined,
  verb: 'fetch' | 'push',
  branch?: string,
): Promise<Remote> {
  const names = await repo.remoteNames();
  if (asked !== undefined) {
    if (names.includes(asked)) return remoteAt(repo, asked, asked);
    const isLocation = !asked.startsWith('-') && (asked.includes(':') || existsSync(resolve(repo.git.cwd, asked)));
    if (isLocation) return remoteAt(repo, asked, undefined);
    throw badInput(`"${asked}" is not a remote of this repository.`, 'git remote -v');
  }
  const pushKeys = verb === 'push' ? [`branch.${branch}.pushRemote`, 'remote.pushDefault'] : [];
  const configured = await Promise.all([...pushKeys, `branch.${branch}.remote`].map((key) => repo.config(key)));
  const name = [...configured, 'origin', names.length === 1 ? names[0] : undefined].find(
    (choice) => choice && names.includes(choice),
  );
  if (name) return remoteAt(repo, name, name);
  if (names.length === 0)
    throw new FableError('remote', 'This repository has no remote.', 'git remote add origin <url>');
  throw new FableError(
    'remote',
    `There are several remotes (${listSome(names)}) and no default.`,
    `git fable ${verb} <remote>`,
  );
}

/** The remote that holds the evidence for another one. Undefined if this clone does not have it. */
export async function storeRemoteIfAny(repo: Repo, remote: Remote): Promise<Remote | undefined> {
  const { evidenceAt: name } = remote;
  if (name === undefined) return remote;
  return (await repo.remoteNames()).includes(name) ? remoteAt(repo, name, name) : undefined;
}

export function noStoreRemote({ evidenceAt = '' }: Remote): FableError {
  return new FableError(
    'remote',
    `Evidence is kept on the remote "${evidenceAt}", which this clone does not have.`,
    `git remote add ${shellWord(evidenceAt)} <url>`,
  );
}

export async function storeRemote(repo: Repo, remote: Remote): Promise<Remote> {
  const found = await storeRemoteIfAny(repo, remote);
  if (!found) throw noStoreRemote(remote);
  return found;
}

/** A remote as a push reaches it. */
export interface Destination extends Remote {
  url: string;
}

/** Evidence must be merged with the store that it is pushed to, and a remote can push elsewhere than it fetches. */
export async function atPushUrl(repo: Repo, remote: Remote): Promise<Destination> {
  if (!remote.name) return { ...remote, url: remote.address };
  const { fetch: fetchUrl, push: pushUrl } = (await repo.remotes()).get(remote.name) ?? {};
  const url = pushUrl ?? remote.address;
  return pushUrl === fetchUrl ? { ...remote, url } : { ...remote, url, address: url, name: undefined };
}

export function unreachable(remote: Remote, stderr: string): FableError {
  return new FableError(
    'remote',
    `Could not fetch evidence from ${remote.label}: ${stderr.trim()}`,
    `git ls-remote ${shellWord(remote.label)}`,
  );
}

/** Asks a remote for its refs, with `git ls-remote`. */
export async function refsOn(repo: Repo, remote: Remote, ...flags: string[]): Promise<Ref[]> {
  const { ok, stdout, stderr } = await repo.git.asUser().attempt(['ls-remote', ...flags, remote.address]);
  if (!ok) throw unreachable(remote, stderr);
  return Array.from(stdout.toString().matchAll(/^(\w+)\t(refs\/.+)$/gm), ([, oid = '', name = '']) => ({ oid, name }));
}
