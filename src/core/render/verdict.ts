import type { ChangeKind } from '../model/change-kinds.js';
import { isRefuted } from '../model/reasons.js';
import type { ApprovalView, Criterion, Reason, Verdict } from '../model/verdict.js';
import { repositoryLabel } from '../model/verdict.js';
import { groupBy } from '../util/collections.js';
import { clip, clipMiddle, listSome, plural, shortOid } from '../util/phrases.js';
import { challengeLines } from './challenges.js';
import { alsoChangesLines, missingTestLines } from './differences.js';
import { countOfParts, partLines } from './parts.js';
import { oneLine } from './plain-text.js';
import type { Style } from './style.js';

/** Past this many criteria the short form lists only those that are not verified. */
const MOST_CRITERIA = 30;
const MOST_TESTS = 5;

export function tally({ passing_criteria, total_criteria, criteria }: Verdict): string {
  const waived = criteria.filter((criterion) => criterion.waived).length;
  return `${passing_criteria - waived}/${total_criteria} verified${waived > 0 ? `, ${waived} waived` : ''}`;
}

const WHAT_HOLDS: Partial<Record<ChangeKind, string>> = {
  maintenance: 'the diff changes no behaviour',
  revert: 'it takes back landed commits',
  refactor: 'as its author claims',
  unverified: 'no test proves any of it',
};

/** The kind of change, how far it is proven, and how many warnings and approvals that comes with. */
function proofSummaryOf(verdict: Verdict): string {
  const { change_kind: kind, nothing_to_prove, warnings, approvals, allowed, criteria } = verdict;
  const holds = kind && WHAT_HOLDS[kind];
  const proven = holds
    ? `${kind} (${holds})${allowed ? ', checks pass' : ''}`
    : kind
      ? `${kind}, ${tally(verdict)}`
      : criteria.length > 0
        ? tally(verdict)
        : 'not proven';
  const counts = [
    warnings.length > 0 && plural(warnings.length, 'warning'),
    approvals.length > 0 && plural(approvals.length, 'approval'),
  ];
  return [nothing_to_prove ? 'nothing to prove' : proven, ...counts].filter(Boolean).join(', ');
}

/** The same in one line with the states of the parts. */
export const summaryOf = (verdict: Verdict): string =>
  `${proofSummaryOf(verdict)}${verdict.parts.length > 0 ? `; parts: ${countOfParts(verdict)}` : ''}`;

const capitalised = (text: string): string => text.replace(/^./, (first) => first.toUpperCase());
export const proofHeadlineOf = (verdict: Verdict): string => capitalised(proofSummaryOf(verdict));
export const headlineOf = (verdict: Verdict): string => capitalised(summaryOf(verdict));

export function judgedWhat({ commit, uncommitted, base, base_ref }: Verdict): string {
  const target = !commit
    ? 'work before the first commit'
    : `${uncommitted ? 'uncommitted work on ' : ''}${shortOid(commit)}`;
  return base ? `${target}, against ${shortOid(base)}${base_ref ? ` (${base_ref})` : ''}` : target;
}

export function stateLabel({ state, waived }: Criterion): string {
  return waived ? 'waived' : state;
}

export function describeApproval({ id, covers, reason, by, signed_by }: ApprovalView): string {
  return `${covers}. Reason: ${reason} (${id}${by ? `, by ${by}` : ''}, ${signed_by ? `signed by ${signed_by}` : 'self-attested'})`;
}

/** Such as `api preprod 3fa9c01 · ios beta 77d0b12 (stale)`. */
export function repositoriesOf({ repositories = [] }: Criterion): string {
  return repositories
    .map((proof) => `${repositoryLabel(proof)}${proof.state === 'verified' ? '' : ` (${proof.state})`}`)
    .join(' · ');
}

function paintOf({ state, waived }: Criterion, style: Style): [mark: string, paint: Style['red']] {
  if (state === 'verified') return waived ? ['!', style.yellow] : ['✓', style.green];
  return isRefuted(state) ? ['✗', style.red] : ['○', style.yellow];
}

