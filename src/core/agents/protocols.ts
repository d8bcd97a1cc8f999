import * as z from 'zod/mini';
import type { Harness } from '../model/agent-files.js';
import { jsonIfAny } from '../util/text.js';

export type HookEvent = 'stop' | 'pre-edit' | 'pre-tool';

export interface HookInput {
  /** Where the agent works. An editor can have several folders open. */
  folders: string[];
  session: string | undefined;
  /** Undefined where the harness does not say. */
  wasSentBack: boolean | undefined;
  /** The agent has not finished its own work: it was stopped, only plans, waits for a task, or is a subagent. */
  isNotAnEnd: boolean;
  /** The files that a tool is about to edit. */
  files: string[];
  /** The shell command that is about to run. */
  command: string | undefined;
  /** The tool that is about to run and, for an MCP tool, its `action`. */
  tool: string | undefined;
  action: string | undefined;
}

export interface HookOutput {
  stdout: string;
  stderr: string;
  exitCode: number;
}

/** Some harnesses ignore a hook's matcher, and show it every tool. */
const EDITS = /edit|write|patch|replace|create|insert|delete|rename|move/i;

/** Cursor spells a Windows path `/c:/Users`. */
const asPath = (text: string): string => text.replace(/^\/(?=[A-Za-z]:[\\/])/, '');

/** Reads a harness's input. Invalid fields are ignored, because a hook that crashes would stop nothing. */
export function parseHookInput(text: string, harness: Harness): HookInput {
  const word = z.catch(z.optional(z.string()), undefined);
  const words = z.catch(z.array(z.string()), []);
  const schema = z.object({
    cwd: word,
    workspace_roots: words,
    session_id: word,
    sessionId: word,
    conversation_id: word,
    status: word,
    permission_mode: word,
    agent_id: word,
    background_tasks: z.catch(z.array(z.object({ status: word })), []),
    stop_hook_active: z.catch(z.optional(z.boolean()), undefined),
    loop_count: z.catch(z.number(), 0),
    command: word,
    tool_name: word,
    toolName: word,
    tool_input: z.optional(z.unknown()),
    toolArgs: z.optional(z.unknown()),
  });
  const toolSchema = z.object({
    file_path: word,
    filePath: word,
    notebook_path: word,
    path: word,
    files: words,
    replacements: z.catch(z.array(z.object({ filePath: word })), []),
    patchText: word,
    input: word,
    command: word,
    action: word,
  });
  // Cursor's CLI can send several byte order marks.
  const input = schema.safeParse(jsonIfAny(text.replace(/^\uFEFF+/, ''))).data ?? schema.parse({});
  const given = input.tool_input ?? input.toolArgs;
  // Cursor and Copilot give a tool's input as JSON in a string.
  const parsed = typeof given === 'string' ? (jsonIfAny(given) ?? { patchText: given }) : given;
  const {
    patchText,
    input: patch,
    command,
    action,
    files,
    replacements,
    ...named
  } = toolSchema.safeParse(parsed).data ?? toolSchema.parse({});
  const patched = Array.from(
    (patchText ?? patch ?? '').matchAll(/^\*\*\* (?:\w+ File|Move to): (.+)$/gm),
    ([, path]) => path,
  );
  const tool = input.tool_name ?? input.toolName;
  const edited = [...Object.values(named), ...files, ...replacements.map(({ filePath }) => filePath), ...patched];
  const isWaiting = input.background_tasks.some(
    ({ status = '' }) => !/^(?:completed|failed|killed|stopped)$/.test(status),
  );
  return {
    folders: (input.cwd ? [input.cwd] : input.workspace_roots).map(asPath),
    session: input.session_id ?? input.sessionId ?? input.conversation_id,
    wasSentBack: input.loop_count > 0 || (input.stop_hook_active ?? (harness === 'copilot' ? undefined : false)),
    isNotAnEnd:
      /^(?:aborted|error)$/.test(input.status ?? '') ||
      input.permission_mode === 'plan' ||
      isWaiting ||
      input.agent_id !== undefined,
    files: tool === undefined || EDITS.test(tool) ? edited.flatMap((path) => (path ? asPath(path) : [])) : [],
    command: command ?? input.command,
    tool,
    action,
  };
}

interface Protocol {
  goOn(reason: string): unknown;
  deny(reason: string): unknown;
  /** Whether it shows a `systemMessage` to the person. Otherwise a notice goes to its log of hooks. */
  showsMessages: boolean;
  /** It takes no output for an error. */
  needsJson?: boolean;
}

const block = (reason: string): unknown => ({ decision: 'block', reason });
const denial = (reason: string): object => ({ permissionDecision: 'deny', permissionDecisionReason: reason });
const NESTED: Protocol = {
  goOn: block,
  deny: (reason) => ({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...denial(reason) } }),
  showsMessages: true,
};

/** The others answer by their exit code. */
const PROTOCOLS: Partial<Record<Harness, Protocol>> = {
  claude: NESTED,
  codex: NESTED,
  cursor: {
    goOn: (reason) => ({ followup_message: reason }),
    deny: (reason) => ({ permission: 'deny', agent_message: reason }),
    showsMessages: false,
    needsJson: true,
  },
  gemini: {
    goOn: (reason) => ({ decision: 'deny', reason }),
    deny: (reason) => ({ decision: 'deny', reason }),
    showsMessages: true,
    needsJson: true,
  },
  copilot: { goOn: block, deny: denial, showsMessages: false },
};

/** An answer in a harness's own protocol. It never says "allow", which would skip the user's own prompts. */
export function hookOutput(
  harness: Harness,
  event: HookEvent,
  { refusal, notice }: { refusal?: string; notice?: string },
): HookOutput {
  const protocol = PROTOCOLS[harness];
  if (!protocol) return { stdout: '', stderr: refusal ?? notice ?? '', exitCode: refusal ? 2 : 0 };
  const { goOn, deny, showsMessages, needsJson } = protocol;
  const answer = refusal
    ? (event === 'stop' ? goOn : deny)(refusal)
    : notice && showsMessages
      ? { systemMessage: notice }
      : needsJson && {};
  return { stdout: answer ? JSON.stringify(answer) : '', stderr: (!showsMessages && notice) || '', exitCode: 0 };
}
