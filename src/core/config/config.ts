import type * as z from 'zod/mini';
import { isSkipped } from '../model/checks.js';
import { CONFIG_PATH } from '../model/paths.js';
import { type Check, DEFAULT_POLICY, type Policy, SAFE_BY_DEFAULT } from '../model/policy.js';
import { EXIT_CODE } from '../model/runners.js';
import { type checkSchema, configSchema } from './config-schema.js';
import { badFile, parseJsonFile } from './json-file.js';
import { withPathsOfNeeds } from './needs.js';

function checkOf(name: string, { start, command, ...rest }: z.infer<ReturnType<typeof checkSchema>>): Check {
  const refuse = (problem: string): Error => badFile(CONFIG_PATH, `"checks.${name}" ${problem}`, 'config');
  const isSmoke = rest.type === 'smoke';
  const foreign = isSmoke
    ? { command, reports: rest.reports }
    : { start, url: rest.url, wait: rest.wait, routes: rest.routes };
  const stray = Object.entries(foreign).find(([, value]) => value !== undefined)?.[0];
  if (stray)
    throw refuse(
      isSmoke
        ? `is a smoke check, which has "start" and "routes", and no "${stray}"`
        : `has "${stray}", which only a smoke check can`,
    );
  if (rest.runner && rest.type !== 'test') throw refuse('has "runner", which only a test check can');
  if (rest.runner === EXIT_CODE && rest.reports?.length)
    throw refuse(`has "reports", which are not read when its "runner" is "${EXIT_CODE}"`);
  const check = { reports: [], ...rest, command: start ?? command ?? '' };
  if (check.command === '' && !isSkipped(check))
    throw badFile(CONFIG_PATH, `"checks.${name}.${isSmoke ? 'start' : 'command'}" must be a string`, 'config');
  return check;
}

export function parseConfig(source: Uint8Array): Policy {
  const {
    $schema: _,
    base,
    checks = {},
    limits,
    signers,
    review,
    sources,
    ...rest
  } = parseJsonFile(CONFIG_PATH, source, (value) => configSchema((key) => Object.hasOwn(Object(value), key)), 'config');
  const [first, ...otherBases] = [base ?? []].flat();
  const named = Object.fromEntries(Object.entries(checks).map(([name, check]) => [name, checkOf(name, check)]));
  return {
    ...DEFAULT_POLICY,
    ...rest,
    defaulted: SAFE_BY_DEFAULT.filter((key) => rest[key] === undefined),
    base: first,
    otherBases: otherBases.length > 0 ? otherBases : undefined,
    checks: withPathsOfNeeds({ checks: named, captures: rest.captures, services: rest.services }),
    sources: sources?.map((entry) => (typeof entry === 'string' ? { path: entry } : entry)),
    review: review === true ? { lines: true } : review || undefined,
    signers: { ...DEFAULT_POLICY.signers, ...signers },
    limits: { ...DEFAULT_POLICY.limits, ...limits },
  };
}
