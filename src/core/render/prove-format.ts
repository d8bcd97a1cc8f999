import { GUARDS, type GuardName } from '../model/guards.js';
import { ASPECTS, type Aspect } from '../model/records.js';
import type { CheckView, Criterion, Verdict } from '../model/verdict.js';
import { groupBy, isOneOf } from '../util/collections.js';
import { listSome, plural } from '../util/phrases.js';
import { describeApproval } from './concerns.js';
import { escapeMarkdown, table } from './markdown.js';
import { headlineOf, stateLabel, tally } from './summary.js';

export interface ProveInput {
  verdict: Verdict;
  branch: string | undefined;
  /** The paths that differ from the base. */
  files: string[];
}

type Control = [status: string, evidence: string];

const notApplicable = (why: string): Control => [`N/A (${why})`, 'None.'];
const passIf = (ok: boolean, evidence: string): Control => [ok ? 'PASS' : 'FAIL', evidence];

function guardControl({ guards, findings, nothing_to_prove }: Verdict, name: GuardName): Control {
  const guard = guards.find((candidate) => candidate.name === name);
  if (!guard) return notApplicable('not configured');
  if (guard.state === 'missing')
    return nothing_to_prove ? notApplicable('nothing to prove') : ['FAIL', 'It has not run at this commit.'];
  const own = findings.filter((finding) => finding.guard === name);
  const approved = own.filter(({ approval }) => approval).length;
  const count = own.length === 0 ? 'no finding' : `${plural(own.length, 'finding')}, ${approved} approved`;
  return passIf(guard.state === 'passed', `${guard.evidence ?? 'Examined from the commit itself'}: ${count}.`);
}

function checksControl({ nothing_to_prove }: Verdict, checks: readonly CheckView[], none: string): Control {
  if (checks.length === 0) return notApplicable(none);
  if (checks.every(({ state }) => state === 'skipped')) return notApplicable('SKIPPED: no routes are configured');
  if (nothing_to_prove) return notApplicable('nothing to prove');
  const states = checks.map(
    ({ name, state, evidence }) =>
      `${name} ${state === 'skipped' ? 'SKIPPED' : state}${evidence ? ` (${evidence})` : ''}`,
  );
  return passIf(
    checks.every(({ state }) => state === 'passed' || state === 'skipped'),
    `${states.join('; ')}.`,
  );
}

function probeControl({ checks, criteria, base }: Verdict): Control {
  if (!checks.some(({ type }) => type === 'test')) return notApplicable('no test check is configured');
  if (base === null) return notApplicable('there is no base');
  const lines = criteria.filter(({ evidence_required, unchanged }) => evidence_required.includes('test') && !unchanged);
  if (lines.length === 0) return notApplicable('no criterion asks for a new test');
  const describe = ({ ref, red, before, waived }: Criterion): string => {
    if (red === null) return `${ref} ${waived ? 'waived' : 'not shown red'}`;
    return `${ref} ${red === 'load-failure' ? 'failed to load' : 'red'} at the base (${before.at(-1)})`;
  };
  if (lines.every(({ red, waived }) => red === null && waived)) return notApplicable('every criterion is waived');
  return passIf(
    lines.every(({ red, waived }) => red !== null || waived),
    `${listSome(lines.map(describe), 20)}.`,
  );
}

function controlsTable(verdict: Verdict): string {
  const { checks, passing_criteria, total_criteria } = verdict;
  const controls: [string, Control][] = [
    ...GUARDS.map((name): [string, Control] => [`${name}-guard`, guardControl(verdict, name)]),
    [
      'task-gate',
      checksControl(
        verdict,
        checks.filter(({ type }) => type !== 'smoke'),
        'no check is configured',
      ),
    ],
    [
      'criteria-verify',
      verdict.nothing_to_prove
        ? notApplicable('nothing to prove')
        : passIf(total_criteria > 0 && passing_criteria === total_criteria, `${tally(verdict)}.`),
    ],
    ['test-probe', probeControl(verdict)],
    [
      'preview-smoke',
      checksControl(
        verdict,
        checks.filter(({ type }) => type === 'smoke'),
        'no smoke check is configured',
      ),
    ],
  ];
  return table(
    ['Control', 'Status', 'Evidence'],
    controls.map(([name, control]) => [name, ...control]),
  );
}

