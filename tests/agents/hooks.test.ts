import { describe, expect, it } from 'vitest';
import { PLAN, planText, Sandbox } from '../support/sandbox.js';
import { provable, verify } from '../support/suites.js';

const hook = (box, event, harness, input = {}) =>
  box.run('git', ['fable', 'agent', 'hook', event, '--harness', harness], { input: JSON.stringify(input) });
const stop = (box, input) => JSON.parse(hook(box, 'stop', 'claude', input).stdout || '{}');

it('an agent may not lift its own stops, in any harness', () => {
  const box = new Sandbox();
  const command = 'git fable plan "Easier" --force';
  const answer = (harness, input) => JSON.parse(hook(box, 'pre-tool', harness, input).stdout || '{}');
  expect(answer('codex', { tool_input: { command } }).hookSpecificOutput.permissionDecision).toBe('deny');
  expect(answer('cursor', { command }).permission).toBe('deny');
  expect(answer('cursor', { tool_name: 'fable_blocker', tool_input: '{"action":"resolve"}' }).permission).toBe('deny');
  expect(answer('claude', { tool_name: 'mcp__git-fable__fable_blocker', tool_input: { action: 'add' } })).toEqual({});
  box.git('init', '-q');
  box.ok('agent', 'install', 'claude');
  expect(JSON.parse(box.read('.claude/settings.json')).permissions.deny).toContain('Bash(git fable plan *--force*)');
});

describe('the stop hook', () => {
  it("blocks in each harness's protocol until the change is verified", () => {
    const box = provable();
    const reason = expect.stringMatching(/AC-1.*Next:\n- git fable verify/s);
    expect(stop(new Sandbox(), { cwd: box.dir, stop_hook_active: true })).toEqual({ decision: 'block', reason });
    expect(JSON.parse(hook(box, 'stop', 'codex').stdout)).toEqual({ decision: 'block', reason });
    expect(JSON.parse(hook(box, 'stop', 'cursor', { status: 'completed' }).stdout)).toEqual({
      followup_message: reason,
    });
    expect(JSON.parse(hook(box, 'stop', 'cursor', { status: 'aborted' }).stdout)).toEqual({});
    expect(hook(box, 'stop', 'generic', 'odd input')).toMatchObject({ code: 2, stderr: reason });
    verify(box);
    expect(hook(box, 'stop', 'claude')).toMatchObject({ code: 0, all: '' });
  });

  it('leaves alone a turn that is not an end, and looks in every open folder', () => {
    const box = provable();
    const inputs = [{ permission_mode: 'plan' }, { background_tasks: [{ status: 'running' }] }, { agent_id: 'helper' }];
    expect(inputs.map((input) => stop(box, input))).toEqual([{}, {}, {}]);
    expect(hook(box, 'stop', 'cursor', { workspace_roots: [new Sandbox().dir, box.dir] }).stdout).toContain('AC-1');
    expect(JSON.parse(hook(box, 'stop', 'gemini').stdout).decision).toBe('deny');
  });

  it('remembers for Copilot, which does not say so, that it has asked once', () => {
    const box = Sandbox.adopted({ config: { plans: 'required' } }).write({ 'app.txt': 'edited' });
    const answer = () => hook(box, 'stop', 'copilot', { sessionId: 's' });
    expect(JSON.parse(answer().stdout).decision).toBe('block');
    expect(answer()).toMatchObject({ code: 0, stdout: '', stderr: expect.stringContaining('no plan') });
    const edit = (toolName) => hook(box, 'pre-edit', 'copilot', { toolName, toolArgs: '{"path":"app.txt"}' }).stdout;
    expect([edit('view'), JSON.parse(edit('edit')).permissionDecision]).toEqual(['', 'deny']);
  });

  it('is quiet where nothing has changed, and asks once for a plan', () => {
    const box = Sandbox.adopted();
    expect([stop(new Sandbox()), stop(box)]).toEqual([{}, {}]);
    box.write({ 'app.txt': 'edited' });
    expect(stop(box).reason).toContain('git fable plan');
    expect(stop(box, { stop_hook_active: true })).toEqual({ systemMessage: expect.stringContaining('no plan') });
  });

  it('lets the agent stop for the fix-loop limit or a blocker, and tells the person', () => {
    const box = provable({ rows: ['AC-1 works :: false'], config: { maxAttempts: 1 } });
    verify(box);
    expect(stop(box)).toEqual({ systemMessage: expect.stringMatching(/NOT VERIFIED.*take over/) });
    box.ok('blocker', 'add', 'No API key');
    expect(stop(box)).toEqual({ systemMessage: expect.stringMatching(/NOT VERIFIED.*No API key/) });
  });

  it('blocks on a change that cannot be judged, but not for ever', () => {
    const box = Sandbox.change().write({ '.fable/config.json': '{' });
    const answers = Array.from({ length: 6 }, () => stop(box, { session_id: 's', stop_hook_active: true }));
    expect(answers.map(({ decision }) => decision)).toEqual([...Array(5).fill('block'), undefined]);
    expect(answers[5].systemMessage).toContain('NOT VERIFIED');
  });
});

