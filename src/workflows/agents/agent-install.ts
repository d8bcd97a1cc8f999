import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { agentKit } from '../../change/agent-kit.js';
import { inRepo } from '../../change/session.js';
import type { FileEdit } from '../../core/agents/file-edits.js';
import { editsFor, instructions, type Kit, readsAgentsFile } from '../../core/agents/harnesses.js';
import { HARNESSES, type Harness } from '../../core/model/agent-files.js';
import { badInput } from '../../core/model/errors.js';
import { FABLE_DIR } from '../../core/model/paths.js';
import { isOneOf } from '../../core/util/collections.js';
import { clip } from '../../core/util/phrases.js';
import { findProgram } from '../../process/find-program.js';
import { isInside, type Where } from '../../process/paths.js';
import { refuseLinkOut, writeInside } from '../../process/write-file.js';

export interface AgentOptions extends Where {
  harness: string;
  /** Also refuse edits before there is a plan, and outside its scope. */
  preEdit?: boolean | undefined;
  dryRun?: boolean | undefined;
}

export interface AgentResult {
  harness: Harness;
  dry_run: boolean;
  /** `text` is the file as it is, or would be, afterwards. */
  files: { path: string; what: string; action: 'created' | 'updated' | 'removed' | 'unchanged'; text: string | null }[];
  notes: string[];
}

const NOTES: Partial<Record<Harness, string>> = {
  claude: "Claude Code asks once whether to use this project's MCP server.",
  codex:
    'Codex skips new hooks until you trust them with /hooks, and reads .codex/ only in a trusted project. Add the variables that your tests need to env_vars in .codex/config.toml.',
  gemini:
    'Gemini CLI reads .gemini/ only in a trusted folder. It withholds variables with names such as *_KEY or *_TOKEN from the MCP server: add those that your tests need to env in .gemini/settings.json.',
  copilot:
    "Copilot's cloud agent takes its hooks from the default branch, and needs git fable installed by its setup steps.",
  opencode: 'OpenCode cannot hold back a stop, so the plugin prompts the agent again once it is idle.',
  generic:
    'For MCP, have the agent start: git fable mcp. As a stop hook: git fable agent hook stop (exit 2 means go on).',
};

function harnessNamed(name: string): Harness {
  if (isOneOf(HARNESSES, name)) return name;
  throw badInput(`There is no harness "${clip(name, 40)}".`, `name one of: ${HARNESSES.join(', ')}`);
}

function readText(root: string, path: string): string | undefined {
  let nearest = join(root, path);
  while (!lstatSync(nearest, { throwIfNoEntry: false })) nearest = dirname(nearest);
  // A link could lead to the user's own global settings.
  if (!existsSync(nearest) || !isInside(root, realpathSync.native(nearest)))
    throw badInput(
      `${path} leads nowhere, or out of the repository.`,
      'replace that link, or set the agent up by hand: git fable help agents',
    );
  if (nearest === join(root, path) && !statSync(nearest).isFile())
    throw badInput(`${path} is no file, so nothing was changed.`, `move ${path} away`);
  refuseLinkOut(root, join(root, path));
  const bytes = nearest === join(root, path) ? readFileSync(nearest) : undefined;
  if (bytes && (!isUtf8(bytes) || bytes.includes(0)))
    throw badInput(`${path} is not UTF-8, so nothing was changed.`, 'save it as UTF-8');
  return bytes?.toString();
}

/** All are worked out before any is written, so that one bad file changes nothing. */
async function apply(
  root: string,
  edits: readonly FileEdit[],
  isRemoval: boolean,
  dryRun: boolean,
): Promise<AgentResult['files']> {
  const files: AgentResult['files'] = [];
  for (const { path, what, add, remove } of edits) {
    const before = readText(root, path);
    const after = isRemoval ? before && (await remove(before)) : await add(before);
    const action =
      after === before ? 'unchanged' : after === undefined ? 'removed' : before === undefined ? 'created' : 'updated';
    files.push({ path, what, action, text: after ?? null });
  }
  for (const { path, text } of dryRun ? [] : files.filter(({ action }) => action !== 'unchanged')) {
    const file = join(root, path);
    if (text !== null) {
      writeInside(root, file, text);
      continue;
    }
    rmSync(file);
    for (let folder = dirname(file); folder !== root && readdirSync(folder).length === 0; folder = dirname(folder))
      rmdirSync(folder);
  }
  return files;
}

const kitFor = (root: string, preEdit: boolean): Kit => agentKit(preEdit, existsSync(join(root, 'opencode.jsonc')));

/** Merges the instructions, the MCP server and the hooks into a harness's settings in this repository. */
export async function installAgent(options: AgentOptions): Promise<AgentResult> {
  const { preEdit = false, dryRun = false } = options;
  const harness = harnessNamed(options.harness);
  if (preEdit && !['claude', 'opencode', 'gemini', 'copilot'].includes(harness))
    throw badInput(
      `There is no pre-edit hook for ${harness}: only claude, opencode, gemini and copilot have one.`,
      `git fable agent install ${harness}`,
    );
  return inRepo(options, async ({ root }) => {
    const kit = kitFor(root, preEdit);
    const files = await apply(
      root,
      [...(readsAgentsFile(harness) ? [instructions(kit)] : []), ...editsFor(harness, kit)],
      false,
      dryRun,
    );
    const notes = [
      !existsSync(join(root, FABLE_DIR)) && 'The hooks stay quiet until you run: git fable init',
      !findProgram('git-fable') &&
        'git-fable is not on PATH, where the agent will look for it. A hook that cannot start stops nothing.',
      NOTES[harness],
    ];
    return { harness, dry_run: dryRun, files, notes: notes.filter((note) => typeof note === 'string') };
  });
}

/** Takes out what `installAgent` put in. The instructions in AGENTS.md stay while another harness that reads them is set up. */
export async function uninstallAgent(options: AgentOptions): Promise<AgentResult> {
  const { dryRun = false } = options;
  const harness = harnessNamed(options.harness);
  return inRepo(options, async ({ root }) => {
    const kit = kitFor(root, true);
    const others = HARNESSES.filter((other) => other !== harness && readsAgentsFile(other)).flatMap((other) =>
      editsFor(other, kit),
    );
    const isShared = others.some(
      ({ path }) => existsSync(join(root, path)) && /git.fable/.test(readFileSync(join(root, path), 'utf8')),
    );
    const keepsInstructions = !readsAgentsFile(harness) || (isShared && harness !== 'generic');
    const files = await apply(
      root,
      [...(keepsInstructions ? [] : [instructions(kit)]), ...editsFor(harness, kit)],
      true,
      dryRun,
    );
    return {
      harness,
      dry_run: dryRun,
      files,
      notes:
        keepsInstructions && readsAgentsFile(harness)
          ? ['AGENTS.md keeps its section for the other agents that are set up.']
          : [],
    };
  });
}
