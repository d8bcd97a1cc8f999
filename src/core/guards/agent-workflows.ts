import type { ReadEdit } from '../analysis/sources.js';
import { clip } from '../util/phrases.js';
import { fileNameOf, lineFinder, squeezed, uncommented } from '../util/source-text.js';
import type { Hit } from './hit.js';
import { addedMarkers, type Marker } from './markers.js';

const AGENT_NAME = /agent|remediat|autofix|claude|codex|copilot|gemini|aider|opencode/i;
const RUNS_AGENT =
  /\buses:\s*\S*(?:claude-code|codex-action|gemini-cli|opencode|aider)|\bclaude +(?:-p|--print)\b|\bcodex +exec\b|\bcursor-agent\b|\bfable +(?:fix|consult)\b/;

const PRODUCTION = '(?<![a-z]|(?:non|pre)[_-])(?:prod|production|live)(?![a-z])';
const CREDENTIALS = new RegExp(
  [
    String.raw`\bsecrets(?:\.|\[['"])[\w-]*?${PRODUCTION}[\w-]*`,
    String.raw`\benvironment:\s*(?:\{?\s*(?:url:.*\s*)?name:\s*)?["']?[\w-]*?${PRODUCTION}[\w-]*`,
    // These hand over every secret, those of production among them.
    String.raw`\bsecrets:\s*inherit\b|\btoJSON\(\s*secrets\s*\)`,
  ].join('|'),
  'gi',
);

function credentialsOf(file: string, source: string | undefined): Marker[] {
  const text = uncommented(file, source ?? '');
  const isAgent = AGENT_NAME.test(`${fileNameOf(file)} ${/^name:.*/m.exec(text)?.[0]}`) || RUNS_AGENT.test(text);
  const lineOf = lineFinder(text);
  return Array.from(isAgent ? text.matchAll(CREDENTIALS) : [], ({ 0: match, index }) => ({
    file,
    line: lineOf(index),
    message: `an agent's workflow was given production credentials: ${clip(squeezed(match), 100)}`,
    exact: squeezed(match),
  }));
}

/** R7: a workflow that runs an agent can reach production. */
export function agentWorkflowHits(workflows: readonly ReadEdit[]): Hit[] {
  return addedMarkers(
    'R7',
    workflows.map(({ path, before, after }) => [credentialsOf(path, before), credentialsOf(path, after)]),
  );
}
