import * as z from 'zod/mini';
import type { Harness } from '../model/agent-files.js';
import { jsonIfAny } from '../util/text.js';

export interface HookInput {
  cwd: string | undefined;
  session: string | undefined;
  wasSentBack: boolean;
  /** The person stopped the agent, or it crashed. It must not be restarted. */
  wasAborted: boolean;
  files: string[];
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
    tool_input: z.catch(z.object({ file_path: word, filePath: word, notebook_path: word, patchText: word }), {
      file_path: undefined,
      filePath: undefined,
      notebook_path: undefined,
      patchText: undefined,
    }),
  });
  const input = schema.safeParse(jsonIfAny(text)).data ?? schema.parse({});
  const { patchText = '', ...named } = input.tool_input;
  const patched = Array.from(patchText.matchAll(/^\*\*\* (?:\w+ File|Move to): (.+)$/gm), ([, path]) => path);
  return {
    cwd: input.cwd || input.workspace_roots[0],
    session: input.session_id ?? input.conversation_id,
    wasSentBack: input.stop_hook_active || input.loop_count > 0,
    wasAborted: input.status === 'aborted' || input.status === 'error',
    files: [...Object.values(named), ...patched].flatMap((path) => path || []),
  };
}

/** An answer in a harness's own protocol. It never says "allow", which would skip the user's own prompts. */
export function hookOutput(
  harness: Harness,
  event: 'stop' | 'pre-edit',
  { refusal, notice }: { refusal?: string; notice?: string },
): HookOutput {
  const json = (value: unknown): HookOutput => ({
    stdout: value ? JSON.stringify(value) : '',
    stderr: '',
    exitCode: 0,
  });
  if (harness === 'generic' || harness === 'opencode')
    return { stdout: '', stderr: refusal ?? notice ?? '', exitCode: refusal ? 2 : 0 };
  if (harness === 'cursor')
    return json(
      !refusal ? {} : event === 'stop' ? { followup_message: refusal } : { permission: 'deny', agent_message: refusal },
    );
  if (!refusal) return json(notice && { systemMessage: notice });
  if (event === 'stop') return json({ decision: 'block', reason: refusal });
  return json({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: refusal },
  });
}
