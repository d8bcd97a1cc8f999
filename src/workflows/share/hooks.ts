import { join } from 'node:path';
import { inRepo } from '../../change/session.js';
import { badInput } from '../../core/model/errors.js';
import { CLIENT_HOOKS, type HookName } from '../../core/model/hook-files.js';
import type { Repo } from '../../git/repo.js';
import { type HookState, hookStates, hooksFolder, installHookFiles, uninstallHookFiles } from '../../hooks/install.js';
import {
  blockOptions,
  huskyScript,
  installBlock,
  lefthookRuns,
  lefthookSnippet,
  type Manager,
  managerOf,
  removeBlock,
} from '../../hooks/managers.js';
import { findProgram, isExecutable } from '../../process/find-program.js';
import type { Where } from '../../process/paths.js';
import { setEvidenceRefspecs } from '../../sync/refspec.js';

export interface HookOptions extends Where {
  /** The pre-receive hook of a bare repository. */
  server?: boolean | undefined;
}

export interface InstallOptions extends HookOptions {
  /** pre-push reports and publishes, and never refuses. */
  warn?: boolean | undefined;
  /** pre-commit runs the whole gate on what is staged. */
  strict?: boolean | undefined;
  /** With `server`: globs of branches to gate beside the base branch. */
  branches?: readonly string[] | undefined;
}

export interface HooksResult {
  folder: string;
  manager: Manager | null;
  hooks: HookState[];
  /** What the user must add to the manager's config, where we do not edit it. */
  snippet: string | null;
  /** Whether the hooks will find `git-fable`. */
  program_found: boolean;
  /** The remotes whose fetch refspec for evidence was added or removed. */
  changed_remotes: string[];
}

interface Site {
  repo: Repo;
  folder: string;
  /** Undefined on a server. */
  root: string | undefined;
  manager: Manager | undefined;
  names: readonly HookName[];
}

const GATED_BRANCH = 'fable.gatedBranch';

function statesAt({ folder, root, manager, names }: Site): HookState[] {
  return hookStates(folder, names).map((own): HookState => {
    if (!root || own.state === 'installed') return own;
    const path = manager === 'husky' ? huskyScript(root, own.name) : own.path;
    const options =
      manager === 'husky'
        ? blockOptions(path, own.name)
        : manager === 'lefthook' && own.state === 'foreign' && lefthookRuns(root, own.name)
          ? ''
          : undefined;
    return options === undefined ? own : { name: own.name, path, state: 'installed', options, kept: null };
  });
}

function resultOf(site: Site, more: Partial<HooksResult> = {}): HooksResult {
  const { folder, root, manager = null } = site;
  const found =
    findProgram('git-fable') !== undefined ||
    (root !== undefined && isExecutable(join(root, 'node_modules/.bin/git-fable')));
  return { folder, manager, hooks: statesAt(site), snippet: null, program_found: found, changed_remotes: [], ...more };
}

function atSite(options: HookOptions, work: (site: Site) => Promise<HooksResult>): Promise<HooksResult> {
  return inRepo(options, async (repo) => {
    const { root } = repo.places;
    if (options.server && root)
      throw badInput(
        '--server is for a bare repository, and this one has a checkout.',
        'run it in the repository that is pushed to',
      );
    const folder = await hooksFolder(repo);
    return work({
      repo,
      folder,
      root,
      manager: root ? managerOf(root, folder) : undefined,
      names: root ? CLIENT_HOOKS : ['pre-receive'],
    });
  });
}

export function installHooks(options: InstallOptions = {}): Promise<HooksResult> {
  return atSite(options, async (site) => {
    const { repo, folder, root, manager, names } = site;
    const { server, warn, strict, branches } = options;
    if (!root && !server) throw badInput('This is a bare repository.', 'git fable hooks install --server');
    if (server ? warn || strict : branches)
      throw badInput('--branch is for a server, and --warn and --strict are for a clone.', 'git fable help sharing');
    const flags = { 'pre-push': warn ? '--warn' : '', 'pre-commit': strict ? '--strict' : '', 'pre-receive': '' };
    if (root && manager === 'husky') for (const name of names) installBlock(huskyScript(root, name), name, flags);
    else if (manager !== 'lefthook') installHookFiles(folder, names, flags);
    if (branches) await repo.git.attempt(['config', '--unset-all', GATED_BRANCH]);
    for (const branch of branches ?? []) await repo.git.text(['config', '--add', GATED_BRANCH, branch]);
    const isManual = manager === 'lefthook' && statesAt(site).some(({ state }) => state !== 'installed');
    return resultOf(site, {
      snippet: isManual ? lefthookSnippet(flags) : null,
      changed_remotes: server ? [] : await setEvidenceRefspecs(repo, true),
    });
  });
}

/** `hooks` lists those that were removed. */
export function uninstallHooks(options: HookOptions = {}): Promise<HooksResult> {
  return atSite(options, async (site) => {
    const { repo, folder, root, manager, names } = site;
    const files = uninstallHookFiles(folder, names);
    const blocks = manager === 'husky' ? statesAt(site).filter(({ state }) => state === 'installed') : [];
    for (const { path } of blocks) removeBlock(path);
    if (!root) await repo.git.attempt(['config', '--unset-all', GATED_BRANCH]);
    return resultOf(site, { hooks: [...files, ...blocks], changed_remotes: await setEvidenceRefspecs(repo, false) });
  });
}

export function hooksStatus(options: HookOptions = {}): Promise<HooksResult> {
  return atSite(options, async (site) => resultOf(site));
}
