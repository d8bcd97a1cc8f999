import { neededBy } from '../model/checks.js';
import { CONFIG_PATH } from '../model/paths.js';
import type { Check, Policy } from '../model/policy.js';
import { isPresent, unique } from '../util/collections.js';
import { listSome } from '../util/phrases.js';
import { badFile } from './json-file.js';

type Needing = Pick<Policy, 'checks' | 'captures' | 'services'>;

const refuse = (problem: string): Error => badFile(CONFIG_PATH, problem, 'config');

function assertKnown({ checks, captures = {}, services = {} }: Needing): void {
  const twice = Object.keys(services).find((name) => Object.hasOwn(checks, name));
  if (twice) throw refuse(`"${twice}" is the name of both a check and a service`);
  const known = [...Object.keys(checks).filter((name) => checks[name]?.type !== 'smoke'), ...Object.keys(services)];
  for (const [table, entries] of Object.entries({ checks, captures }))
    for (const [name, { needs = [] }] of Object.entries<Pick<Check, 'needs'>>(entries)) {
      const unknown = needs.find((each) => !known.includes(each));
      if (unknown === undefined) continue;
      const others = known.filter((each) => each !== name);
      const why = Object.hasOwn(checks, unknown)
        ? 'a smoke check. An app that other checks use goes in "services"'
        : `neither a check nor a service${others.length > 0 ? `. It can need ${listSome(others, 10)}` : ''}`;
      throw refuse(`"${table}.${name}" needs "${unknown}", which is ${why}`);
    }
}

function assertNoCycle(checks: Needing['checks']): void {
  const done = new Set<string>();
  const visit = (name: string, path: readonly string[]): void => {
    if (done.has(name) || !Object.hasOwn(checks, name)) return;
    if (path.includes(name))
      throw refuse(`"needs" has a cycle: ${[...path.slice(path.indexOf(name)), name].join(' needs ')}`);
    for (const next of checks[name]?.needs ?? []) visit(next, [...path, name]);
    done.add(name);
  };
  for (const name of Object.keys(checks)) visit(name, []);
}

/** The checks that a check needs run in its workspace, so it reads all that they do. It throws for `needs` that cannot be met. */
export function withPathsOfNeeds(policy: Needing): Record<string, Check> {
  assertKnown(policy);
  assertNoCycle(policy.checks);
  const widened = (check: Check): Check => {
    if (!check.paths || !check.needs) return check;
    const lists = [check.paths, ...neededBy(policy, check).checks.map((name) => policy.checks[name]?.paths)];
    return { ...check, paths: lists.every(isPresent) ? unique(lists.flat()) : undefined };
  };
  return Object.fromEntries(Object.entries(policy.checks).map(([name, check]) => [name, widened(check)]));
}
