import { resolve } from 'node:path';
import { type Case, openCase } from '../change/case.js';
import { FableError } from '../core/model/errors.js';
import { LIMITS } from '../core/util/limits.js';
import { Repo, using } from '../git/repo.js';

export interface Where {
  /** Any folder of the repository. Default: the process's. */
  cwd?: string | undefined;
}

/** What to judge, and against what. Default: what is on disk, against the base branch. */
export interface Scope extends Where {
  commit?: string | undefined;
  staged?: boolean | undefined;
  base?: string | undefined;
}

export function cwdOf({ cwd }: Where): string {
  return resolve(cwd ?? '.');
}

export async function inRepo<T>(where: Where, work: (repo: Repo) => Promise<T>): Promise<T> {
  return using(await Repo.open(cwdOf(where)), work);
}

export function inCase<T>({ cwd, commit, staged, base }: Scope, work: (current: Case) => Promise<T>): Promise<T> {
  return inRepo({ cwd }, async (repo) => work(await openCase(repo, { commit, staged, base })));
}

/** A user's free text, which must say something and stay within the limit. */
export function checkedText(text: string | undefined, what: string, usage: string): string {
  if (text === undefined || text.trim() === '') throw new FableError('bad-input', `The ${what} is empty.`, usage);
  if (text.length <= LIMITS.textCharacters) return text.trim();
  throw new FableError(
    'too-large',
    `The ${what} is longer than the limit of ${LIMITS.textCharacters} characters.`,
    usage,
  );
}

export function assertTimeout(seconds: number | undefined, usage: string): void {
  if (seconds !== undefined && !(seconds > 0 && seconds <= LIMITS.timeoutSeconds))
    throw new FableError('bad-input', `--timeout must be above 0 and at most ${LIMITS.timeoutSeconds} seconds.`, usage);
}

/** Set for an agent that `consult` has started. */
export const CONSULTED = 'GIT_FABLE_CONSULTATION';

export function assertNotConsulted(command: string): void {
  if (process.env[CONSULTED])
    throw new FableError(
      'bad-input',
      `An agent that is being consulted may not run ${command}.`,
      'say in your answer what is needed',
    );
}
