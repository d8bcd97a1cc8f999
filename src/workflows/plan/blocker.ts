import { recordEvent } from '../../change/record/recording.js';
import { inCase, type Scope } from '../../change/session.js';
import { blockersOf } from '../../core/gate/index.js';
import { badInput } from '../../core/model/errors.js';
import { checkedText } from '../../core/model/input-checks.js';
import { idOf, startingAs } from '../../core/model/record-ids.js';
import { type BlockerRecord, ofKind, type ResolutionRecord } from '../../core/model/records.js';
import type { BlockerView } from '../../core/model/verdict.js';
import { branchHashOf } from '../../core/plan/identity.js';
import { findPlan } from '../../core/plan/lookup.js';
import { clip } from '../../core/util/phrases.js';
import { stamp } from '../../store/draft.js';

/** Blocks a plan (default: the change's) at every commit, until the blocker is resolved. */
export async function addBlocker(options: Scope & { text: string; plan?: string | undefined }): Promise<BlockerView> {
  const text = checkedText(options.text, 'blocker', 'git fable blocker add "<what is in the way>"');
  return inCase(options, async (current) => {
    const plan = findPlan(current.change, options.plan);
    const { base, branch } = current.change;
    const isFreshBranch = base.mode === 'landed' && branch !== undefined && !`/${base.ref}`.endsWith(`/${branch}`);
    if (isFreshBranch || !current.evidence.slugs.includes(plan.slug))
      throw badInput(
        `The plan ${plan.slug} has landed, and this change has no plan of its own to block.`,
        'git fable plan "<goal>"',
      );
    const fields = {
      kind: 'blocker',
      ...stamp(),
      plan: plan.slug,
      planId: plan.id,
      branchHash: branchHashOf(current.change),
    } as const;
    const blocker = await recordEvent<BlockerRecord>(current, { fields, details: { text }, plans: [plan] });
    return {
      id: idOf(blocker),
      plan: plan.slug,
      description: blocker.details.text ?? '',
      resolved: false,
      created_at: blocker.record.at,
    };
  });
}

/** Resolving a blocker twice is no error, and records nothing. */
export async function resolveBlocker(
  options: Scope & { id: string; reason?: string | undefined },
): Promise<BlockerView> {
  const text =
    options.reason === undefined
      ? undefined
      : checkedText(options.reason, 'reason', 'git fable blocker resolve <id> --reason "<how>"');
  return inCase(options, async (current) => {
    const { evidence } = current;
    const [blocker, rival] = startingAs(options.id, ofKind(evidence.records, 'blocker'));
    const view = blocker && !rival ? blockersOf(evidence).find(({ id }) => id === idOf(blocker)) : undefined;
    if (!blocker || !view)
      throw badInput(`"${clip(options.id, 60)}" does not name one blocker of this change.`, 'git fable blocker list');
    if (!view.resolved) {
      const fields = { kind: 'resolution', ...stamp(), plan: blocker.record.plan, blocker: blocker.name } as const;
      await recordEvent<ResolutionRecord>(current, { fields, details: { text }, plans: [] });
    }
    return { ...view, resolved: true };
  });
}

/** The change's blockers, open and resolved. */
export function listBlockers(scope: Scope = {}): Promise<BlockerView[]> {
  return inCase(scope, async ({ evidence }) => blockersOf(evidence));
}
