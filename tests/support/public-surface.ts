// Everything of the built program that another program can depend on, as flat lists of strings.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { claudeSays, opinion, withAgent } from './agents.js';
import { newKey, withKey } from './keys.js';
import { BIN, PLAN, PNG, planText, Sandbox } from './sandbox.js';
import { FIXED, provable, RUNNER, STAND_IN, suite } from './suites.js';

const sorted = (items) => [...new Set(items)].sort();

/** Each command with its arguments, and each flag with the kind of value that it takes. */
export function commandsOf(command, path = []) {
  const name = path.join(' ');
  const shape = ({ required, optional, variadic }) =>
    `${required ? ' <>' : optional ? ' []' : ''}${variadic ? '...' : ''}`;
  return sorted([
    ...command.registeredArguments.map((argument, index) => `${name} argument ${index + 1}${shape(argument)}`),
    ...command.options.flatMap((option) =>
      [option.short, option.long].filter(Boolean).map((flag) => `${name} ${flag}${shape(option)}`.trim()),
    ),
    ...command.commands.flatMap((child) => [
      [...path, child.name()].join(' '),
      ...commandsOf(child, [...path, child.name()]),
    ]),
  ]);
}

/** The keys of a JSON schema, with their types and the values of their enums. */
function keysOf(schema, path) {
  if (typeof schema !== 'object') return [];
  const values = schema.enum ?? (schema.const === undefined ? [] : [schema.const]);
  return [
    ...(schema.type ? [`${path}: ${schema.type}`] : []),
    ...values.map((value) => `${path} = ${value}`),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => keysOf(inner, `${path}.${key}`)),
    ...keysOf(schema.additionalProperties, `${path}.*`),
    ...keysOf(schema.items, `${path}[]`),
    ...[...(schema.anyOf ?? []), ...(schema.oneOf ?? [])].flatMap((inner) => keysOf(inner, path)),
  ];
}

export function configKeys() {
  return sorted(keysOf(JSON.parse(readFileSync('docs/config.schema.json', 'utf8')), 'config'));
}

export async function mcpTools() {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp'], env: process.env }));
  const { tools } = await client.listTools();
  await client.close();
  return sorted(
    tools.flatMap(({ name, inputSchema, outputSchema }) => [
      ...keysOf(inputSchema, `${name} input`),
      `${name} requires [${inputSchema.required ?? ''}]`,
      ...keysOf(outputSchema, `${name} output`),
    ]),
  );
}

function fieldsOf(value, path) {
  if (value === null) return [];
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((item) => fieldsOf(item, `${path}[]`))];
  if (typeof value !== 'object') return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) => [`${path}.${key}`, ...fieldsOf(inner, `${path}.${key}`)]);
}

/** Runs every command that prints JSON, in states that fill its lists. Returns the fields and the exit codes. */
export async function jsonFields() {
  const found = [];
  const runner =
    (box) =>
    (command, ...args) => {
      const { code, stdout } = box.run(process.execPath, [BIN, ...command.split(' '), '--json', ...args]);
      const value = JSON.parse(stdout);
      found.push(`${command} exits with ${code}`, ...fieldsOf(value, `${command} `));
      return value;
    };
  planAndProve(runner);
  shareAndKeep(runner);
  acrossRepositories(runner);
  useAgents(runner);
  await checkRoutes(runner);
  // A field that has a type needs no row for being there.
  const typed = new Set(found.map((row) => row.replace(/: \w+$/, ':')));
  return sorted(found.filter((row) => !typed.has(`${row}:`)));
}

