import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import type { App } from '../../core/model/policy.js';
import { type CommandResult, notRun } from '../../process/run-command.js';
import type { Workspace } from '../workspace/workspace.js';

import { Background, DEFAULT_WAIT_SECONDS, poll } from './background.js';

export interface Visit<T> {
  /** Undefined when the app never answered. */
  value: T | undefined;
  /** Why the app did not answer. It has `failed` only if it started. */
  problem: { text: string; outcome: 'failed' | 'not-started' | 'interrupted' } | undefined;
  /** How the app ran. */
  result: CommandResult;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function portOf({ port, protocol }: URL): number {
  return Number(port) || (protocol === 'https:' ? 443 : 80);
}

function isListening(url: URL): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host: url.hostname.replace(/^\[|\]$/g, ''), port: portOf(url), timeout: 1000 });
    for (const event of ['connect', 'error', 'timeout']) {
      socket.once(event, () => {
        socket.destroy();
        resolve(event === 'connect');
      });
    }
  });
}

/** Starts an app in a workspace, waits until it listens, lets `look` at it, and stops it whatever happens. */
export async function visitApp<T>(
  workspace: Workspace,
  name: string,
  { start, url: configured, wait = DEFAULT_WAIT_SECONDS }: App,
  timeoutSeconds: number,
  look: (url: string, waitSeconds: number, ended: AbortSignal) => Promise<T>,
): Promise<Visit<T>> {
  const address = configured ?? `http://127.0.0.1:${await freePort()}`;
  const url = new URL(address);
  // Whatever answers there now is not this commit's app.
  if (await isListening(url)) {
    const text = `could not start, because something else answers at ${url.origin} already`;
    return { value: undefined, problem: { text, outcome: 'not-started' }, result: notRun(text) };
  }
  const app = new Background(workspace, name, start, { timeoutSeconds, env: { PORT: String(portOf(url)) } });
  const deadline = performance.now() + wait * 1000;
  let [value, answered, wasRunning]: [T | undefined, boolean, boolean] = [undefined, false, false];
  try {
    answered = await poll(() => isListening(url), wait, app.ended);
    if (answered) value = await look(address, Math.max(0, deadline - performance.now()) / 1000, app.ended);
    wasRunning = !app.ended.aborted;
  } finally {
    await app.stop();
  }
  const result = await app.stop();
  if (wasRunning && answered) return { value, problem: undefined, result };
  if (wasRunning)
    return { value, problem: { text: `did not answer at ${url.origin} within ${wait} s`, outcome: 'failed' }, result };
  const { ending, description } = result;
  if (ending === 'not-started' || ending === 'interrupted')
    return { value, problem: { text: description, outcome: ending }, result };
  const when = answered ? 'while it was being checked' : 'before it answered';
  return { value, problem: { text: `${description} ${when}`, outcome: 'failed' }, result };
}
