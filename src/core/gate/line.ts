import { signersOf } from '../model/change.js';
import { isSkipped } from '../model/checks.js';
import type { EvidenceType } from '../model/evidence-types.js';
import { approveCommand } from '../model/next-step.js';
import { CONFIG_PATH } from '../model/paths.js';
import type { Line } from '../model/plan.js';
import { bySeriousness, REASONS } from '../model/reasons.js';
import { idOf } from '../model/record-ids.js';
import { strengthOf } from '../model/record-view.js';
import { oldestFirst } from '../model/records.js';
import type { Criterion, Proof } from '../model/verdict.js';
import { isPresent, joinAll, unique } from '../util/collections.js';
import { explainAbsence } from './absence.js';
import type { Context, Run } from './context.js';
import { damageReason, failureFindings } from './failures.js';
import type { Finding } from './finding.js';
import { newest } from './mentions.js';
import { currentResults, landedFindings, mappingFinding, testFailures } from './named-tests.js';
import { judgeRed } from './red-before.js';
import { reviewFindings } from './reviews.js';
import { withSet } from './set.js';

export interface LineJudgement {
  criterion: Criterion;
  findings: Finding[];
}

/** What stands for a line, and against it. */
interface Standing {
  passes: Run[];
  findings: Finding[];
  red?: { kind: NonNullable<Criterion['red']>; run: Run | undefined };
  tests?: string[];
}

/** Rules 1, 4 and 6: a whole pass of this very line at this head, from a source that counts. */
export function findPass(context: Context, line: Line, type: EvidenceType): Run | undefined {
  const passes = context.mentionsOf(line).filter(
    ({ run, entry }) =>
      entry.hash === line.hash &&
      // A suite's passing says nothing about one line: that is for its own tests.
      entry.tests === undefined &&
      run.record.type === type &&
      run.record.outcome === 'passed' &&
      context.accepts(run.record, line) &&
      context.isCurrent(run),
  );
  return newest(passes.filter(({ run }) => context.binding(run.record.head) === 'exact')) ?? newest(passes);
}

function proveByTests(context: Context, line: Line): Standing | undefined {
  const results = currentResults(context, line);
  if (results.length === 0) return undefined;
  const finding = mappingFinding(context, line, results);
  // Its tests may be in a check that has yet to run.
  if (finding)
    return results.length < context.provingChecks('test').length ? undefined : { passes: [], findings: [finding] };

  if (results.some(({ tests: { failed, flaky } }) => failed.length + flaky.length > 0))
    return { passes: [], findings: [] };
  const green = results.filter(({ tests }) => tests.passed.length > 0);
  const passes = green.map(({ run }) => run);
  const tests = joinAll(green, ({ run, tests: { passed } }) =>
    passed.map((key) => run.details.tests?.[key]).filter(isPresent),
  );
  const redness = judgeRed(context, line, green);
  if (redness.red === undefined) return { passes, tests, findings: [redness.finding] };
  return { passes, tests, findings: [], red: { kind: redness.red, run: 'run' in redness ? redness.run : undefined } };
}

function prove(context: Context, line: Line, type: EvidenceType): Standing {
  const checks = type === 'smoke' ? context.provingChecks(type) : [];
  if (checks.length > 0 && checks.every(isSkipped)) {
    const message = 'the smoke check was SKIPPED, because it has no routes';
    return {
      passes: [],
      findings: [{ code: 'skipped', message, next: `give it "routes" in ${CONFIG_PATH}`, owes: type }],
    };
  }
  const byTests = type === 'test' ? proveByTests(context, line) : undefined;
  const pass = byTests?.findings.length === 0 ? undefined : findPass(context, line, type);
  if (pass) return { passes: [pass], findings: [] };
  return byTests ?? { passes: [], findings: [explainAbsence(context, line, type)] };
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
  if (REASONS[code].waiver === 'never') return false;
  // What the base does with a test stays true while the test files do.
  const stillHolds = (testFiles: string | undefined): boolean =>
    REASONS[code].waiver === 'test-files' && testFiles !== undefined && testFiles === context.comparison?.testFiles;
  const waivers = context.approvals.use(
    'line',
    ({ hash, codes, head, testFiles }) =>
      hash === line.hash && codes.includes(code) && (context.binding(head) !== undefined || stillHolds(testFiles)),
  );
  return waivers.length > 0;
}

function judgementOf(context: Context, line: Line, standings: readonly Standing[], blocked: boolean): LineJudgement {
  const all = withSet(
    context,
    line,
    joinAll(standings, (standing) => standing.findings),
  ).sort(bySeriousness);
  const findings = all.filter((finding) => !isWaived(context, line, finding));
  const passes = joinAll(standings, (standing) => standing.passes);
  const red = standings.find((standing) => standing.red)?.red;
  const mentioned = context.mentionsOf(line).concat(context.earlierMentionsOf(line));
  const before = oldestFirst(
    unique(mentioned.filter(({ run }) => run.record.outcome === 'reproduced').map(({ run }) => run)),
  );
  if (red?.run) before.push(red.run);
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
    evidence: unique(passes.concat(joinAll(all, (finding) => finding.runs)).map(idOf)),
    proof: passes.map((run) => proofOf(context, run)),
    tests: joinAll(standings, (standing) => standing.tests),
    red: red?.kind ?? null,
    before: before.map(idOf),
  };
  if (context.evidence.elsewhere) criterion.repositories = context.evidence.elsewhere.get(line.hash) ?? [];
  return { criterion, findings };
}

/** `unchanged` spares a line from red before, so where policy names who approves, one of them must. */
export function unchangedFindings(context: Context, line: Line): Finding[] {
  if (!line.unchanged || context.change.borrowed || signersOf(context.change.policies).approvals.length === 0)
    return [];
  if (context.approvals.use('unchanged', ({ hash }) => hash === line.hash).length > 0 || context.onTrust) return [];
  return [
    {
      code: 'untrusted',
      message: 'it is marked unchanged, which a trusted signer must approve',
      next: approveCommand(context.nameOf(line)),
    },
  ];
}

/** All that can stand against a line, whatever proves it. */
const OBJECTIONS: ((context: Context, line: Line) => Finding[])[] = [
  (context, line) => context.damageOf(line).map((item) => ({ code: 'tampered', ...damageReason(item) })),
  failureFindings,
  testFailures,
  unchangedFindings,
  (context, line) => (context.change.borrowed ? [] : reviewFindings(context, line)),
];

export function judgeLine(context: Context, line: Line, blocked: boolean): LineJudgement {
  const findings = joinAll(OBJECTIONS, (find) => find(context, line));
  const standings = line.types.map((type) => prove(context, line, type));
  return judgementOf(
    context,
    line,
    findings.length === 0 ? standings : [{ passes: [], findings }, ...standings],
    blocked,
  );
}

/** Undefined for a landed line that is only listed. */
export function judgeLandedLine(context: Context, line: Line, blocked: boolean): LineJudgement | undefined {
  const held = line.types.includes('test') ? landedFindings(context, line) : undefined;
  return (
    held &&
    judgementOf(
      context,
      line,
      [{ passes: held.findings.length === 0 ? held.runs : [], findings: held.findings }],
      blocked,
    )
  );
}
