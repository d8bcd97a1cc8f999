import { type Facts, guardInputsOf } from '../../core/gate/index.js';
import { describeFinding, findingId, type GuardFinding } from '../../core/model/guards.js';
import type { GuardRecord } from '../../core/model/records.js';
import { headOf } from '../../core/model/target.js';
import { openPlans } from '../../core/plan/open-lines.js';
import { plural } from '../../core/util/phrases.js';
import { type Draft, stamp } from '../../store/draft.js';
import type { Recorder } from '../../store/recorder.js';

export function guardDraft(
  recorder: Recorder,
  facts: Facts,
  findings: readonly GuardFinding[],
): Promise<Draft<GuardRecord>> {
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
