import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { branchName } from '../core/config/value-schemas.js';
import { badInput } from '../core/model/errors.js';
import { isZeroId } from '../core/model/target.js';
import type { Environment } from '../git/git.js';

export interface GitHub {
  api: string;
  server: string;
  /** `owner/name`. */
  repository: string;
  token: string | undefined;
  runUrl: string | undefined;
  summaryFile: string | undefined;
}

/** What a pipeline says about the change that it was started for. */
export interface Pipeline {
  provider: 'github' | 'gitlab' | 'none';
  event: string | undefined;
  /** The change's own tip, which the checkout often is not. */
  head?: string | undefined;
  /** Where the server has that tip, should the checkout lack it. */
  headRef?: string | undefined;
  /** The branch that the change is to land on. */
  baseBranch?: string | undefined;
  /** In a merge queue, or a push to the base branch: what that branch was before. */
  landedOn?: string | undefined;
  isDeletion?: boolean;
  /** The number of the pull request or merge request. */
  request?: number | undefined;
  /** The repository that the change is to land in, where the pipeline runs in a fork of it. */
  parentUrl?: string | undefined;
  github?: GitHub;
  gitlab?: { api: string; project: string; token: string | undefined };
}

const oid = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));
const branch = branchName();
const eventSchema = z.object({
  pull_request: z.optional(
    z.object({
      number: z.optional(z.number()),
      head: z.object({ sha: oid }),
      base: z.object({ ref: z.optional(branch), sha: z.optional(oid) }),
    }),
  ),
  merge_group: z.optional(z.object({ head_sha: oid, base_sha: oid, head_ref: z.optional(branch) })),
  ref: z.optional(z.string()),
  before: z.optional(oid),
  after: z.optional(oid),
  repository: z.optional(z.object({ default_branch: z.optional(branch) })),
});

function readEvent(path: string | undefined): z.infer<typeof eventSchema> {
  try {
    return eventSchema.parse(path ? JSON.parse(readFileSync(path, 'utf8')) : {});
  } catch {
    throw badInput('The event in GITHUB_EVENT_PATH cannot be read.', 'git fable ci --head <commit> --base <branch>');
  }
}

/**
 * A push to the default branch is judged from that branch's old tip. Any other push is a change that has not landed.
 */
function ofPush(
  pushed: string | undefined,
  standard: string | undefined,
  before: string | undefined,
): Pick<Pipeline, 'baseBranch' | 'landedOn'> {
  return pushed !== undefined && pushed === standard && before && !isZeroId(before) ? { landedOn: before } : {};
}

function githubChange(env: Environment): Omit<Pipeline, 'provider' | 'event'> {
  const { pull_request: pull, merge_group: group, ref, before, after, repository } = readEvent(env.GITHUB_EVENT_PATH);
  if (pull) {
    const headRef = pull.number === undefined ? undefined : `refs/pull/${pull.number}/head`;
    return {
      head: pull.head.sha,
      request: pull.number,
      headRef,
      ...(pull.base.ref ? { baseBranch: pull.base.ref } : { landedOn: pull.base.sha }),
    };
  }
  if (group) return { head: group.head_sha, headRef: group.head_ref, landedOn: group.base_sha };
  // GITHUB_SHA would be the merge commit, which nobody wrote.
  if (env.GITHUB_EVENT_NAME?.startsWith('pull_request'))
    throw badInput('The event names no pull request.', 'git fable ci --head <commit> --base <branch>');
  const pushed = /^refs\/heads\/(.+)/.exec(ref ?? '')?.[1];
  return {
    head: after ?? env.GITHUB_SHA,
    isDeletion: after !== undefined && isZeroId(after),
    ...ofPush(pushed, repository?.default_branch, before),
  };
}

function githubOf(env: Environment): GitHub | undefined {
  const { GITHUB_REPOSITORY: repository, GITHUB_RUN_ID: run } = env;
  if (!env.GITHUB_ACTIONS && !env.GITHUB_EVENT_NAME) return undefined;
  const server = (env.GITHUB_SERVER_URL || 'https://github.com').replace(/\/+$/, '');
  return {
    api: (env.GITHUB_API_URL || 'https://api.github.com').replace(/\/+$/, ''),
    server,
    repository: repository ?? '',
    token: env.GITHUB_TOKEN || env.GH_TOKEN || undefined,
    runUrl: run && `${server}/${repository}/actions/runs/${run}`,
    summaryFile: env.GITHUB_STEP_SUMMARY || undefined,
  };
}

/** `isNamed`: the head was given as a flag, so the pipeline's own idea of the change is not asked for. */
export function pipelineOf(env: Environment, isNamed: boolean): Pipeline {
  const github = githubOf(env);
  if (github) return { provider: 'github', event: env.GITHUB_EVENT_NAME, github, ...(!isNamed && githubChange(env)) };
  if (!env.GITLAB_CI && !env.CI_MERGE_REQUEST_IID) return { provider: 'none', event: undefined };
  const { CI_MERGE_REQUEST_IID: request, CI_MERGE_REQUEST_TARGET_BRANCH_NAME: baseBranch } = env;
  const { CI_MERGE_REQUEST_PROJECT_URL: parent, CI_PROJECT_URL: own } = env;
  const gitlab = {
    api: env.CI_API_V4_URL ?? '',
    project: env.CI_MERGE_REQUEST_PROJECT_ID ?? env.CI_PROJECT_ID ?? '',
    token: env.GITLAB_TOKEN || undefined,
  };
  const change = {
    // In a merged-results pipeline CI_COMMIT_SHA is the merge, and only then is the other set.
    head: env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || env.CI_COMMIT_SHA,
    request: Number(request) || undefined,
    parentUrl: parent && own && parent !== own ? parent : undefined,
    headRef: request && `refs/merge-requests/${request}/head`,
    ...(baseBranch ? { baseBranch } : ofPush(env.CI_COMMIT_BRANCH, env.CI_DEFAULT_BRANCH, env.CI_COMMIT_BEFORE_SHA)),
  };
  return { provider: 'gitlab', event: env.CI_PIPELINE_SOURCE, gitlab, ...(!isNamed && change) };
}