function lineLines(verdict: Verdict, style: Style, verbose: boolean): string[] {
  const { criteria } = verdict;
  const shown =
    verbose || criteria.length <= (verdict.change_kind === 'tested' ? MOST_TESTS : MOST_CRITERIA)
      ? criteria
      : criteria
          .filter(
            ({ state, waived, from_test }, at) => waived || state !== 'verified' || (from_test && at < MOST_TESTS),
          )
          .slice(0, MOST_CRITERIA);
  const reasonsOf = reasonsByCriterion(verdict.reasons);
  const widest = (text: (criterion: Criterion) => string): number =>
    shown.reduce((most, item) => Math.max(most, text(item).length), 0);
  const [refWidth, stateWidth] = [widest(({ ref }) => ref), widest(stateLabel)];

  const lines = shown.flatMap((criterion) => {
    const { ref, description, before, proof, tests, red } = criterion;
    const [mark, paint] = paintOf(criterion, style);
    const reasons = reasonsOf.get(ref) ?? [];
    if (criterion.from_test && reasons.length === 0 && !verbose) {
      const place = criterion.from_test.file ? `${criterion.from_test.file}: ` : '';
      const how = `${red === 'load-failure' ? 'did not load' : red === 'missing-name' ? 'lacked a name' : 'failed'} before, passes now`;
      return [`  ${paint(mark)} ${oneLine(clipMiddle(description, 120))} ${style.dim(oneLine(`(${place}${how})`))}`];
    }
    const after = criterion.evidence_required.includes('test') ? proof.find(({ type }) => type === 'test') : proof[0];
    const details = [
      ...reasons
        .slice(0, verbose ? undefined : 3)
        .flatMap((reason) => [reason.text, ...(verbose ? [`next: ${reason.next}`] : [])]),
      ...(verbose
        ? proof.map(
            ({ id, type, provenance, strength, carried, reused_from }) =>
              `${type}: ${id} (${provenance}, ${strength}${carried ? ', carried' : ''}${reused_from ? `, reused from ${reused_from}` : ''})`,
          )
        : []),
      ...(criterion.repositories?.length ? [repositoriesOf(criterion)] : []),
      ...(tests.length > 0 && !criterion.from_test
        ? [`tests: ${verbose ? tests.join(', ') : clip(listSome(tests, 2), 200)}`]
        : []),
      ...(before.length > 0
        ? [
            `before: ${listSome(before.toReversed())} failed${red === 'load-failure' ? ' to load' : red === 'missing-name' ? ' only for a missing name' : ''}${after ? `; after: ${after.id} passed` : ''}`,
          ]
        : []),
    ];
    const text = oneLine(verbose ? description : clip(description, 100));
    return [
      `  ${paint(mark)} ${style.bold(oneLine(ref.padEnd(refWidth)))}  ${paint(stateLabel(criterion).padEnd(stateWidth))}  ${text}`,
      ...details.map((detail) => `      ${style.dim(oneLine(detail))}`),
    ];
  });
  const hidden = criteria.length - shown.length;
  return hidden > 0
    ? [...lines, `  … and ${plural(hidden, 'more criterion', 'more criteria')}: git fable status --verbose`]
    : lines;
}

/** The reasons that belong under a criterion, by its ref. */
export function reasonsByCriterion<R extends Reason>(reasons: readonly R[]): Map<string, R[]> {
  return groupBy(reasons, ({ scenario, code }) => (scenario && code !== 'scenario-removed' ? scenario : undefined));
}

/** The reasons that belong under no criterion. */
export function changeReasonsOf<R extends Reason>(reasons: readonly R[], criteria: readonly Criterion[]): R[] {
  const refs = new Set(criteria.map(({ ref }) => ref));
  return reasons.filter(({ code, scenario }) => code === 'scenario-removed' || !refs.has(scenario ?? ''));
}

/** The example of a difference stands in a line of its own. */
const reasonRows = (code: string, message: string): string[] =>
  (code === 'differs' ? message.replace(/\.$/, '').split(/(?<=no test shows it)\. /) : [message]).map(oneLine);

function changeLines(verdict: Verdict, style: Style, verbose: boolean): string[] {
  const { reasons } = verdict;
  const ofChange = changeReasonsOf(reasons, verdict.criteria);
  const shown = verbose ? ofChange : ofChange.slice(0, MOST_CRITERIA);
  return [
    ...shown.flatMap(({ code, message, next }) => [
      ...reasonRows(code, message).map((row, at) =>
        at === 0 ? `  ${style.red('✗')} ${style.red(code)}  ${row}` : `      ${row}`,
      ),
      ...(next === reasons[0]?.next && !verbose ? [] : [`      ${style.dim(`next: ${oneLine(next)}`)}`]),
    ]),
    ...(shown.length < ofChange.length
      ? [`  … and ${ofChange.length - shown.length} more: git fable status --verbose`]
      : []),
  ];
}

/** The notes that are about this change. */
export function ownNotes({ notes, routine_notes }: Verdict): string[] {
  return notes.filter((note) => !routine_notes.includes(note));
}

