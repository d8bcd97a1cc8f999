import { digestOf } from '../util/digest.js';
import type { Check, Policy } from './policy.js';
import { EXIT_CODE } from './runners.js';

export interface NamedCheck extends Check {
  name: string;
  /** A digest of all that decides what it runs. A run with another digest is not a run of this check. */
  digest: string;
}

type Needing = { needs?: readonly string[] | undefined };

/** The names of all that something needs, directly or not. Each check comes after those that it needs itself. */
export function neededBy(
  { checks }: Pick<Policy, 'checks'>,
  { needs }: Needing,
): Record<'checks' | 'services', string[]> {
  const found = { checks: new Set<string>(), services: new Set<string>() };
  const visit = (name: string): void => {
    if (found.checks.has(name)) return;
    const check = Object.hasOwn(checks, name) ? checks[name] : undefined;
    check?.needs?.forEach(visit);
    found[check ? 'checks' : 'services'].add(name);
  };
  needs?.forEach(visit);
  return { checks: [...found.checks], services: [...found.services] };
}

/** What decides a run among all that it needs. Undefined if it needs nothing, which leaves the digests of 0.1.0 as they were. */
export function commandsNeededBy(policy: Policy, needing: Needing): unknown[] | undefined {
  const { checks, services } = neededBy(policy, needing);
  const commands = [
    ...checks.map((name) => policy.checks[name]?.command),
    ...services.map((name) => [policy.services?.[name]?.start, policy.services?.[name]?.reset]),
  ];
  return commands.length > 0 ? commands : undefined;
}

export function checksOf(policy: Policy): NamedCheck[] {
  const { checks, setup, ignoredFiles } = policy;
  return Object.entries(checks).map(([name, check]) => {
    const { type, command, reports, url, routes, paths } = check;
    // Any other runner decides nothing about a run on the target, so naming it leaves the stored runs valid.
    const runner = check.runner === EXIT_CODE ? EXIT_CODE : undefined;
    const needs = commandsNeededBy(policy, check);
    const digest = digestOf({ type, command, reports, setup, url, routes, paths, ignoredFiles, runner, needs });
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
