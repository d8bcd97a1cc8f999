import { FableError } from '../core/model/errors.js';
import { isPresent, unique } from '../core/util/collections.js';
import { globMatcher } from '../core/util/globs.js';
import { shellWord } from '../core/util/phrases.js';
import type { Ref } from '../git/object-reader.js';
import { branchNameOf, listRefs, type RefInfo } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import type { FableFiles } from './fable-files.js';

export interface BaseBranch {
  name: string;
  local: Ref | undefined;
  /** Its remote-tracking refs, its upstream first. */
  remote: Ref[];
  /** The remote's other branches that changes land on, such as those of releases. */
  others?: Ref[];
}

const REMOTE_BRANCH = /^refs\/remotes\/([^/]+)\/(.+)$/;
const PREFERRED_REMOTES = ['origin', 'upstream'];

function branchNamed(refs: readonly RefInfo[], asked: string): BaseBranch | undefined {
  const find = (name: string | undefined): RefInfo | undefined => refs.find((ref) => ref.name === name);
  // "origin/main" means the branch main.
  const spelledWithRemote = !find(`refs/heads/${asked}`) && find(`refs/remotes/${asked}`);
  const name = (spelledWithRemote && REMOTE_BRANCH.exec(spelledWithRemote.name)?.[2]) || asked;
  const local = find(`refs/heads/${name}`);
  const upstream = local?.upstream?.startsWith('refs/remotes/') ? local.upstream : undefined;
  const preferred = unique([upstream, ...PREFERRED_REMOTES.map((remote) => `refs/remotes/${remote}/${name}`)])
    .map(find)
    .filter(isPresent);
  const remote = preferred.length > 0 ? preferred : refs.filter((ref) => REMOTE_BRANCH.exec(ref.name)?.[2] === name);
  return local || remote.length > 0 ? { name, local, remote } : undefined;
}

function defaultBranch(refs: readonly RefInfo[]): BaseBranch | undefined {
  const heads = refs.filter((ref) => ref.symref && REMOTE_BRANCH.exec(ref.name)?.[2] === 'HEAD');
  const head = heads.find((ref) => ref.name === 'refs/remotes/origin/HEAD') ?? heads[0];
  const names = [REMOTE_BRANCH.exec(head?.symref ?? '')?.[2], 'main', 'master', 'trunk'].filter(isPresent);
  return names.map((name) => branchNamed(refs, name)).find(isPresent);
}

/** The command that fetches a branch, with the history that a shallow clone lacks. */
export async function fetchCommand(repo: Repo, branch: string): Promise<string> {
  const remotes = await repo.remoteNames();
  const remote =
    remotes.find((name) => branch.startsWith(`${name}/`)) ?? (remotes.includes('origin') ? 'origin' : remotes[0]);
  if (!remote) return `create the branch ${shellWord(branch)}, or name another as "base" in .fable/config.json`;
  const name = branch.startsWith(`${remote}/`) ? branch.slice(remote.length + 1) : branch;
  const refspec = `+refs/heads/${name}:refs/remotes/${remote}/${name}`;
  return `git fetch ${repo.places.shallow ? '--unshallow ' : ''}${shellWord(remote)} ${shellWord(refspec)}`;
}

async function requireBranch(repo: Repo, refs: readonly RefInfo[], name: string): Promise<BaseBranch> {
  const branch = branchNamed(refs, name);
  if (branch) return branch;
  throw new FableError(
    'no-base',
    `The base branch "${name}" is not in this repository.`,
    await fetchCommand(repo, name),
  );
}

/** A clone of one branch has a base branch that it cannot see. Judging without it would trust the change's own policy. */
async function assertNoHiddenBranch(repo: Repo): Promise<void> {
  const refspecs = await repo.fetchRefspecs();
  const remote = /^remote\.(.+)\.fetch \+?refs\/(?:heads|tags)\//m.exec(refspecs)?.[1];
  if (!remote || /refs\/(?:heads\/)?\*:/.test(refspecs)) return;
  const refspec = shellWord(`+refs/heads/*:refs/remotes/${remote}/*`);
  const name = shellWord(remote);
  throw new FableError(
    'no-base',
    'This is a clone of a single branch, and the base branch is not in it.',
    `git fetch ${repo.places.shallow ? '--unshallow ' : ''}${name} ${refspec} && git remote set-head ${name} --auto`,
  );
}

