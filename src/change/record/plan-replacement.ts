import { brokenPromises } from '../../core/gate/index.js';
import type { Change } from '../../core/model/change.js';
import type { Plan } from '../../core/model/plan.js';
import { type ApprovalRecord, ofKind } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { openCriteriaOf } from '../../core/plan/open-criteria.js';
import { listSome } from '../../core/util/phrases.js';
import { type Draft, stamp } from '../../store/draft.js';
import type { Recorder } from '../../store/recorder.js';
import type { Case } from '../case.js';
import { planDrafts, userName } from './plan-records.js';

/** Passes a replaced plan's blockers to the new plan. If the old plan had evidence, it records the replacement too. */
export async function replacementDrafts(
  recorder: Recorder,
  current: Case,
  old: Plan,
  plan: Plan,
): Promise<{ drafts: Draft[]; approval?: Draft }> {
  const { repo, evidence } = current;
  const kept = current.change.plans.filter((other) => other !== old);
  const untouched = new Set([...kept, ...current.change.basePlans].map(({ slug }) => slug));
  const onFile = ofKind(evidence.records, 'plan').filter(({ record }) => !untouched.has(record.plan));
  if (onFile.length === 0) return { drafts: [] };

  const plans = [...kept, plan];
  const change: Change = {
    ...current.change,
    plans,
    openCriteria: openCriteriaOf(plans, current.change.basePlans, plan.slug),
  };
  const drafts = await planDrafts(recorder, { change, evidence }, [plan], false);
  if (!onFile.some(({ record }) => record.promised)) return { drafts };

  const changes = brokenPromises(change, evidence).flatMap((shrunk) =>
    untouched.has(shrunk.plan) ? [] : shrunk.changes,
  );
  const approval = await recorder.draft<ApprovalRecord>(
    {
      kind: 'approval',
      ...stamp(),
      head: headOf(change.target),
      subject: { type: 'replan', plan: plan.slug, label: 'plan --force', changes },
    },
    {
      text: 'It was planned again',
      explanation: `an earlier plan (${listSome(
        old.lines.map(({ id }) => id),
        8,
      )}) was replaced after it had evidence`,
      by: await userName(repo),
    },
  );
  return { drafts: [...drafts, approval], approval };
}
