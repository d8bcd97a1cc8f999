// The verdict in a terminal.

import { isRefuted } from '../model/reasons.js';
import type { Criterion, Verdict } from '../model/verdict.js';
import { clip, clipMiddle, listSome, plural } from '../util/phrases.js';
import { challengesWorthSaying, describeChallenge } from './challenges.js';
import { type Concern, concernsOf, firstConcerns, quotedLines, sentenceOf } from './concerns.js';
import { missingTestLines, resultLines, testLines } from './differences.js';
import { countOfParts, partLines } from './parts.js';
import { oneLine } from './plain-text.js';
import type { Style } from './style.js';
import {
  caveatOf,
  changeReasonsOf,
  handOverLines,
  howProven,
  judgedWhat,
  offersApproval,
  ownNotes,
  proofHeadlineOf,
  reasonsByCriterion,
  repositoriesOf,
  stateLabel,
  tally,
  titleOf,
} from './summary.js';

/** Past this many criteria the short form lists only those that are not verified. */
const MOST_CRITERIA = 30;
const MOST_TESTS = 5;
const MOST_OF_A_LABEL = 6;
const MOST_QUOTED_LINES = 8;

function paintOf({ state, waived }: Criterion, style: Style): [mark: string, paint: Style['red']] {
  if (state === 'verified') return waived ? ['!', style.yellow] : ['✓', style.green];
  return isRefuted(state) ? ['✗', style.red] : ['○', style.yellow];
}

function criterionLines(verdict: Verdict, style: Style, verbose: boolean): string[] {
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
    if (criterion.from_test && reasons.length === 0 && !verbose)
      return [
        `  ${paint(mark)} ${oneLine(clipMiddle(description, 120))} ${style.dim(oneLine(`(${howProven(criterion)})`))}`,
      ];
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

function concernLines(concern: Concern, style: Style, verbose: boolean): string[] {
  const quoted = quotedLines(concern);
  const firstOf = (sign: string): string[] => {
    const side = quoted.filter((line) => line.startsWith(sign));
    const most = MOST_QUOTED_LINES / 2;
    return verbose || side.length <= most ? side : [...side.slice(0, most - 1), `${sign} …`];
  };
  return [
    `${style.yellow(`${concern.label}:`)} ${oneLine(sentenceOf(concern))}`,
    ...(concern.differences ?? []).flatMap((each) => [
      ...resultLines(each).map((line) => `      ${oneLine(line)}`),
      ...(verbose ? testLines(each).map(style.dim) : []),
    ]),
    ...['-', '+'].flatMap(firstOf).map((line) => `    ${oneLine(line)}`),
  ];
}

function closingLines(verdict: Verdict, style: Style, verbose = false): string[] {
  const { shown, rest } = firstConcerns(concernsOf(verdict), verbose ? Number.POSITIVE_INFINITY : MOST_OF_A_LABEL);
  const handOver = handOverLines(verdict).map((line) => `  ${oneLine(line)}`);
  return [
    ...(handOver.length > 0 ? [style.yellow('Failed attempts:'), ...handOver] : []),
    ...(verdict.parts.length > 0 ? [`Parts: ${countOfParts(verdict)}`] : []),
    ...(verbose ? partLines(verdict, style) : []),
    ...shown.flatMap((concern) => concernLines(concern, style, verbose)),
    ...(rest.length > 0 ? [`  … and ${rest.length} more: git fable status --verbose`] : []),
    ...(verbose ? verdict.challenges : challengesWorthSaying(verdict)).flatMap((challenge) =>
      challenge.state === 'missing' ? [] : style.dim(oneLine(`Challenge ${describeChallenge(challenge)}.`)),
    ),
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
    style.bold((!verdict.allowed ? style.red : caveatOf(verdict) ? style.yellow : style.green)(verdict.verdict)),
    ...(verdict.title === null ? [] : [`Change: ${oneLine(titleOf(verdict))}`]),
    ...criterionLines(verdict, style, false),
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
    ...criterionLines(verdict, style, verbose),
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
