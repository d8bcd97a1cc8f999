import type { Case } from '../../change/case.js';
import { recordEvent } from '../../change/record/recording.js';
import { ledgerOf, ledgerOfChange } from '../../change/report/report-input.js';
import { inCase, type Scope } from '../../change/session.js';
import { checkedText } from '../../core/model/input-checks.js';
import { type RecordView, viewOf } from '../../core/model/record-view.js';
import type { NoteRecord } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { branchHashOf } from '../../core/plan/identity.js';
import { parseAddress } from '../../core/plan/ids.js';
import { findCriterion, findPlan } from '../../core/plan/lookup.js';
import { unique } from '../../core/util/collections.js';
import { stamp } from '../../store/draft.js';

export interface LedgerOptions extends Scope {
  /** A criterion or a plan's slug. Default: the change's plans. */
  subject?: string | undefined;
}

/** A plan of the change is read under all its earlier names too. */
function namesOf({ change, evidence }: Case, slug: string): string[] {
  const former = evidence.slugs.filter((other) => !change.plans.some((plan) => plan.slug === other));
  return evidence.slugs.includes(slug) ? unique([slug, ...former]) : [slug];
}

export function readLedger(options: LedgerOptions = {}): Promise<RecordView[]> {
  return inCase(options, async (current) => {
    const { change, evidence, store } = current;
    const { subject } = options;
    if (subject === undefined) return ledgerOfChange(current);
    const address = parseAddress(subject);
    if (!address) {
      const slug = (await store.planSlugs()).includes(subject) ? subject : findPlan(change, subject).slug;
      return ledgerOf(current, namesOf(current, slug));
    }
    // A criterion that has been removed still has its ledger.
    const wasPromised = evidence.records.some(
      ({ record }) => record.kind === 'plan' && record.lines.some(({ id }) => id === address.id),
    );
    const isPresent = change.plans.some(({ lines }) => lines.some(({ id }) => id === address.id));
    const slugs = wasPromised && !isPresent ? evidence.slugs : namesOf(current, findCriterion(change, subject).plan);
    const events = await ledgerOf(current, slugs);
    const own = events.filter(({ subjects }) => subjects.includes(address.id));
    const ids = new Set(own.map(({ id }) => id));
    return events.filter(({ id, subjects }) => ids.has(id) || subjects.some((other) => ids.has(other)));
  });
}

/** Writes a work note into the ledger. It proves nothing. */
export async function addNote(options: LedgerOptions & { text: string }): Promise<RecordView> {
  const text = checkedText(options.text, 'note', 'git fable log --add "<what was done>"');
  return inCase(options, async (current) => {
    const { change } = current;
    const { subject } = options;
    const criterion = subject !== undefined && parseAddress(subject) ? findCriterion(change, subject) : undefined;
    const plan = findPlan(change, criterion?.plan ?? subject);
    const fields = {
      kind: 'note',
      ...stamp(),
      plan: plan.slug,
      line: criterion?.id,
      head: headOf(change.target),
      branchHash: branchHashOf(change),
    } as const;
    return viewOf(await recordEvent<NoteRecord>(current, { fields, details: { text }, plans: [plan] }));
  });
}
