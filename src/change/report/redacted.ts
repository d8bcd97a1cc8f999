import type { Verdict } from '../../core/model/verdict.js';
import { redactorFor } from '../../store/recorder.js';
import type { Case } from '../case.js';

export type RenderVerdict = (current: Case, verdict: Verdict) => Promise<string>;

/** The verdict is redacted first, because a secret that has been escaped or cut is no longer found. */
export async function renderRedacted(render: RenderVerdict, current: Case, verdict: Verdict): Promise<string> {
  const redactor = redactorFor(current.repo);
  return redactor.text(await render(current, await redactor.data(verdict)));
}
