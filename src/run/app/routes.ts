import { get as httpGet } from 'node:http';
import { get as httpsGet } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, systemCode } from '../../core/model/errors.js';
import type { Route } from '../../core/model/policy.js';
import { canonicalJson } from '../../core/util/digest.js';
import { LIMITS } from '../../core/util/limits.js';
import { byteSize, clip } from '../../core/util/phrases.js';
import { decodeLoosely, jsonIfAny } from '../../core/util/text.js';

export interface RouteResult {
  path: string;
  passed: boolean;
  status: number | null;
  duration_ms: number | null;
  /** What was wrong. */
  problem: string | null;
}

type Answer =
  | { status: number; location: string | undefined; body: Buffer | undefined; durationMs: number }
  | { error: string; isSilent: boolean };

const DEFAULT_LIMIT_MS = 5000;
const RETRY_MS = 100;
/** Nothing listens there yet, or a port forwarder does and has nothing behind it. */
const NOT_ANSWERING = ['ECONNREFUSED', 'ECONNRESET', 'EPIPE'];

/** One GET on a connection of its own. It follows no redirect and uses no proxy. */
function request(url: string, limitMs: number, signal: AbortSignal | undefined): Promise<Answer> {
  return new Promise((resolve) => {
    const started = performance.now();
    const settle = (answer: Answer): void => {
      clearTimeout(timer);
      resolve(answer);
      call.destroy();
    };
    const timer = setTimeout(
      () => settle({ error: `no complete answer within ${limitMs} ms`, isSilent: false }),
      limitMs,
    );
    let hasAnswered = false;
    const fail = (error: unknown): void =>
      settle({
        error: systemCode(error) ?? messageOf(error),
        isSilent: !hasAnswered && NOT_ANSWERING.includes(systemCode(error) ?? ''),
      });
    const call = (/^https:/i.test(url) ? httpsGet : httpGet)(url, { agent: false, signal }, (response) => {
      hasAnswered = true;
      const chunks: Buffer[] = [];
      let size = 0;
      response.on('error', fail).on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= LIMITS.responseBytes) chunks.push(chunk);
      });
      response.on('end', () =>
        settle({
          status: response.statusCode ?? 0,
          location: response.headers.location,
          body: size <= LIMITS.responseBytes ? Buffer.concat(chunks) : undefined,
          durationMs: Math.round(performance.now() - started),
        }),
      );
    }).on('error', fail);
  });
}

async function patientRequest(
  url: string,
  limitMs: number,
  waitSeconds: number,
  signal: AbortSignal | undefined,
): Promise<Answer> {
  const deadline = performance.now() + waitSeconds * 1000;
  for (;;) {
    const answer = await request(url, limitMs, signal);
    if (!('error' in answer && answer.isSilent && performance.now() < deadline)) return answer;
    await sleep(RETRY_MS);
  }
}

function bodyProblem({ jsonPath, equals }: Route, body: Buffer | undefined): string | undefined {
  if (jsonPath === undefined && equals === undefined) return undefined;
  if (!body) return `the body is larger than the limit of ${byteSize(LIMITS.responseBytes)}`;
  let value = jsonIfAny(decodeLoosely(body));
  if (value === undefined) return 'the body is not JSON';
  for (const key of jsonPath?.replace(/^\$(?=[.[]|$)/, '').match(/[^.[\]]+/g) ?? []) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return `the body has no ${jsonPath}`;
    value = (value as Record<string, unknown>)[key];
  }
  if (equals === undefined || canonicalJson(value) === canonicalJson(equals)) return undefined;
  return `${jsonPath ?? 'the body'} is ${clip(canonicalJson(value), 100)}, not ${clip(canonicalJson(equals), 100)}`;
}

function resultOf(route: Route, answer: Answer): RouteResult {
  const { path, status = 200 } = route;
  if ('error' in answer) {
    const problem = answer.isSilent ? `the app is not answering (${answer.error})` : answer.error;
    return { path, passed: false, status: null, duration_ms: null, problem };
  }
  const problem =
    answer.status === status ? bodyProblem(route, answer.body) : `the status is ${answer.status}, not ${status}`;
  return { path, passed: !problem, status: answer.status, duration_ms: answer.durationMs, problem: problem ?? null };
}

/** Asks for each route once. Only until the app first answers is anything tried again: a retry would hide a flake. */
export async function checkRoutes(
  url: string,
  routes: readonly Route[],
  waitSeconds: number,
  signal?: AbortSignal,
): Promise<RouteResult[]> {
  const results: RouteResult[] = [];
  for (const route of routes) {
    const answer = await patientRequest(
      url.replace(/\/+$/, '') + route.path,
      route.maxMs ?? DEFAULT_LIMIT_MS,
      results.length === 0 ? waitSeconds : 0,
      signal,
    );
    results.push(resultOf(route, answer));
  }
  return results;
}

const MOST_REDIRECTS = 10;

/** The status of the page that a browser would end at, or why there is none. It follows no redirect out of the app. */
export async function statusOf(
  url: string,
  path: string,
  waitSeconds: number,
  signal: AbortSignal,
): Promise<number | string> {
  let address = new URL(url + path);
  const { origin } = address;
  for (let hops = 0; ; hops++) {
    const answer = await patientRequest(address.href, 60_000, hops === 0 ? waitSeconds : 0, signal);
    if ('error' in answer) return answer.error;
    const { status, location } = answer;
    // A chain that needs cookies goes round in circles here, and not in a browser.
    if (status < 300 || status >= 400 || !location || hops >= MOST_REDIRECTS) return status;
    address = URL.canParse(location, address.href) ? new URL(location, address) : address;
    if (address.origin !== origin) return `it leads out of the app, to ${address.origin}`;
  }
}

export function describeRoute({ path, passed, status, duration_ms, problem }: RouteResult): string {
  return `${passed ? 'PASS' : 'FAIL'} ${path} ${problem ?? status}${duration_ms === null ? '' : ` (${duration_ms} ms)`}`;
}
