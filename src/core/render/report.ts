// The Markdown report: the summary, and below it the record of its proof, folded.

import { describeFinding } from '../model/guards.js';
import { mainArtifact, type RecordView, type RunView } from '../model/record-view.js';
import type { LandedCriterion, Verdict } from '../model/verdict.js';
import { groupBy } from '../util/collections.js';
import { byteSize, listSome, plural } from '../util/phrases.js';
import { describeChallenge } from './challenges.js';
import { describeApproval } from './concerns.js';
import { blocks, bullets, escapeMarkdown, folded, table } from './markdown.js';
import { markdownSummary } from './markdown-summary.js';
import { outcomeLabel, whereItRan } from './records.js';
import { finalVerdict, stateLabel } from './summary.js';

export interface ReportInput {
  verdict: Verdict;
  /** Those of this change, oldest first. */
  records: RecordView[];
  files: { status: string; path: string }[];
  generatedAt: string;
}

type Run = RecordView & { run: RunView };

const LATEST_HISTORY = 10;
const MOST_FILES = 500;

const titled = (title: string, body: string): string | false => body !== '' && `#### ${title}\n\n${body}`;

function runItem({ id, subjects, run, text, artifacts, integrity }: Run): string {
  const artifact = mainArtifact(artifacts) ?? artifacts[0];
  const facts = [
    run.command !== null && `Command: ${run.command}${run.exit_code === null ? '' : ` (exit code ${run.exit_code})`}`,
    text !== null && `Summary: ${text}`,
    subjects.length > 0 && `Criteria: ${listSome(subjects, 10)}`,
    artifact !== undefined && `Artifact: ${byteSize(artifact.size)}, SHA-256 ${artifact.sha256}`,
  ];
  const what = `${run.type} ${outcomeLabel(run)} at ${whereItRan(run)} (${run.provenance}, ${run.strength}, integrity ${integrity})`;
  return `- **${id}:** ${escapeMarkdown(what)}\n${bullets(facts.filter((fact) => fact !== false)).replace(/^-/gm, '  -')}`.trimEnd();
}

function criteriaTable({ criteria }: Verdict): string {
  const rows = criteria.map((criterion) => [
    `${criterion.ref}: ${criterion.description}`,
    stateLabel(criterion),
    [...criterion.evidence_required, ...(criterion.unchanged ? ['unchanged'] : [])].join(', '),
    [...criterion.evidence, ...criterion.before.map((id) => `${id} (before)`)].join(', '),
  ]);
  return rows.length === 0 ? 'No criterion is open.' : table(['Criterion', 'State', 'Needs', 'Evidence'], rows);
}

function history(runs: readonly Run[]): string {
  if (runs.length === 0) return 'There is no other run.';
  const counts = Array.from(
    groupBy(runs, ({ run }) => run.type),
    ([type, { length }]) => `${length} ${type}`,
  );
  const latest = runs.slice(-LATEST_HISTORY).reverse();
  return blocks(
    `These runs (${counts.join(', ')}) are kept, and prove nothing now.${latest.length < runs.length ? ` The latest ${latest.length} are shown, and \`git fable log\` has all.` : ''}`,
    latest.map(runItem).join('\n'),
  );
}

function changedFiles({ files }: ReportInput): string {
  if (files.length === 0) return 'No file outside `.fable/` differs from the base.';
  return blocks(
    bullets(files.slice(0, MOST_FILES).map(({ status, path }) => `${path} (${status})`)),
    files.length > MOST_FILES && `And ${files.length - MOST_FILES} more.`,
  );
}

function describeTouch({ id, description, touched, state }: LandedCriterion): string {
  return `${id}: ${description} (${listSome(touched)} changed; ${state === 'verified' ? 'its tests are green' : 'no test shows that it still holds'})`;
}

function checksAndGuards({ checks, guards, findings, challenges }: Verdict): string[] {
  const quiet = guards.filter(({ name, state }) => state === 'passed' && !findings.some(({ guard }) => guard === name));
  return [
    ...checks.map(
      ({ name, type, state, evidence }) =>
        `${name} (${type}): ${state === 'skipped' ? 'SKIPPED' : state}${evidence ? `, ${evidence}` : ''}`,
    ),
    ...(quiet.length > 0 ? [`Guards that found nothing: ${quiet.map(({ name }) => name).join(', ')}`] : []),
    ...guards.flatMap(({ name, state }) => (state === 'missing' ? [`The guard ${name} has not run`] : [])),
    ...findings.map(
      (each) => `${describeFinding(each)} (${each.id}${each.approval ? `, approved by ${each.approval}` : ''})`,
    ),
    ...challenges.map((each) => `Challenge ${describeChallenge(each)}`),
  ];
}

function limitations({ criteria, issues, warnings, notes }: Verdict): string {
  const weak = criteria.filter(({ proof }) => proof.some(({ strength }) => strength === 'weak')).map(({ ref }) => ref);
  const items = [
    ...issues,
    ...warnings.map(({ message }) => message),
    ...notes,
    ...(weak.length > 0 ? [`Weak evidence: ${listSome(weak, 10)}.`] : []),
  ];
  return bullets(items) || 'The summary above has all that are known.';
}

export function renderReport(input: ReportInput): string {
  const { verdict, records } = input;
  const deciding = new Set([
    ...verdict.criteria.flatMap(({ evidence, before }) => [...evidence, ...before]),
    ...verdict.checks.flatMap(({ evidence }) => evidence ?? []),
  ]);
  const runs = records.filter((view): view is Run => view.run !== null);
  const current = runs.filter(({ id }) => deciding.has(id));
  const notes = records.filter(({ kind }) => kind === 'note').map(({ created_at, text }) => `${created_at}: ${text}`);
  const reviews = verdict.reviews.map(
    (each) => `${each.subject}: ${each.verdict}, by ${each.reviewer}: ${each.notes} (${each.id})`,
  );
  return `${blocks(
    markdownSummary(verdict),
    folded(
      'The proof, with its commands and hashes',
      titled('Goal', escapeMarkdown(verdict.goal ?? 'This change has no plan.')),
      titled('Acceptance Criteria', criteriaTable(verdict)),
      titled('Current Proof', current.map(runItem).join('\n') || 'No run counts at this head.'),
      titled(
        'Landed Criteria Whose Code Changed',
        bullets(verdict.landed.filter(({ touched }) => touched.length > 0).map(describeTouch)),
      ),
      titled('Checks and Guards', bullets(checksAndGuards(verdict))),
      titled('Reviews', bullets(reviews)),
      titled('Approvals', bullets(verdict.approvals.map(describeApproval))),
      titled('Known Limitations', limitations(verdict)),
    ),
    folded(
      `History, and the ${plural(input.files.length, 'changed file')}`,
      titled('History', history(runs.filter(({ id }) => !deciding.has(id)))),
      titled('Work Notes', bullets(notes)),
      titled('Files Changed', changedFiles(input)),
      `This report was written at ${input.generatedAt}.`,
    ),
    `Final verdict: ${finalVerdict(verdict)}`,
  )}\n`;
}
