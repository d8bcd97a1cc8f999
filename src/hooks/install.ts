import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { badInput } from '../core/model/errors.js';
import { type HookName, isOurHook, KEPT_SUFFIX } from '../core/model/hook-files.js';
import { shellWord } from '../core/util/phrases.js';
import type { Repo } from '../git/repo.js';
import { isExecutable } from '../process/find-program.js';
import { makeFolder } from '../process/make-folder.js';
import { readPackageFile } from '../process/package-files.js';
import { chainedPath } from './managers.js';
import { type HookFlags, OUTDATED, scriptAt } from './scripts.js';

export interface HookState {
  name: HookName;
  path: string;
  /** `foreign`: somebody else's hook is there, and ours is not. `disabled`: ours is there, but git will not run it. */
  state: 'installed' | 'disabled' | 'foreign' | 'absent';
  options: string;
  /** The hook that was there before ours, and still runs. */
  kept: string | null;
  /** Why git will not run it, or what is outdated about it. */
  problem: string | null;
}

const exists = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

export async function hooksFolder(repo: Repo): Promise<string> {
  const folder = resolve(repo.git.cwd, await repo.git.text(['rev-parse', '--git-path', 'hooks']));
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() !== false) return folder;
  throw badInput(
    `Hooks are switched off: core.hooksPath is ${folder}, which is not a folder.`,
    'git config --unset core.hooksPath',
  );
}

function scriptFor(name: HookName, options: string): string {
  return readPackageFile(`hooks/${name}`)
    .replaceAll('\r\n', '\n')
    .replace(/^options=$/m, `options=${options}`);
}

/** The hooks that our script runs first. It may have had another name when it took their place. */
export function keptHooks(folder: string, name: HookName): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((file) => file.startsWith(name) && file.endsWith(KEPT_SUFFIX)).map((file) => join(folder, file));
}

function stateOf(folder: string, name: HookName): HookState {
  const started = join(folder, name);
  const path = chainedPath(started);
  const script = scriptAt(path).replaceAll('\r\n', '\n');
  if (!isOurHook(script))
    return { name, path, state: exists(path) ? 'foreign' : 'absent', options: '', kept: null, problem: null };
  const options = /^options=(.*)$/m.exec(script)?.[1] ?? '';
  const kept = keptHooks(folder, name);
  const idle = [started, path].find((file) => !isExecutable(file));
  return {
    name,
    path,
    state: idle ? 'disabled' : 'installed',
    options,
    kept: kept.find((file) => file === path + KEPT_SUFFIX) ?? kept[0] ?? null,
    problem: idle ? `${basename(idle)} is not executable` : script === scriptFor(name, options) ? null : OUTDATED,
  };
}

export function hookStates(folder: string, names: readonly HookName[]): HookState[] {
  return names.map((name) => stateOf(folder, name));
}

export function installHookFiles(folder: string, names: readonly HookName[], options: HookFlags): void {
  const states = hookStates(folder, names);
  for (const { path, state } of states) {
    const kept = path + KEPT_SUFFIX;
    if (state !== 'foreign' || !exists(kept) || scriptAt(kept) === scriptAt(path)) continue;
    throw badInput(`Both ${path} and ${kept} hold a hook that is not ours.`, `merge them, then: rm ${shellWord(kept)}`);
  }
  makeFolder(folder);
  for (const { name, path, state } of states) {
    // Written beside its place first, so that a full disk cannot leave the old hook switched off.
    const staged = `${path}.fable-new`;
    rmSync(staged, { force: true });
    writeFileSync(staged, scriptFor(name, options[name]));
    chmodSync(staged, 0o755);
    if (state === 'foreign') renameSync(path, path + KEPT_SUFFIX);
    renameSync(staged, path);
    if (!isExecutable(join(folder, name))) chmodSync(join(folder, name), 0o755);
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
