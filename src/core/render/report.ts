import { describeFinding } from '../model/guards.js';
import { mainArtifact, type RecordView, type RunView } from '../model/record-view.js';
import type { LandedCriterion, Verdict } from '../model/verdict.js';
import { groupBy } from '../util/collections.js';
import { listSome } from '../util/phrases.js';
import { bullets, escapeMarkdown, table } from './markdown.js';
import { notVerified, partsTable } from './parts.js';
import { outcomeLabel, whereItRan } from './records.js';
import { describeApproval, handOverLines, judgedWhat, stateLabel, summaryOf } from './verdict.js';

/** `PASSED`: the change proves no criterion, or a criterion is waived, or a part is not verified. */
export type FinalVerdict = 'VERIFIED' | 'PASSED' | 'PARTIALLY VERIFIED' | 'NOT VERIFIED';

export interface ReportInput {
  verdict: Verdict;
  /** Oldest first. */
  records: RecordView[];
  files: { status: string; path: string }[];
  generatedAt: string;
}

type Run = RecordView & { run: RunView };

const LATEST_HISTORY = 10;
const MOST_FILES = 500;

export function finalVerdict(verdict: Verdict): FinalVerdict {
  const { allowed, passing_criteria, change_kind, criteria } = verdict;
  if (!allowed) return passing_criteria > 0 ? 'PARTIALLY VERIFIED' : 'NOT VERIFIED';
  const isUnproven = (change_kind && criteria.length === 0) || criteria.some(({ waived }) => waived);
  return isUnproven || notVerified(verdict).length > 0 ? 'PASSED' : 'VERIFIED';
}

function runTable(runs: readonly Run[]): string {
  const header = [
    'ID',
    'Criteria',
    'Type',
    'Outcome',
    'At',
    'Provenance',
    'Strength',
    'Command or summary',
    'Exit code',
    'Size',
    'SHA-256',
    'Integrity',
  ];
  const rows = runs.map(({ id, subjects, run, text, artifacts, integrity }) => {
    const artifact = mainArtifact(artifacts) ?? artifacts[0];
    const source = [run.command, text].filter(Boolean).join(' — ');
    const what = [
      id,
      listSome(subjects, 10),
      run.type,
      outcomeLabel(run),
      whereItRan(run),
      run.provenance,
      run.strength,
      source,
    ];
    return [...what, String(run.exit_code ?? ''), String(artifact?.size ?? ''), artifact?.sha256 ?? '', integrity];
  });
  return table(header, rows);
}

function criteriaTable({ criteria }: Verdict): string {
  const rows = criteria.map((criterion) => [
    criterion.ref,
    criterion.description,
    stateLabel(criterion),
    [...criterion.evidence_required, ...(criterion.unchanged ? ['unchanged'] : [])].join(', '),
    criterion.tests.join('; '),
    `${criterion.before.join(', ')}${criterion.red === 'load-failure' ? ' (did not load)' : criterion.red === 'missing-name' ? ' (only a missing name)' : ''}`,
    criterion.evidence.join(', '),
  ]);
  return rows.length === 0
    ? 'No criterion is open.'
    : table(['ID', 'Description', 'State', 'Required evidence', 'Tests', 'Before', 'Evidence'], rows);
}

function historySection(runs: readonly Run[]): string[] {
  if (runs.length === 0) return ['There is no other run.'];
  const counts = Array.from(
    groupBy(runs, ({ run }) => run.type),
    ([type, group]) => [type, String(group.length)],
  );
  const latest = runs.slice(-LATEST_HISTORY).reverse();
  return [
    `These runs are kept and prove nothing now. The latest ${latest.length} of ${runs.length} are shown; \`git fable log\` has all.`,
    table(['Type', 'Count'], counts),
    runTable(latest),
  ];
}

function filesSection({ files }: ReportInput): string {
  if (files.length === 0) return 'No file outside `.fable/` differs from the base.';
  const shown = table(
    ['Change', 'File'],
    files.slice(0, MOST_FILES).map(({ status, path }) => [status, path]),
  );
  return files.length > MOST_FILES ? `${shown}\n\nAnd ${files.length - MOST_FILES} more.` : shown;
}

