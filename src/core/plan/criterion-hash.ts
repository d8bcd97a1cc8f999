import type { PlanCriterion } from '../model/plan.js';
import { sha256 } from '../util/digest.js';

type Meaning = Pick<PlanCriterion, 'id' | 'text' | 'types' | 'attributes' | 'unchanged'>;

/** The normal form is part of the store's format (docs/store-format.md): changing it voids all evidence. */
function criterionHash({ id, text, types, attributes, unchanged }: Meaning): string {
  const braces: string[] = types.slice();
  for (const key of Object.keys(attributes)) braces.push(`${key}=${attributes[key]}`);
  if (unchanged) braces.push('unchanged');
  return sha256(`fable-line 1\n${id}\n${braces.sort().join(',')}\n${text}`);
}

export function textHash(text: string): string {
  return sha256(text).slice(0, 32);
}

export function lineOf(plan: string, id: string, criterion: Omit<Meaning, 'id'>, lineNumber: number): PlanCriterion {
  const { text, types, attributes, unchanged } = criterion;
  const hash = criterionHash({ id, text, types, attributes, unchanged });
  return { plan, id, text, types, attributes, unchanged, hash, textHash: textHash(text), lineNumber };
}
