import type { GateInput } from '../core/model/evidence.js';
import type { Policy } from '../core/model/policy.js';
import { ofKind } from '../core/model/records.js';

const OFF = { guards: [], guardSettings: {}, challenges: [] };

const withoutDefaults = (policy: Policy): Policy => ({
  ...policy,
  ...Object.fromEntries(policy.defaulted.map((key) => [key, OFF[key]])),
});

/** A change that landed with a PASS keeps it. If none of its runs names its rules, absent keys meant "off" for it. */
export function asItLanded<T extends GateInput>(input: T): T {
  const { change, evidence } = input;
  const runs = ofKind(evidence.records, 'run').filter(({ record }) => record.head.content === change.target.content);
  if (runs.some(({ record }) => record.rules !== undefined)) return input;
  const { trusted, proposed, atBase, origin } = change.policies;
  const policies = {
    trusted: withoutDefaults(trusted),
    proposed: withoutDefaults(proposed),
    atBase: typeof atBase === 'object' ? withoutDefaults(atBase) : atBase,
    origin,
  };
  return {
    ...input,
    change: { ...change, policies, followsOldRules: true },
    evidence: trusted.defaulted.includes('challenges') ? { ...evidence, earlierFailures: undefined } : evidence,
  };
}
