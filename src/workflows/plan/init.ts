import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { basesSeen } from '../../change/base-branch.js';
import { assertTrackable, ensureFableFolder, IGNORE_PATH } from '../../change/fable-folder.js';
import { formatterWidth } from '../../change/formatter-width.js';
import { projectIn } from '../../change/project.js';
import { inRepo } from '../../change/session.js';
import { parseConfig } from '../../core/config/config.js';
import { indentOf, jsonText } from '../../core/config/json-text.js';
import { badInput } from '../../core/model/errors.js';
import { CONFIG_PATH, OUT_DIR } from '../../core/model/paths.js';
import { checkToFillIn, detect, unrunNotes } from '../../core/toolchains/detect.js';
import { newConfig, upgraded } from '../../core/toolchains/new-config.js';
import type { FoundCheck } from '../../core/toolchains/project.js';
import { NOTHING } from '../../core/toolchains/project.js';
import { decodeLoosely } from '../../core/util/text.js';
import { Git } from '../../git/git.js';
import { Repo } from '../../git/repo.js';
import { cwdOf, type Where } from '../../process/paths.js';
import { refuseLinkOut, writeInside, writeOutput } from '../../process/write-file.js';

export interface InitOptions extends Where {
  /** Write a new config. Plans and evidence are kept. */
  force?: boolean | undefined;
  /** Add the keys that a new config would have to the one that is there. */
  upgrade?: boolean | undefined;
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
  /** What `upgrade` added to the config. */
  added: string[];
  /** A check to fill in, where no test runner was found. */
  suggested_check: string | null;
  notes: string[];
}

const textOf = (path: string): string => (existsSync(path) ? decodeLoosely(readFileSync(path)) : '');

async function upgrade(repo: Repo): Promise<Pick<InitResult, 'added' | 'notes'>> {
  const path = join(repo.root, CONFIG_PATH);
  refuseLinkOut(repo.root, path);
  const { checks } = parseConfig(readFileSync(path));
  const text = textOf(path);
  const project = await projectIn(repo);
  const { config, added } = upgraded(JSON.parse(text), { files: project.files, base: await basesSeen(repo) });
  const rows = jsonText(config, indentOf(text), formatterWidth(repo.root));
  if (added.length > 0) writeInside(repo.root, path, text.includes('\r\n') ? rows.replaceAll('\n', '\r\n') : rows);
  return { added, notes: unrunNotes(project, Object.values(checks)) };
}

export async function init(options: InitOptions = {}): Promise<InitResult> {
  if (options.upgrade && options.force)
    throw badInput('--upgrade keeps the config, and --force replaces it.', 'give one of them');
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
      added: [],
      suggested_check: project && !found.checks.some(({ type }) => type === 'test') ? checkToFillIn(project) : null,
      ...(options.upgrade && !initialized && (await upgrade(repo))),
    };
  });
}
