import { digestOf } from '../util/digest.js';
import type { Check, Policy } from './policy.js';
import { EXIT_CODE } from './runners.js';

export interface NamedCheck extends Check {
  name: string;
  /** A digest of all that decides what it runs. A run with another digest is not a run of this check. */
  digest: string;
}

export function checksOf({ checks, setup, ignoredFiles }: Policy): NamedCheck[] {
  return Object.entries(checks).map(([name, check]) => {
    const { type, command, reports, url, routes, paths } = check;
    // Any other runner decides nothing about a run on the target, so naming it leaves the stored runs valid.
    const runner = check.runner === EXIT_CODE ? EXIT_CODE : undefined;
    const digest = digestOf({ type, command, reports, setup, url, routes, paths, ignoredFiles, runner });
    return { ...check, name, digest };
  });
}

/** A suite with no report. It must pass, and it proves no criterion. */
export function isJudgedByExitCode({ runner }: Check): boolean {
  return runner === EXIT_CODE;
}

export function reportsTests(check: Check): boolean {
  return check.type === 'test' && !isJudgedByExitCode(check);
}

/** A smoke check that policy gives no route. It is shown as skipped, and nothing is run for it. */
export function isSkipped({ type, routes }: Check): boolean {
  return type === 'smoke' && (routes === undefined || routes.length === 0);
}
