import type { Policies } from '../../model/change.js';
import { allowsKind, CHANGE_KINDS } from '../../model/change-kinds.js';
import { isJudgedByExitCode } from '../../model/checks.js';
import type { Check, Policy } from '../../model/policy.js';
import { asWritten } from '../../model/policy.js';
import { unique } from '../../util/collections.js';
import { canonicalJson, digestOf } from '../../util/digest.js';

export interface PolicyChange {
  /** The keys, and the other files in `.fable/`, whose change needs an approval. */
  restricted: string[];
  /** Added checks that must pass, and prove no criterion until they have landed or are approved. */
  unprovenChecks: string[];
  /** What an approval must name. */
  digest: string;
}

const same = (a: unknown, b: unknown): boolean => canonicalJson(a) === canonicalJson(b);
const checkOf = ({ checks }: Policy, name: string): Check | undefined =>
  Object.hasOwn(checks, name) ? checks[name] : undefined;

/** Settings that mean nothing until there is a check, and so are free to come with the first one. */
const CHECK_SETTINGS: (keyof Policy)[] = [
  'setup',
  'services',
  'timeout',
  'tests',
  'keep',
  'ignoredFiles',
  'writable',
  'reuse',
];

function changedSettings(before: Policy, after: Policy): (keyof Policy)[] {
  return (Object.keys(after) as (keyof Policy)[]).filter(
    (key) => key !== 'checks' && key !== 'guards' && key !== 'defaulted' && !same(before[key], after[key]),
  );
}

function changedChecks(before: Policy, after: Policy): string[] {
  const names = unique([...Object.keys(before.checks), ...Object.keys(after.checks)]);
  return names.filter((name) => !same(checkOf(before, name), checkOf(after, name)));
}

const keepsChallenges = (before: Policy, after: Policy): boolean =>
  before.challenges.every((name) => after.challenges.includes(name));

function freeSettings({ trusted, proposed }: Policies, before: Policy): (keyof Policy)[] {
  const keepsSources = (before.sources ?? []).every((source) => proposed.sources?.some((other) => same(source, other)));
  const firsts = (['captures', 'set'] as const).filter(
    (key) => before[key] === undefined && (trusted[key] === undefined || same(trusted[key], proposed[key])),
  );
  return [
    ...firsts,
    ...(CHANGE_KINDS.every((kind) => allowsKind(before, kind) || !allowsKind(proposed, kind))
      ? (['plans'] as const)
      : []),
    ...(proposed.reuse ? [] : (['reuse'] as const)),
    ...(keepsChallenges(before, proposed) && keepsChallenges(trusted, proposed) ? (['challenges'] as const) : []),
    ...(keepsSources ? (['sources'] as const) : []),
    ...(Object.keys({ ...trusted.checks, ...before.checks }).length === 0 ? CHECK_SETTINGS : []),
  ];
}

/** What the change itself did to policy. Undefined when it did nothing, or brings the first one. */
export function policyChangeOf(policies: Policies): PolicyChange | undefined {
  const { trusted, proposed, atBase, origin, otherFiles } = policies;
  // The base branch got its policy after this change left it, so the change's own cannot be the first.
  const before = atBase ?? trusted;
  if (same(before, proposed) && !otherFiles) return undefined;
  const digest = digestOf({
    before: before === 'unreadable' ? before : asWritten(before),
    proposed: asWritten(proposed),
    origin,
    otherFiles,
  });
  if (before === 'unreadable')
    return { restricted: ['everything (the base has a config that cannot be read)'], unprovenChecks: [], digest };

  const free = freeSettings(policies, before);
  const checks = changedChecks(before, proposed);
  const isAdded = (name: string): boolean =>
    !checkOf(before, name) && (!checkOf(trusted, name) || same(checkOf(trusted, name), checkOf(proposed, name)));
  const knownTypes = new Set(
    Object.values(trusted.checks).flatMap((check) => (isJudgedByExitCode(check) ? [] : [check.type])),
  );
  return {
    restricted: [
      ...changedSettings(before, proposed).filter((key) => !free.includes(key)),
      ...checks.filter((name) => !isAdded(name)).map((name) => `checks.${name}`),
      ...(before.guards.some((guard) => !proposed.guards.includes(guard)) ? ['guards'] : []),
      ...Object.keys(otherFiles ?? {}),
    ],
    unprovenChecks: checks.filter((name) => {
      const type = checkOf(proposed, name)?.type;
      return !checkOf(trusted, name) && type !== undefined && knownTypes.has(type);
    }),
    digest,
  };
}

/** The trusted policy, with those edits of the change laid over it that are free or approved. */
export function policyInForce(policies: Policies, approved: boolean): Policy {
  const { trusted, proposed } = policies;
  const before = policies.atBase ?? trusted;
  if (before === 'unreadable') return approved ? proposed : trusted;

  const free = freeSettings(policies, before);
  const settings = changedSettings(before, proposed).filter((key) => approved || free.includes(key));
  const checks = new Map(Object.entries(trusted.checks));
  for (const name of changedChecks(before, proposed)) {
    const check = checkOf(proposed, name);
    if (!approved && (checkOf(before, name) || checks.has(name))) continue;
    if (check) checks.set(name, check);
    else checks.delete(name);
  }
  const dropped = approved ? before.guards.filter((guard) => !proposed.guards.includes(guard)) : [];
  const added = proposed.guards.filter((guard) => !before.guards.includes(guard));
  return {
    ...trusted,
    ...Object.fromEntries(settings.map((key) => [key, proposed[key]])),
    checks: Object.fromEntries(checks),
    guards: unique([...trusted.guards, ...added]).filter((guard) => !dropped.includes(guard)),
  };
}
