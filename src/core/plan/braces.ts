import { EVIDENCE_TYPES, type EvidenceType } from '../model/evidence-types.js';
import { MARKS, type PlanCriterion } from '../model/plan.js';
import { isOneOf } from '../util/collections.js';
import { clip } from '../util/phrases.js';

export type Requirements = Pick<PlanCriterion, 'types' | 'attributes' | 'unchanged'>;

/** Reads what stands between a criterion's closing braces. A string is what is wrong with it. */
export function parseBraces(inside: string): Requirements | string {
  const types = new Set<EvidenceType>();
  const attributes = new Map<string, string>();
  let unchanged = false;
  const items = inside.split(',').map((item) => item.trim().replace(/\s+/g, ' '));
  if (items.every((item) => item === '')) return 'the closing braces are empty';
  for (const item of items.filter(Boolean)) {
    const word = item.toLowerCase();
    const [, key, value] = /^([a-z][\w-]*) ?= ?(.+)$/i.exec(isOneOf(MARKS, word) ? `${word}=true` : item) ?? [];
    if (word === 'unchanged') unchanged = true;
    else if (isOneOf(EVIDENCE_TYPES, word)) types.add(word);
    else if (key === undefined || value === undefined) {
      return `"${clip(item, 40)}" is not an evidence type (${EVIDENCE_TYPES.join(', ')}), "unchanged", "rollback", "rollout" or key=value`;
    } else if (attributes.has(key.toLowerCase())) return `the attribute "${key}" is given twice`;
    else attributes.set(key.toLowerCase(), value);
  }
  return { types: types.size > 0 ? [...types] : ['test'], attributes: Object.fromEntries(attributes), unchanged };
}

/** Whether braces start with one of our key words, so that ignoring them would drop a requirement. */
export function namesRequirement(inside: string): boolean {
  const first = inside.split(',', 1)[0]?.trim().toLowerCase() ?? '';
  return first === 'unchanged' || isOneOf(EVIDENCE_TYPES, first);
}
