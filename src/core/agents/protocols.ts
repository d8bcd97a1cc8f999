import * as z from 'zod/mini';
import type { Harness } from '../model/agent-files.js';
import { jsonIfAny } from '../util/text.js';

export type HookEvent = 'stop' | 'pre-edit' | 'pre-tool';

export interface HookInput {
  cwd: string | undefined;
  session: string | undefined;
  wasSentBack: boolean;
  /** The person stopped the agent, or it crashed. It must not be restarted. */
  wasAborted: boolean;
  files: string[];
  /** The shell command that is about to run. */
  command: string | undefined;
  /** The MCP tool that is about to run, and its `action`. */
  tool: string | undefined;
  action: string | undefined;
}

export interface HookOutput {
  stdout: string;
  stderr: string;
  exitCode: number;
}

/** Reads a harness's input. Invalid fields are ignored, because a hook that crashes would stop nothing. */
export function parseHookInput(text: string): HookInput {
  const word = z.catch(z.optional(z.string()), undefined);
  const schema = z.object({
    cwd: word,
    workspace_roots: z.catch(z.array(z.string()), []),
    session_id: word,
    conversation_id: word,
    status: word,
    stop_hook_active: z.catch(z.boolean(), false),
    loop_count: z.catch(z.number(), 0),
    command: word,
    tool_name: word,
    tool_input: z.optional(z.unknown()),
  });
  const input = schema.safeParse(jsonIfAny(text)).data ?? schema.parse({});
  const toolSchema = z.object({
    file_path: word,
    filePath: word,
    notebook_path: word,
    patchText: word,
    command: word,
    action: word,
  });
  // Cursor gives a tool's input as JSON in a string.
  const given = typeof input.tool_input === 'string' ? jsonIfAny(input.tool_input) : input.tool_input;
  const { patchText = '', command, action, ...named } = toolSchema.safeParse(given).data ?? toolSchema.parse({});
  const patched = Array.from(patchText.matchAll(/^\*\*\* (?:\w+ File|Move to): (.+)$/gm), ([, path]) => path);
  return {
    cwd: input.cwd || input.workspace_roots[0],
    session: input.session_id ?? input.conversation_id,
    wasSentBack: input.stop_hook_active || input.loop_count > 0,
    wasAborted: input.status === 'aborted' || input.status === 'error',
    files: [...Object.values(named), ...patched].flatMap((path) => path || []),
    command: command ?? input.command,
    tool: input.tool_name,
    action,
  };
}

/** An answer in a harness's own protocol. It never says "allow", which would skip the user's own prompts. */
export function hookOutput(
  harness: Harness,
  event: HookEvent,
  { refusal, notice }: { refusal?: string; notice?: string },
): HookOutput {
  const json = (value: unknown): HookOutput => ({
    stdout: value ? JSON.stringify(value) : '',
    stderr: '',
    exitCode: 0,
  });
  if (harness === 'generic' || harness === 'opencode')
    return { stdout: '', stderr: refusal ?? notice ?? '', exitCode: refusal ? 2 : 0 };
  if (harness === 'cursor') {
    const answer = event === 'stop' ? { followup_message: refusal } : { permission: 'deny', agent_message: refusal };
    // Its stop hook has no message for the person, so a notice can only go to its log of hooks.
    return { ...json(refusal ? answer : {}), stderr: notice ?? '' };
  }
  if (!refusal) return json(notice && { systemMessage: notice });
  if (event === 'stop') return json({ decision: 'block', reason: refusal });
  return json({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: refusal },
  });
}
