import fs from 'node:fs';
import { badInput, FableError, messageOf } from '../core/model/errors.js';
import { clip } from '../core/util/phrases.js';
import { openIsomorphicReader } from '../git/isomorphic-reader.js';
import { Objects } from '../git/objects.js';
import type { RefInfo } from '../git/refs.js';
import { Repo } from '../git/repo.js';
import { walkedHistory } from '../git/walked-history.js';

export interface Mirror {
  repo: Repo;
  /** The remote's branches, as a clone would track them. */
  refs: RefInfo[];
  /** Fetches one more of the remote's refs. Undefined where it has none of that name. */
  fetchRef(name: string): Promise<string | undefined>;
  /** The commit of a branch, a tag, any other ref or an id. */
  fetchRevision(revision: string): Promise<string>;
}

function parseUrl(
  text: string,
  token: string | undefined,
): { url: string; username: string; password: string | undefined } {
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url)
    throw badInput(
      `"${clip(text, 80)}" is not an http or https URL.`,
      'git-fable check --url https://<host>/<repository>.git --commit <branch>',
    );
  const [username, password] = [decodeURIComponent(url.username), decodeURIComponent(url.password)];
  url.username = url.password = '';
  return {
    url: url.href.replace(/\/$/, ''),
    username: username || 'x-access-token',
    password: token || password || (username ? '' : undefined),
  };
}

/** Fetches a remote over HTTP(S) into an empty private folder, with no git program. It is the one place where isomorphic-git writes. */
export async function openMirror(gitdir: string, address: string, token: string | undefined): Promise<Mirror> {
  const { url, username, password } = parseUrl(address, token);
  const [git, { request }] = await Promise.all([import('isomorphic-git'), import('isomorphic-git/http/web')]);
  const remote = {
    http: { request },
    url,
    onAuth: password === undefined ? undefined : () => ({ username, password }),
  };
  const fetching = async <T>(work: Promise<T>): Promise<T> =>
    work.catch((error: unknown) => {
      const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : '';
      const next = /40[134]/.test(messageOf(error))
        ? 'check the URL and, for a private repository, set GIT_FABLE_TOKEN'
        : 'check the URL, and run the command again';
      throw new FableError('remote', `Could not read ${url}: ${clip(messageOf(error), 300)}${cause}`, next);
    });

  const advertised = await fetching(git.listServerRefs({ ...remote, protocolVersion: 1, symrefs: true }));
  if (advertised.some(({ oid }) => oid.length !== 40))
    throw new FableError(
      'remote',
      'isomorphic-git cannot read a repository with SHA-256 objects.',
      'clone it, and run: git fable check',
    );
  await git.init({ fs, gitdir, bare: true });
  await git.addRemote({ fs, gitdir, remote: 'origin', url });
  const download = (ref: string, singleBranch: boolean) =>
    fetching(git.fetch({ ...remote, fs, gitdir, remote: 'origin', ref, remoteRef: ref, singleBranch }));
  const firstBranch = advertised.find(({ ref }) => ref.startsWith('refs/heads/'))?.ref;
  if (firstBranch) await download(firstBranch, false);

  const reader = await openIsomorphicReader(gitdir);
  const objects = new Objects(reader);
  const branches = (await reader.refs('refs/remotes/')).filter(({ name }) => name !== 'refs/remotes/origin/HEAD');
  const symref = advertised.find(({ ref }) => ref === 'HEAD')?.target?.replace('refs/heads/', 'refs/remotes/origin/');
  const standard = branches.find(({ name }) => name === symref);
  const refs: RefInfo[] = [
    ...(standard ? [{ name: 'refs/remotes/origin/HEAD', oid: standard.oid, symref }] : []),
    ...branches,
  ];
  const tracked = (name: string): string | undefined =>
    refs.find((ref) =>
      [name, `refs/remotes/${name}`, `refs/remotes/origin/${name.replace(/^refs\/heads\//, '')}`].includes(ref.name),
    )?.oid;
  const resolve = async (name: string): Promise<string | undefined> =>
    /^[0-9a-f]{40}$/.test(name)
      ? name
      : (tracked(name) ??
        (/^[0-9a-f]{4,}$/.test(name) ? git.expandOid({ fs, gitdir, oid: name }).catch(() => undefined) : undefined));

  const fetchRef = async (name: string): Promise<string | undefined> => {
    const oid = advertised.find(({ ref }) => ref === name)?.oid;
    if (!oid || (await reader.read(oid, 0))) return oid;
    return (await download(name, true)).fetchHead ?? undefined;
  };
  return {
    repo: Repo.withoutGit(gitdir, objects, walkedHistory(objects, resolve)),
    refs,
    fetchRef,
    async fetchRevision(revision) {
      const other = advertised.find(
        ({ ref, oid }) =>
          [revision, `refs/${revision}`, `refs/tags/${revision}`].includes(ref) ||
          (revision.length >= 7 && oid.startsWith(revision)),
      );
      const oid = tracked(revision) ?? (other && (await fetchRef(other.ref))) ?? (await resolve(revision));
      const commit = oid === undefined ? undefined : await objects.peeled(oid);
      if (commit) return commit.oid;
      throw badInput(
        `"${clip(revision, 80)}" is not a ref of ${url} or a commit of its branches.`,
        'name a branch, a tag, a whole ref or a commit',
      );
    },
  };
}
