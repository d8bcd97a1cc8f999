import { type Case, openCase, withFreshFindings } from '../../change/case.js';
import { loadBackground } from '../../change/load-background.js';
import { recordEvent } from '../../change/record/recording.js';
import { inCase, type Scope } from '../../change/session.js';
import { decide, type Exception, exceptionFor, factsOf, guardRuns, recordedFindings } from '../../core/gate/index.js';
import { badInput } from '../../core/model/errors.js';
import { describeFinding, findingId, GUARDS, keyPrefixOf } from '../../core/model/guards.js';
import { checkedText } from '../../core/model/input-checks.js';
import { approveCommand } from '../../core/model/next-step.js';
import { onlyMatch } from '../../core/model/record-ids.js';
import { type RecordView, viewOf } from '../../core/model/record-view.js';
import type { ApprovalRecord, Subject } from '../../core/model/records.js';
import { openPlans } from '../../core/plan/open-lines.js';
import { clip } from '../../core/util/phrases.js';
import { spanOf, startsWithDay } from '../../core/util/time-span.js';
import { assertNotConsulted } from '../../process/consulted.js';
import { stamp } from '../../store/draft.js';
import type { Signing } from '../../store/recorder.js';

export interface ApproveOptions extends Scope, Signing {
  /** A line (`AC-3`), `policy`, `risk`, a finding (`GF-…`), a review (`RV-…`), or a failed or damaged attempt (`EV-…`). */
  subject: string;
  reason: string;
  /** For a finding: its last day (`2027-01-31`, in UTC), a time with its zone, or a span such as `30d`. */
  expires?: string | undefined;
}

function expiryOf(text: string): string {
  const span = spanOf(text, ['s', 'm', 'h', 'd', 'w']);
  const [, day, time = 'T23:59:59.999Z'] = /^(\d{4}-\d\d-\d\d)(T[\d:.]+(?:Z|[+-]\d\d:\d\d))?$/.exec(text) ?? [];
  const moment = new Date(span === undefined ? `${day}${time}` : Date.now() + span);
  const isReal = moment.getUTCFullYear() <= 9999 && (span !== undefined || startsWithDay(day ?? ''));
  if (isReal && moment.getTime() > Date.now()) return moment.toISOString();
  const problem = isReal ? 'has passed' : 'is not a date such as 2027-01-31, or a span such as 30d';
  throw badInput(`--expires "${clip(text, 40)}" ${problem}.`, 'give a later date, as in: --expires 30d');
}

/** The guards run again, so that a finding from `guard` or pre-commit can be approved before any `verify`. */
async function findingException(current: Case, prefix: string, expires: string | undefined): Promise<Exception> {
  const examined = await withFreshFindings(current, GUARDS);
  const { change, evidence } = examined;
  const recorded = recordedFindings(guardRuns(factsOf(examined)));
  const matches = [...(evidence.freshFindings ?? []), ...recorded].filter(({ key }) => key.startsWith(prefix));
  const key = onlyMatch(
    `GF-${prefix}`,
    matches.map((match) => match.key),
  );
  const finding = matches.find((match) => match.key === key);
  // pre-commit saw what is staged, which need not be what is on disk.
  if (!finding && change.target.source === 'disk')
    return findingException(await openCase(current.repo, { staged: true }), prefix, expires);
  if (!finding) {
    const next = 'git fable guard';
    throw badInput(`Nothing to approve: the change has no finding GF-${prefix}.`, next);
  }
  const plans = openPlans(change).map(({ slug }) => slug);
  const subject: Subject = {
    type: 'finding',
    label: findingId(finding),
    key: finding.key,
    plans,
    base: change.baseContent,
    expires,
  };
  return {
    subject,
    explanation: `${describeFinding(finding)} (${subject.label})${expires ? `, until ${expires.slice(0, 10)}` : ''}`,
  };
}

/** Records an exception, bound to exactly what stands against its subject now. */
export async function approve(options: ApproveOptions): Promise<RecordView> {
  assertNotConsulted('approve');
  const text = checkedText(options.reason, 'reason', approveCommand(options.subject));
  const key = keyPrefixOf(options.subject);
  if (options.expires !== undefined && key === undefined)
    throw badInput("Only the approval of a guard's finding (GF-…) can expire.", approveCommand(options.subject));
  const expires = options.expires === undefined ? undefined : expiryOf(options.expires);
  return inCase(options, async (current) => {
    const { subject, explanation } = key
      ? await findingException(current, key, expires)
      : exceptionFor(decide(current), await loadBackground(current, { ledger: true }), options.subject, current.scope);
    const slugs = 'plan' in subject ? [subject.plan] : subject.type === 'finding' ? subject.plans : [];
    const plans = current.change.plans.filter(({ slug }) => slugs.includes(slug));
    const fields = { kind: 'approval', ...stamp(), subject } as const;
    return viewOf(
      await recordEvent<ApprovalRecord>(current, { fields, details: { text, explanation }, plans }, options),
    );
  });
}
