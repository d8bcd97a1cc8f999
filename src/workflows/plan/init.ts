import { existsSync, readFileSync, rmSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { assertTrackable, ensureFableFolder, IGNORE_PATH } from '../../change/fable-folder.js';
import { inRepo } from '../../change/session.js';
import { GUARDS } from '../../core/model/guards.js';
import { CONFIG_PATH, OUT_DIR } from '../../core/model/paths.js';
import { DEFAULT_POLICY } from '../../core/model/policy.js';
import { detect } from '../../core/toolchains/detect.js';
import type { Found, FoundCheck, Project } from '../../core/toolchains/project.js';
import { LIMITS } from '../../core/util/limits.js';
import { decodeLoosely } from '../../core/util/text.js';
import { Git } from '../../git/git.js';
import { Repo } from '../../git/repo.js';
import { cwdOf, type Where } from '../../process/paths.js';
import { runCommand } from '../../process/run-command.js';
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
  notes: string[];
}

async function projectIn(repo: Repo): Promise<Project> {
  const { root } = repo;
  const files = new Set(await repo.git.fields(['ls-files', '-z', '--cached', '--others', '--exclude-standard']));
  const statOf = (path: string): Stats | undefined => statSync(join(root, path), { throwIfNoEntry: false });
  const isReadable = (stats: Stats | undefined): boolean =>
    stats?.isFile() === true && stats.size <= LIMITS.jsonFileBytes;
  const probe = {
    cwd: root,
    env: process.env,
    limits: DEFAULT_POLICY.limits,
    strictPipeline: false,
    timeoutSeconds: 10,
  };
  return {
    files,
    read: (path) => (files.has(path) && isReadable(statOf(path)) ? decodeLoosely(readFileSync(join(root, path))) : ''),
    hasFolder: (path) => statOf(path)?.isDirectory() === true,
    works: async (argv) => (await runCommand(argv, probe)).exitCode === 0,
  };
}

function configText({ setup, checks }: Found): string {
  const entries = checks.map(({ name, type, command, reports }) => [name, { type, command, reports }]);
  return `${JSON.stringify(checks.length === 0 ? {} : { setup, checks: Object.fromEntries(entries), guards: GUARDS }, null, 2)}\n`;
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
    const found: Found =
      initialized && options.detect !== false ? await detect(await projectIn(repo)) : { checks: [], notes: [] };
    if (initialized) writeInside(root, config, configText(found));
    return { root, created_repository: !existing, initialized, backup, ...found, setup: found.setup ?? null };
  });
}
