import type { Plan } from '../model/plan.js';
import type { Source } from '../model/policy.js';
import { type PlanProblem, scanPlan } from '../plan/parse.js';
import { LIMITS } from '../util/limits.js';
import { decodeLoosely, decodeText } from '../util/text.js';
import { readAcceptance } from './acceptance.js';
import { readGherkin } from './gherkin.js';
import { readKiro, readSpecKit } from './markdown-specs.js';
import { readOpenSpec } from './openspec.js';
import { criteriaOfSpec, type Spec } from './scenario.js';
import { unreadLines } from './unread.js';

type Format = NonNullable<Source['format']>;

function formatOf(path: string, text: string): Format {
  if (path.endsWith('.json')) return 'fable-verify';
  if (/\.feature(?:\.md)?$/i.test(path)) return 'gherkin';
  if (/^#+\s*(?:Scenario:|Requirement:|(?:ADDED|MODIFIED|REMOVED|RENAMED) Requirements)/m.test(text)) return 'openspec';
  if (/Acceptance Scenarios|^[ \t]*[-*] \*\*FR-\d/im.test(text)) return 'spec-kit';
  if (/(?:^|\/)openspec\/.*spec\.md$/.test(path)) return 'openspec';
  return /^#+\s*Requirement \d/m.test(text) || /requirements\.md$|(?:^|\/)\.kiro\/.*bugfix\.md$/.test(path)
    ? 'kiro'
    : 'prove';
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

function textOf(bytes: Uint8Array): string | undefined {
  // A feature file can state its encoding, as XML does.
  const stated = /^\s*#\s*encoding\s*:\s*(iso-8859-(?:[1-9]|1[013-6])|windows-125[0-8]|koi8-[ru])\s*$/im.exec(
    decodeLoosely(bytes.subarray(0, 200)),
  )?.[1];
  return (stated ? decodeLoosely(bytes, stated) : decodeText(bytes))?.normalize('NFC').replace(/\r\n?/g, '\n');
}

/** Reads another tool's file as a plan, as far as it can be read. Its slug is its path. */
export async function scanSource(
  path: string,
  bytes: Uint8Array,
  stated: Format | undefined,
): Promise<{ plan: Plan; problems: PlanProblem[]; unread: number[] }> {
  const slug = path
    .normalize('NFC')
    .replace(/^\.|\.\w+$/g, '')
    .replaceAll('/', '-');
  const text = bytes.length <= LIMITS.planBytes ? textOf(bytes) : undefined;
  const format = text === undefined ? 'prove' : (stated ?? formatOf(path, text));
  // Prove's format is the same as ours, and our parser also refuses a file that is too large or is not text.
  const own = scanPlan(`${slug}.md`, format === 'prove' ? bytes : new Uint8Array());
  if (format === 'prove') return { ...own, plan: { ...own.plan, path }, unread: [] };
  const spec = await READERS[format](text ?? '', { path, slug });
  const { lines, problems } = criteriaOfSpec(slug, spec);
  const unread =
    format === 'fable-verify' ? [] : unreadLines(text ?? '', spec, format === 'gherkin' && !path.endsWith('.md'));
  return { plan: { ...own.plan, path, goal: spec.goal || slug, lines }, problems, unread };
}
