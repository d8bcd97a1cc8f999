import { homedir } from 'node:os';
import { join } from 'node:path';
import { foldersUpFrom } from '../../../process/paths.js';
import { textIfAny } from './manifests.js';
import type { Measures, Site } from './site.js';

const CONFIG = /(?:^|\/)\.cargo\/config(?:\.toml)?$/;

/** Cargo trusts file times, so a build folder that it shares with another copy of the project runs that copy's code. */
export function isolateCargo({ ways, env }: Site): Measures {
  const { workspace, files } = ways;
  if (!files.some((file) => /(?:^|\/)Cargo\.toml$/.test(file))) return {};
  const folders = [
    env.CARGO_HOME ?? join(homedir(), '.cargo'),
    ...foldersUpFrom(workspace)
      .slice(1)
      .map((up) => join(up, '.cargo')),
  ];
  const users = folders.flatMap((folder) => ['config', 'config.toml'].map((name) => textIfAny(join(folder, name))));
  const own = files.filter((file) => CONFIG.test(file)).map((file) => textIfAny(join(workspace, file)));
  const ownFolderFor = (key: string, variable: string): [string, string][] => {
    const setting = `^[^#\\n]*\\b${key}["']?\\s*=\\s*["']`;
    const isShared =
      users.some((text) => new RegExp(setting, 'm').test(text)) ||
      own.some((text) => new RegExp(`${setting}(?:[/\\\\]|\\w:|\\{cargo-cache-home)`, 'm').test(text));
    return isShared && !env[variable] ? [[variable, join(workspace, 'target')]] : [];
  };
  return {
    env: Object.fromEntries([
      ...ownFolderFor('target-dir', 'CARGO_TARGET_DIR'),
      ...ownFolderFor('build-dir', 'CARGO_BUILD_BUILD_DIR'),
    ]),
  };
}
