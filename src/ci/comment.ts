import { clipBytes, shortOid } from '../core/util/phrases.js';
import type { Pipeline } from './environment.js';
import { githubHeaders, type Posting } from './github.js';
import { type Answer, describeRefusal, type ForgeApi, isOk, isServerFault } from './http.js';

const MARK = '<!-- git fable verdict -->';
const MOST_BYTES = 60_000;
const MOST_PAGES = 30;
const PAGE = 100;
/** No server answers with this. */
const WITHHELD = -1;

/** Where a forge keeps the comments of one pull request. */
interface Thread {
  /** The pull request itself. */
  request: string;
  comments: string;
  ofComment(id: number): string;
  update: 'PATCH' | 'PUT';
  /** Says whose token it is. */
  self: string;
  headers: Record<string, string>;
}

/** A verdict as a comment, and the commit that it is about. */
interface Draft {
  head: string | undefined;
  markdown: string;
  isPass: boolean;
}

interface Comment {
  id?: number;
  body?: string;
  user?: { id?: number; type?: string };
  author?: { id?: number };
}

function threadOf({ github, gitlab, request }: Pipeline): Thread | undefined {
  if (github?.token) {
    const repository = `${github.api}/repos/${github.repository}`;
    const issues = `${repository}/issues`;
    return {
      request: `${repository}/pulls/${request}`,
      comments: `${issues}/${request}/comments`,
      ofComment: (id) => `${issues}/comments/${id}`,
      update: 'PATCH',
      self: `${github.api}/user`,
      headers: githubHeaders(github),
    };
  }
  if (!gitlab?.token) return undefined;
  const mergeRequest = `${gitlab.api}/projects/${gitlab.project}/merge_requests/${request}`;
  const comments = `${mergeRequest}/notes`;
  return {
    request: mergeRequest,
    comments,
    ofComment: (id) => `${comments}/${id}`,
    update: 'PUT',
    self: `${gitlab.api}/user`,
    headers: { 'private-token': gitlab.token },
  };
}

/** Anyone can write the mark, so the comment must be the token's too. GitHub's own token has no user, and writes as a bot. */
async function ownComment(
  get: (url: string) => Promise<Answer>,
  { comments, self }: Thread,
): Promise<{ found?: Comment | undefined; refusal?: Answer }> {
  const me = await get(self);
  if (isServerFault(me)) return { refusal: me };
  const isOurs = ({ body, user, author }: Comment): boolean =>
    String(body).startsWith(MARK) &&
    (isOk(me) && Object(me.body).id !== undefined
      ? (user ?? author)?.id === Object(me.body).id
      : !author && user?.type !== 'User');
  const seen = new Set<unknown>();
  for (let page = 1; page <= MOST_PAGES; page++) {
    const answer = await get(`${comments}?per_page=${PAGE}&page=${page}`);
    if (!Array.isArray(answer.body)) return { refusal: { ...answer, status: isOk(answer) ? 0 : answer.status } };
    const found = answer.body.map(Object).find(isOurs);
    // Gitea gives all comments on every page.
    if (found || answer.body.length < PAGE || seen.has(answer.body[0]?.id)) return { found };
    seen.add(answer.body[0]?.id);
  }
  return {};
}

/** Why the comment was not written, or undefined if it was. */
async function writeComment(
  forge: ForgeApi,
  thread: Thread,
  draft: Draft,
  mayRetry = true,
): Promise<string | undefined> {
  const { headers } = thread;
  const get = (url: string): Promise<Answer> => forge.request({ method: 'GET', url, headers, mayRepeat: true });
  const { found, refusal } = await ownComment(get, thread);
  if (refusal) return describeRefusal(refusal);
  const change = {
    method: found ? thread.update : 'POST',
    url: found ? thread.ofComment(Number(found.id)) : thread.comments,
    headers,
    body: { body: `${MARK}\n\n${clipBytes(draft.markdown, MOST_BYTES)}` },
  };
  // This is asked last, and again before each try, so that a slow job never covers a newer verdict.
  const objection = async (): Promise<Answer | undefined> => {
    const request = await get(thread.request);
    const newest: unknown = Object(request.body).head?.sha ?? Object(request.body).sha;
    const isKnown = typeof newest === 'string';
    // In doubt a FAIL may cover a PASS, but never the other way round.
    if (isKnown ? newest === draft.head : !(found && draft.isPass)) return undefined;
    const message = isKnown
      ? `the pull request is now at ${shortOid(newest)}, and that commit's job writes it`
      : `it may cover a newer verdict, and the pull request cannot be read: ${describeRefusal(request)}`;
    return { ...request, status: WITHHELD, body: { message } };
  };
  const answer = await forge.request({ ...change, mayRepeat: false, objection });
  if (isOk(answer)) return undefined;
  // The server may have written the comment all the same, so it is looked for again.
  if (isServerFault(answer) && mayRetry) return writeComment(forge, thread, draft, false);
  return answer.status === WITHHELD ? Object(answer.body).message : describeRefusal(answer);
}

/** Keeps one comment on the pull request up to date. Whatever goes wrong is reported, and never changes the verdict. */
export async function postComment(forge: ForgeApi, pipeline: Pipeline, draft: Draft): Promise<Posting> {
  const thread = threadOf(pipeline);
  const problem = thread
    ? await writeComment(forge, thread, draft)
    : `${pipeline.gitlab ? 'GITLAB_TOKEN' : 'GITHUB_TOKEN'} is not set`;
  return { name: 'the verdict', as: problem ? 'none' : 'comment', problem: problem ?? null };
}
