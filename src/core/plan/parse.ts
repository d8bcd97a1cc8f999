import { type FableError, fileError } from '../model/errors.js';
import { PLANS_DIR } from '../model/paths.js';
import type { Plan } from '../model/plan.js';
import { groupBy } from '../util/collections.js';
import { LIMITS } from '../util/limits.js';
import { byteSize, clip } from '../util/phrases.js';
import { decodeLoosely, decodeText } from '../util/text.js';
import { dependenciesIn, scopeIn } from './boundaries.js';
import { lineOf } from './criterion-hash.js';
import { parseCriterion } from './criterion-text.js';
import { idNumber, normalId } from './ids.js';
import { foldSpace, stripBold } from './normal-text.js';
import { CONFLICT_MARKER, DEFINES_ID, ID_LIKE, type Item, outlineOf } from './outline.js';
import { higherRisk, riskIn } from './risk.js';
import { testPlanFiles } from './test-plan.js';

export const PLAN_EXTENSION = /\.(?:md|markdown)$/i;
const FORM = '"- AC-1: text {test}"';
const PLAN_ID = /<!--\s*plan-id:\s*([\w-]{1,64})\s*-->/i;
const ID_AND_COLON = /^(\*\*|__)?(AC[-\u2010\u2011]\d+)(\*\*|__)?\s*:(\*\*|__)?(.*)$/is;

// Pasted from a page or a terminal, these would hide a criterion from us and not from its reader.
// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with one
const INVISIBLE = /[\u200B\uFEFF]|\x1b\[[\d;]*m/g;

export interface PlanProblem {
  lineNumber: number;
  message: string;
}

export function slugOf(fileName: string): string {
  return (fileName.endsWith('.md') ? fileName.slice(0, -3) : fileName.replace(PLAN_EXTENSION, '')).normalize('NFC');
}

function splitId(text: string): { id: string; rest: string } | undefined {
  const [, opener = '', rawId = '', closer, closerAfterColon = '', rest = ''] = ID_AND_COLON.exec(text) ?? [];
  const id = normalId(rawId);
  if (id === undefined) return undefined;
  if (closer || !opener) return { id, rest: closerAfterColon + rest };
  // Bold that opened before the id and is still open runs on into the text.
  return { id, rest: closerAfterColon ? rest : opener + rest.trimStart() };
}

/** Why text that is not an acceptance criterion must not be ignored, if there is a reason. */
function lookalikeProblem(item: Item, definedIds: Set<string>): string | undefined {
  const text = item.blocks[0]?.text ?? '';
  const quoted = `"${clip(foldSpace(text.slice(0, 200)), 50)}"`;
  const isListItem = item.indent !== undefined;
  const isCriterion = item.inCriteria ? text !== '' : /^[*_]*given\b.*\bthen\b/is.test(text.slice(0, 2000));
  if (isListItem && isCriterion) return `${quoted} is not of the form ${FORM}`;
  if (!ID_LIKE.test(text.replace(/^[>\s]*(?:\d+[.)]\s*)?(?:[-*+]\s*)?(?:\[.?\])?/, ''))) return undefined;
  // Notes may talk about a criterion that the plan has.
  const mentioned = normalId(/AC[-\u2010\u2011]\d+/i.exec(text)?.[0] ?? '');
  if (mentioned && definedIds.has(mentioned) && !(item.inCriteria && DEFINES_ID.test(text))) return undefined;
  return `${quoted} looks like an acceptance criterion, but is not of the form ${FORM}`;
}

export function emptyPlan(fileName: string): Plan {
  const slug = slugOf(fileName);
  return {
    slug,
    path: `${PLANS_DIR}/${fileName}`,
    goal: slug,
    lines: [],
    risk: undefined,
    scope: { allowed: [], forbidden: [] },
    dependencies: [],
  };
}

/** The numbers of all ids that a plan's file mentions. Those of its criteria are among them. */
export function numbersIn(bytes: Uint8Array): number[] {
  const ids = decodeLoosely(bytes)
    .replace(INVISIBLE, '')
    .match(/AC[-\u2010\u2011]\d+/gi);
  return ids?.map(idNumber) ?? [];
}

/** Reads a plan as far as it can be read, and says what could not be. */
export function scanPlan(fileName: string, bytes: Uint8Array): { plan: Plan; problems: PlanProblem[] } {
  const plan = emptyPlan(fileName);
  const { slug } = plan;
  const problems: PlanProblem[] = [];
  const refuse = (message: string) => ({ plan, problems: [{ lineNumber: 1, message }] });
  if (bytes.length > LIMITS.planBytes) return refuse(`larger than the limit of ${byteSize(LIMITS.planBytes)}`);
  const source = decodeText(bytes);
  if (source === undefined) return refuse('not UTF-8, or UTF-16 with a BOM; save it as UTF-8');

  const visible = source.replace(INVISIBLE, '').normalize('NFC');
  const id = PLAN_ID.exec(visible)?.[1];
  if (id) plan.id = id.toLowerCase();
  const outline = outlineOf(visible);
  if (outline.title) plan.goal = stripBold(foldSpace(clip(outline.title, 5 * LIMITS.titleCharacters)));
  if (outline.unclosed) problems.push(outline.unclosed);

  const seen = new Map<string, number>();
  const others: Item[] = [];
  for (const item of outline.items) {
    const { lineNumber, blocks } = item;
    const start = item.indent === undefined ? undefined : splitId(blocks[0]?.text ?? '');
    if (CONFLICT_MARKER.test(blocks[0]?.text ?? '')) {
      problems.push({ lineNumber, message: 'a merge conflict is not resolved' });
    } else if (!start) others.push(item);
    else if (seen.size >= LIMITS.planCriteria) return refuse(`more than the limit of ${LIMITS.planCriteria} criteria`);
    else if (seen.has(start.id)) {
      problems.push({ lineNumber, message: `${start.id} is already used on line ${seen.get(start.id)}` });
    } else {
      seen.set(start.id, lineNumber);
      const criterion = parseCriterion(blocks.with(0, { code: false, text: start.rest }));
      if (typeof criterion === 'string') problems.push({ lineNumber, message: `${start.id}: ${criterion}` });
      else {
        plan.lines.push(lineOf(slug, start.id, criterion, lineNumber));
      }
    }
  }

  const definedIds = new Set(seen.keys());
  for (const item of others) {
    const risk = riskIn(item);
    const message = risk ? risk.problem : lookalikeProblem(item, definedIds);
    if (message) problems.push({ lineNumber: item.lineNumber, message });
    plan.risk = higherRisk(plan.risk, risk?.level);
  }
  const tabled = groupBy(/test plan/i.test(source) ? testPlanFiles(source) : [], ({ id }) => id);
  for (const criterion of plan.lines)
    if (tabled.has(criterion.id)) criterion.hints = tabled.get(criterion.id)?.map(({ name, file }) => ({ name, file }));
  plan.scope = scopeIn(others);
  plan.dependencies = dependenciesIn(others);
  return { plan, problems: problems.sort((a, b) => a.lineNumber - b.lineNumber) };
}

export function planError(path: string, problems: readonly PlanProblem[]): FableError {
  const placed = problems.map((problem) => ({ path, ...problem }));
  return fileError('bad-plan', placed, `edit ${path} (the format is in: git fable help plans)`);
}

export function parsePlan(fileName: string, bytes: Uint8Array): Plan {
  const { plan, problems } = scanPlan(fileName, bytes);
  if (problems.length > 0) throw planError(plan.path, problems);
  return plan;
}