it('refuses edits before there is a plan, and outside its scope', () => {
  const box = Sandbox.adopted({ config: { plans: 'required' }, files: { '.gitignore': '*.log\n' } });
  const refusal = (file) =>
    JSON.parse(hook(box, 'pre-edit', 'claude', { tool_input: { file_path: box.path(file) } }).stdout || '{}')
      .hookSpecificOutput?.permissionDecisionReason;
  expect(refusal('src/a.js')).toContain('no plan');
  expect([PLAN, 'debug.log', '../outside.txt'].map(refusal)).toEqual([undefined, undefined, undefined]);
  box.write({ [PLAN]: `${planText('AC-1: It works.')}\n## Scope\n\n- src/**\n` });
  expect(refusal('src/a.js')).toBeUndefined();
  expect(refusal('src/../lib/b.js')).toMatch(/lib\/b\.js .*scope/i);
});

it('prompts an idle OpenCode agent again, through the installed plugin', () => {
  const box = Sandbox.adopted({ config: { plans: 'required' } });
  box.ok('agent', 'install', 'opencode', '--pre-edit');
  const script = `
    import { readFileSync, writeFileSync } from 'node:fs';
    const { GitFable } = await import('data:text/javascript;base64,' + readFileSync('.opencode/plugins/git-fable.js', 'base64'));
    const client = { session: {
      get: ({ path }) => ({ data: { parentID: path.id === 'child' ? 's1' : undefined } }),
      messages: ({ path }) => ({ data: [{ info: { role: 'user', agent: path.id === 'planning' ? 'plan' : 'mine' } }] }),
      prompt: ({ path, body }) => console.log('prompts', path.id, body.agent, body.parts[0].text),
    } };
    const hooks = await GitFable({ client, directory: process.cwd() });
    await hooks['tool.execute.before']({ tool: 'edit' }, { args: { filePath: 'app.txt' } }).catch(({ message }) => console.log(message));
    writeFileSync('app.txt', 'edited');
    for (const sessionID of ['child', 'planning', 's1']) await hooks.event({ event: { type: 'session.idle', properties: { sessionID } } });`;
  expect(box.must(process.execPath, ['--input-type=module', '-e', script]).stdout).toMatch(
    /app\.txt may not be edited(?:(?!prompts).)*prompts s1 mine git fable: this change is not done/s,
  );
});

it('denies, and prompts again, through the definition that OpenCode 2 loads', () => {
  const box = Sandbox.adopted({ config: { plans: 'required' } });
  box.ok('agent', 'install', 'opencode', '--pre-edit');
  const script = `
    import { readFileSync, writeFileSync } from 'node:fs';
    const { default: plugin } = await import('data:text/javascript;base64,' + readFileSync('.opencode/plugins/git-fable.js', 'base64'));
    const location = { directory: process.cwd() };
    const sessions = { child: { parentID: 's1' }, planning: { agent: 'plan' }, elsewhere: { location: { directory: '/' } }, s1: {} };
    await plugin.setup({
      location,
      tool: { hook: async (name, before) => {
        for (const call of [{ tool: 'shell', input: { command: 'git -C . fable approve x' } }, { tool: 'edit', input: { path: 'app.txt' } }])
          await before(call).catch(({ message }) => console.log(name, message.split('\\n')[0]));
        writeFileSync('app.txt', 'edited');
      } },
      event: { subscribe: async function* () {
        yield { type: 'session.execution.interrupted', data: { sessionID: 's1' } };
        for (const sessionID in sessions) yield { type: 'session.execution.succeeded', data: { sessionID } };
      } },
      session: {
        get: async ({ sessionID }) => ({ location, ...sessions[sessionID] }),
        prompt: async ({ sessionID, text }) => console.log(plugin.id, 'prompts', sessionID, text.split('\\n')[0]),
      },
    });`;
  expect(box.must(process.execPath, ['--input-type=module', '-e', script]).all.split('\n')).toEqual([
    'execute.before git fable: only a person may run git fable approve.',
    'execute.before git fable: there is no plan for this change yet, so app.txt may not be edited.',
    'git-fable prompts s1 git fable: this change is not done (not proven).',
    '',
  ]);
});
