import type { Environment } from './git.js';

// What `git rev-parse --local-env-vars` lists, what git adds for hooks, and our signing key.
const REPOSITORY_VARIABLES = new RegExp(
  `^GIT_(?:${[
    'ALTERNATE_OBJECT_DIRECTORIES',
    'AUTHOR_(?:NAME|EMAIL|DATE)',
    'COMMON_DIR',
    'CONFIG(?:_PARAMETERS|_COUNT)?',
    'DIR',
    'EDITOR',
    'FABLE_SIGNING_KEY',
    'GRAFT_FILE',
    'IMPLICIT_WORK_TREE',
    'INDEX_FILE',
    'INTERNAL_SUPER_PREFIX',
    'NO_REPLACE_OBJECTS',
    'OBJECT_DIRECTORY',
    'PREFIX',
    'QUARANTINE_PATH',
    'REFLOG_ACTION',
    'REPLACE_REF_BASE',
    'SHALLOW_FILE',
    'WORK_TREE',
  ].join('|')})$`,
);

/** The environment for anything that must not act on the repository whose hook we may be running in. */
export function detachedEnvironment(env: Environment = process.env): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));
}

/** An environment that gives git one more setting. */
export function withSetting(env: Environment, key: string, value: string): Environment {
  const count = Number(env.GIT_CONFIG_COUNT) || 0;
  return {
    ...env,
    GIT_CONFIG_COUNT: String(count + 1),
    [`GIT_CONFIG_KEY_${count}`]: key,
    [`GIT_CONFIG_VALUE_${count}`]: value,
  };
}

const SETTING = /^GIT_CONFIG_(?:COUNT|(?:KEY|VALUE)_\d+)$/;

/** The settings that an environment gives git, less those with a withheld part. git refuses a list that has a gap. */
export function gitSettingsOf(env: Environment, withheld: readonly string[]): Environment {
  const kept = Array.from(
    { length: Math.min(Number(env.GIT_CONFIG_COUNT) || 0, 1000) },
    (_, at) => [`GIT_CONFIG_KEY_${at}`, `GIT_CONFIG_VALUE_${at}`] as const,
  ).filter((names) => names.every((name) => env[name] !== undefined && !withheld.includes(name)));
  return Object.fromEntries([
    ...Object.keys(env)
      .filter((name) => SETTING.test(name))
      .map((name) => [name, undefined]),
    ...kept.flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${at}`, env[key]],
      [`GIT_CONFIG_VALUE_${at}`, env[value]],
      ['GIT_CONFIG_COUNT', String(kept.length)],
    ]),
  ]);
}
