import type { Echo } from '../process/run-command.js';
export interface Step {
  /** `setup`, or a check's name. */
  name: string;
  where: 'target' | 'base';
  command: string;
  /** It is one of the many further runs, and not a check on the target. */
  isExperiment?: boolean | undefined;
}

export interface ExperimentCounts {
  ran: number;
  /** Those whose results were kept from an earlier `verify`. */
  reused: number;
}

/** How a caller follows a `verify`, and stops it. */
export interface Watcher {
  echo?: Echo | undefined;
  /** Starts each echoed line with its command's name. */
  labelsOutput?: boolean | undefined;
  signal?: AbortSignal | undefined;
  onStart?: ((step: Step) => unknown) | undefined;
  onEnd?:
    | ((
        step: Omit<Step, 'command'>,
        ending: { summary: string; ok: boolean; durationMs: number; excerpt: string; isNews?: boolean },
      ) => unknown)
    | undefined;
  /** It is called once, when the last experiment has ended. */
  onExperiments?: ((counts: ExperimentCounts) => void) | undefined;
  onNote?: ((note: string) => void) | undefined;
  /** Variables of the environment that no command gets. */
  withheld?: readonly string[] | undefined;
  /** Those of them that `setup` gets all the same. */
  setupEnv?: readonly string[] | undefined;
}
