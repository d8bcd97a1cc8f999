/** What a supervised command may do. */
export interface Restrictions {
  /** The real paths of the only files and folders that it may change. Undefined if the system is not to restrict that. */
  writable: readonly string[] | undefined;
  memoryBytes: number;
}

/** Makes a command a service's. It may end and leave the service running, and `stop` runs before anything is ended. */
export interface ServiceOrder {
  stop: readonly string[] | undefined;
  stopSeconds: number;
  /** Something answered before it was started. `stop` then runs only if the command has ended well. */
  mayStopOther: boolean;
}

/** What the supervisor writes to descriptor 3 when a service's command has ended well. To JSON it is only space. */
export const RETURNED = '\n';

/** What the supervisor reads from its standard input, as one line of JSON. */
export interface Order extends Restrictions {
  argv: readonly string[];
  cwd: string;
  env: Record<string, string | undefined>;
  timeoutSeconds: number | undefined;
  service?: ServiceOrder | undefined;
}

/** What the supervisor writes to descriptor 3 when nothing of the command is left. */
export interface Outcome {
  /** The name of the system's sandbox that it ran in. */
  sandbox?: string | undefined;
  /** Why the system gives no sandbox. The command was then not started. */
  noSandbox?: string;
  /** The `ENOENT`-style code with which it could not be started. */
  code?: string | undefined;
  exitCode?: number | undefined;
  signal?: string | undefined;
  exceeded?: 'time' | 'memory' | undefined;
  peakBytes?: number;
  hasStopFailed?: boolean | undefined;
}

/** One system's way to restrict where a command writes. */
export interface Facility {
  name: string;
  /** The program and arguments that run the command under the restriction. */
  argv: readonly string[];
}
