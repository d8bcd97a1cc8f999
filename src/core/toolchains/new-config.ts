import { DEFAULT_POLICY } from '../model/policy.js';
import { RUNNER_NAMES } from '../model/runners.js';
import { isOneOf } from '../util/collections.js';
import { exemptIn } from './exempt.js';
import type { Found } from './project.js';

/** What a new config depends on, beside the checks. */
export interface Surroundings {
  files: ReadonlySet<string>;
  /** The base branches, if there are several. */
  base: string[] | undefined;
}

export function newConfig({ setup, keep = [], checks }: Found, { base, files }: Surroundings): Record<string, unknown> {
  const entries = checks.map(({ name, type, runner, command, reports, needs }) => [
    name,
    { type, runner: isOneOf(RUNNER_NAMES, runner ?? '') ? runner : undefined, command, reports, needs },
  ]);
  return {
    base,
    ...(checks.length > 0 && { setup, checks: Object.fromEntries(entries), reuse: true }),
    keep: keep.length > 0 ? [...DEFAULT_POLICY.keep, ...keep] : undefined,
    plans: 'optional',
    exempt: exemptIn(
      files,
      checks.map(({ command }) => command),
    ),
  };
}
