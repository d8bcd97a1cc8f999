import { type Environment, Git } from '../git/git.js';
import type { GitHub } from './environment.js';

const TOKENS =
  /^(?:(?:GITHUB|GH|GH_ENTERPRISE|GITLAB|CI_JOB|GIT_FABLE|ACTIONS_RUNTIME|ACTIONS_ID_TOKEN_REQUEST|INPUT_\w*)_?TOKEN|CI_JOB_JWT\w*)$/;
/** The files through which a step controls its job. A test must not be able to write to them. */
const JOB_FILES = /^GITHUB_(?:STEP_SUMMARY|OUTPUT|ENV|PATH|STATE)$/;

/** The variables that the commands under test must not get: the pipeline's tokens, under any name and in any URL. */
export function withheldVariables(env: Environment): string[] {
  const tokens = Object.entries(env).flatMap(([name, value]) =>
    value && value.length >= 8 && TOKENS.test(name) ? [value, basicCredentials(value)] : [],
  );
  return Object.entries(env)
    .filter(
      ([name, value]) => TOKENS.test(name) || JOB_FILES.test(name) || tokens.some((token) => value?.includes(token)),
    )
    .map(([name]) => name);
}

function basicCredentials(token: string): string {
  return Buffer.from(`x-access-token:${token}`).toString('base64');
}

/** Lets our own git use the token, for its server alone and from the environment, so that it is in no file and no argument. */
export async function gitEnvironment(cwd: string, env: Environment, github: GitHub | undefined): Promise<Environment> {
  const quiet = { ...env, GIT_TERMINAL_PROMPT: '0' };
  if (!github?.token) return quiet;
  const key = `http.${github.server}/.extraheader`;
  // A checkout that kept its credentials has the header already, and a second one is refused.
  if (await Git.at(cwd, env).textIfAny(['config', '--get', key])) return quiet;
  const count = Number(env.GIT_CONFIG_COUNT) || 0;
  return {
    ...quiet,
    GIT_CONFIG_COUNT: String(count + 1),
    [`GIT_CONFIG_KEY_${count}`]: key,
    [`GIT_CONFIG_VALUE_${count}`]: `Authorization: Basic ${basicCredentials(github.token)}`,
  };
}
