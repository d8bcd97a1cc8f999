import { withFreshFindings } from '../../change/case.js';
import { explainFindings, type Facts, guardInputsOf, guardRuns } from '../../core/gate/index.js';
import type { DiffSummary } from '../../core/model/evidence.js';
import type { FindingRef } from '../../core/model/guards.js';
import { describeFinding, findingId, type GuardFinding } from '../../core/model/guards.js';
import { idOf } from '../../core/model/record-ids.js';
import type { GuardRecord } from '../../core/model/records.js';
import { isIntact } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { openPlans } from '../../core/plan/open-criteria.js';
import { plural } from '../../core/util/phrases.js';
import { type Draft, stamp } from '../../store/draft.js';
import type { Recorder } from '../../store/recorder.js';
import type { Journal } from '../journal.js';
import type { RunOptions } from '../run-options.js';

function guardDraft(recorder: Recorder, facts: Facts, findings: readonly GuardFinding[]): Promise<Draft<GuardRecord>> {
  const { change, policy } = facts;
  const byKey = (field: 'file' | 'message'): Record<string, string> =>
    Object.fromEntries(findings.map((finding) => [finding.key, finding[field]]));
  const listing = findings.map((finding) => `${describeFinding(finding)} (${findingId(finding)})\n`).join('');
  return recorder.draft<GuardRecord>(
    {
      kind: 'guard',
      ...stamp(),
      head: headOf(change.target),
      plans: openPlans(change).map(({ slug }) => slug),
      guards: policy.guards,
      ...guardInputsOf(facts),
      findings: findings.map(({ key, guard, rule, line, past }) => ({ key, guard, rule, line, past })),
    },
    {
      explanation: findings.length === 0 ? 'no finding' : plural(findings.length, 'finding'),
      files: byKey('file'),
      messages: byKey('message'),
    },
    listing ? [{ role: 'output', bytes: Buffer.from(listing), mime: 'text/plain' }] : [],
  );
}

/** The guards always run, because they are quick. A result that is recorded already is not recorded again. */
export async function runGuards(
  journal: Journal,
  summary: DiffSummary | undefined,
  { rerun, onEnd }: RunOptions,
): Promise<void> {
  const { facts, recorder, opened } = journal;
  const { guards } = facts.policy;
  if (guards.length === 0 || !facts.hasWork) return;
  const started = performance.now();
  // A revert may take tests along, so the findings are read beside what the diff shows.
  const examined = await withFreshFindings(
    { ...opened, evidence: { ...opened.evidence, diffSummary: summary } },
    guards,
  );
  const findings = examined.evidence.freshFindings ?? [];
  const keys = (list: readonly FindingRef[]): string => list.map(({ key }) => key).join();
  const known = guardRuns(facts).find(
    (run) =>
      isIntact(run) &&
      keys(run.record.findings) === keys(findings) &&
      guards.every((name) => run.record.guards.includes(name)),
  );
  const fresh = known && !rerun ? undefined : await guardDraft(recorder, facts, findings);
  await journal.record(fresh ? [fresh] : []);
  const views = findings.length > 0 ? explainFindings(examined).findings : [];
  const open = views.filter(({ approval }) => !approval).length;
  const approved = views.length > open ? `, ${views.length - open} approved` : '';
  const run = fresh ?? known;
  await onEnd?.(
    { name: 'guards', where: 'target' },
    {
      summary: `${open === 0 ? 'no finding' : plural(open, 'finding')}${approved} (${run && idOf(run)})`,
      ok: open === 0,
      durationMs: performance.now() - started,
      excerpt: '',
    },
  );
}
