import type { PlanCriterion, TestHint } from '../model/plan.js';
import { namesRequirement, parseBraces } from '../plan/braces.js';
import { lineOf } from '../plan/criterion-hash.js';
import { derivedId, normalId } from '../plan/ids.js';
import { foldSpace, stripBold } from '../plan/normal-text.js';
import type { PlanProblem } from '../plan/parse.js';
import { LIMITS } from '../util/limits.js';

/** One scenario, as another tool has it. */
export interface Scenario {
  lineNumber: number;
  /** Its whole text. */
  text: string;
  /** What its id is derived from, if it has none. Default: its text. */
  key?: string;
  id?: string | undefined;
  /** The words that a criterion would have in its braces. */
  braces?: string | undefined;
  hints?: TestHint[];
}

export interface Spec {
  goal: string | undefined;
  scenarios: Scenario[];
  problems?: PlanProblem[];
  /** The lines that promise nothing on purpose: from the first number up to the second. */
  withdrawn?: [number, number][];
}

export const plainText = (text: string): string => stripBold(foldSpace(text));

/** A scenario's name or text may give an id of its own in front, and our braces at its end. */
export function withOwnMarks(source: string): Pick<Scenario, 'id' | 'braces' | 'text'> {
  const [, id, rest = source] = /^\[?(AC-\d+)\]?[:.]?\s+(.*)/is.exec(source) ?? [];
  const [, before, inside] = /^(.*)\{([^{}]*)\}$/s.exec(rest) ?? [];
  const hasBraces = before !== undefined && inside !== undefined && namesRequirement(inside);
  return { id: id && normalId(id), text: hasBraces ? before.trim() : rest, braces: hasBraces ? inside : undefined };
}

export function criteriaOfSpec(
  slug: string,
  { scenarios, problems: known = [] }: Spec,
): { lines: PlanCriterion[]; problems: PlanProblem[] } {
  if (scenarios.length > LIMITS.planCriteria)
    return {
      lines: [],
      problems: [{ lineNumber: 1, message: `more than the limit of ${LIMITS.planCriteria} scenarios` }],
    };
  const [criteria, problems, taken] = [[] as PlanCriterion[], [...known], new Set<string>()];
  for (const { lineNumber, text, key = text, id: given, braces = 'test', hints } of scenarios) {
    let id = given ?? derivedId(key);
    for (let twin = 2; !given && taken.has(id); twin++) id = derivedId(`${key} ${twin}`);
    const requirements = parseBraces(braces);
    if (typeof requirements === 'string') problems.push({ lineNumber, message: requirements });
    else if (taken.has(id)) problems.push({ lineNumber, message: `${id} is used twice` });
    else if (text === '') problems.push({ lineNumber, message: 'this scenario has no text' });
    else criteria.push({ ...lineOf(slug, id, { ...requirements, text }, lineNumber), ...(hints && { hints }) });
    taken.add(id);
  }
  return { lines: criteria, problems };
}
