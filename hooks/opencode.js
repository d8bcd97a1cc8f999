// git fable for OpenCode 1 and 2. Remove it with: git fable agent uninstall opencode
// prettier-ignore
import { execFile } from 'node:child_process';

// prettier-ignore
const PRE_EDIT = false;
// prettier-ignore
const EDITING_TOOLS = ['edit', 'write', 'multiedit', 'patch', 'apply_patch'];

/** Why the agent may not go on, or else what the person should know. */
// prettier-ignore
function ask(event, input) {
  const args = ['fable', 'agent', 'hook', event, '--harness', 'opencode'];
  return new Promise((resolve) => {
    const { stdin } = execFile('git', args, (error, _, said) =>
      resolve(error?.code === 2 ? { reason: said } : { notice: error ? '' : said }),
    );
    stdin?.on('error', () => {}).end(JSON.stringify(input));
  });
}

/** Denies the commands that are for a person and, with PRE_EDIT, edits outside the plan. */
// prettier-ignore
async function beforeTool(cwd, tool, input) {
  const isOurs = `${tool} ${input?.command}`.includes('fable');
  const event = isOurs ? 'pre-tool' : PRE_EDIT && EDITING_TOOLS.includes(tool) && 'pre-edit';
  const reason = event && (await ask(event, { cwd, tool_name: tool, tool_input: input })).reason;
  if (reason) throw new Error(reason);
}

// prettier-ignore
const sentBack = new Set();

/** OpenCode cannot hold back a stop, so the agent is prompted again once it is idle. */
// prettier-ignore
async function afterTurn(cwd, { id, parentID, agent }, { prompt, notify }) {
  // A subagent's session goes idle too, and an agent that only plans must not be set to work.
  if (parentID || agent === 'plan') return;
  const { reason, notice } = await ask('stop', { cwd, session_id: id, stop_hook_active: sentBack.delete(id) });
  if (notice) await notify(notice);
  if (!reason) return;
  sentBack.add(id);
  await prompt(reason);
}

/** What OpenCode 1 calls. */
// prettier-ignore
export const GitFable = async ({ client, directory }) => {
  const stopped = new Set();
  return {
    'tool.execute.before': ({ tool }, { args }) => beforeTool(directory, tool, args),
    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      if (event.type === 'session.error') stopped.add(id);
      if (event.type !== 'session.idle' || stopped.delete(id)) return;
      const { data: session } = (await client.session.get?.({ path: { id } })) ?? {};
      const { data: messages = [] } = (await client.session.messages?.({ path: { id } })) ?? {};
      const { agent, model } = messages.findLast(({ info }) => info.role === 'user')?.info ?? {};
      if (messages.at(-1)?.info.error) return;
      await afterTurn(
        directory,
        { id, parentID: session?.parentID, agent },
        {
          // A prompt that names no agent would switch the session to the default one.
          prompt: (text) =>
            client.session.prompt({ path: { id }, body: { agent, model, parts: [{ type: 'text', text }] } }),
          notify: (message) => client.tui?.showToast({ body: { message, variant: 'warning' } }),
        },
      );
    },
  };
};

/** What OpenCode 2 calls. */
// prettier-ignore
async function setup({ location: { directory }, tool, event, session }) {
  await tool.hook('execute.before', (call) => beforeTool(directory, call.tool, call.input));
  const afterExecution = async ({ sessionID }) => {
    const { parentID, agent, location } = await session.get({ sessionID });
    // One server has the sessions of several projects.
    if (location && location.directory !== directory) return;
    await afterTurn(
      directory,
      { id: sessionID, parentID, agent },
      {
        prompt: (text) => session.prompt({ sessionID, text }),
        notify: (text) => session.synthetic({ sessionID, text, description: text, resume: false }),
      },
    );
  };
  const unloading = new AbortController();
  const report = (error) => unloading.signal.aborted || console.error('git fable:', error);
  const listen = async () => {
    for await (const { type, data } of event.subscribe({ signal: unloading.signal }))
      if (type === 'session.execution.succeeded') afterExecution(data).catch(report);
  };
  listen().catch(report);
  return () => unloading.abort();
}

// prettier-ignore
export default { id: 'git-fable', server: GitFable, setup };
