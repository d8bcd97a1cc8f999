import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, it, onTestFinished } from 'vitest';
import { withAgent } from '../support/agents.js';
import { everydayProject, MATHS } from '../support/everyday.js';
import { BIN, isRunning, PLAN, until } from '../support/sandbox.js';
import { provable, tally } from '../support/suites.js';

async function connect(box) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [BIN, 'mcp'],
      cwd: box.dir,
      env: { ...process.env, ...box.env },
    }),
  );
  onTestFinished(() => client.close());
  // From this list the client learns the schemas that it holds each result to.
  const { tools } = await client.listTools();
  const call = (name, args = {}, options = {}) => client.callTool({ name: `fable_${name}`, arguments: args }, options);
  return { tools, call, value: async (...args) => (await call(...args)).structuredContent };
}

it('takes a change from plan to PASS, with typed results and no way to approve', async () => {
  const box = provable();
  box.remove(PLAN);
  withAgent(box);
  const { tools, call, value } = await connect(box);
  const named = (isReadOnly) =>
    tools.filter(({ annotations }) => annotations.readOnlyHint === isReadOnly).map(({ name }) => name.slice(6));
  expect(named(true)).toEqual(['status', 'check', 'show', 'headroom']);
  expect(named(false)).toEqual(['plan', 'verify', 'add_evidence', 'blocker', 'review', 'report', 'consult']);
  expect(tools.filter(({ outputSchema }) => !outputSchema)).toEqual([]);

  const {
    criteria: [{ id }],
  } = await value('plan', { goal: 'Fix it', scenarios: ['It works.'] });
  box.write({ 'test/change.txt': `${id} works :: grep fixed app.txt\n` });
  expect(await value('check')).toMatchObject({ verdict: 'FAIL', next: 'git fable verify' });
  const progress = [];
  expect(await value('verify', {}, { onprogress: ({ message }) => progress.push(message) })).toMatchObject({
    verdict: 'PASS',
  });
  expect(progress).toContain('unit on the target');

  const evidence = await value('add_evidence', { criteria: [id], type: 'log', command: 'cat; echo not protocol' });
  expect((await value('show', { id: evidence.id })).output).toContain('not protocol');
  expect(
    (await value('review', { criterion: id, verdict: 'supports', notes: 'Read it.', reviewerName: 'other' })).kind,
  ).toBe('review');
  expect((await value('report')).text).toContain('It works.');
  expect((await value('headroom')).picked).toBe('work');
  expect((await value('consult', { role: 'diagnose', brief: 'Why?' })).answer).toBe('An answer.');
  expect((await value('blocker', { action: 'add', text: 'No key' })).blockers).toMatchObject([{ resolved: false }]);
  expect((await value('status')).reasons).toMatchObject([{ code: 'blocked' }]);
  expect(await call('show', { id: 'EV-0000000000' })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('Next:') }],
  });
});

it('ends the checks when a verify is cancelled, and goes on serving', async () => {
  const pids = tally();
  const { call, value } = await connect(provable({ rows: [`AC-1 hangs :: echo $$ >> ${pids.path}; exec sleep 60`] }));
  const controller = new AbortController();
  const cancelled = expect(call('verify', {}, { signal: controller.signal })).rejects.toThrow();
  await until(() => pids.rows().length > 0);
  controller.abort();
  await cancelled;
  await until(() => !pids.rows().some(isRunning));
  expect((await value('check')).verdict).toBe('FAIL');
});

it('passes a change with no plan, and gives its kind and parts', async () => {
  const { value } = await connect(everydayProject().write({ 'maths.js': MATHS.replace('a * 2', 'a + a') }));
  expect(await value('verify')).toMatchObject({ verdict: 'FAIL', change_kind: null });
  expect(await value('verify', { refactor: true })).toMatchObject({
    verdict: 'PASS',
    change_kind: 'refactor',
    parts: [{ name: 'double', state: 'covered' }],
  });
});

it("has a failing test's message in its structured result, from the project that it is told of", async () => {
  const box = everydayProject().write({ 'maths.js': MATHS.replace('a * 2', 'a * 21') });
  const { value } = await connect({ dir: '/', env: { GIT_FABLE_PROJECT: box.dir } });
  expect(await value('verify')).toMatchObject({
    failures: [{ check: 'unit', message: expect.stringContaining('42 == 4') }],
    next: expect.any(String),
  });
});

it('drops a variable that Gemini CLI passes empty because it is not set', async () => {
  const box = provable();
  box.env = { DATABASE_URL: '', SSL_CERT_DIR: '/certs' };
  const { value } = await connect(box);
  const { id } = await value('add_evidence', { criteria: ['AC-1'], type: 'log', command: 'env' });
  const { output } = await value('show', { id });
  expect([output.includes('DATABASE_URL'), output.includes('SSL_CERT_DIR=')]).toEqual([false, true]);
});
