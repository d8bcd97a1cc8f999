import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { basesSeen } from '../../change/base-branch.js';
import { assertTrackable, ensureFableFolder, IGNORE_PATH } from '../../change/fable-folder.js';
import { formatterWidth } from '../../change/formatter-width.js';
import { projectIn } from '../../change/project.js';
import { inRepo } from '../../change/session.js';
import { loadTarget } from '../../change/target.js';
import { parseConfig } from '../../core/config/config.js';
import { indentOf, jsonText } from '../../core/config/json-text.js';
import { asFableError } from '../../core/model/errors.js';
import { CONFIG_PATH, OUT_DIR } from '../../core/model/paths.js';
import { checkToFillIn, detect } from '../../core/toolchains/detect.js';
import { newConfig } from '../../core/toolchains/new-config.js';
import type { FoundCheck } from '../../core/toolchains/project.js';
import { NOTHING } from '../../core/toolchains/project.js';
import { type SuggestedService, serviceToFillIn } from '../../core/toolchains/services.js';
import { Git } from '../../git/git.js';
import { Repo } from '../../git/repo.js';
import { cwdOf, type Where } from '../../process/paths.js';
import { refuseLinkOut, writeInside, writeOutput } from '../../process/write-file.js';
import type { TriedCheck } from '../../run/try-checks.js';
import type { Watcher } from '../../run/watcher.js';

export interface InitOptions extends Where, Watcher {
  /** Write a new config. Plans and evidence are kept. */
  force?: boolean | undefined;
  /** Look for test runners and scripts, and configure them as checks. Default: true. */
  detect?: boolean | undefined;
  /** Run each of those checks once. Default: true. */
  try?: boolean | undefined;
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
  /** A service to fill in, where the project appears to have a database. */
  suggested_service: SuggestedService | null;
  notes: string[];
  /** How each check did when it was tried. */
  tried: TriedCheck[];
}

/** The config is written whatever becomes of this, so an error is only a note. */
async function tryConfig(repo: Repo, watcher: Watcher, notes: string[]): Promise<TriedCheck[]> {
  try {
    const { tryChecks } = await import('../../run/try-checks.js');
    const policy = parseConfig(readFileSync(join(repo.root, CONFIG_PATH)));
    const { tree, commit } = await loadTarget(repo, {}, 'keep');
    return await tryChecks(repo, policy, tree, commit?.oid, watcher);
  } catch (error) {
    notes.push(`The checks could not be tried: ${asFableError(error).message}`);
    return [];
  }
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
    const notes = [...found.notes];
    const tried = found.checks.length > 0 && options.try !== false ? await tryConfig(repo, options, notes) : [];
    return {
      root,
      created_repository: !existing,
      initialized,
      backup,
      checks: found.checks,
      setup: found.setup ?? null,
      suggested_check: project && !found.checks.some(({ type }) => type === 'test') ? checkToFillIn(project) : null,
      suggested_service: (project && serviceToFillIn(project)) ?? null,
      notes,
      tried,
    };
  });
}
