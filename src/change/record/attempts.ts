import { failedInARow, highestSequence } from '../../core/gate/index.js';
import type { Judgement } from '../../core/model/judgement.js';
import type { VerificationRecord } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import type { Verdict } from '../../core/model/verdict.js';
import { unique } from '../../core/util/collections.js';
import { clip, listSome } from '../../core/util/phrases.js';
import { stamp } from '../../store/draft.js';
import { Store } from '../../store/store.js';
import { type Case, decideCase, explainCase } from '../case.js';
import { loadVerifications } from '../load-background.js';
import { recorderFor } from './recording.js';

/** Waiting for a signer or a reviewer is not a failure. Nor is a check that `--check` left out. */
function hasFailed({ reasons, checks }: Verdict, asked: readonly string[] | undefined): boolean {
  const leftSome = asked?.length && checks.some(({ name, state }) => state === 'missing' && !asked.includes(name));
  if (leftSome) return checks.some(({ name, state }) => state === 'failed' && asked.includes(name));
  return reasons.some(({ awaits_signer }) => !awaits_signer);
}

/** The verdict at the end of a `verify`, with that attempt counted. A pass is recorded only where it ends a run of failures. */
export async function countAttempt(current: Case, askedChecks: readonly string[] | undefined): Promise<Judgement> {
  const { repo, change } = current;
  const [decision, earlier] = await Promise.all([decideCase(current), loadVerifications(current)]);
  const judgement = await explainCase(current, decision);
  const { verdict, reasons } = judgement;
  const failed = hasFailed(verdict, askedChecks);
  const endsFailures = !hasFailed(verdict, undefined) && failedInARow(earlier).length > 0;
  if (verdict.plans.length === 0 || !(failed || endsFailures)) return judgement;

  const recorder = await recorderFor(current, { sign: false });
  const fields = {
    kind: 'verification',
    ...stamp(),
    head: headOf(change.target),
    plans: verdict.plans.map(({ slug }) => slug),
    passed: !failed,
    sequence: highestSequence(earlier) + 1,
    codes: unique(verdict.reasons.map(({ code }) => code)),
  } as const;
  const explanation = listSome(reasons.map(({ summary }) => clip(summary, 200)));
  await recorder.append([await recorder.draft<VerificationRecord>(fields, { explanation })]);
  return verdict.allowed ? judgement : explainCase({ ...current, store: await Store.open(repo.objects) }, decision);
}