function planAndProve(runner) {
  const key = newKey('lead@example.com');
  const box = provable({
    lines: ['AC-2: It works.', 'AC-3: It shows. {screenshot, route=/}', 'AC-4: It is logged. {log}'],
    rows: [`AC-2 works :: ${FIXED}`, 'new :: skip'],
    config: { guards: ['scope'], maxAttempts: 1, signers: { approvals: [key.row] } },
    files: { '.fable/plans/old.md': planText('AC-1: It worked.'), 'test/landed.txt': 'AC-1 worked :: true\n' },
  });
  const run = runner(withKey(box, key));
  box.write({ [PLAN]: `${box.read(PLAN)}\nRisk: medium\n\n## Scope\n\n- test/**\n`, '../a.png': PNG });
  run('map', 'AC-1', '--test', 'AC-1 worked', '--file', 'test/landed.txt', '--code', 'app.txt');
  box.commit();
  const { findings } = run('guard');
  run('verify');
  run('approve', findings[0].id, '--reason', 'Agreed', '--expires', '30d');
  run('guard');
  const { id } = run('add-evidence', '-c', 'AC-3', '-t', 'screenshot', '--artifact-path', '../a.png');
  run('review', '-c', 'AC-3', '-v', 'supports', '-n', 'Seen');
  run('sign', id);
  const failed = run('add-evidence', '-c', 'AC-4', '-t', 'log', '--command', 'echo no; touch left; false');
  box.remove('left');
  run('show', failed.id);
  const blocker = run('blocker add', 'Waiting');
  run('blocker list');
  for (const command of ['check', 'status', 'report', 'log']) run(command);
  run('blocker resolve', blocker.id);
  run('log', '--add', 'A note');
  run('report', '--format', 'prove');
  run('report', '--validate', '.fable/out/prove.md');
  box.write({ '../report.tap': 'ok 1 - AC-2 works\nnot ok 2 - AC-9 fails\n1..2\n' });
  run('criteria', '--report', '../report.tap');
  run('check', '--commit', 'no-such-commit');
  run('plan', '--force', 'Fix another');
}

function shareAndKeep(runner) {
  const box = provable();
  const run = runner(box);
  box.addRemote();
  for (const command of ['hooks install', 'hooks status', 'doctor', 'ci', 'check', 'push', 'fetch']) run(command);
  run('notes export');
  run('purge', run('add-evidence', '-c', 'AC-1', '-t', 'log', '--command', 'echo leak').id, '--reason', 'A leak');
  for (const command of ['fsck', 'hooks uninstall']) run(command);

  const workspace = {
    'package.json': '{"scripts": {"test": "node --test"}}',
    '.fable-verify/acceptance.json':
      '{"criteria": [{"id": "AC-001", "description": "Yes.", "evidence_required": ["test"]}]}',
    '.fable-verify/evidence/index.json':
      '{"evidence": [{"id": "EV-001", "criterion_id": "AC-001", "type": "test", "command": "true", "exit_code": 0}]}',
    '.fable-verify/ledger.json': '{"goal": "Fix it", "work_log": [], "blockers": []}',
  };
  const fresh = runner(new Sandbox().write(workspace));
  fresh('init');
  fresh('import', '--rerun');
}

function acrossRepositories(runner) {
  const map = '{"AC-1": {"tests": [{"name": "serves"}]}}';
  const files = { 'run-tests': RUNNER, ...suite('serves :: true'), '.fable/map.json': map };
  const api = Sandbox.adopted({ config: { checks: { unit: STAND_IN } }, files });
  const set = JSON.stringify({ repositories: { api: { path: api.dir, branch: 'main', tier: 'beta' } } });
  const run = runner(
    provable({ lines: ['AC-1: It works.', 'AC-2: It is waived.'], files: { '.fable/set.json': set } }),
  );
  run('verify');
  run('set check');
  run('release check', 'main..work');
  run('set verify');
  run('approve', 'AC-2', '--reason', 'No device');
  run('release check', 'main..work');
}

function useAgents(runner) {
  const box = provable().write({ 'app.txt': 'nearly\n' });
  const finding = { aspect: 'safety', severity: 'minor', file: 'app.txt', line: 1, message: 'Odd.' };
  withAgent(box, [
    { ...claudeSays(), cwd: box.dir, shell: 'echo fixed > app.txt' },
    claudeSays({ structured_output: opinion({ findings: [finding] }) }),
    claudeSays({ is_error: true, api_error_status: 429, result: 'Limit reached.' }),
  ]);
  const run = runner(box);
  run('fix', '--confirmed');
  for (let turn = 0; turn < 2; turn++) run('consult', 'review_diff', '--brief', 'Look at it.');
  run('headroom');
  run('agent install', 'claude');
  run('agent uninstall', 'claude');
}

async function checkRoutes(runner) {
  // A process of its own, because this one is blocked while a command runs.
  const serve =
    "http.createServer((_, response) => response.end()).listen(0, '127.0.0.1', function () { console.log(this.address().port); })";
  const server = spawn(process.execPath, ['-e', serve]);
  try {
    const [port] = await once(server.stdout, 'data');
    const box = new Sandbox().write({ 'routes.json': '[{"path": "/"}, {"path": "/", "status": 404}]' });
    runner(box)('smoke', '--url', `http://127.0.0.1:${Number(port)}`, '--routes', 'routes.json');
  } finally {
    server.kill();
  }
}
