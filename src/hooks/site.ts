import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { CLIENT_HOOKS, type HookName } from '../core/model/hook-files.js';
import { isPresent } from '../core/util/collections.js';
import type { Repo } from '../git/repo.js';
import { isExecutable } from '../process/find-program.js';
import { isInside } from '../process/paths.js';
import { type ConfiguredHook, configuredHook } from './configured.js';
import { blockIn, huskyFolder, huskyRuns, huskySwitch } from './husky.js';
import { type HookState, hookStates, hooksFolder } from './install.js';
import { listedByManager, type Manager, managerOf } from './managers.js';
import { scriptAt } from './scripts.js';

/** Where the hooks of one worktree, or of a server, are. */
export interface HookSite {
  repo: Repo;
  /** The folder in which git looks. */
  folder: string;
  /** Undefined on a server. */
  root: string | undefined;
  manager: Manager | undefined;
  /** The folder of husky's scripts. */
  husky: string | undefined;
  names: readonly HookName[];
  /** Those of ours that git's config lists. */
  configured: ConfiguredHook[];
}

export async function hookSiteOf(repo: Repo): Promise<HookSite> {
  const { root } = repo.places;
  const folder = await hooksFolder(repo);
  const names: readonly HookName[] = root ? CLIENT_HOOKS : ['pre-receive'];
  const configured = (await Promise.all(names.map((name) => configuredHook(repo, name)))).filter(isPresent);
  const husky = root && (await huskyFolder(repo, folder));
  return {
    repo,
    folder,
    root,
    manager: husky ? 'husky' : root ? managerOf(root) : undefined,
    husky,
    names,
    configured,
  };
}

function huskyState({ folder }: HookSite, husky: string, name: HookName): HookState | undefined {
  const path = join(husky, name);
  const block = blockIn(path, name);
  if (!block) return undefined;
  const obstacle = !huskyRuns(husky, folder, name)
    ? 'husky is not installed in this worktree'
    : folder === husky && !isExecutable(path)
      ? `${name} is not executable`
      : huskySwitch();
  return {
    name,
    path,
    state: obstacle ? 'disabled' : 'installed',
    ...block,
    kept: null,
    problem: obstacle ?? block.problem,
  };
}

function statesOfFiles(site: HookSite): HookState[] {
  const { folder, root, husky, names } = site;
  return hookStates(folder, names).map((own): HookState => {
    if (!root) return own;
    const managed = husky ? huskyState(site, husky, own.name) : undefined;
    if (own.state === 'installed')
      return husky && !managed ? { ...own, problem: 'husky will replace it when it is installed' } : own;
    const listed = listedByManager(root, folder, own.name);
    return managed ?? (listed ? { ...own, ...listed, state: listed.problem ? 'disabled' : 'installed' } : own);
  });
}

/** What git would really run. */
export function statesAt(site: HookSite): HookState[] {
  return statesOfFiles(site).map((own) => {
    const listed = site.configured.find(({ name }) => name === own.name);
    if (!listed || (own.state === 'installed' && listed.problem)) return own;
    const { key, ...state } = listed;
    return own.state === 'installed'
      ? { ...own, problem: `${key} in git's config runs it a second time` }
      : { ...own, ...state };
  });
}

/** What can stop the hooks later. */
export function cautionsAt({ repo, folder, root, husky }: HookSite): string[] {
  if (!root) return [];
  const isOfThisWorktree = isInside(root, folder) && !isInside(repo.places.commonDir, folder);
  const shown = relative(root, husky ?? folder).replaceAll('\\', '/');
  return [
    existsSync(join(root, '.jj')) &&
      'jj runs no git hooks. Run git fable check yourself, and git fable push --evidence-only after jj git push.',
    (husky || isOfThisWorktree) && `The hooks in ${shown} run only on the branches that have them: commit them.`,
    husky &&
      'In a new worktree or clone, git runs no hook until husky is installed there, or git fable hooks install is run.',
    /"simple-git-hooks"/.test(scriptAt(join(root, 'package.json'))) &&
      'simple-git-hooks removes these hooks at each install. Add "&& git fable hooks install" to the script that runs it.',
  ].filter((caution) => typeof caution === 'string');
}
