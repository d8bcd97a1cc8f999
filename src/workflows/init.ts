import { copyFileSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Git } from '../git/git.js';
import { Repo } from '../git/repo.js';
import { CONFIG_PATH, OUT_DIR } from '../model/paths.js';
import { assertTrackable, ensureFableFolder, IGNORE_PATH } from './fable-folder.js';
import { cwdOf, inRepo, type Where } from './session.js';

export interface InitOptions extends Where {
  /** Write the config afresh. Plans and evidence are kept. */
  force?: boolean | undefined;
}

export interface InitResult {
  root: string;
  created_repository: boolean;
  /** False when there was a config already, and it was left alone. */
  initialized: boolean;
  /** Where the config that `force` replaced was copied. */
  backup: string | null;
}

export async function init(options: InitOptions = {}): Promise<InitResult> {
  const existing = await Repo.find(cwdOf(options));
  if (!existing) await Git.at(cwdOf(options)).text(['init', '--quiet']);

  return inRepo(options, async (repo) => {
    const { root } = repo;
    await assertTrackable(repo, CONFIG_PATH);
    const config = join(root, CONFIG_PATH);
    const hadConfig = existsSync(config);
    const initialized = !hadConfig || options.force === true;
    const backup = hadConfig && initialized ? `${OUT_DIR}/config.before-init.json` : null;
    if (backup) rmSync(join(root, IGNORE_PATH), { force: true });
    ensureFableFolder(root);
    if (backup) copyFileSync(config, join(root, backup));
    if (initialized) writeFileSync(config, '{}\n');
    return { root, created_repository: !existing, initialized, backup };
  });
}
