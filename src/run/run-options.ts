import type { Watcher } from './watcher.js';
export interface RunOptions extends Watcher {
  /** Run what is proven already too, from a fresh `setup`. */
  rerun?: boolean | undefined;
  /** Run each check this many times on the target, to find flakes. */
  repeat?: number | undefined;
  /** How many checks may run at once. If it is given, test checks run beside each other too. */
  jobs?: number | undefined;
  /** Claim that a change with no plan leaves the behaviour as it was. */
  refactor?: boolean | undefined;
  /** Try mutants of the changed code too. */
  mutants?: boolean | undefined;
}