function describeTouch({ id, description, touched, state }: LandedCriterion): string {
  return `${id}: ${description} (${listSome(touched)} changed; ${state === 'verified' ? 'its tests are green' : 'no test shows that it still holds'})`;
}

export function renderReport(input: ReportInput): string {
  const { verdict, records } = input;
  const deciding = new Set([
    ...verdict.criteria.flatMap(({ evidence, before }) => [...evidence, ...before]),
    ...verdict.checks.flatMap(({ evidence }) => evidence ?? []),
  ]);
  const runs = records.filter((view): view is Run => view.run !== null);
  const current = runs.filter(({ id }) => deciding.has(id));
  const weak = verdict.criteria
    .filter(({ proof }) => proof.some(({ strength }) => strength === 'weak'))
    .map(({ ref }) => ref);
  const limitations = [
    ...verdict.issues,
    ...verdict.warnings.map(({ message }) => message),
    ...verdict.notes,
    ...(weak.length > 0 ? [`Weak evidence: ${listSome(weak, 10)}.`] : []),
  ];
  const notes = records.filter(({ kind }) => kind === 'note').map(({ created_at, text }) => `${created_at}: ${text}`);
  const optional = (title: string, items: string[]): string[] =>
    items.length > 0 ? [`## ${title}`, bullets(items)] : [];

  const blocks = [
    '# git fable report',
    `**${finalVerdict(verdict)}**: ${summaryOf(verdict)} at ${escapeMarkdown(judgedWhat(verdict))}. Generated ${input.generatedAt}.`,
    '## Goal',
    escapeMarkdown(verdict.goal ?? 'This change has no plan.'),
    '## Acceptance Criteria',
    criteriaTable(verdict),
    ...(verdict.differences.length > 0
      ? [
          '## Differences',
          table(
            ['File', 'Call', 'Before', 'Now'],
            verdict.differences.map(({ file, line, call, before, after }) => [`${file}:${line}`, call, before, after]),
          ),
        ]
      : []),
    ...(verdict.parts.length > 0 ? ['## Parts', partsTable(verdict)] : []),
    '## Current Proof',
    current.length === 0 ? 'No run counts at this head.' : runTable(current),
    ...optional(
      'Landed Criteria Whose Code Changed',
      verdict.landed.filter(({ touched }) => touched.length > 0).map(describeTouch),
    ),
    ...optional(
      'Checks and Guards',
      [...verdict.checks, ...verdict.guards.map((guard) => ({ ...guard, type: 'guard' }))].map(
        ({ name, type, state, evidence }) =>
          `${name} (${type}): ${state === 'skipped' ? 'SKIPPED' : state}${evidence ? `, ${evidence}` : ''}`,
      ),
    ),
    ...optional(
      'Guard Findings',
      verdict.findings.map(
        (finding) =>
          `${describeFinding(finding)} (${finding.id}${finding.approval ? `, approved by ${finding.approval}` : ''})`,
      ),
    ),
    ...optional(
      'Reviews',
      verdict.reviews.map(
        ({ subject, verdict: opinion, reviewer, notes: text, id }) =>
          `${subject}: ${opinion}, by ${reviewer}: ${text} (${id})`,
      ),
    ),
    ...optional('Failed Attempts', handOverLines(verdict)),
    ...optional('Approvals', verdict.approvals.map(describeApproval)),
    ...optional(
      'Open Blockers',
      verdict.blockers.map(({ id, description }) => `${id}: ${description}`),
    ),
    '## History',
    ...historySection(runs.filter(({ id }) => !deciding.has(id))),
    ...optional('Work Notes', notes),
    '## Files Changed',
    filesSection(input),
    '## Known Limitations',
    limitations.length === 0 ? 'None is known.' : bullets(limitations),
    '## Verdict',
    `Final verdict: ${finalVerdict(verdict)}`,
  ];
  return `${blocks.join('\n\n')}\n`;
}