function criteriaTable({ verdict, files }: ProveInput): string {
  const rows = verdict.criteria.map((criterion) => {
    const { ref, description, proof, tests, status, waived } = criterion;
    const proofOf = (isTest: boolean): string[] =>
      proof
        .filter(({ type }) => (type === 'test') === isTest)
        .map(({ id, type, provenance }) => `${type} ${id} (${provenance})`);
    return [
      `${ref}: ${description}`,
      proofOf(false).join('; ') || (files.length > 0 ? `The change to ${listSome(files)}` : 'None.'),
      [...tests, ...proofOf(true)].join('; ') || 'None.',
      waived ? 'N/A (waived)' : status === 'passed' ? 'PASS' : `FAIL (${stateLabel(criterion)})`,
    ];
  });
  return rows.length === 0
    ? '_None._'
    : table(['Criterion', 'Implementation Evidence', 'Test Evidence', 'Status'], rows);
}

const ASPECT_TITLES: Record<Aspect, string> = {
  intent: 'Client Intent',
  behaviour: 'Behavioral Experience',
  safety: 'Safety & Blast Radius',
};

function semanticReview({ reviews }: Verdict): string {
  const row = (title: string, own: Verdict['reviews']): string => {
    const has = (opinion: string): boolean => own.some(({ verdict }) => verdict === opinion);
    const status = has('does-not-support')
      ? 'FAIL'
      : has('supports')
        ? 'PASS'
        : has('unclear')
          ? 'UNCLEAR'
          : 'NOT DONE';
    const said = own
      .map(({ id, notes, reviewer, verdict }) => `${notes} (${id}: ${verdict}, by ${reviewer})`)
      .join('; ');
    return `- **${title}:** ${status} — ${escapeMarkdown(said || 'No review of this is recorded for this commit.')}`;
  };
  const bySubject = groupBy(reviews, ({ subject }) => subject);
  const criteria = [...bySubject].filter(([subject]) => !isOneOf(ASPECTS, subject));
  return [
    ...ASPECTS.map((aspect) => row(ASPECT_TITLES[aspect], bySubject.get(aspect) ?? [])),
    ...criteria.map(([subject, own]) => row(escapeMarkdown(subject), own)),
  ].join('\n');
}

/** prove.md. It holds no time, so that one commit and one store always give one text. */
export function renderProve(input: ProveInput): string {
  const { verdict, branch } = input;
  const bullets = (fields: [string, string][]): string =>
    fields.map(([label, text]) => `- **${label}:** ${escapeMarkdown(text)}`).join('\n');
  const findings = verdict.reasons.map(({ code, message }, index): [string, string] => [
    `FINDING-${index + 1}`,
    `${code}: ${message}`,
  ]);
  const count = verdict.nothing_to_prove
    ? 'Nothing to prove'
    : verdict.criteria.length > 0 || !verdict.change_kind
      ? tally(verdict)
      : headlineOf(verdict);
  const blocks = [
    `# Prove: ${escapeMarkdown(verdict.goal ?? 'A change with no plan')}`,
    bullets([
      ['Issue', 'N/A'],
      ['PR', 'N/A'],
      ['Think', 'N/A'],
      ['Plan', verdict.plans.map(({ path }) => path).join(', ') || 'N/A'],
      ['Branch', branch ?? 'N/A'],
      ['Base', verdict.base ?? 'N/A'],
      ['Commit', verdict.commit ?? 'N/A'],
      ...verdict.plans.flatMap(({ risk }): [string, string][] => (risk ? [['Risk', risk]] : [])),
    ]),
    '## Deterministic Controls',
    controlsTable(verdict),
    '## Criteria Verification',
    criteriaTable(input),
    '## Semantic Review',
    semanticReview(verdict),
    '## Findings',
    findings.length === 0 ? '_None._' : bullets(findings),
    '## Verdict',
    bullets([
      ['Status', verdict.verdict],
      [
        'Summary',
        `${count}, with ${plural(findings.length, 'finding')} and ${plural(verdict.approvals.length, 'approval')}.`,
      ],
      ...verdict.approvals.map((approval): [string, string] => ['Approved', describeApproval(approval)]),
    ]),
  ];
  return `${blocks.join('\n\n')}\n`;
}
