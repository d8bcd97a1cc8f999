import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../core/model/errors.js';
import { clip } from '../core/util/phrases.js';

export interface Answer {
  /** 0 where there was none. */
  status: number;
  headers: Pick<Headers, 'get'>;
  body: unknown;
}

/** Node's own fetch ignores the proxy variables. */
async function fetcher(): Promise<typeof fetch> {
  if (!Object.keys(process.env).some((name) => /^https?_proxy$/i.test(name) && process.env[name])) return fetch;
  const undici = await import('undici');
  const dispatcher = new undici.EnvHttpProxyAgent();
  return ((url: string, init: object) => undici.fetch(url, { ...init, dispatcher })) as unknown as typeof fetch;
}

interface Request {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: unknown;
  /** Whether it does no harm to send it again after the server may have applied it. */
  mayRepeat: boolean;
  /** It is asked before each try. An answer from it takes the place of the request. */
  objection?: () => Promise<Answer | undefined>;
}

/** It follows no redirect, which could take the token elsewhere, and never throws. */
async function requestOnce({ method, url, headers: own, body }: Request): Promise<Answer> {
  const headers = { 'content-type': 'application/json', 'user-agent': 'git-fable', ...own };
  try {
    const response = await (await fetcher())(url, {
      method,
      headers,
      body: JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.timeout(30_000),
    });
    return { status: response.status, headers: response.headers, body: await response.json().catch(() => ({})) };
  } catch (error) {
    return { status: 0, headers: new Headers(), body: { message: messageOf(error) } };
  }
}

export const isOk = ({ status }: Answer): boolean => status >= 200 && status < 300;

export const describeRefusal = ({ status, body }: Answer): string =>
  `${status || 'no answer'}: ${clip(String(Object(body).message ?? ''), 200)}`;

export const isServerFault = ({ status }: Answer): boolean => status === 0 || status >= 500;

/** How many seconds the forge asks us to wait. Undefined where its answer is no rate limit. */
export function rateLimitWait(
  status: number,
  headers: Answer['headers'],
  message: string,
  tries: number,
  now: number,
): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const after = Number.parseFloat(headers.get('retry-after') ?? '');
  if (after >= 0) return after;
  if (headers.get('x-ratelimit-remaining') === '0')
    return Math.max(0, Number(headers.get('x-ratelimit-reset')) - now / 1000) + 1;
  return status === 429 || /rate limit/i.test(message) ? 60 * 2 ** tries : undefined;
}

const MOST_WAIT_SECONDS = 600;
const MOST_TRIES = 5;

/** One job's requests to a forge. It waits out rate limits, up to a total for the job. */
export class ForgeApi {
  private waited = 0;

  constructor(private readonly onNote: ((note: string) => void) | undefined) {}

  async request(request: Request): Promise<Answer> {
    for (let tries = 0; ; tries++) {
      const objection = await request.objection?.();
      if (objection) return objection;
      const answer = await requestOnce(request);
      const { status, headers } = answer;
      const limited = rateLimitWait(status, headers, String(Object(answer.body).message), tries, Date.now());
      const wait = limited ?? (request.mayRepeat && isServerFault(answer) && tries < 2 ? tries / 2 : undefined);
      if (wait === undefined || tries + 1 >= MOST_TRIES || !(this.waited + wait <= MOST_WAIT_SECONDS)) return answer;
      if (limited !== undefined) this.onNote?.(`The forge's rate limit: waiting ${Math.ceil(wait)} s`);
      this.waited += wait;
      await sleep(wait * 1000);
    }
  }
}
