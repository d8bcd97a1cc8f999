// The summary for a pull request. The comment, the check run and the report all start with it.

import { isRefuted } from '../model/reasons.js';
import type { Criterion, Verdict } from '../model/verdict.js';
import { clip, listSome, plural } from '../util/phrases.js';
import { challengesWorthSaying, describeChallenge } from './challenges.js';
import { type Concern, concernsOf, firstConcerns, quotedLines, sentenceOf } from './concerns.js';
import { refusingDifferences, resultLines, testLines } from './differences.js';
import { blocks, bullets, codeBlock, escapeMarkdown, folded, table } from './markdown.js';
import { countOfParts, fullLabelOfPart, placeOfPart, testsOfPart, worstFirst } from './parts.js';
import {
  caveatOf,
  handOverLines,
  howProven,
  judgedWhat,
  offersApproval,
  ownNotes,
  proofHeadlineOf,
  repositoriesOf,
  stateLabel,
  titleOf,
  unprovenFirst,
} from './summary.js';

const MOST_OF_A_LABEL = 5;
const MOST_REASONS = 15;
const MOST_OPEN_CRITERIA = 8;
const MOST_FOLDED = 200;

export function markOf({ state, waived }: Criterion): string {
  if (state === 'verified') return waived ? '⚠️' : '✅';
  if (state === 'flaky') return '🟠';
  return isRefuted(state) ? '❌' : '⚪';
}

const indented = (text: string): string => text.replace(/^/gm, '  ');
const andMore = ({ length }: readonly unknown[]): string | false =>
  length > MOST_FOLDED && `And ${length - MOST_FOLDED} more: \`git fable status --verbose\``;

function foldedRest(items: readonly string[]): string | false {
  return folded(`${items.length} more`, items.slice(0, MOST_FOLDED).join('\n'), andMore(items));
}

function concernItem(concern: Concern): string {
  const results = (concern.differences ?? []).flatMap(resultLines);
  const code = results.length > 0 ? codeBlock(results) : concern.quote && codeBlock(quotedLines(concern), 'diff');
  return `- **${concern.label}:** ${escapeMarkdown(sentenceOf(concern))}${code ? `\n${indented(code)}` : ''}`;
}

function concernsSection(verdict: Verdict): string | false {
  const { shown, rest } = firstConcerns(concernsOf(verdict), MOST_OF_A_LABEL);
  return (
    shown.length > 0 &&
    blocks('#### Look at these', shown.map(concernItem).join('\n'), foldedRest(rest.map(concernItem)))
  );
}

function reasonsSection(verdict: Verdict): string | false {
  const { reasons, next, approve } = verdict;
  const items = reasons.map(({ code, message }) => `- ❌ **${code}:** ${escapeMarkdown(clip(message, 1000))}`);
  const tests = refusingDifferences(verdict).slice(0, MOST_OF_A_LABEL);
  return (
    items.length > 0 &&
    blocks(
      '#### What is in the way',
      items.slice(0, MOST_REASONS).join('\n'),
      foldedRest(items.slice(MOST_REASONS)),
      next !== null && `**Next:** ${escapeMarkdown(next)}`,
      tests.length > 0 && codeBlock(tests.flatMap((each) => testLines(each, ''))),
      offersApproval(verdict) && `If it is right as it is, a person can accept it: ${escapeMarkdown(approve ?? '')}`,
      bullets(handOverLines(verdict)),
    )
  );
}

function criterionItem(criterion: Criterion): string {
  const { ref, description, tests, before, proof, from_test } = criterion;
  const state = stateLabel(criterion);
  const details =
    from_test && state === 'verified'
      ? [howProven(criterion)]
      : [
          state,
          listSome(tests, 2),
          repositoriesOf(criterion),
          before.length > 0 && 'red before',
          ...proof.map(({ type, provenance }) => provenance !== 'configured' && `${provenance} ${type}`),
        ];
  const text = `${from_test ? '' : `${ref}: `}${clip(description, 500)} (${details.filter(Boolean).join('; ')})`;
  return `- ${markOf(criterion)} ${escapeMarkdown(text)}`;
}

function criteriaSection({ criteria, change_kind }: Verdict): string | false {
  const items = unprovenFirst(criteria).map(criterionItem);
  const most = change_kind === 'tested' ? MOST_OF_A_LABEL : MOST_OPEN_CRITERIA;
  return (
    items.length > 0 &&
    blocks(
      change_kind === 'tested' ? '#### What its tests prove' : '#### Acceptance criteria',
      items.slice(0, most).join('\n'),
      foldedRest(items.slice(most)),
    )
  );
}

function partsSection(verdict: Verdict): string | false {
  const { parts } = verdict;
  const rows = worstFirst(verdict)
    .slice(0, MOST_FOLDED)
    .map((part) => [placeOfPart(part), fullLabelOfPart(part), part.state === 'proven' ? testsOfPart(part) : part.why]);
  return (
    rows.length > 0 &&
    folded(plural(parts.length, 'part'), table(['Part', 'State', 'Tests, or why'], rows), andMore(parts))
  );
}

/** What matters most comes first, because a forge may cut the end. */
export function markdownSummary(verdict: Verdict): string {
  const caveat = caveatOf(verdict);
  const notes = [
    ...challengesWorthSaying(verdict).map((each) => `Challenge ${describeChallenge(each)}.`),
    ...ownNotes(verdict),
  ];
  return blocks(
    `### ${verdict.verdict}: ${escapeMarkdown(titleOf(verdict))}`,
    `${!verdict.allowed ? '❌' : caveat ? `⚠️ **It passes, but ${caveat}.**` : '✅'} ${proofHeadlineOf(verdict)}.${verdict.parts.length > 0 ? ` Parts: ${countOfParts(verdict)}.` : ''}`,
    `<sub>At ${escapeMarkdown(judgedWhat(verdict))}.</sub>`,
    reasonsSection(verdict),
    concernsSection(verdict),
    criteriaSection(verdict),
    partsSection(verdict),
    folded(plural(notes.length, 'note'), bullets(notes)),
  );
}
