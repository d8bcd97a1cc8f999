import { approveCommand } from '../model/next-step.js';
import { CONFIG_PATH, SET_PATH } from '../model/paths.js';
import { idOf } from '../model/record-ids.js';
import { RECORD_KINDS } from '../model/record-kinds.js';
import type { BlockerView, Reason } from '../model/verdict.js';
import { openPlans } from '../plan/open-lines.js';
import { globMatcher } from '../util/globs.js';
import { clip, listSome, shellWord } from '../util/phrases.js';
import type { Context } from './context.js';
import { damageReason } from './failures.js';
import { findShrinkage, type Shrinkage } from './promises.js';
import { reason } from './reason.js';

/** Rule 9, and the rule that a change needs a plan. */
export function planReasons({ change, policy }: Context): Reason[] {
  const empty = openPlans(change).filter((plan) => plan.lines.length === 0);
  if (empty.length > 0) {
    return empty.map(({ path }) =>
      reason('no-plan', `${path} has no acceptance line`, `add "- AC-1: <what must be true>" to ${path}`),
    );
  }
  if (change.openLines.length > 0) return [];
  if (!change.adopted)
    return [
      reason(
        'no-plan',
        'There is no plan: there is no .fable/ folder here. If the work is on another branch, switch to that first',
        'git fable init',
      ),
    ];
  const isExempt = globMatcher(policy.exempt);
  const paths = change.unplannedPaths.filter((path) => !isExempt(path));
  if (paths.length === 0) return [];
  return [
    reason(
      'no-plan',
      `No acceptance line was added or edited, and the change touches ${listSome(paths)}`,
      'git fable plan "<goal>"',
    ),
  ];
}

export function policyReasons({ pendingPolicy }: Context): Reason[] {
  if (!pendingPolicy || pendingPolicy.restricted.length === 0) return [];
  const message = `The change edits policy in ${CONFIG_PATH}: ${listSome(
    pendingPolicy.restricted.map((key) => (key === 'set' ? `the repositories of ${SET_PATH}` : key)),
    8,
  )}`;
  return [reason('policy-changed', message, approveCommand('policy'))];
}

export function blockerReasons(open: readonly BlockerView[]): Reason[] {
  return open.map(({ id, description }) =>
    reason('blocked', `Blocker ${id} is open: "${clip(description, 300)}"`, `git fable blocker resolve ${id}`),
  );
}

export function unapprovedShrinkage(context: Context): Shrinkage[] {
  const { approvals, evidence } = context;
  const replaced = new Set(
    approvals.use('replan', ({ plan }) => evidence.slugs.includes(plan)).flatMap(({ changes }) => changes),
  );
  const isApproved = (digest: string): boolean =>
    replaced.has(digest) || approvals.use('promise', ({ changes }) => changes.includes(digest)).length > 0;
  return findShrinkage(context.change, context.evidence).filter(({ changes }) => !changes.every(isApproved));
}

export function promiseReasons(context: Context): Reason[] {
  return unapprovedShrinkage(context).map((shrunk) => {
    const name = context.nameOf(shrunk);
    const message = `${name} of ${shellWord(shrunk.plan)} ${clip(shrunk.what, 300)} after it was promised. Put it back, or approve that`;
    return reason('scenario-removed', message, approveCommand(name), name);
  });
}

/** Rule 6, for what belongs to no judged line. A record that cannot be read could be a failure or a blocker. */
export function integrityReasons(context: Context, judgedHashes: Set<string>): Reason[] {
  const records = context.damage
    .filter(({ lineHashes }) => !lineHashes.some((hash) => judgedHashes.has(hash)))
    .map(damageReason);
  const artifacts = context.evidence.records
    .filter(
      ({ name, record, artifactProblems, purged }) =>
        RECORD_KINDS[record.kind].whenDamaged === 'fails-change' &&
        !purged &&
        artifactProblems.length > 0 &&
        !context.isExcused(name),
    )
    .map((stored) => ({
      message: `the record ${idOf(stored)} is not whole: ${stored.artifactProblems.join('; ')}`,
      next: approveCommand(idOf(stored)),
    }));
  return [...records, ...artifacts].map(({ message, next }) => reason('tampered', `In the store, ${message}`, next));
}
