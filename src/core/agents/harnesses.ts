import { type Harness, WITHHELD_BY_GEMINI } from '../model/agent-files.js';
import { badInput } from '../model/errors.js';
import { type FileEdit, type JsonEntry, jsonEntries, markedBlock, wholeFile } from './file-edits.js';
import { BLOCKER_TOOL, PERSON_ONLY } from './person-only.js';
import type { HookEvent } from './protocols.js';

export interface Kit {
  /** The text of SKILL.md. */
  skill: string;
  /** The OpenCode plugin's. */
  plugin: string;
  preEdit: boolean;
  /** OpenCode reads either name, and a project may have the second. */
  opencodeConfig: 'opencode.json' | 'opencode.jsonc';
}

const DENIALS = 'the denial of commands that are for people';
const HOOK_SECONDS = 120;
/** A `verify` or a consultation can take an hour. */
const TOOL_SECONDS = 3700;
const SERVER = { command: 'git', args: ['fable', 'mcp'] };

const hookCommand = (event: HookEvent, harness: Harness): string =>
  `git fable agent hook ${event} --harness ${harness}`;

/** Our item in a harness's list of hooks. `list` is that harness's name for the event. */
const hookEntry = (list: string, event: HookEvent, value: object): JsonEntry => ({
  at: ['hooks', list],
  value,
  mark: `fable agent hook ${event}`,
});

function nestedHook(event: HookEvent, harness: Harness, matcher?: string): JsonEntry {
  const hooks = [{ type: 'command', command: hookCommand(event, harness), timeout: HOOK_SECONDS }];
  return hookEntry(event === 'stop' ? 'Stop' : 'PreToolUse', event, { matcher, hooks });
}

function geminiHook(event: HookEvent, matcher?: string): JsonEntry {
  const hooks = [{ type: 'command', command: hookCommand(event, 'gemini'), timeout: HOOK_SECONDS * 1000 }];
  return hookEntry(event === 'stop' ? 'AfterAgent' : 'BeforeTool', event, { matcher, hooks });
}

/** Copilot denies a tool on any failure of its hook, so a machine without git fable would have no tools at all. */
function copilotHook(event: HookEvent, matcher?: string): JsonEntry {
  const command = `${hookCommand(event, 'copilot')}${event === 'stop' ? '' : '; exit 0'}`;
  const value = { type: 'command', matcher, bash: command, powershell: command, timeoutSec: HOOK_SECONDS };
  return hookEntry(event === 'stop' ? 'agentStop' : 'preToolUse', event, value);
}

/** These hold where hooks are switched off. They match only the usual spelling, and the hook sees the others. */
const denyRules = (): JsonEntry[] =>
  ['git fable', '*git-fable']
    .flatMap((start) => PERSON_ONLY.map((command) => `Bash(${start} ${command.replace('--', '*--')}*)`))
    .concat('Bash(git *fable.sandbox*)')
    .map((rule) => ({ at: ['permissions', 'deny'], value: rule, mark: JSON.stringify(rule) }));

const cursorDenial = (list: string, matcher?: string): JsonEntry =>
  hookEntry(list, 'pre-tool', { command: hookCommand('pre-tool', 'cursor'), matcher });

/** Claude Code has the skill in place of this, and Gemini CLI reads AGENTS.md only when it is set to. */
export const readsAgentsFile = (harness: Harness): boolean => harness !== 'claude' && harness !== 'gemini';

