import { expect, test } from 'vitest';
import { NO_BROWSER } from '../support/browser.js';
import { codesOf, PNG, Sandbox, statesOf } from '../support/sandbox.js';
import { provable, verify } from '../support/suites.js';

const SERVER = `require('http').createServer(({ url }, response) => {
  response.writeHead({ '/gone': 302, '/error': 404 }[url] ?? 200, { 'content-type': 'text/html', location: '/error' });
  response.end('<body bgcolor=' + (require('fs').readFileSync('app.txt', 'utf8').includes('fixed') ? 'green>' : 'red>'));
}).listen(process.env.PORT, '127.0.0.1');`;
const captured = (capture, lines, files = {}) =>
  Sandbox.change(lines, { config: { captures: { app: capture } }, files: { 'server.cjs': SERVER, ...files } });
const runsOf = (box, line = 'AC-1') => box.json('log', line).entries.filter(({ run }) => run);

test.skipIf(NO_BROWSER)('Chromium captures a route before and after, and an error page proves nothing', () => {
  const box = captured({ start: 'node server.cjs', route: '/', viewport: '400x300' }, [
    'AC-1: It is green. {screenshot}',
    'AC-2: It is there. {browser, route=/gone}',
  ]);
  const verdict = verify(box);
  expect([statesOf(verdict), verdict.issues]).toEqual([
    ['verified', 'failed'],
    [expect.stringContaining('got status 404 at /gone')],
  ]);
  const [after, before] = runsOf(box);
  expect([after, before]).toMatchObject(
    [false, true].map((at_base) => ({ run: { at_base, provenance: 'configured' } })),
  );
  const [green, red] = [after, before].map(({ id }) => box.fable('show', id, '-o', '-').bytes);
  expect([green.toString('latin1', 1, 4), green.readUInt32BE(16), green.equals(red)]).toEqual(['PNG', 400, false]);
});

test('a missing browser is named, leaves the criterion unverified, and no other picture stands in', () => {
  const box = captured({ start: 'node server.cjs', route: '/' }, ['AC-1: It is green. {screenshot}']);
  box.env = { GIT_FABLE_BROWSER: 'no-such-browser' };
  expect(verify(box).reasons).toMatchObject([
    { code: 'missing', message: expect.stringMatching(/"no-such-browser" was not found.*fable\.browser/) },
  ]);
  box
    .write({ '.fable/out/a.png': PNG })
    .fable('add-evidence', '-c', 'AC-1', '-t', 'screenshot', '--artifact-path', '.fable/out/a.png');
  expect(codesOf(box.check())).toEqual(['ad-hoc']);
  expect(box.plan('AC-1: It is green. {screenshot, capture=other}').check().issues[0]).toContain('no capture "other"');
  expect(codesOf(box.configure({ captures: { app: { command: 'true' } } }).check())).toContain('policy-changed');
});

test("a capture command's image and video are stored, and a text file is no image", () => {
  const command =
    'cp "$(cat app.txt).png" $FABLE_CAPTURE_DIR/a.png && printf "\\032E\\337\\243\\207B\\202\\204webm\\0" > $FABLE_CAPTURE_DIR/a.webm';
  const box = captured({ command }, ['AC-1: It shows. {screenshot}'], { 'fixed.png': PNG, 'broken.png': 'BM text' });
  expect(verify(box).allowed).toBe(true);
  const stored = runsOf(box).map(({ run, artifacts }) => [
    run.outcome,
    ...artifacts.flatMap(({ name, mime_type }) => (name ? `${name} ${mime_type}` : [])),
  ]);
  expect(stored[0]).toEqual(['passed', 'a.png image/png', 'a.webm video/webm']);
  expect(stored[1][0]).toBe('empty');
  expect(verify(box.write({ 'fixed.png': 'BM text' })).issues).toEqual([
    expect.stringMatching(/stale.*wrote no image/),
  ]);
});

test("Playwright's attachments are stored with their criterion and are its screenshot, and none comes from outside", () => {
  const outside = new Sandbox().write({ private: 'not for the store' }).path('private');
  const reporter = `const fixed = require('fs').readFileSync('app.txt', 'utf8').includes('fixed');
const spec = (title, attachments) => ({ title, file: 'a.spec.ts', tests: [{ status: fixed ? 'expected' : 'unexpected', results: [{ attachments }] }] });
const specs = [
  spec('AC-1 shows', [{ name: 'screenshot', path: process.cwd() + '/shot.png' }, { name: 'log', body: btoa('inline') }, { name: 'a', path: ${JSON.stringify(outside)} }]),
  spec('AC-2 has none', []),
];
console.log(JSON.stringify({ config: {}, suites: [{ title: 'a.spec.ts', specs }], errors: [] }));`;
  const config = { checks: { e2e: { type: 'test', command: 'node report.cjs' } } };
  const box = provable({
    lines: ['AC-1: It shows. {test, screenshot}', 'AC-2: So does this. {test, screenshot}'],
    config,
    files: { 'report.cjs': reporter, 'shot.png': PNG },
  });
  const verdict = verify(box);
  expect(statesOf(verdict)).toEqual(['verified', 'missing']);
  const attached = box
    .json('show', verdict.criteria[0].proof[0].id)
    .artifacts.filter(({ role }) => role === 'attachment');
  expect(attached).toMatchObject(
    ['shot.png', 'log'].map((name) => ({ name, line_hash: verdict.criteria[0].line_hash })),
  );
});
