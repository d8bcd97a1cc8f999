// git fable for OpenCode. Remove it with: git fable agent uninstall opencode
// prettier-ignore
import { spawnSync } from 'node:child_process';

// prettier-ignore
const PRE_EDIT = false;
// prettier-ignore
const EDITING_TOOLS = ['edit', 'write', 'multiedit', 'patch', 'apply_patch'];

/** Why the agent may not go on, if it may not. */
// prettier-ignore
function objection(event, input) {
  const args = ['fable', 'agent', 'hook', event, '--harness', 'opencode'];
  const { status, stderr } = spawnSync('git', args, { input: JSON.stringify(input), encoding: 'utf8' });
  return status === 2 ? stderr : undefined;
}

// prettier-ignore
export const GitFable = async ({ client, directory }) => {
  const sentBack = new Set();
  const stopped = new Set();
  return {
    'tool.execute.before': async ({ tool }, { args }) => {
      const reason =
        PRE_EDIT && EDITING_TOOLS.includes(tool) && objection('pre-edit', { cwd: directory, tool_input: args });
      if (reason) throw new Error(reason);
    },
    // OpenCode cannot hold back a stop, so the agent is prompted again once it is idle.
    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      if (event.type === 'session.error') stopped.add(id);
      if (event.type !== 'session.idle' || stopped.delete(id)) return;
      const reason = objection('stop', { cwd: directory, session_id: id, stop_hook_active: sentBack.delete(id) });
      if (!reason) return;
      sentBack.add(id);
      await client.session.prompt({ path: { id }, body: { parts: [{ type: 'text', text: reason }] } });
    },
  };
};
