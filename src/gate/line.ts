import { unique } from '../model/collections.js';
import type { EvidenceType } from '../model/evidence-types.js';
import type { Line } from '../model/plan.js';
import { strengthOf } from '../model/record-view.js';
import { idOf, oldestFirst } from '../model/records.js';
import type { Criterion, Proof } from '../model/verdict.js';
import { explainAbsence, newest } from './absence.js';
import type { Context, Run } from './context.js';
import { describeDamage, failureFindings } from './failures.js';
import { bySeriousness, type Finding, NEVER_WAIVED } from './finding.js';

export interface LineJudgement {
  criterion: Criterion;
  findings: Finding[];
}

/** Rules 1, 4 and 6: a whole pass of this very line at this head, from a source that counts. */
function findPass(context: Context, line: Line, type: EvidenceType): Run | undefined {
  const passes = context
    .mentionsOf(line)
    .filter(
      ({ run, entry }) =>
        entry.hash === line.hash &&
        run.record.type === type &&
        run.record.outcome === 'passed' &&
        run.artifactProblems.length === 0 &&
        context.accepts(run.record) &&
        !context.isSuperseded(run),
    );
  const bound = (how: 'exact' | 'carried'): Run | undefined =>
    newest(passes.filter(({ run }) => context.binding(run.record.head) === how));
  return bound('exact') ?? bound('carried');
}

function proofOf(context: Context, run: Run): Proof {
  const { type, provenance, head } = run.record;
  return {
    id: idOf(run),
    type,
    provenance,
    strength: strengthOf(run.record),
    carried: context.binding(head) === 'carried',
  };
}

function isWaived(context: Context, line: Line, { code }: Finding): boolean {
  if (NEVER_WAIVED.includes(code)) return false;
  const waivers = context.approvals.use(
    'line',
    ({ hash, codes, head }) => hash === line.hash && codes.includes(code) && context.binding(head) !== undefined,
  );
  return waivers.length > 0;
}

export function judgeLine(context: Context, line: Line, blocked: boolean): LineJudgement {
  const against: Finding[] = [
    ...context.damageOf(line).map((damage): Finding => ({ code: 'tampered', ...describeDamage(damage) })),
    ...failureFindings(context, line),
  ];
  const passes: Run[] = [];
  const owed: Finding[] = [];
  for (const type of line.types) {
    const pass = findPass(context, line, type);
    if (pass) passes.push(pass);
    else owed.push(explainAbsence(context, line, type));
  }

  const all = [...against, ...owed].sort(bySeriousness);
  const findings = all.filter((finding) => !isWaived(context, line, finding));
  const mentioned = [...context.mentionsOf(line), ...context.earlierMentionsOf(line)].map(({ run }) => run);
  const state = findings[0]?.code ?? 'verified';
  const criterion: Criterion = {
    id: line.id,
    ref: context.nameOf(line),
    plan: line.plan,
    description: line.text,
    evidence_required: line.types,
    attributes: line.attributes,
    unchanged: line.unchanged,
    line_hash: line.hash,
    status: state === 'verified' ? 'passed' : blocked ? 'blocked' : 'pending',
    state,
    waived: findings.length === 0 && all.length > 0,
    evidence: unique([...passes, ...all.flatMap((finding) => finding.runs ?? [])].map(idOf)),
    proof: passes.map((run) => proofOf(context, run)),
    before: oldestFirst(unique(mentioned).filter(({ record }) => record.outcome === 'reproduced')).map(idOf),
  };
  return { criterion, findings };
}