/** What the person who takes over needs to know. */
export function handOverLines({ fix_loop: loop, reasons }: Verdict): string[] {
  if (!loop?.stop) return [];
  const attempts = loop.history.map(({ commit, content, summary, created_at }, index) => {
    const same = loop.history[index - 1]?.content === content ? ', no code changed' : '';
    const number = loop.attempts - loop.history.length + index + 1;
    return `${number}. ${created_at.slice(0, 16).replace('T', ' ')} on ${shortOid(commit)}${same}: ${summary}`;
  });
  return [...attempts, `For whoever takes over: ${reasons[0]?.next}`];
}

/** Whether the one command for all approvals has yet to be shown. */
export const offersApproval = ({ approve, next, reasons }: Verdict): boolean =>
  approve !== null && !next?.includes(approve) && !reasons.some(({ message }) => message.includes(approve));

function closingLines(verdict: Verdict, style: Style, verbose = false): string[] {
  const handOver = handOverLines(verdict).map((line) => `  ${oneLine(line)}`);
  return [
    ...(handOver.length > 0 ? [style.yellow('Failed attempts:'), ...handOver] : []),
    ...(verdict.parts.length > 0 ? [`Parts: ${countOfParts(verdict)}`] : []),
    ...partLines(verdict, style, verbose),
    ...verdict.approvals.map(
      (approval) =>
        `${style.yellow('Approved:')} ${oneLine(describeApproval({ ...approval, reason: clip(approval.reason, 400) }))}`,
    ),
    ...verdict.warnings
      .slice(0, verbose ? undefined : MOST_CRITERIA)
      .map(({ message }) => `${style.yellow('Warning:')} ${oneLine(message)}`),
    ...alsoChangesLines(verdict, style, verbose),
    ...challengeLines(verdict, style, verbose),
    ...(verbose ? verdict.notes : ownNotes(verdict)).map((note) => style.dim(`Note: ${oneLine(note)}`)),
    `Completion allowed: ${verdict.allowed ? 'yes' : 'no'}`,
    ...(verdict.next ? [`${style.bold('Next:')} ${oneLine(verdict.next)}`] : []),
    ...missingTestLines(verdict),
    ...(offersApproval(verdict)
      ? [style.dim(`If it is right as it is, a person can accept it: ${oneLine(verdict.approve ?? '')}`)]
      : []),
  ];
}

export function renderCheck(verdict: Verdict, style: Style): string {
  const held = verdict.landed_green;
  const headline = proofHeadlineOf(verdict);
  const proven = `${headline}${held > 0 ? `, and ${plural(held, 'landed criterion', 'landed criteria')} still green,` : ''}`;
  const count = verdict.nothing_to_prove ? `${headline}: only plans, policy or exempt paths changed` : proven;
  return [
    style.bold(verdict.allowed ? style.green('PASS') : style.red('FAIL')),
    ...lineLines(verdict, style, false),
    ...changeLines(verdict, style, false),
    `${style.bold(count)} ${style.dim(`at ${oneLine(judgedWhat(verdict))}`)}`,
    ...closingLines(verdict, style),
  ].join('\n');
}

export function renderStatus(verdict: Verdict, style: Style, verbose: boolean): string {
  const missing = verdict.missing_evidence.map(({ id, types }) => `${id} (${types.join(', ')})`);
  const landed = verbose
    ? verdict.landed.map(({ id, state, description }) =>
        style.dim(`  · ${id}  landed${state === 'verified' ? ', green' : ''}  ${oneLine(description)}`),
      )
    : [];
  return [
    `Goal: ${oneLine(verdict.goal ?? 'none')}`,
    ...verdict.plans.map(({ path }) => `Plan: ${oneLine(path)}`),
    ...(verdict.change_kind ? [`Kind of change: ${verdict.change_kind}`] : []),
    `Judging: ${oneLine(judgedWhat(verdict))}`,
    `Acceptance criteria: ${verdict.total_criteria}${verdict.landed.length > 0 ? ` (and ${verdict.landed.length} landed)` : ''}`,
    ...lineLines(verdict, style, verbose),
    ...landed,
    ...changeLines(verdict, style, verbose),
    `Passing criteria: ${verdict.passing_criteria} (${tally(verdict)})`,
    `Missing evidence: ${oneLine(listSome(missing, verbose ? missing.length : 8)) || 'none'}`,
    `Blockers: ${
      listSome(
        verdict.blockers.map(({ id }) => id),
        8,
      ) || 'none'
    }`,
    ...closingLines(verdict, style, verbose),
  ].join('\n');
}