export function instructions({ skill }: Kit, path = 'AGENTS.md'): FileEdit {
  const body = skill.replace(/^---\n.*?\n---\n/s, '').replace(/^#/gm, '##');
  return markedBlock(path, 'the instructions', ['<!-- git fable: start -->', '<!-- git fable: end -->'], body);
}

/** Codex gives a server only a dozen variables, and those that are listed. These are what toolchains commonly need. */
const CODEX_VARIABLES = [
  'CI DATABASE_URL REDIS_URL DOCKER_HOST SSH_AUTH_SOCK XDG_CACHE_HOME XDG_CONFIG_HOME GIT_FABLE_CACHE',
  'HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE NODE_EXTRA_CA_CERTS',
  'NODE_ENV NODE_OPTIONS NODE_PATH NVM_DIR PNPM_HOME VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYTHONPATH',
  'GOPATH GOROOT GOFLAGS GOPROXY GOPRIVATE CARGO_HOME RUSTUP_HOME RUSTFLAGS JAVA_HOME GEM_HOME DOTNET_ROOT',
].map((line) => `  "${line.replaceAll(' ', '", "')}",`);

const GEMINI_ENV = Object.fromEntries(WITHHELD_BY_GEMINI.map((name) => [name, `$${name}`]));

function codexServer(): FileEdit {
  const plain = `[mcp_servers.git-fable]\ncommand = "git"\nargs = ["fable", "mcp"]\ntool_timeout_sec = ${TOOL_SECONDS}`;
  const variables = ['# Add every variable that your tests need.', 'env_vars = [', ...CODEX_VARIABLES, ']'].join('\n');
  const marks: [string, string] = ['# >>> git fable', '# <<< git fable'];
  const block = markedBlock('.codex/config.toml', 'the MCP server', marks, `${plain}\n${variables}`);
  const isUnedited = async (text: string): Promise<boolean> => (await block.add(text)) === text;
  const isToml = async (text: string): Promise<boolean> => {
    const { parse } = await import('smol-toml');
    try {
      return Boolean(parse(text));
    } catch {
      return false;
    }
  };
  return {
    ...block,
    // A table that is there stays as it is, whether it is the user's own or ours with their additions.
    async add(text = '') {
      if (/^\s*\[mcp_servers\."?git-fable"?\]/m.test(text) && !(await isUnedited(text))) return text;
      const merged = await block.add(text);
      if (await isToml(merged)) return merged;
      throw badInput(
        `${block.path} would not be valid TOML with a table [mcp_servers.git-fable], so nothing was changed.`,
        'fix it, or write its servers as tables, and install again',
      );
    },
    remove: async (text) => ((await isUnedited(text)) ? block.remove(text) : text),
  };
}

/** The files of one harness, apart from AGENTS.md, which several share. */
export function editsFor(harness: Harness, kit: Kit): FileEdit[] {
  switch (harness) {
    case 'claude':
      return [
        wholeFile('.claude/skills/git-fable/SKILL.md', 'the skill', kit.skill),
        jsonEntries('.mcp.json', 'the MCP server', [
          { at: ['mcpServers', 'git-fable'], value: { type: 'stdio', ...SERVER, timeout: TOOL_SECONDS * 1000 } },
        ]),
        jsonEntries('.claude/settings.json', `the ${kit.preEdit ? 'hooks' : 'stop hook'}, and ${DENIALS}`, [
          nestedHook('stop', harness),
          ...(kit.preEdit ? [nestedHook('pre-edit', harness, 'Edit|Write|MultiEdit|NotebookEdit')] : []),
          nestedHook('pre-tool', harness, `Bash|PowerShell|mcp__git-fable__${BLOCKER_TOOL}`),
          ...denyRules(),
        ]),
      ];
    case 'codex':
      return [
        codexServer(),
        jsonEntries('.codex/hooks.json', `the stop hook, and ${DENIALS}`, [
          nestedHook('stop', harness),
          nestedHook('pre-tool', harness, `Bash|mcp__.*${BLOCKER_TOOL}`),
        ]),
      ];
    case 'cursor':
      return [
        jsonEntries('.cursor/mcp.json', 'the MCP server', [
          // Cursor can start a server in the home folder.
          { at: ['mcpServers', 'git-fable'], value: { ...SERVER, env: { GIT_FABLE_PROJECT: `\${workspaceFolder}` } } },
        ]),
        jsonEntries('.cursor/hooks.json', `the stop hook, and ${DENIALS}`, [
          { at: ['version'], value: 1, isScaffold: true },
          hookEntry('stop', 'stop', { command: hookCommand('stop', harness), loop_limit: 8 }),
          cursorDenial(
            'beforeShellExecution',
            `fable.*(sandbox|${PERSON_ONLY.map((command) => command.replace(' ', '.*')).join('|')})`,
          ),
          cursorDenial('beforeMCPExecution'),
        ]),
      ];
    case 'opencode': {
      const plugin = wholeFile('.opencode/plugins/git-fable.js', 'the plugin', kit.plugin);
      const guardsEdits = (text = ''): boolean => kit.preEdit || text.includes('PRE_EDIT = true');
      return [
        jsonEntries(kit.opencodeConfig, 'the MCP server', [
          { at: ['mcp', 'git-fable'], value: { type: 'local', command: ['git', 'fable', 'mcp'], enabled: true } },
        ]),
        { ...plugin, add: async (text) => kit.plugin.replace('PRE_EDIT = false', `PRE_EDIT = ${guardsEdits(text)}`) },
      ];
    }
    case 'gemini':
      return [
        instructions(kit, 'GEMINI.md'),
        jsonEntries('.gemini/settings.json', `the MCP server, the hooks, and ${DENIALS}`, [
          { at: ['mcpServers', 'git-fable'], value: { ...SERVER, timeout: TOOL_SECONDS * 1000, env: GEMINI_ENV } },
          geminiHook('stop'),
          geminiHook('pre-tool', `run_shell_command|.*${BLOCKER_TOOL}`),
          ...(kit.preEdit ? [geminiHook('pre-edit', 'write_file|replace')] : []),
        ]),
      ];
    case 'copilot':
      return [
        jsonEntries('.github/mcp.json', 'the MCP server', [
          {
            at: ['mcpServers', 'git-fable'],
            value: { type: 'stdio', ...SERVER, tools: ['*'], timeout: TOOL_SECONDS * 1000 },
          },
        ]),
        jsonEntries('.github/hooks/git-fable.json', `the hooks, and ${DENIALS}`, [
          { at: ['version'], value: 1, isScaffold: true },
          copilotHook('stop'),
          copilotHook('pre-tool', `bash|powershell|.*${BLOCKER_TOOL}`),
          ...(kit.preEdit ? [copilotHook('pre-edit', 'create|edit|str_replace_editor|apply_patch')] : []),
        ]),
      ];
    case 'generic':
      return [];
  }
}
