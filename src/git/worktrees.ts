import { unique } from '../core/util/collections.js';
import type { Repo } from './repo.js';

/** The root of every checkout of a repository. */
export async function checkoutRoots({ git, places }: Repo): Promise<string[]> {
  const lines = await git.fields(['worktree', 'list', '--porcelain', '-z']);
  const listed = lines.flatMap((line, at) =>
    line.startsWith('worktree ') && lines[at + 1] !== 'bare' ? [line.slice('worktree '.length)] : [],
  );
  return unique([...(places.root ? [places.root] : []), ...listed]);
}

/** The checkout's files below some pathspecs that git neither tracks nor ignores, as `flags` of `ls-files` alter that. */
export function untrackedFiles(
  { git }: Repo,
  flags: readonly string[],
  pathspecs: readonly string[],
): Promise<string[]> {
  return git.fields(['ls-files', '-z', '--others', '--exclude-standard', ...flags, '--', ...pathspecs]);
}
