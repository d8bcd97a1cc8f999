import { type Case, decideCase, openCase, withFreshFindings } from '../../change/case.js';
import { loadBackground } from '../../change/load-background.js';
import { recordEvent } from '../../change/record/recording.js';
import { inCase, type Scope } from '../../change/session.js';
import { type Exception, exceptionFor, factsOf, guardRuns, recordedFindings } from '../../core/gate/index.js';
import { sinceOf } from '../../core/model/approvable.js';
import { badInput } from '../../core/model/errors.js';
import { describeFinding, findingId, GUARDS, keyPrefixOf } from '../../core/model/guards.js';
import { checkedText } from '../../core/model/input-checks.js';
import { formatStep, stepText } from '../../core/model/next-step.js';
import { onlyMatch } from '../../core/model/record-ids.js';
import { type RecordView, viewOf } from '../../core/model/record-view.js';
import type { ApprovalRecord, Subject } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { portablePath } from '../../core/plan/criterion-mappings.js';
import { openPlans } from '../../core/plan/open-criteria.js';
import { keyOf } from '../../core/test-reports/keys.js';
import { isInFile } from '../../core/test-reports/naming.js';
import { hasFailed, titleOf } from '../../core/test-reports/report.js';
import { unique } from '../../core/util/collections.js';
import { clip, listSome } from '../../core/util/phrases.js';
import { spanOf, startsWithDay } from '../../core/util/time-span.js';
import { assertNotConsulted } from '../../process/consulted.js';
import { storedResults } from '../../run/checks/stored-results.js';
import { stamp } from '../../store/draft.js';
import type { Signing } from '../../store/recorder.js';

export interface ApproveOptions extends Scope, Signing {
  /** A criterion (`AC-3`), `untested`, `policy`, `risk`, a finding (`GF-…`), a review (`RV-…`), or a failed or damaged attempt (`EV-…`). */
  subject: string;
  /** The subject is a test's name. That test is set aside as a known failure, until `expires`. */
  isTest?: boolean | undefined;
  /** The file of that test, where several have its name. */
  file?: string | undefined;
  reason: string;
  /** For a finding or a test: its last day (`2027-01-31`, in UTC), a time with its zone, or a span such as `30d`. */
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
    expires,
    ...sinceOf(change, [finding.file]),
  };
  return {
    subject,
    explanation: `${describeFinding(finding)} (${subject.label})${expires ? `, until ${expires.slice(0, 10)}` : ''}`,
  };
}

/** A test that has failed on this content. Its key binds the approval to its file and name. */
async function testException(
  current: Case,
  { subject: name, file }: ApproveOptions,
  expires: string,
): Promise<Exception> {
  const runs = factsOf(current).runs.onTarget.filter(({ record }) => record.check?.failed);
  const results = await Promise.all(runs.map(({ record }) => storedResults(current.store, record)));
  const failed = new Map(
    results.flatMap((each) => each?.tests.filter(hasFailed) ?? []).map((test) => [keyOf(test), test]),
  );
  const matches = [...failed].filter(
    ([, test]) =>
      [titleOf(test), clip(titleOf(test), 300), test.name].includes(name) &&
      (file === undefined || isInFile(test, portablePath(file)) !== false),
  );
  const [[key, test] = [], rival] = matches;
  if (!key || !test) {
    const names = listSome(
      [...failed.values()].map((each) => `"${titleOf(each)}"`),
      5,
    );
    throw badInput(
      `Nothing to approve: no test "${clip(name, 200)}" has failed on this content.${names && ` These have: ${names}.`}`,
      'git fable verify',
    );
  }
  if (rival)
    throw badInput(
      `More than one failed test is called "${clip(name, 200)}".`,
      'give its whole name, or its file with --file',
    );
  return {
    subject: { type: 'test', label: `test ${key}`, key, expires },
    explanation: `the test "${clip(titleOf(test), 300)}"${test.file ? ` in ${test.file}` : ''} is set aside until ${expires.slice(0, 10)}`,
  };
}

/** Records an exception, bound to exactly what counts against its subject now. */
export async function approve(options: ApproveOptions): Promise<RecordView> {
  return (await approveAll({ ...options, subjects: [options.subject] }))[0] as RecordView;
}

/** The same for several subjects. If one of them cannot be approved, none is. */
export async function approveAll(
  options: Omit<ApproveOptions, 'subject'> & { subjects: readonly string[] },
): Promise<RecordView[]> {
  assertNotConsulted('approve');
  const { subjects, isTest } = options;
  const [first] = subjects;
  if (first === undefined) throw badInput('Nothing is named to approve.', 'git fable check');
  const usage = stepText(formatStep({ do: 'approve', subject: first, isTest: isTest === true }));
  const text = checkedText(options.reason, 'reason', usage);
  if (options.expires !== undefined && !isTest && subjects.some((subject) => keyPrefixOf(subject) === undefined))
    throw badInput("Only the approval of a guard's finding (GF-…) or of a test can expire.", usage);
  const expires = options.expires === undefined ? undefined : expiryOf(options.expires);
  if (isTest && !expires) throw badInput('A test is set aside only for a time, so --test needs --expires.', usage);
  return inCase(options, async (current) => {
    const exceptions: Exception[] = [];
    for (const subject of unique(subjects)) {
      const key = keyPrefixOf(subject);
      if (isTest && expires) exceptions.push(await testException(current, { ...options, subject }, expires));
      else if (key) exceptions.push(await findingException(current, key, expires));
      else
        exceptions.push(
          exceptionFor(
            await decideCase(current),
            await loadBackground(current, { ledger: true }),
            subject,
            current.scope,
          ),
        );
    }
    const views: RecordView[] = [];
    for (const { subject, explanation } of exceptions) {
      const slugs = 'plan' in subject ? [subject.plan] : subject.type === 'finding' ? subject.plans : [];
      const plans = current.change.plans.filter(({ slug }) => slugs.includes(slug));
      const fields = { kind: 'approval', ...stamp(), subject, head: headOf(current.change.target) } as const;
      views.push(
        viewOf(await recordEvent<ApprovalRecord>(current, { fields, details: { text, explanation }, plans }, options)),
      );
    }
    return views;
  });
}
