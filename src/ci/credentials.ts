import { withSetting } from '../git/environment.js';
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

function basicCredentials(token: string, user = 'x-access-token'): string {
  return Buffer.from(`${user}:${token}`).toString('base64');
}

/** Lets our own git use the token, for its server alone and from the environment, so that it is in no file and no argument. */
export async function gitEnvironment(cwd: string, env: Environment, github: GitHub | undefined): Promise<Environment> {
  const quiet = { ...env, GIT_TERMINAL_PROMPT: '0' };
  if (!github?.token) return quiet;
  const key = `http.${github.server}/.extraheader`;
  // A checkout that kept its credentials has the header already, and a second one is refused.
  if (await Git.at(cwd, env).textIfAny(['config', '--get', key])) return quiet;
  return withSetting(quiet, key, `Authorization: Basic ${basicCredentials(github.token)}`);
}

/** The same for GitLab's job token and a fork's parent. A public parent needs none, and may refuse a fork's. */
export async function withParentAccess(cwd: string, env: Environment, url: string | undefined): Promise<Environment> {
  if (!url || !env.CI_JOB_TOKEN || (await Git.at(cwd, env).attempt(['ls-remote', '--', url, 'HEAD'])).ok) return env;
  return withSetting(
    env,
    `http.${URL.canParse(url) ? new URL(url).origin : url}/.extraheader`,
    `Authorization: Basic ${basicCredentials(env.CI_JOB_TOKEN, 'gitlab-ci-token')}`,
  );
}
