import { join } from 'node:path';
import type { Repo } from '../git/repo.js';
import { type HookState, hookStates, hooksFolder, installHookFiles, uninstallHookFiles } from '../hooks/install.js';
import { findProgram, isExecutable } from '../process/find-program.js';
import { setEvidenceRefspecs } from '../sync/refspec.js';
import { inRepo, type Where } from './session.js';

export interface InstallOptions extends Where {
  /** pre-push reports and publishes, and never refuses. */
  warn?: boolean | undefined;
  /** pre-commit runs the whole gate on what is staged. */
  strict?: boolean | undefined;
}

export interface HooksResult {
  folder: string;
  hooks: HookState[];
  /** Whether the hooks will find `git-fable`. */
  program_found: boolean;
  /** The remotes whose fetch refspec for evidence was added or removed. */
  changed_remotes: string[];
}

function resultOf(repo: Repo, folder: string, hooks: HookState[], changedRemotes: string[]): HooksResult {
  const found = findProgram('git-fable') !== undefined || isExecutable(join(repo.root, 'node_modules/.bin/git-fable'));
  return { folder, hooks, program_found: found, changed_remotes: changedRemotes };
}

function inHooksFolder(where: Where, work: (repo: Repo, folder: string) => Promise<HooksResult>): Promise<HooksResult> {
  return inRepo(where, async (repo) => work(repo, await hooksFolder(repo)));
}

export function installHooks(options: InstallOptions = {}): Promise<HooksResult> {
  return inHooksFolder(options, async (repo, folder) => {
    installHookFiles(folder, {
      'pre-push': options.warn ? '--warn' : '',
      'pre-commit': options.strict ? '--strict' : '',
    });
    return resultOf(repo, folder, hookStates(folder), await setEvidenceRefspecs(repo, true));
  });
}

/** `hooks` lists those that were removed. */
export function uninstallHooks(where: Where = {}): Promise<HooksResult> {
  return inHooksFolder(where, async (repo, folder) =>
    resultOf(repo, folder, uninstallHookFiles(folder), await setEvidenceRefspecs(repo, false)),
  );
}

export function hooksStatus(where: Where = {}): Promise<HooksResult> {
  return inHooksFolder(where, async (repo, folder) => resultOf(repo, folder, hookStates(folder), []));
}