/** If there is no default branch, use the only pushed branch. A guess among several could hide a change. */
async function onlyBranch(repo: Repo, refs: readonly RefInfo[]): Promise<BaseBranch | undefined> {
  await assertNoHiddenBranch(repo);
  const remote = refs.map(({ name }) => REMOTE_BRANCH.exec(name)?.[1]).find(isPresent);
  const [name, other] = unique(refs.map((ref) => branchNameOf(ref.name)).filter(isPresent));
  if (remote === undefined || name === undefined) return undefined;
  if (other === undefined) return branchNamed(refs, name);
  throw new FableError(
    'no-base',
    'It is not clear which branch changes land on: there is no main or master, and the remote names none.',
    `git remote set-head ${shellWord(remote)} <branch> (or set "base" in .fable/config.json)`,
  );
}

/**
 * The branch that changes land on. A change must not choose its own policy, so its `base` key counts only if the
 * default branch has no policy yet, or if the named branch agrees.
 */
export async function findBaseBranch(
  repo: Repo,
  files: FableFiles,
  refs: readonly RefInfo[],
  proposed: string | undefined,
  judgedBranch: string | undefined,
): Promise<BaseBranch | undefined> {
  const standard = defaultBranch(refs);
  const tip = standard?.remote[0] ?? standard?.local;
  const policy = tip && (await files.pastPolicy(tip.oid));
  const configured = typeof policy === 'object' ? policy.base : undefined;

  if (proposed !== undefined && proposed !== configured) {
    const named = await requireBranch(repo, refs, proposed);
    if (policy === undefined) return named;
    const theirTip = named.name === judgedBranch ? undefined : (named.remote[0] ?? named.local);
    const theirs = theirTip && (await files.pastPolicy(theirTip.oid));
    if (typeof theirs === 'object' && theirs.base === proposed) return named;
  }
  if (configured !== undefined) {
    const main = await requireBranch(repo, refs, configured);
    const isOther = globMatcher((typeof policy === 'object' && policy.otherBases) || []);
    const remote = REMOTE_BRANCH.exec(main.remote[0]?.name ?? '')?.[1];
    const others = refs.filter(
      ({ name, symref }) => !symref && REMOTE_BRANCH.exec(name)?.[1] === remote && isOther(branchNameOf(name) ?? ''),
    );
    const own = others.find(({ name }) => branchNameOf(name) === judgedBranch);
    return own && judgedBranch ? { name: judgedBranch, local: undefined, remote: [own] } : { ...main, others };
  }
  return standard ?? onlyBranch(repo, refs);
}

const RELEASE_BRANCH =
  /^(?:(?:releases?|stable|maint(?:enance)?|support)[/-](?=v?\d)|v?(?=\d+(?:\.\d+)*(?:\.x|-stable)$))/;

/** The default branch and globs of the remote's release branches, for `base`. Undefined if it has none. */
export async function basesSeen(repo: Repo): Promise<string[] | undefined> {
  const refs = await listRefs(repo.git, ['refs/heads/', 'refs/remotes/']);
  const globs = refs.flatMap(({ name }) => {
    const branch = REMOTE_BRANCH.exec(name)?.[2] ?? '';
    const start = RELEASE_BRANCH.exec(branch)?.[0];
    return start === undefined
      ? []
      : [start.length > 1 ? `${start}*` : `${start}[0-9]*${/\.x$|-stable$/.exec(branch)?.[0]}`];
  });
  const main = defaultBranch(refs)?.name;
  return main && globs.length > 0 ? [main, ...unique(globs)] : undefined;
}
