import { STOP_SIGNALS } from '../git/signals.js';

let interrupted = false;

/** Whether a command was cut short. Its exit code is then 130, whatever else happened. */
export const wasInterrupted = (): boolean => interrupted;

/** Turns Ctrl-C into an abort, so that the running command is ended and its attempt recorded. */
export async function untilStopped<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  for (const signal of STOP_SIGNALS) process.on(signal, abort);
  try {
    return await work(controller.signal);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, abort);
  }
}

/** The same for work that is meant to reach its end, as a server's is not. */
export function interruptibly<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  return untilStopped((signal) =>
    work(signal).finally(() => {
      interrupted ||= signal.aborted;
    }),
  );
}
