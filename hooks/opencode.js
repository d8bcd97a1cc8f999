// git fable for OpenCode. Remove it with: git fable agent uninstall opencode
// prettier-ignore
import { spawnSync } from 'node:child_process';

// prettier-ignore
const PRE_EDIT = false;
// prettier-ignore
const EDITING_TOOLS = ['edit', 'write', 'multiedit', 'patch', 'apply_patch'];

/** Why the agent may not go on, or else what the person should know. */
// prettier-ignore
function ask(event, input) {
  const args = ['fable', 'agent', 'hook', event, '--harness', 'opencode'];
  const { status, stderr } = spawnSync('git', args, { input: JSON.stringify(input), encoding: 'utf8' });
  return status === 2 ? { reason: stderr } : { notice: status === 0 ? stderr : '' };
}

// prettier-ignore
export const GitFable = async ({ client, directory }) => {
  const sentBack = new Set();
  const stopped = new Set();
  return {
    'tool.execute.before': async ({ tool }, { args }) => {
      // Denies approve, blocker resolve, plan --force, purge and sign, which are for a person.
      const isOurs = `${tool} ${args?.command}`.includes('fable');
      const event = isOurs ? 'pre-tool' : PRE_EDIT && EDITING_TOOLS.includes(tool) && 'pre-edit';
      const reason = event && ask(event, { cwd: directory, tool_name: tool, tool_input: args }).reason;
      if (reason) throw new Error(reason);
    },
    // OpenCode cannot hold back a stop, so the agent is prompted again once it is idle.
    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      if (event.type === 'session.error') stopped.add(id);
      if (event.type !== 'session.idle' || stopped.delete(id)) return;
      // A subagent's session goes idle too, and an agent that only plans must not be set to work.
      const { data: session } = (await client.session.get?.({ path: { id } })) ?? {};
      const { data: messages = [] } = (await client.session.messages?.({ path: { id } })) ?? {};
      const { agent, model } = messages.findLast(({ info }) => info.role === 'user')?.info ?? {};
      if (session?.parentID || agent === 'plan' || messages.at(-1)?.info.error) return;
      const { reason, notice } = ask('stop', { cwd: directory, session_id: id, stop_hook_active: sentBack.delete(id) });
      if (notice) await client.tui?.showToast({ body: { message: notice, variant: 'warning' } });
      if (!reason) return;
      sentBack.add(id);
      // A prompt that names no agent would switch the session to the default one.
      await client.session.prompt({ path: { id }, body: { agent, model, parts: [{ type: 'text', text: reason }] } });
    },
  };
};
