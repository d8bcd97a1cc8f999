import { constants } from 'node:os';

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const WINDOWS_CTRL_C = 0xc000013a;

/** Whether a process was ended from outside. A script that wraps a program reports a signal as 128 and its number. */
export function wasStopped(exitCode: number | null, signal: NodeJS.Signals | null): boolean {
  return (
    exitCode === WINDOWS_CTRL_C ||
    [...STOP_SIGNALS, 'SIGKILL' as const].some((name) => signal === name || exitCode === 128 + constants.signals[name])
  );
}
