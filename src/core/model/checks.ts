import { digestOf } from '../util/digest.js';
import type { Check, Policy } from './policy.js';

export interface NamedCheck extends Check {
  name: string;
  /** A digest of all that decides what it runs. A run with another digest is not a run of this check. */
  digest: string;
}

export function checksOf({ checks, setup }: Policy): NamedCheck[] {
  return Object.entries(checks).map(([name, check]) => {
    const { type, command, reports, url, routes } = check;
    return { ...check, name, digest: digestOf({ type, command, reports, setup, url, routes }) };
  });
}

/** A smoke check that policy gives no route. It is shown as skipped, and nothing is run for it. */
export function isSkipped({ type, routes }: Check): boolean {
  return type === 'smoke' && (routes === undefined || routes.length === 0);
}
