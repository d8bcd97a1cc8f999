import { exceptionFor, findingException } from '../../change/approval-subjects.js';
import { withHistory } from '../../change/case.js';
import { recordEvent } from '../../change/record/recording.js';
import { inCase, type Scope } from '../../change/session.js';
import { FableError } from '../../core/model/errors.js';
import { keyPrefixOf } from '../../core/model/guards.js';
import { checkedText } from '../../core/model/input-checks.js';
import { approveCommand } from '../../core/model/next-step.js';
import { type RecordView, viewOf } from '../../core/model/record-view.js';
import type { ApprovalRecord } from '../../core/model/records.js';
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
  throw new FableError(
    'bad-input',
    `--expires "${clip(text, 40)}" ${problem}.`,
    'give a later date, as in: --expires 30d',
  );
}

/** Records an exception, bound to exactly what stands against its subject now. */
export async function approve(options: ApproveOptions): Promise<RecordView> {
  assertNotConsulted('approve');
  const text = checkedText(options.reason, 'reason', approveCommand(options.subject));
  const key = keyPrefixOf(options.subject);
  if (options.expires !== undefined && key === undefined)
    throw new FableError(
      'bad-input',
      "Only the approval of a guard's finding (GF-…) can expire.",
      approveCommand(options.subject),
    );
  const expires = options.expires === undefined ? undefined : expiryOf(options.expires);
  return inCase(options, async (current) => {
    const { subject, explanation } = key
      ? await findingException(current, key, expires)
      : exceptionFor(await withHistory(current), options.subject);
    const slugs = 'plan' in subject ? [subject.plan] : subject.type === 'finding' ? subject.plans : [];
    const plans = current.change.plans.filter(({ slug }) => slugs.includes(slug));
    const fields = { kind: 'approval', ...stamp(), subject } as const;
    return viewOf(
      await recordEvent<ApprovalRecord>(current, { fields, details: { text, explanation }, plans }, options),
    );
  });
}
