import type { Environment } from '../../../git/git.js';
import type { WaysBack } from './ways-back.js';

/** The workspace that a toolchain is being isolated in. */
export interface Site {
  ways: WaysBack;
  /** The environment so far. */
  env: Environment;
  setup: string | undefined;
  /** `setup` and the command of every check, one to a line. */
  commands: string;
  /** For this run's helper files. It starts empty. */
  scratch: string;
  /** For what commands install outside the workspace. It is kept for as long as the dependency folders are. */
  installed: string;
  /** An interpreter adds a line to this file for each file that it loads from a checkout. */
  escapeLog: string;
}

/** What one toolchain needs, so that it uses nothing of the user's checkout. */
export interface Measures {
  /** Variables to set or, if undefined, to remove. */
  env?: Environment;
  /** Rewrites a command that would undo those variables. */
  command?(command: string): string;
  /** Whether commands have installed something into `installed`. */
  hasInstalled?(): boolean;
  /** The checkout's files that were loaded since the last call, and that the escape log does not have. */
  takeLoads?(): string[];
  /** A way back that cannot be closed, as the rest of a sentence that starts with "it". */
  escape?: string | undefined;
}

export type Isolator = (site: Site) => Measures | Promise<Measures>;
