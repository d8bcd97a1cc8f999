import type { Plan } from '../model/plan.js';
import type { Source } from '../model/policy.js';
import { type PlanProblem, scanPlan } from '../plan/parse.js';
import { LIMITS } from '../util/limits.js';
import { decodeText } from '../util/text.js';
import { readAcceptance } from './acceptance.js';
import { readGherkin } from './gherkin.js';
import { readKiro, readOpenSpec, readSpecKit } from './markdown-specs.js';
import { linesOfSpec, type Spec } from './scenario.js';

type Format = NonNullable<Source['format']>;

function formatOf(path: string, text: string): Format {
  if (path.endsWith('.json')) return 'fable-verify';
  if (path.endsWith('.feature')) return 'gherkin';
  if (/^#+\s*(?:Scenario:|Requirement:|(?:ADDED|MODIFIED|REMOVED|RENAMED) Requirements)/m.test(text)) return 'openspec';
  if (/Acceptance Scenarios|^\s*[-*] \*\*FR-\d/im.test(text)) return 'spec-kit';
  return /^#+\s*Requirement \d/m.test(text) || path.endsWith('requirements.md') ? 'kiro' : 'prove';
}

const READERS: Record<
  Exclude<Format, 'prove'>,
  (text: string, place: { path: string; slug: string }) => Spec | Promise<Spec>
> = {
  'fable-verify': readAcceptance,
  gherkin: (text, { path }) => readGherkin(text, path),
  openspec: readOpenSpec,
  'spec-kit': (text, { slug }) => readSpecKit(text, slug),
  kiro: (text, { slug }) => readKiro(text, slug),
};

/** Reads another tool's file as a plan, as far as it can be read. Its slug is its path. */
export async function scanSource(
  path: string,
  bytes: Uint8Array,
  stated: Format | undefined,
): Promise<{ plan: Plan; problems: PlanProblem[] }> {
  const slug = path
    .normalize('NFC')
    .replace(/^\.|\.\w+$/g, '')
    .replaceAll('/', '-');
  const text = bytes.length <= LIMITS.planBytes ? decodeText(bytes)?.normalize('NFC') : undefined;
  const format = text === undefined ? 'prove' : (stated ?? formatOf(path, text));
  // Prove's format is the same as ours, and our parser also refuses a file that is too large or is not text.
  const own = scanPlan(`${slug}.md`, format === 'prove' ? bytes : new Uint8Array());
  if (format === 'prove') return { ...own, plan: { ...own.plan, path } };
  const spec = await READERS[format](text ?? '', { path, slug });
  const { lines, problems } = linesOfSpec(slug, spec);
  return { plan: { ...own.plan, path, goal: spec.goal || slug, lines }, problems };
}
