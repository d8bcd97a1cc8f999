import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { parseConfig } from '../../src/core/config/config.js';
import { checkRoutes } from '../../src/run/app/routes.js';
import { codesOf, isRunning, Sandbox, until } from '../support/sandbox.js';
import { tally, verify } from '../support/suites.js';

async function serve(port = 0) {
  const seen = [];
  const server = createServer(({ url }, response) => {
    seen.push(url);
    response.writeHead({ '/down': 503, '/moved': 302 }[url] ?? 200, { location: '/' });
    if (url === '/huge') response.end(JSON.stringify({ a: 'x'.repeat(2 ** 24) }));
    else if (url !== '/slow') response.end(url === '/text' ? 'hello' : '{"db":{"ok":true},"items":[{"id":1}]}');
  }).listen(port, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { server, seen, port: server.address().port, url: `http://127.0.0.1:${server.address().port}` };
}

test('each route is asked for once, whatever it answers', async () => {
  const { url, seen } = await serve();
  const cases = [
    [{ path: '/down' }, 'the status is 503, not 200'],
    [{ path: '/', jsonPath: 'db.ok', equals: true }, null],
    [{ path: '/', jsonPath: '$.items[0].id', equals: '1' }, '$.items[0].id is 1, not "1"'],
    [{ path: '/', jsonPath: 'db.constructor' }, 'the body has no db.constructor'],
    [{ path: '/text', jsonPath: 'a' }, 'the body is not JSON'],
    [{ path: '/huge', jsonPath: 'a' }, 'the body is larger than the limit of 16 MiB'],
    [{ path: '/moved', status: 302 }, null],
    [{ path: '/slow', maxMs: 300 }, 'no complete answer within 300 ms'],
  ];
  const results = await checkRoutes(
    url,
    cases.map(([route]) => route),
    5,
  );
  expect(results.map(({ problem }) => problem)).toEqual(cases.map(([, problem]) => problem));
  expect(seen).toEqual(cases.map(([{ path }]) => path));
});

test('it waits for an app that is not answering yet, and gives up', async () => {
  const { server, url, port } = await serve();
  await once(server.close(), 'close');
  expect(await checkRoutes(url, [{ path: '/' }], 0)).toMatchObject([
    { passed: false, problem: expect.stringContaining('not answering') },
  ]);
  const [results] = await Promise.all([checkRoutes(url, [{ path: '/' }], 60), sleep(150).then(() => serve(port))]);
  expect(results).toMatchObject([{ passed: true }]);
});

test('the command needs no repository, and no routes are never a pass', async () => {
  const { url } = await serve();
  const box = new Sandbox().write({
    good: '[{"path":"/"}]',
    bad: '[{"path":"/down"}]',
    none: '[]',
    typo: '[{"path":"/","staus":1}]',
  });
  const results = await Promise.all(
    ['good', 'bad', 'none', 'typo'].map((file) => box.start('smoke', '--url', url, '--routes', file).done),
  );
  expect(results.map(({ code, all }) => `${code} ${all.split(/\W/)[0]}`)).toEqual([
    '0 PASS',
    '1 FAIL',
    '1 SKIPPED',
    '2 error',
  ]);
});

test.each([
  [{ type: 'smoke', routes: 'a.json' }, '"checks.a.start" must be a string'],
  [{ type: 'smoke', command: 'a' }, 'no "command"'],
  [{ type: 'lint', command: 'a', routes: [] }, 'only a smoke check'],
  [{ type: 'smoke', start: 'a', routes: [{ path: '//other' }] }, '"checks.a.routes.0.path" must start with one /'],
])('the config refuses %j', (check, message) => {
  expect(() => parseConfig(Buffer.from(JSON.stringify({ checks: { a: check } })))).toThrow(message);
});

function smoking(check, lines = ['AC-1: It starts. {smoke}']) {
  const pids = tally();
  const app = `const fs = require('fs');
fs.appendFileSync(${JSON.stringify(pids.path)}, process.pid + '\\n');
const state = fs.readFileSync('app.txt', 'utf8').trim();
if (state === 'crash') process.exit(3);
require('http').createServer((_, response) => state === 'hang' || response.end(JSON.stringify({ state }))).listen(process.env.PORT, '127.0.0.1');`;
  const routes = [{ path: '/', jsonPath: 'state', equals: 'fixed' }];
  const checks = { preview: { type: 'smoke', start: 'node app.cjs', routes, ...check } };
  return { pids, box: Sandbox.change(lines, { config: { checks }, files: { 'app.cjs': app } }) };
}

test('verify starts the app in its workspace, and stops it after a pass, a failure and an interruption', async () => {
  const { box, pids } = smoking({});
  expect(verify(box)).toMatchObject({ allowed: true, checks: [{ name: 'preview', state: 'passed' }] });
  expect(verify(box.write({ 'app.txt': 'wrong' })).issues[0]).toContain('state is "wrong", not "fixed"');
  expect(verify(box.write({ 'app.txt': 'crash' })).issues[0]).toContain('exited with 3 before it answered');
  const running = box.write({ 'app.txt': 'hang' }).start('verify');
  await until(() => pids.rows().length === 4);
  running.child.kill('SIGINT');
  expect((await running.done).code).toBe(130);
  expect(box.check().checks).toMatchObject([{ state: 'missing' }]);
  expect(pids.rows().filter(isRunning)).toEqual([]);
});

test("another program at the app's address proves nothing", async () => {
  const { box, pids } = smoking({ url: (await serve()).url, routes: [{ path: '/' }] });
  expect(await box.start('verify').done).toMatchObject({
    code: 1,
    all: expect.stringContaining('something else answers'),
  });
  expect(pids.rows()).toEqual([]);
});

test('with no routes it is SKIPPED: it holds nothing back, and proves no line', () => {
  const { box, pids } = smoking({ routes: undefined }, ['AC-1: It changed. {diff}']);
  expect(verify(box)).toMatchObject({
    allowed: true,
    checks: [{ state: 'skipped' }],
    notes: [expect.stringContaining('SKIPPED')],
  });
  expect(codesOf(box.plan('AC-1: It changed. {diff}', 'AC-2: It starts. {smoke}').check())).toEqual(['skipped']);
  expect(pids.rows()).toEqual([]);
});
