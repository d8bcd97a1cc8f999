import { badInput, FableError } from '../model/errors.js';
import { LIMITS } from '../util/limits.js';
import { clip } from '../util/phrases.js';
import { parseCriterion } from './criterion-text.js';
import { foldSpace } from './normal-text.js';
import { ID_LIKE } from './outline.js';

export interface Goal {
  title: string;
  /** What follows the first criterion. */
  body: string[];
}

/** Takes a goal as typed, piped or kept in a file, where a `# Goal` heading may stand above it. */
export function parseGoal(source: string): Goal | undefined {
  if (source.length > LIMITS.textCharacters)
    throw new FableError(
      'too-large',
      `The goal is longer than the limit of ${LIMITS.textCharacters} characters.`,
      'git fable plan "<a shorter goal>"',
    );
  const lines = source
    .replace(/<!--.*?-->/gs, '')
    .replace(/[^\P{Cc}\r\n]/gu, ' ')
    .trim()
    .split(/\r\n|\r|\n/);
  if (/^#+\s*goal:?\s*$/i.test(lines[0] ?? '')) lines.shift();
  const [first = '', ...body] = lines.join('\n').trim().split('\n');
  const whole = foldSpace(first.replace(/^#+\s+/, ''));
  if (whole === '') return undefined;
  const title = clip(whole, LIMITS.titleCharacters);
  const rest = (title === whole ? body : [whole, ...body]).join('\n').trim();
  return { title, body: rest === '' ? [] : rest.split('\n') };
}

export function slugFor(title: string): string {
  const words =
    title
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const slug = words
    .join('-')
    .slice(0, 49)
    .replace(/^(.{20,48})-[^-]*$(?<=.{49})/, '$1')
    .replace(/-$/, '');
  // Windows reserves these names whatever their extension.
  return slug === '' || /^(?:con|prn|aux|nul|com\d|lpt\d)$/.test(slug) ? `plan${slug && `-${slug}`}` : slug;
}

function checkedCriterion(source: string): string {
  const text = foldSpace(source.replace(/\p{Cc}/gu, ' ')).replace(/^(?:[-*] )?AC-\d+:\s*/i, '');
  const criterion = parseCriterion([{ code: false, text }]);
  if (typeof criterion !== 'string') return text;
  throw badInput(
    `The scenario "${clip(text, 60)}": ${criterion}.`,
    'git fable plan "<goal>" --scenario "<what must be true> {test}"',
  );
}

/** The rest of a long goal stays text: quoted, or fenced where a line of it could be taken for an acceptance criterion. */
function quoteBody(body: readonly string[]): string[] {
  if (body.length === 0) return [];
  if (!body.some((line) => /AC/i.test(line) && ID_LIKE.test(line.replace(/^[\W\d]*(?:x\])?/i, ''))))
    return [...body.map((line) => `> ${line}`.trimEnd()), ''];
  const fence = '~'.repeat(body.reduce((most, line) => Math.max(most, (/~+/.exec(line)?.[0].length ?? 0) + 1), 3));
  return [fence, ...body, fence, ''];
}

export function composePlan(id: string, goal: Goal, criteria: readonly string[], numbers: readonly number[]): string {
  const lines = criteria.map((criterion, index) => `- AC-${numbers[index]}: ${checkedCriterion(criterion)}`);
  const head = [`# ${goal.title}`, '', `<!-- plan-id: ${id} -->`, ''];
  return [...head, ...quoteBody(goal.body), '## Acceptance criteria', '', ...lines, ''].join('\n');
}
