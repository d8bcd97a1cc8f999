import { Repo, using } from '../git/repo.js';
import { cwdOf, type Where } from '../process/paths.js';
import { type Case, openCase, withStepScope } from './case.js';
import type { ChangeOptions } from './load-change.js';

/** What to judge, and against what. Default: what is on disk, against the base branch. */
export interface Scope extends Where {
  commit?: string | undefined;
  staged?: boolean | undefined;
  base?: string | undefined;
}

export async function inRepo<T>(where: Where, work: (repo: Repo) => Promise<T>): Promise<T> {
  return using(await Repo.open(cwdOf(where)), work);
}

export function inCase<T>(
  { cwd, commit, staged, base }: Scope,
  work: (current: Case) => Promise<T>,
  { isBrief }: Pick<ChangeOptions, 'isBrief'> = {},
): Promise<T> {
  const scope = { commit, staged, base };
  return inRepo({ cwd }, async (repo) => work(withStepScope(await openCase(repo, { ...scope, isBrief }), scope)));
}
