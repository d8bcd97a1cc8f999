import { LIMITS } from '../util/limits.js';
import { namesRequirement, parseBraces, type Requirements } from './braces.js';
import { foldSpace, maskCode, stripBold } from './normal-text.js';

/** A paragraph, a nested list item or a fenced block of one acceptance criterion. */
export interface Block {
  code: boolean;
  text: string;
}

export type CriterionText = Requirements & { text: string };

const CLOSING_BRACES = /\{([^{}]*)\}(?: ?<!--.*-->)?$/;
const LITERAL_BRACES = 'Braces that are part of the text go in backticks, or add {test} after them';

function closingBraces(text: string): { before: string; inside: string } | undefined {
  const match = text.includes('{') && CLOSING_BRACES.exec(maskCode(text));
  if (!match) return undefined;
  const inside = text.slice(match.index + 1, match.index + 1 + (match[1]?.length ?? 0));
  return { before: text.slice(0, match.index).trimEnd(), inside };
}

function strayBraces(blocks: Block[]): string | undefined {
  for (const block of blocks.filter(({ code, text }) => !code && text.includes('{'))) {
    for (const [group, inside = ''] of maskCode(block.text).matchAll(/(?<![\w$/])\{([^{}]*)(?:\}|$)/g)) {
      if (namesRequirement(inside)) return group;
    }
  }
  return undefined;
}

/** Splits what follows a criterion's id into its text, in normal form, and its braces. A string is what is wrong. */
export function parseCriterion(source: readonly Block[]): CriterionText | string {
  if (source.reduce((sum, block) => sum + block.text.length, 0) > LIMITS.criterionCharacters)
    return `longer than the limit of ${LIMITS.criterionCharacters} characters`;
  const blocks = source.map(({ code, text }) => ({ code, text: code ? text : stripBold(foldSpace(text)) }));

  // The braces close the whole criterion, or its first paragraph when details follow below it.
  const first = blocks[0];
  const last = blocks.at(-1);
  const atFirst = first && closingBraces(first.text);
  const atLast = last === first ? atFirst : last && !last.code ? closingBraces(last.text) : undefined;
  const lastWins = !atFirst || !namesRequirement(atFirst.inside);
  const holder = lastWins && atLast ? last : first;
  const braces = holder === last ? atLast : atFirst;

  const requirements: Requirements | string = braces
    ? parseBraces(braces.inside)
    : { types: ['test'], attributes: {}, unchanged: false };
  if (typeof requirements === 'string') return `${requirements}. ${LITERAL_BRACES}`;
  if (holder && braces) holder.text = braces.before;

  const stray = strayBraces(blocks);
  if (stray)
    return `${stray} must close the criterion, once, with nothing after it. If it is text, put it in backticks`;
  const text = blocks
    .reduce((all, block) => (block.code ? `${all}\n${block.text}\n` : `${all} ${block.text}`), '')
    .trim();
  if (text === '') return 'has no text';
  if (holder === first && !braces && text.endsWith('}') && /^[^{]*\}$/.test(maskCode(text)))
    return `has a } with no {. ${LITERAL_BRACES}`;
  return { types: requirements.types, attributes: requirements.attributes, unchanged: requirements.unchanged, text };
}
