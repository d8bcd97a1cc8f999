import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { parseJsonFile } from '../core/config/json-file.js';
import { plainName, seconds } from '../core/config/value-schemas.js';
import { FableError } from '../core/model/errors.js';
import type { Environment } from '../git/git.js';
import { findProgram, isExecutable } from '../process/find-program.js';
import { withHome } from '../process/home.js';
import { isInside } from '../process/paths.js';

const word = z.string().check(z.regex(/^[^-\s]/, 'must not be empty, or start with -'));
const argv = z.array(z.string()).check(z.minLength(1));

const profileSchema = z.strictObject({
  adapter: z.enum(['claude', 'codex', 'command']),
  command: z.optional(argv),
  models: z.array(word).check(z.minLength(1)),
  env: z.optional(z.record(z.string(), z.string())),
  account: z.optional(z.union([z.string(), z.number()])),
  disabled: z.optional(z.boolean()),
  /** Lets Claude Code read the user's own settings, which may be how it signs in. */
  userSettings: z.optional(z.boolean()),
});
const settingsSchema = z.strictObject({
  profiles: z.record(plainName(), profileSchema),
  usage: z.optional(argv),
  cooldown: z._default(seconds(), 3600),
  timeout: z._default(seconds(), 3600),
  aliasHosts: z._default(z.boolean(), false),
});

/** One login of one agent CLI. */
export type Profile = z.infer<typeof profileSchema> & { name: string };
export type Settings = Omit<z.infer<typeof settingsSchema>, 'profiles'> & { profiles: Profile[] };

function userFolder(variable: string, ...usual: string[]): string {
  const set = process.env[variable];
  return join(set && isAbsolute(set) ? set : join(homedir(), ...usual), 'git-fable');
}

export const settingsPath = (): string => join(userFolder('XDG_CONFIG_HOME', '.config'), 'agents.json');
export const stateFolder = (): string => userFolder('XDG_STATE_HOME', '.local', 'state');

/** The user's own settings. Nothing in a repository can choose which program runs. */
export function loadSettings(root: string | undefined): Settings {
  const path = settingsPath();
  if (!existsSync(path))
    throw new FableError(
      'bad-config',
      `No agent is set up for consulting: there is no ${path}.`,
      'git fable help consult',
    );
  if (root && isInside(root, realpathSync.native(path)))
    throw new FableError(
      'bad-config',
      `${path} is inside the repository, which must not choose its own reviewer.`,
      'move it out, with XDG_CONFIG_HOME',
    );
  const { profiles, ...rest } = parseJsonFile(path, readFileSync(path), settingsSchema, 'consult');
  const list = Object.entries(profiles).map(([name, profile]) => ({ name, ...profile }));
  const lacking = list.find(({ adapter, command }) => adapter === 'command' && !command);
  if (lacking)
    throw new FableError(
      'bad-config',
      `${path}: the profile ${lacking.name} needs a "command".`,
      'git fable help consult',
    );
  return { ...rest, profiles: list };
}

/** A PATH without the repository's own folders, such as its node_modules/.bin. */
export function pathOutside(root: string | undefined): string {
  const isForeign = (folder: string): boolean =>
    isAbsolute(folder) && !(root && existsSync(folder) && isInside(root, realpathSync.native(folder)));
  return (process.env.PATH ?? '').split(delimiter).filter(isForeign).join(delimiter);
}

/** A configured command with its program found. Undefined where there is none outside the repository. */
export function located([program = '', ...args]: readonly string[], root: string | undefined): string[] | undefined {
  const named = withHome(program);
  const found = /[/\\]/.test(named)
    ? [resolve(homedir(), named)].find(isExecutable)
    : findProgram(named, pathOutside(root));
  return found && !(root && isInside(root, realpathSync.native(found))) ? [found, ...args.map(withHome)] : undefined;
}

export function profileEnvironment({ env = {} }: Profile): Environment {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, withHome(value)]));
}
