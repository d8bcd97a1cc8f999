import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { badInput, type FableError } from '../core/model/errors.js';
import { withHome } from '../process/home.js';
import { isInside } from '../process/paths.js';
import { profileEnvironment, type Settings, settingsPath, stateFolder } from './settings.js';

/** These are refused in any folder. */
const KEY_FOLDERS = ['.ssh', '.aws', '.gnupg', '.azure', '.kube', '.password-store'];
const IN_HOME = [
  ...KEY_FOLDERS,
  ...[
    '.claude',
    '.claude.json',
    '.claude-swap-backup',
    '.codex',
    '.docker',
    '.netrc',
    '.npmrc',
    '.pypirc',
    '.git-credentials',
    '.cargo/credentials.toml',
  ],
  ...[
    '.config/gh',
    '.config/gcloud',
    '.config/op',
    '.local/share/keyrings',
    '.local/share/opencode',
    'Library/Keychains',
  ],
];

const real = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);

export function credentialPlaces({ profiles }: Settings): string[] {
  const logins = [process.env, ...profiles.map(profileEnvironment)].flatMap((env) => [
    env.CLAUDE_CONFIG_DIR,
    env.CODEX_HOME,
  ]);
  const places = [
    ...IN_HOME.map((name) => join(homedir(), name)),
    ...logins.flatMap((path) => (path && isAbsolute(path) ? [path] : [])),
    settingsPath(),
    stateFolder(),
  ];
  return places.flatMap((place) => [place, real(place)]);
}

/** The real path of something that an agent may read. It refuses a credential, or a folder that contains one. */
export function grantable(cwd: string, given: string, credentials: readonly string[]): string {
  const refuse = (problem: string, next: string): FableError => badInput(`${given} ${problem}.`, next);
  const path = real(resolve(cwd, withHome(given)));
  const holdsKeys = KEY_FOLDERS.some((name) => path.split(/[/\\]/).includes(name) || existsSync(join(path, name)));
  if (holdsKeys || credentials.some((place) => isInside(place, path) || isInside(path, place)))
    throw refuse('is, or holds, a place for credentials, and is never given to an agent', 'name a narrower path');
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() && !stats?.isDirectory()) throw refuse('is no file or folder', 'name one that exists');
  try {
    accessSync(path, constants.R_OK);
  } catch {
    throw refuse('cannot be read', 'give this user access to it');
  }
  return path;
}
