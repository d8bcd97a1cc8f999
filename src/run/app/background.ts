import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandResult } from '../../process/run-command.js';
import type { RunSettings } from '../workspace/commands.js';
import type { Workspace } from '../workspace/workspace.js';

export const DEFAULT_WAIT_SECONDS = 60;
const POLL_MS = 50;

/** Asks until the answer is yes. It gives up after some seconds, or once `ended` says that waiting is pointless. */
export async function poll(isDone: () => Promise<boolean>, seconds: number, ended?: AbortSignal): Promise<boolean> {
  const deadline = performance.now() + seconds * 1000;
  while (!ended?.aborted) {
    if (await isDone()) return true;
    if (performance.now() >= deadline) break;
    await sleep(POLL_MS);
  }
  return false;
}

/** An app or a service. A supervisor ends it when git fable ends, however that happens. */
export class Background {
  private readonly stopping = new AbortController();
  private readonly ending = new AbortController();
  private readonly running: Promise<CommandResult>;

  constructor(workspace: Workspace, name: string, command: string, settings: RunSettings) {
    this.running = workspace
      .run(name, command, { ...settings, isSupervised: true, stop: this.stopping.signal })
      .finally(() => this.ending.abort());
    // `stop` hands the error on.
    this.running.catch(() => undefined);
  }

  get ended(): AbortSignal {
    return this.ending.signal;
  }

  stop(): Promise<CommandResult> {
    this.stopping.abort();
    return this.running;
  }
}
