import { clipBytes } from '../core/util/phrases.js';
import type { Pipeline } from './environment.js';
import { githubHeaders, type Posting } from './github.js';
import { type Answer, describeRefusal, isOk, requestJson } from './http.js';

const MARK = '<!-- git fable verdict -->';
const MOST_BYTES = 60_000;
const MOST_PAGES = 30;
const PAGE = 100;

/** Where a forge keeps the comments of one pull request. */
interface Thread {
  comments: string;
  ofComment(id: number): string;
  update: 'PATCH' | 'PUT';
  /** Says whose token it is. */
  self: string;
  headers: Record<string, string>;
}

interface Comment {
  id?: number;
  body?: string;
  user?: { id?: number; type?: string };
  author?: { id?: number };
}

function threadOf({ github, gitlab, request }: Pipeline): Thread | undefined {
  if (github?.token) {
    const issues = `${github.api}/repos/${github.repository}/issues`;
    return {
      comments: `${issues}/${request}/comments`,
      ofComment: (id) => `${issues}/comments/${id}`,
      update: 'PATCH',
      self: `${github.api}/user`,
      headers: githubHeaders(github),
    };
  }
  if (!gitlab?.token) return undefined;
  const comments = `${gitlab.api}/projects/${gitlab.project}/merge_requests/${request}/notes`;
  return {
    comments,
    ofComment: (id) => `${comments}/${id}`,
    update: 'PUT',
    self: `${gitlab.api}/user`,
    headers: { 'private-token': gitlab.token },
  };
}

/** Anyone can write the mark, so the comment must be the token's too. GitHub's own token has no user, and writes as a bot. */
async function ownComment({
  comments,
  self,
  headers,
}: Thread): Promise<{ found?: Comment | undefined; refusal?: Answer }> {
  const me = await requestJson('GET', self, headers);
  const isOurs = ({ body, user, author }: Comment): boolean =>
    String(body).startsWith(MARK) &&
    (isOk(me) && Object(me.body).id !== undefined
      ? (user ?? author)?.id === Object(me.body).id
      : !author && user?.type !== 'User');
  const seen = new Set<unknown>();
  for (let page = 1; page <= MOST_PAGES; page++) {
    const answer = await requestJson('GET', `${comments}?per_page=${PAGE}&page=${page}`, headers);
    if (!Array.isArray(answer.body)) return { refusal: { ...answer, status: isOk(answer) ? 0 : answer.status } };
    const found = answer.body.map(Object).find(isOurs);
    // Gitea gives all comments on every page.
    if (found || answer.body.length < PAGE || seen.has(answer.body[0]?.id)) return { found };
    seen.add(answer.body[0]?.id);
  }
  return {};
}

/** Keeps one comment on the pull request up to date. Whatever goes wrong is reported, and never changes the verdict. */
export async function postComment(pipeline: Pipeline, markdown: string): Promise<Posting> {
  const name = 'the verdict';
  const thread = threadOf(pipeline);
  if (!thread) return { name, as: 'none', problem: `${pipeline.gitlab ? 'GITLAB_TOKEN' : 'GITHUB_TOKEN'} is not set` };
  const body = { body: `${MARK}\n\n${clipBytes(markdown, MOST_BYTES)}` };
  const { found, refusal } = await ownComment(thread);
  const answer =
    refusal ??
    (await requestJson(
      found ? thread.update : 'POST',
      found ? thread.ofComment(Number(found.id)) : thread.comments,
      thread.headers,
      body,
    ));
  return isOk(answer) ? { name, as: 'comment', problem: null } : { name, as: 'none', problem: describeRefusal(answer) };
}
