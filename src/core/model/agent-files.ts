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

/** What toolchains commonly need, and Gemini CLI gives an MCP server only if its entry names it. A URL is withheld for its password. */
export const WITHHELD_BY_GEMINI = [
  'DATABASE_URL DB_URI CONNECTION_STRING SSH_AUTH_SOCK SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS',
  'GOPRIVATE GOPROXY PIP_INDEX_URL HTTP_PROXY HTTPS_PROXY http_proxy https_proxy',
].flatMap((line) => line.split(' '));
