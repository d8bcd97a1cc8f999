import { existsSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { withBorrowedCriteria } from '../change/borrowed.js';
import { type Case, caseAt } from '../change/case.js';
import { locateChange } from '../change/load-change.js';
import type { Member } from '../core/config/set.js';
import { asFableError, badInput, FableError } from '../core/model/errors.js';
import { SET_PATH } from '../core/model/paths.js';
import { openPlans } from '../core/plan/open-criteria.js';
import { shellWord } from '../core/util/phrases.js';
import { detachedEnvironment } from '../git/environment.js';
import { isAncestor } from '../git/history.js';
import { Repo, using } from '../git/repo.js';
import { temporaryClone } from './clone.js';
import { fetchEvidence } from './fetch.js';
import { type Remote, remoteAt, storeRemoteIfAny } from './remote.js';

/** Another repository of the set, at its branch's head, with the criteria that its map names. */
export interface MemberCase {
  /** Its case as the store is now. */
  open(): Promise<Case>;
  /** Where it came from, if it is a temporary clone. */
  remote: Remote | undefined;
}

const sameUrl = (a: string, b: string): boolean => {
  const plain = (url: string): string =>
    url
      .replace(/^\w+:\/\//, '')
      .replace(/^[^/@]*@/, '')
      .replace(':', '/')
      .replace(/(?:\.git)?\/*$/, '')
      .toLowerCase();
  return plain(a) === plain(b);
};

/** A path is from the checkout's root or, in a linked worktree that has no such neighbour, from the main one's. */
function folderOf({ places }: Repo, { path }: Member): string | undefined {
  return path === undefined
    ? undefined
    : [places.root ?? places.gitDir, dirname(places.commonDir)].map((root) => resolve(root, path)).find(existsSync);
}

/** Whether a member is the repository that has the plan. */
export async function isHome(repo: Repo, member: Member): Promise<boolean> {
  const folder = folderOf(repo, member);
  if (folder) return [repo.places.root, dirname(repo.places.commonDir)].includes(realpathSync.native(folder));
  const urls = await Promise.all((await repo.remoteNames()).map((name) => repo.config(`remote.${name}.url`)));
  return urls.some((url) => url && member.url && sameUrl(url, member.url));
}

async function openRepository(home: Repo, member: Member, needsFiles: boolean): Promise<Repo> {
  const folder = folderOf(home, member);
  if (!folder && member.url) return temporaryClone(home, member.url, needsFiles);
  const repo = folder ? await Repo.find(folder, detachedEnvironment()) : undefined;
  // A plain folder inside some other repository is not that repository.
  if (repo && folder && [repo.places.root, repo.places.gitDir].includes(realpathSync.native(folder))) return repo;
  await repo?.close();
  throw new FableError(
    'no-repository',
    `there is no repository at ${member.path}.`,
    `clone it there, or give it a "url" in ${SET_PATH}`,
  );
}

async function memberCase(home: Case, member: Member, repo: Repo): Promise<MemberCase> {
  const remote = repo.isTemporary ? await remoteAt(repo, 'origin', 'origin') : undefined;
  if (remote) await fetchEvidence(repo, (await storeRemoteIfAny(repo, remote)) ?? remote);
  const names = [`refs/heads/${member.branch}`, `refs/remotes/origin/${member.branch}`];
  const [local, fetched] = await Promise.all(names.map((name) => repo.objects.commitIfAny(name)));
  // A local branch that is only behind what has been fetched is not the current head.
  const head = local && !(fetched && (await isAncestor(repo, local.oid, fetched.oid))) ? local : fetched;
  if (!head)
    throw badInput(
      `it has no branch ${shellWord(member.branch)}.`,
      `create or push that branch, or name another in ${SET_PATH}`,
    );
  return {
    remote,
    async open() {
      const position = await locateChange(repo, { commit: head.oid }, 'keep');
      return caseAt(position, (change) =>
        withBorrowedCriteria(change, openPlans(home.change), home.change.openCriteria),
      );
    },
  };
}

/** Any error in a member is thrown with that member's name. No member is ever skipped. */
export async function inMember<T>(
  home: Case,
  member: Member,
  needsFiles: boolean,
  work: (opened: MemberCase) => Promise<T>,
): Promise<T> {
  try {
    return await using(await openRepository(home.repo, member, needsFiles), async (repo) =>
      work(await memberCase(home, member, repo)),
    );
  } catch (error) {
    const { code, message, next } = asFableError(error);
    throw new FableError(code, `In the set's repository ${member.name}: ${message}`, next);
  }
}
