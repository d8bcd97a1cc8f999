import { failedInARow, highestSequence } from '../../core/gate/index.js';
import type { VerificationRecord } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import type { Verdict } from '../../core/model/verdict.js';
import { unique } from '../../core/util/collections.js';
import { clip, listSome } from '../../core/util/phrases.js';
import { stamp } from '../../store/draft.js';
import { Store } from '../../store/store.js';
import { type Case, verdictOf } from '../case.js';
import { loadVerifications } from '../load-evidence.js';
import { recorderFor } from './recording.js';

/** Waiting for a signer or a reviewer is no failure, and nor is leaving out the checks that were not asked for. */
function hasFailed({ reasons, checks }: Verdict, asked: readonly string[] | undefined): boolean {
  const leftSome = asked?.length && checks.some(({ name, state }) => state === 'missing' && !asked.includes(name));
  if (leftSome) return checks.some(({ name, state }) => state === 'failed' && asked.includes(name));
  return reasons.some(({ awaits_signer }) => !awaits_signer);
}

/** The verdict at the end of a `verify`, with that attempt counted. A pass is recorded only where it ends a run of failures. */
export async function countAttempt(current: Case, askedChecks: readonly string[] | undefined): Promise<Verdict> {
  const { repo, store, change, evidence } = current;
  const [verdict, earlier] = await Promise.all([verdictOf(current), loadVerifications(store, evidence)]);
  const failed = hasFailed(verdict, askedChecks);
  const endsFailures = !hasFailed(verdict, undefined) && failedInARow(earlier).length > 0;
  if (verdict.plans.length === 0 || !(failed || endsFailures)) return verdict;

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
  const explanation = listSome(verdict.issues.map((issue) => clip(issue.split(/\. (?=[A-Z])|\.$/, 1)[0] ?? '', 200)));
  await recorder.append([await recorder.draft<VerificationRecord>(fields, { explanation })]);
  return verdict.allowed ? verdict : verdictOf({ ...current, store: await Store.open(repo.objects) });
}
