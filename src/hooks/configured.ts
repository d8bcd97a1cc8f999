// From git 2.54 on, the config can list hooks beside those in the hooks folder.

import type { HookName } from '../core/model/hook-files.js';
import type { Repo } from '../git/repo.js';
import type { HookState } from './install.js';

export type ConfiguredHook = Pick<HookState, 'name' | 'state' | 'options' | 'problem'> & { key: string };

/** Our hook for an event, if git's config has one. An older git runs none. */
export async function configuredHook(repo: Repo, name: HookName): Promise<ConfiguredHook | undefined> {
  const [, major, minor] = /(\d+)\.(\d+)/.exec(await repo.git.text(['--version'])) ?? [];
  if (Number(major) === 2 && Number(minor) < 54) return undefined;
  const listed = await repo.git.textIfAny(['hook', 'list', '-z', name]);
  const found: ConfiguredHook[] = [];
  for (const entry of listed?.split('\0') ?? []) {
    const [, disabled, hook] = /^((?:event-)?disabled\t)?(.*)/s.exec(entry) ?? [];
    const key = `hook.${hook}`;
    const call = new RegExp(`git[- ]fable hooks run ${name}(?: (--\\w+))?`).exec(
      (await repo.config(`${key}.command`)) ?? '',
    );
    const problem = disabled ? `git's config switches ${key} off` : null;
    if (call) found.push({ name, key, state: problem ? 'disabled' : 'installed', options: call[1] ?? '', problem });
  }
  return found.find(({ problem }) => !problem) ?? found[0];
}
