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

/** One request to a forge's API. It follows no redirect, which could take the token elsewhere, and never throws. */
export async function requestJson(
  method: string,
  url: string,
  own: Record<string, string>,
  body?: unknown,
): Promise<Answer> {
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
