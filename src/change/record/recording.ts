import type { Plan } from '../../core/model/plan.js';
import type { Details, FableRecord } from '../../core/model/records.js';
import type { Draft } from '../../store/draft.js';
import { Recorder, type Signing } from '../../store/recorder.js';
import type { Case } from '../case.js';
import { planDrafts, userName } from './plan-records.js';

export function recorderFor({ repo, store, change }: Case, signing?: Signing): Promise<Recorder> {
  return Recorder.open(repo, store, change.policies, signing);
}

/** Stores something that a person said or decided, with their name and with the plans that it is about. */
export async function recordEvent<R extends FableRecord>(
  current: Case,
  event: { fields: Omit<R, 'artifacts'>; details: Details; plans: readonly Plan[] },
  signing?: Signing,
): Promise<Draft<R>> {
  const recorder = await recorderFor(current, signing);
  const made = await recorder.draft<R>(event.fields, { by: await userName(current.repo), ...event.details });
  await recorder.append([made, ...(await planDrafts(recorder, current, event.plans, false))]);
  return made;
}
