import type { RecordView, RunView } from '../model/record-view.js';
import { WITHHELD_NOTE } from '../model/record-view.js';
import { byteSize, clip, listSome, shortOid } from '../util/phrases.js';
import { oneLine } from './plain-text.js';
import type { Style } from './style.js';

export function outcomeLabel({ outcome, at_base, reused_from }: RunView): string {
  if (reused_from) return `${outcome} (reused from ${reused_from})`;
  if (at_base && outcome === 'passed') return 'captured on the base';
  if (at_base)
    return `${outcome === 'reproduced' ? 'red' : outcome === 'not-reproduced' ? 'not red' : outcome} on the base`;
  return outcome === 'reproduced' ? 'reproduced (before)' : outcome;
}

export function whereItRan({ commit, uncommitted }: RunView): string {
  return commit ? `${shortOid(commit)}${uncommitted ? '+uncommitted' : ''}` : 'no commit yet';
}

export function describeIntegrity({ integrity, problems }: RecordView): string {
  return integrity === 'ok' ? 'ok' : integrity === 'withheld' ? WITHHELD_NOTE : `${integrity}: ${problems.join('; ')}`;
}

function paintedOutcome(run: RunView, style: Style): string {
  const paint = run.outcome === 'passed' ? style.green : run.outcome === 'failed' ? style.red : style.yellow;
  return paint(outcomeLabel(run));
}

function ledgerLine(view: RecordView, style: Style): string {
  const { id, created_at, kind, subjects, run, text, explanation } = view;
  const what = run ? `${run.type} ${paintedOutcome(run, style)} at ${whereItRan(run)}` : kind;
  const words = run ? (run.command ?? text) : [explanation, text].filter(Boolean).join(': ');
  const cells = [
    style.dim(oneLine(created_at?.slice(0, 19).replace('T', ' ') ?? '')),
    style.bold(id),
    oneLine(listSome(subjects)),
    what,
    oneLine(clip(words ?? '', run ? 100 : 1000)),
  ];
  const mark = view.integrity === 'withheld' ? style.dim('text withheld') : style.red(view.integrity);
  return [...cells, view.integrity === 'ok' ? '' : mark].filter(Boolean).join('  ');
}

export function renderLedger(views: readonly RecordView[], style: Style): string {
  return views.length === 0 ? 'Nothing is recorded yet.' : views.map((view) => ledgerLine(view, style)).join('\n');
}

export function renderRecord(view: RecordView, style: Style): string {
  const { run } = view;
  const fields: [string, string | null | undefined][] = [
    ['Plan', view.plans.join(', ')],
    [view.kind === 'run' || view.kind === 'plan' ? 'Criteria' : 'About', listSome(view.subjects, 50)],
    ['Provenance', run && `${run.provenance}, ${run.strength}`],
    ['Check', run?.check],
    ['Command', run?.command],
    ['Folder', run?.directory],
    ['Copied in', run?.ignored_files?.join(', ')],
    ['Exit code', run?.exit_code?.toString()],
    [run ? 'Ending' : view.kind === 'approval' ? 'Covers' : 'Result', view.explanation],
    [run ? 'Summary' : view.kind === 'approval' ? 'Reason' : 'Text', view.text],
    ['By', view.by],
    ['Commit', run && whereItRan(run)],
    [
      'Recorded',
      view.created_at && `${view.created_at}${run?.duration_ms == null ? '' : `, after ${run.duration_ms / 1000} s`}`,
    ],
    ...view.artifacts.map(({ role, mime_type, size, sha256, cut_bytes, name }): [string, string] => [
      'Artifact',
      `${role}${name ? ` "${name}"` : ''}, ${mime_type}, ${byteSize(size)}${cut_bytes > 0 ? ` (${byteSize(cut_bytes)} cut)` : ''}, SHA-256 ${sha256}`,
    ]),
  ];
  const paint = view.integrity === 'ok' ? style.green : view.integrity === 'withheld' ? String : style.red;
  const line = (label: string, value: string): string => `${`${label}:`.padEnd(12)}${value}`;
  return [
    `${style.bold(view.id)}  ${run ? `${run.type} ${paintedOutcome(run, style)}` : view.kind}`,
    ...fields.flatMap(([label, value]) => (value ? [line(label, oneLine(value))] : [])),
    line('Integrity', paint(oneLine(describeIntegrity(view)))),
  ].join('\n');
}
