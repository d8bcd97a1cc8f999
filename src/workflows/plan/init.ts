import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { basesSeen } from '../../change/base-branch.js';
import { assertTrackable, ensureFableFolder, IGNORE_PATH } from '../../change/fable-folder.js';
import { formatterWidth } from '../../change/formatter-width.js';
import { projectIn } from '../../change/project.js';
import { inRepo } from '../../change/session.js';
import { indentOf, jsonText } from '../../core/config/json-text.js';
import { CONFIG_PATH, OUT_DIR } from '../../core/model/paths.js';
import { checkToFillIn, detect } from '../../core/toolchains/detect.js';
import { newConfig } from '../../core/toolchains/new-config.js';
import type { FoundCheck } from '../../core/toolchains/project.js';
import { NOTHING } from '../../core/toolchains/project.js';
import { Git } from '../../git/git.js';
import { Repo } from '../../git/repo.js';
import { cwdOf, type Where } from '../../process/paths.js';
import { refuseLinkOut, writeInside, writeOutput } from '../../process/write-file.js';

export interface InitOptions extends Where {
  /** Write a new config. Plans and evidence are kept. */
  force?: boolean | undefined;
  /** Look for test runners and scripts, and configure them as checks. Default: true. */
  detect?: boolean | undefined;
}

export interface InitResult {
  root: string;
  created_repository: boolean;
  /** False when there was a config already, and it was left alone. */
  initialized: boolean;
  /** Where the config that `force` replaced was copied. */
  backup: string | null;
  setup: string | null;
  /** The checks that were detected and configured. */
  checks: FoundCheck[];
  /** A check to fill in, where no test runner was found. */
  suggested_check: string | null;
  notes: string[];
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
    if (initialized) refuseLinkOut(root, config);
    if (backup) rmSync(join(root, IGNORE_PATH), { force: true });
    ensureFableFolder(root);
    if (backup) writeOutput(root, join(root, backup), readFileSync(config));
    const project = initialized && options.detect !== false ? await projectIn(repo) : undefined;
    const found = project ? await detect(project) : NOTHING;
    const indent = indentOf(project?.read('package.json') ?? '');
    if (initialized)
      writeInside(
        root,
        config,
        jsonText(
          project ? newConfig(found, { files: project.files, base: await basesSeen(repo) }) : {},
          indent,
          formatterWidth(root),
        ),
      );
    return {
      root,
      created_repository: !existing,
      initialized,
      backup,
      ...found,
      setup: found.setup ?? null,
      suggested_check: project && !found.checks.some(({ type }) => type === 'test') ? checkToFillIn(project) : null,
    };
  });
}
