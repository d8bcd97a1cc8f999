import type { Sources } from '../analysis/sources.js';
import type { GuardRules } from '../model/guard-rules.js';
import type { GuardFinding, GuardName } from '../model/guards.js';
import { digestOf } from '../util/digest.js';
import { controlGuard } from './control.js';
import { dependencyGuard } from './dependency.js';
import type { Hit } from './hit.js';
import { scopeGuard } from './scope.js';
import { secretGuard } from './secret.js';

const GUARD: Record<GuardName, (sources: Sources, rules: GuardRules) => Promise<Hit[]>> = {
  control: controlGuard,
  secret: secretGuard,
  dependency: dependencyGuard,
  scope: scopeGuard,
};

/** Runs guards over a change. The same change always gives the same findings, with the same keys. */
export async function examine(
  guards: readonly GuardName[],
  sources: Sources,
  rules: GuardRules,
): Promise<GuardFinding[]> {
  const findings: GuardFinding[] = [];
  // Equal findings are numbered, so that approving one does not lift the next.
  const counts = new Map<string, number>();
  // One guard works while another waits for git.
  const results = await Promise.all(guards.map(async (guard) => ({ guard, hits: await GUARD[guard](sources, rules) })));
  for (const { guard, hits } of results) {
    hits.sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
    for (const { identity, ...hit } of hits) {
      const digest = digestOf([guard, hit.rule, hit.file, identity]);
      counts.set(digest, (counts.get(digest) ?? 0) + 1);
      findings.push({ key: digestOf([digest, counts.get(digest)]), guard, ...hit });
    }
  }
  return findings;
}

// It is loaded with the guards, because it needs the same parsers.
export { analyse } from '../analysis/analyse.js';
