import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { badInput } from '../core/model/errors.js';
import { type HookName, isOurHook, KEPT_SUFFIX } from '../core/model/hook-files.js';
import { shellWord } from '../core/util/phrases.js';
import type { Repo } from '../git/repo.js';
import { isExecutable } from '../process/find-program.js';
import { readPackageFile } from '../process/package-files.js';
import { chainedPath } from './managers.js';

export interface HookState {
  name: HookName;
  path: string;
  /** `foreign`: somebody else's hook is there, and ours is not. `disabled`: ours is there, but not executable. */
  state: 'installed' | 'disabled' | 'foreign' | 'absent';
  options: string;
  /** The hook that was there before ours, and still runs. */
  kept: string | null;
}

const exists = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
const scriptAt = (path: string): string =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'latin1') : '';

export async function hooksFolder(repo: Repo): Promise<string> {
  const folder = resolve(repo.git.cwd, await repo.git.text(['rev-parse', '--git-path', 'hooks']));
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() !== false) return folder;
  throw badInput(
    `Hooks are switched off: core.hooksPath is ${folder}, which is not a folder.`,
    'git config --unset core.hooksPath',
  );
}

function stateOf(folder: string, name: HookName): HookState {
  const path = chainedPath(join(folder, name));
  const script = scriptAt(path);
  if (!isOurHook(script)) return { name, path, state: exists(path) ? 'foreign' : 'absent', options: '', kept: null };
  const options = /^options=(.*)$/m.exec(script)?.[1] ?? '';
  return {
    name,
    path,
    state: isExecutable(path) ? 'installed' : 'disabled',
    options,
    kept: exists(path + KEPT_SUFFIX) ? path + KEPT_SUFFIX : null,
  };
}

export function hookStates(folder: string, names: readonly HookName[]): HookState[] {
  return names.map((name) => stateOf(folder, name));
}

/** Dispatchers such as husky's choose their work by their own file name, which moving them aside changes. */
function shellToSourceWith(script: string): string {
  const shell = /^#!\s*([\w/ .-]*\b(?:ba|da|k)?sh(?: -[a-z]+)?)\s*$/m.exec(script.split('\n', 1)[0] ?? '')?.[1];
  return shell && /\$\{?0/.test(script) && !script.includes('BASH_SOURCE') ? `'${shell}'` : '';
}

export function installHookFiles(folder: string, names: readonly HookName[], options: Record<HookName, string>): void {
  const states = hookStates(folder, names);
  for (const { path, state } of states) {
    const kept = path + KEPT_SUFFIX;
    if (state !== 'foreign' || !exists(kept) || scriptAt(kept) === scriptAt(path)) continue;
    throw badInput(`Both ${path} and ${kept} hold a hook that is not ours.`, `merge them, then: rm ${shellWord(kept)}`);
  }
  mkdirSync(folder, { recursive: true });
  for (const { name, path, state } of states) {
    const script = readPackageFile(`hooks/${name}`)
      .replaceAll('\r\n', '\n')
      .replace(/^options=$/m, `options=${options[name]}`)
      .replace(
        /^kept_shell=$/m,
        `kept_shell=${shellToSourceWith(scriptAt(state === 'foreign' ? path : path + KEPT_SUFFIX))}`,
      );
    // Written beside its place first, so that a full disk cannot leave the old hook switched off.
    const staged = `${path}.fable-new`;
    writeFileSync(staged, script);
    chmodSync(staged, 0o755);
    if (state === 'foreign') renameSync(path, path + KEPT_SUFFIX);
    renameSync(staged, path);
  }
}

/** Removes only what it recognises as ours, and puts back what was there. Returns what it removed. */
export function uninstallHookFiles(folder: string, names: readonly HookName[]): HookState[] {
  const ours = hookStates(folder, names).filter(({ state }) => state === 'installed' || state === 'disabled');
  for (const { path, kept } of ours) {
    if (kept) renameSync(kept, path);
    else rmSync(path);
  }
  if (ours.length > 0 && readdirSync(folder).length === 0 && !lstatSync(folder).isSymbolicLink()) rmdirSync(folder);
  return ours;
}
