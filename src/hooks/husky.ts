import { chmodSync, existsSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { type HookName, isOurHook, OUR_BLOCK } from '../core/model/hook-files.js';
import type { Repo } from '../git/repo.js';
import { untrackedFiles } from '../git/worktrees.js';
import { isExecutable } from '../process/find-program.js';
import { readPackageFile } from '../process/package-files.js';
import { writeInside } from '../process/write-file.js';
import { type HookFlags, OUTDATED, scriptAt, withOptions } from './scripts.js';

/** A script of package.json that installs husky. Group 1 is the folder that it names, from the repository's root. */
const INSTALLS_HUSKY =
  /"(?:prepare|postinstall)"\s*:\s*"(?:[^"]*[\s&|;(])?husky(?: install)?(?: (?!install\b)([\w.][\w./-]*))?(?=["\s&|;)])/;

/** The folder of husky's scripts, whether or not husky has been installed in this worktree yet. */
export async function huskyFolder(repo: Repo, hooksFolder: string): Promise<string | undefined> {
  if (basename(hooksFolder) === '_') return dirname(hooksFolder);
  // Before version 9, git ran the scripts itself.
  if (basename(hooksFolder) === '.husky' || existsSync(join(hooksFolder, '_/husky.sh'))) return hooksFolder;
  const globs = ['', '*/', '*/*/'].map((folders) => `:(glob)${folders}package.json`);
  for (const file of await untrackedFiles(repo, ['--cached'], globs)) {
    const manifest = scriptAt(join(repo.root, file));
    const [installs, named = '.husky'] = INSTALLS_HUSKY.exec(manifest) ?? [];
    const folder = join(repo.root, named);
    if (!named.includes('..') && (installs || (/"husky"\s*:\s*"/.test(manifest) && existsSync(folder)))) return folder;
  }
  return undefined;
}

/** Whether git starts one of husky's scripts in this worktree. */
export function huskyRuns(folder: string, hooksFolder: string, name: HookName): boolean {
  if (hooksFolder === folder) return true;
  const started = join(hooksFolder, name);
  const script = scriptAt(started);
  return dirname(hooksFolder) === folder && isExecutable(started) && !isOurHook(script) && /\/h"|husky/.test(script);
}

/** Where the user has told husky to run nothing. */
export function huskySwitch(): string | undefined {
  const startUp = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'husky/init.sh');
  if (process.env.HUSKY === '0') return 'HUSKY=0 is set';
  return /^(?:export )?HUSKY=["']?0\b/m.test(scriptAt(startUp)) ? `${startUp} sets HUSKY=0` : undefined;
}

const blockFor = (name: HookName, options: Partial<HookFlags>): string =>
  withOptions(readPackageFile(`hooks/husky/${name}`), options);

/** Undefined when a script has no block of ours. */
export function blockIn(path: string, name: HookName): { options: string; problem: string | null } | undefined {
  const block = OUR_BLOCK.exec(scriptAt(path))?.[0].replaceAll('\r\n', '\n');
  if (!block) return undefined;
  const options = new RegExp(`hooks run ${name} (--\\w+)`).exec(block)?.[1] ?? '';
  return { options, problem: block === blockFor(name, { [name]: options }) ? null : OUTDATED };
}

/** Puts our block first, after any shebang: the script's own commands may exit before its end. */
export function installBlock(root: string, path: string, name: HookName, options: HookFlags): void {
  const script = scriptAt(path).replace(OUR_BLOCK, '');
  const shebang = /^#!.*\n/.exec(script)?.[0] ?? '';
  const isNew = !existsSync(path);
  writeInside(root, path, Buffer.from(shebang + blockFor(name, options) + script.slice(shebang.length), 'latin1'));
  if (isNew) chmodSync(path, 0o755);
}

export function removeBlock(root: string, path: string): void {
  const script = scriptAt(path).replace(OUR_BLOCK, '');
  writeInside(root, path, Buffer.from(script, 'latin1'));
  if (script === '') rmSync(path);
}
