import type { ChildProcess } from 'node:child_process';
import type { Readable } from 'node:stream';
import { jsonIfAny } from '../../core/util/text.js';
import { packagePath } from '../package-files.js';
import { type Order, type Outcome, RETURNED } from './order.js';

/** How to start the supervisor. Node's own settings are meant for the tests, and some would double its start. */
export function supervisorLaunch() {
  return {
    argv: [process.execPath, packagePath('dist/supervisor.cjs')],
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('NODE_'))),
  };
}

/** Gives a supervisor its order. Its input stays open, for the closing of that tells it that this process is gone. */
export function instruct(
  supervisor: Pick<ChildProcess, 'stdin' | 'stdio'>,
  order: Order,
  onReturn?: () => void,
): () => Outcome | undefined {
  let reported = '';
  supervisor.stdin?.on('error', () => {}).write(`${JSON.stringify(order)}\n`);
  (supervisor.stdio[3] as Readable | undefined)?.on('data', (chunk: Buffer) => {
    reported += chunk.toString();
    if (reported.startsWith(RETURNED)) onReturn?.();
  });
  return () => jsonIfAny(reported) as Outcome | undefined;
}
