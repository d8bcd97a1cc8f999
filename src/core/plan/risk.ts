import { RISKS, type Risk } from '../model/plan.js';
import { isOneOf } from '../util/collections.js';
import { clip } from '../util/phrases.js';
import { type Item, STATES_RISK } from './outline.js';

export function higherRisk(a: Risk | undefined, b: Risk | undefined): Risk | undefined {
  return a && b ? (RISKS.indexOf(a) > RISKS.indexOf(b) ? a : b) : (a ?? b);
}

/** The level that a line states: `Risk: high`, also as a heading, or the word alone under the heading `Risk`. */
export function riskIn({ blocks, headings }: Item): { level?: Risk; problem?: string } | undefined {
  const text = blocks[0]?.text ?? '';
  const stated = STATES_RISK.exec(text)?.[1];
  const isUnderHeading = /^[*_]*risk(?: level)?[*_:]*$/i.test(headings.at(-1) ?? '');
  const [, word = '', rest = ''] = /^[*_`]*([\w-]+)[*_`.]*(.*)/.exec(stated ?? (isUnderHeading ? text : '')) ?? [];
  const level = word.replace(/_+$/, '').toLowerCase();
  if (isOneOf(RISKS, level) && (stated !== undefined || !/^ \w/.test(rest))) return { level };
  // A sentence about a risk is prose. A single word was meant as a level, and ignoring it would drop a requirement.
  const isMisspelt = stated !== undefined && word !== '' && (rest.trim() === '' || /high|critical/.test(level));
  return isMisspelt ? { problem: `the risk "${clip(word, 40)}" is not one of: ${RISKS.join(', ')}` } : undefined;
}
