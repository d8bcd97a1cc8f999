import { dirname, join, resolve } from 'node:path';
import { inRepo } from '../../change/session.js';
import { badInput } from '../../core/model/errors.js';
import { isPresent, unique, uniqueByName } from '../../core/util/collections.js';
import { shellWord } from '../../core/util/phrases.js';
import { blockIn, huskyRuns, installBlock, removeBlock } from '../../hooks/husky.js';
import { type HookState, installHookFiles, uninstallHookFiles } from '../../hooks/install.js';
import { handBackToLfs } from '../../hooks/lfs.js';
import { lefthookSnippet, type Manager } from '../../hooks/managers.js';
import type { HookFlags } from '../../hooks/scripts.js';
import { cautionsAt, type HookSite, hookSiteOf, statesAt } from '../../hooks/site.js';
import { findProgram, isExecutable } from '../../process/find-program.js';
import type { Where } from '../../process/paths.js';
import { SYSTEM } from '../../process/systems.js';
import { refuseLinkOut, writeInside } from '../../process/write-file.js';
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
  /** What can stop the hooks later. */
  cautions: string[];
}

const GATED_BRANCH = 'fable.gatedBranch';
/** Where the hooks look for us and for Node when PATH has neither. It is of this machine, so it is in no script. */
const PROGRAM_FOLDERS = 'fable.path';

function programFolders(): string {
  const programs = [findProgram('git-fable'), findProgram('node') ?? process.execPath].filter(isPresent);
  return unique(programs.map((program) => SYSTEM.shellPath(resolve(dirname(program))))).join(':');
}

function resultOf(site: HookSite, more: Partial<HooksResult> = {}): HooksResult {
  const { folder, root, manager = null } = site;
  const found =
    findProgram('git-fable') !== undefined ||
    (root !== undefined && isExecutable(join(root, 'node_modules/.bin/git-fable')));
  return {
    folder,
    manager,
    hooks: statesAt(site),
    snippet: null,
    program_found: found,
    changed_remotes: [],
    cautions: [],
    ...more,
  };
}

function atSite(options: HookOptions, work: (site: HookSite) => Promise<HooksResult>): Promise<HooksResult> {
  return inRepo(options, async (repo) => {
    const { root } = repo.places;
    if (options.server && root)
      throw badInput(
        '--server is for a bare repository, and this one has a checkout.',
        'run it in the repository that is pushed to',
      );
    return work(await hookSiteOf(repo));
  });
}

/** Until husky is installed in this worktree, git would not reach the blocks, so our own scripts stand in for them. */
function installWithHusky({ repo: { root }, folder, names }: HookSite, husky: string, flags: HookFlags): void {
  for (const name of names) installBlock(root, join(husky, name), name, flags);
  const unreached = names.filter((name) => !huskyRuns(husky, folder, name));
  if (unreached.length === 0) return;
  if (dirname(folder) === husky) writeInside(root, join(folder, '.gitignore'), '*');
  installHookFiles(folder, unreached, flags);
}

export function installHooks(options: InstallOptions = {}): Promise<HooksResult> {
  return atSite(options, async (site) => {
    const { repo, folder, root, manager, husky, configured } = site;
    const names = site.names.filter((name) => !configured.some((hook) => hook.name === name && !hook.problem));
    const { server, warn, strict, branches } = options;
    if (!root && !server) throw badInput('This is a bare repository.', 'git fable hooks install --server');
    if (server ? warn || strict : branches)
      throw badInput('--branch is for a server, and --warn and --strict are for a clone.', 'git fable help sharing');
    const flags = { 'pre-push': warn ? '--warn' : '', 'pre-commit': strict ? '--strict' : '', 'pre-receive': '' };
    refuseLinkOut(root, folder);
    if (root && husky) installWithHusky({ ...site, names }, husky, flags);
    else if (manager !== 'lefthook') installHookFiles(folder, names, flags);
    await repo.git.text(['config', '--local', PROGRAM_FOLDERS, programFolders()]);
    if (branches) await repo.git.attempt(['config', '--unset-all', GATED_BRANCH]);
    for (const branch of branches ?? []) await repo.git.text(['config', '--add', GATED_BRANCH, branch]);
    const isManual =
      manager === 'lefthook' && statesAt(site).some(({ state }) => state === 'absent' || state === 'foreign');
    return resultOf(site, {
      snippet: isManual ? lefthookSnippet(flags) : null,
      cautions: cautionsAt(site),
      changed_remotes: server ? [] : await setEvidenceRefspecs(repo, true),
    });
  });
}

/** `hooks` lists those that were removed. */
export function uninstallHooks(options: HookOptions = {}): Promise<HooksResult> {
  return atSite(options, async (site) => {
    const { repo, folder, root, husky, names } = site;
    // Scripts that stood in for husky's stay in .git/hooks after it has been installed.
    const folders = unique([folder, ...(husky ? [join(repo.places.commonDir, 'hooks')] : [])]);
    const files = folders.flatMap((each) => uninstallHookFiles(each, names));
    const blocks = husky ? statesAt(site).filter(({ path, name }) => blockIn(path, name)) : [];
    for (const { path } of blocks) removeBlock(repo.root, path);
    await repo.git.attempt(['config', '--local', '--unset', PROGRAM_FOLDERS]);
    if (!root) await repo.git.attempt(['config', '--unset-all', GATED_BRANCH]);
    return resultOf(site, {
      hooks: uniqueByName([...files, ...blocks]),
      cautions: [
        ...(root && files.length + blocks.length > 0 ? await handBackToLfs(repo) : []),
        ...site.configured.map(
          ({ name, key }) => `git's config still lists ${name}: git config --remove-section ${shellWord(key)}`,
        ),
      ],
      changed_remotes: await setEvidenceRefspecs(repo, false),
    });
  });
}

export function hooksStatus(options: HookOptions = {}): Promise<HooksResult> {
  return atSite(options, async (site) => resultOf(site));
}
