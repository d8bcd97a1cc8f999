import { randomUUID } from 'node:crypto';
import { FableError } from '../core/model/errors.js';
import { weaklyMemoised } from '../core/util/collections.js';
import { type Git, withConfig } from './git.js';
import { DURABLE, IDENTITY } from './refs.js';

export interface NewCommit {
  message: string;
  parents: readonly string[];
  /** The starting point. Default: the first parent's tree. */
  tree?: string | undefined;
  removed?: readonly string[] | undefined;
  /** Blobs that the repository may not have yet. */
  blobs?: readonly Uint8Array[];
  /** Blob ids by path. Paths are plain ASCII, so none needs quoting. */
  files?: ReadonlyMap<string, string>;
  /** The whole line, for a commit that another clone must be able to make again. */
  committer?: string | undefined;
}

/**
 * Our commits are dated back, so that `git log --all` and graphs show the project's own work first. It is not more,
 * because `git fetch` offers commits by date and gives up after 256 that the remote lacks.
 */
const BACKDATED_SECONDS = 30 * 24 * 3600;

/** Some hosts take only commits by their own users, so it is the user's identity wherever git has been given one. */
export const identityOf = weaklyMemoised(async (git: Git): Promise<string> => {
  const stated = await git
    .with({ GIT_COMMITTER_DATE: undefined })
    .textIfAny(withConfig({ 'user.useConfigOnly': 'true' }, 'var', 'GIT_COMMITTER_IDENT'));
  return /^.+ <.+>/.exec(stated ?? '')?.[0] ?? `${IDENTITY.name} <${IDENTITY.email}>`;
});

export async function committerOf(git: Git): Promise<string> {
  return `${await identityOf(git)} ${Math.floor(Date.now() / 1000) - BACKDATED_SECONDS} +0000`;
}

/** Writes a commit and moves no ref: fast-import's own ref update is no strict compare-and-swap. */
export async function writeCommit(
  git: Git,
  { message, parents, tree, removed = [], blobs = [], files = new Map(), committer }: NewCommit,
): Promise<string> {
  const ref = `refs/fable/tmp/${randomUUID()}`;
  const commit = [
    `commit ${ref}`,
    'mark :1',
    `committer ${committer ?? (await committerOf(git))}`,
    `data ${Buffer.byteLength(message)}`,
    message,
    ...parents.map((parent, index) => `${index === 0 ? 'from' : 'merge'} ${parent}`),
    ...(tree ? [`M 040000 ${tree} ""`] : []),
    ...removed.map((path) => `D ${JSON.stringify(path)}`),
    ...Array.from(files, ([path, oid]) => `M 100644 ${oid} ${path}`),
    '',
    'get-mark :1',
    `reset ${ref}`,
    '',
    'done\n',
  ];
  const input = [...blobs.flatMap((blob) => [`blob\ndata ${blob.length}\n`, blob, '\n']), commit.join('\n')];
  return git.text(withConfig({ ...DURABLE, 'core.ignoreCase': 'false' }, 'fast-import', '--quiet', '--done'), input);
}

export async function signsCommits(git: Git): Promise<boolean> {
  return (await git.textIfAny(['config', '--type=bool', 'commit.gpgSign'])) === 'true';
}

/**
 * Writes a commit that a remote is to get. It is signed where the user's own are, because a host can require that.
 * The local store's commits never leave, so recording asks for no passphrase.
 */
export async function writePublicCommit(git: Git, commit: NewCommit): Promise<string> {
  const [plain, signs] = await Promise.all([writeCommit(git, commit), signsCommits(git)]);
  if (!signs) return plain;
  const [, name, email, date] = /^(.*) <(.*)> (.*)$/.exec(await committerOf(git)) ?? [];
  const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, name],
    [`GIT_${role}_EMAIL`, email],
    [`GIT_${role}_DATE`, date],
  ]);
  const parents = commit.parents.flatMap((parent) => ['-p', parent]);
  const args = withConfig(
    { ...DURABLE, 'i18n.commitEncoding': 'UTF-8' },
    'commit-tree',
    '-S',
    ...parents,
    `${plain}^{tree}`,
  );
  const signed = await git.asUser().with(Object.fromEntries(identity)).attempt(args, commit.message);
  if (signed.ok) return signed.stdout.toString().trim();
  throw new FableError(
    'signature',
    `commit.gpgSign is set, and git could not sign the evidence: ${signed.stderr.trim()}`,
    'make your signing key available, then run the command again. Or run it as: git -c commit.gpgSign=false …',
  );
}
