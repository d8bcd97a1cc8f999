import type { Judgement } from '../model/judgement.js';
import type { Verdict } from '../model/verdict.js';
import { unique } from '../util/collections.js';
import { clip } from '../util/phrases.js';
import { concernsOf, quotedLines, sentenceOf } from './concerns.js';
import { describeResults, missingTestLines } from './differences.js';
import { oneLine } from './plain-text.js';
import { offersApproval, summaryOf, tally } from './summary.js';

const MOST_REASONS = 15;

function bulletLines(texts: readonly string[]): string[] {
  const lines = texts.slice(0, MOST_REASONS).map((text) => `- ${oneLine(text)}`);
  return texts.length > lines.length
    ? [...lines, `- and ${texts.length - lines.length} more: git fable status`]
    : lines;
}

export function reasonLines({ reasons }: Verdict): string[] {
  return bulletLines(reasons.map(({ code, message }) => `${code}: ${clip(message, 500)}`));
}

/** Why an agent may not stop yet, and what to do. */
export function stopReason({ verdict, reasons }: Judgement): string {
  const steps = unique(verdict.reasons.map(({ next }) => oneLine(next))).slice(0, 5);
  const wayOut =
    verdict.plans.length === 0
      ? 'If you changed nothing yourself, say so and stop.'
      : `If you cannot finish, or need a person's decision or approval, run: git fable blocker add "<what you need>". Then stop, and report exactly what is not verified.`;
  return [
    `git fable: this change is not done (${verdict.criteria.length > 0 ? tally(verdict) : 'not proven'}).`,
    ...reasonLines(verdict),
    'Next:',
    ...steps.map((step) => `- ${step}`),
    ...missingTestLines(verdict),
    ...(reasons.some(({ step, approves }) => step.do === 'approve' || approves)
      ? [
          `Only a person approves: never run git fable approve yourself.${offersApproval(verdict) ? ` If no test can show it, ask for: ${oneLine(verdict.approve ?? '')}` : ''}`,
        ]
      : []),
    wayOut,
  ].join('\n');
}

/** What the person must know of a PASS that rests on a claim, a warning or an approval, or leaves a part unverified. Undefined for any other. */
export function passNotice(verdict: Verdict): string | undefined {
  const doubts = [
    ...(verdict.change_kind === 'refactor' ? ['The claim that no behaviour changes.'] : []),
    ...concernsOf(verdict)
      .filter(({ label }) => label !== 'Gap')
      .map((concern) => {
        const details = [...(concern.differences ?? []).map(describeResults), ...quotedLines(concern)];
        return [`${concern.label}: ${sentenceOf(concern)}`, ...details].join('   ');
      }),
  ];
  const lines = bulletLines(doubts.map((doubt) => clip(doubt, 500)));
  return lines.length > 0
    ? [`git fable: PASS (${summaryOf(verdict)}), which rests on this:`, ...lines].join('\n')
    : undefined;
}
