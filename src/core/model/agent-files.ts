export const HARNESSES = ['claude', 'codex', 'cursor', 'opencode', 'gemini', 'copilot', 'generic'] as const;
export type Harness = (typeof HARNESSES)[number];

/** Where `agent install` may write. */
export const AGENT_FILE =
  /^(?:(?:AGENTS|GEMINI)\.md|(?:\.|\.github\/)mcp\.json|opencode\.jsonc?|\.(?:claude|codex|cursor|opencode|gemini|github\/hooks)\/.+)$/;

/** How many of our hooks a harness's settings run. */
export function countAgentHooks(text: string | undefined): number {
  return /"disableAllHooks":\s*true/.test(text ?? '')
    ? 0
    : (text?.match(/fable agent hook|'agent', 'hook'|PRE_EDIT = true/g)?.length ?? 0);
}
