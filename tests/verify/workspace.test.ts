import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { codesOf, failsOnce, isRunning, Sandbox, statesOf, until } from '../support/sandbox.js';
import { FIXED, provable, STAND_IN, suite, tally, verify } from '../support/suites.js';

const UNCHANGED = ['AC-1: It holds. {unchanged}'];
const before = (command, config = {}) => ({
  lines: UNCHANGED,
  config: { checks: { unit: { type: 'test', command: `{ ${command}; } >&2 && ./run-tests` } }, ...config },
});
const userState = (box) =>
  ['status --porcelain --ignored', 'for-each-ref refs/heads refs/tags refs/stash', 'worktree list', 'diff']
    .map((args) => box.git('--no-optional-locks', ...args.split(' ')))
    .join() + box.read('.git/index');

test("it runs the snapshot outside the checkout, without the checkout's ignored files or git's hook variables", () => {
  const seen = tally();
  const command = `{ pwd; ls -A | xargs; git rev-parse HEAD; git describe --tags; echo "[$GIT_DIR$GIT_INDEX_FILE]"; echo "\${PATH%%:*}"; } > ${seen.path}; git branch junk; git tag junk`;
  const box = provable(before(command)).write({
    'node_modules/a/index.js': '',
    'secret.local': '',
    'untracked.txt': '',
  });
  box.git('tag', 'v1');
  const state = userState(box);
  box.env = {
    GIT_DIR: '.git',
    GIT_INDEX_FILE: '.git/index',
    PATH: `${box.path('node_modules/.bin')}:${process.env.PATH}`,
  };
  expect(verify(box).verdict).toBe('PASS');
  const [folder, ...rest] = seen.rows();
  expect(folder.startsWith(box.dir)).toBe(false);
  expect(rest).toEqual([
    '.fable .git .gitignore app.txt run-tests test untracked.txt',
    box.git('rev-parse', 'HEAD'),
    'v1',
    '[]',
    `${folder}/node_modules/.bin`,
  ]);
  expect(userState(box)).toBe(state);
});

test('--commit and --staged run what they name', () => {
  const box = provable().write({ 'app.txt': 'fixed and staged' });
  box.git('add', '-A');
  box.write({ 'app.txt': 'broken on disk' });
  expect([verify(box, '--commit', 'HEAD').verdict, verify(box, '--staged').verdict, box.check().verdict]).toEqual([
    'PASS',
    'PASS',
    'FAIL',
  ]);
});

test('what is proven is not run again, unless --rerun; --repeat finds a flake', () => {
  const runs = tally();
  const box = provable(before(`echo run >> ${runs.path}`));
  verify(box);
  const tip = box.tip();
  expect(box.ok('verify').stderr).toContain('has passed here already');
  expect([runs.rows().length, box.tip()]).toEqual([1, tip]);
  verify(box, '--rerun');
  verify(box, '--repeat', '3');
  expect([runs.rows().length, box.fable('verify', '--repeat', '0').code]).toEqual([5, 2]);
  expect(statesOf(verify(box.write(suite(`AC-1 :: ! (${failsOnce()})`)), '--repeat', '2'))).toEqual(['flaky']);
});

test('the workspace is cleaned between runs and checks, and dependencies are kept while the lockfile and setup are', () => {
  const installs = tally();
  const setup = `echo install >> ${installs.path}; test ! -e node_modules && mkdir node_modules && touch node_modules/dep`;
  const litter = 'test -e node_modules/dep && test ! -e litter && test ! -e a.local && touch litter a.local';
  const options = before(litter, { setup });
  options.config.checks.lint = { type: 'lint', command: litter };
  const box = provable({ ...options, files: { 'package-lock.json': '1' } });
  const installsAfter = (files, ...flags) => {
    expect(verify(box.write(files), ...flags).verdict).toBe('PASS');
    return installs.rows().length;
  };
  expect([
    installsAfter({}),
    installsAfter({ 'app.txt': 'fixed 2' }),
    installsAfter({ 'package-lock.json': '2' }),
    installsAfter({}, '--rerun'),
  ]).toEqual([1, 1, 2, 3]);
});

test("dependencies are not kept across edits where an install runs the project's own code", () => {
  const files = {
    'package.json': '{"scripts": {"postinstall": "sh generate"}}',
    generate: 'mkdir -p node_modules && cp app.txt node_modules',
  };
  const box = provable({
    lines: UNCHANGED,
    rows: ['AC-1 :: grep fixed node_modules/app.txt'],
    config: { setup: 'sh generate' },
    files,
  });
  expect(verify(box).verdict).toBe('PASS');
  expect(statesOf(verify(box.write({ 'app.txt': 'broken again' })))).toEqual(['failed']);
});

test('a setup that builds runs every time, so no check sees an old build', () => {
  const box = provable({
    lines: UNCHANGED,
    rows: ['AC-1 :: grep fixed dist/app.txt'],
    config: { setup: 'mkdir -p node_modules dist && touch node_modules/dep && cp app.txt dist' },
  });
  expect(verify(box, '--repeat', '2').verdict).toBe('PASS');
  expect(box.write({ 'app.txt': 'broken' }).fable('verify').stderr).toContain('builds as well as installs: dist/');
  expect(statesOf(box.check())).toEqual(['failed']);
});

test('a note about the workspace is shown once, however many runs prepare one', () => {
  const box = provable({ config: { setup: 'mkdir -p node_modules dist && touch node_modules/dep dist/app' } });
  verify(box);
  const { stderr } = box.write({ 'run-tests': `${box.read('run-tests')}\n` }).fable('verify', '--verbose');
  expect(stderr.match(/▸ setup:/g).length).toBeGreaterThan(1);
  expect(stderr.match(/make the build a check/g)).toHaveLength(1);
});

test('an old report is deleted first, even a committed one, and each report is stored', () => {
  const check = { type: 'test', command: 'test -e lazy || ./run-tests > reports/unit.tap', reports: ['reports/*.tap'] };
  const box = provable({ config: { checks: { unit: check } }, files: { 'reports/unit.tap': '1..1\nok 1 - AC-1\n' } });
  const { verdict, criteria } = verify(box);
  expect([verdict, box.ok('show', criteria[0].evidence[0], '--artifact', 'report', '-o', '-').stdout]).toEqual([
    'PASS',
    expect.stringContaining('AC-1 works'),
  ]);
  expect(verify(box.write({ lazy: '' })).issues[0]).toContain('reports/*.tap was not written');
});

test('a report glob cannot lead out of the workspace', () => {
  const outside = new Sandbox().write({ 'unit.tap': '1..1\nok 1 - AC-1\n' });
  const box = provable({ config: { checks: { unit: { type: 'test', command: 'true', reports: ['link/*.tap'] } } } });
  symlinkSync(outside.dir, box.path('link'));
  expect([verify(box).verdict, outside.has('unit.tap')]).toEqual(['FAIL', true]);
  for (const glob of ['../*.tap', outside.path('*.tap')]) {
    expect(box.configure({ checks: { unit: { ...STAND_IN, reports: [glob] } } }).fable('verify').stderr).toContain(
      'must be a path inside the repository',
    );
  }
});

test('a run that cannot start neither proves nor poisons', () => {
  const box = provable({ lines: UNCHANGED, config: { setup: `echo no network; ${failsOnce()}` } });
  const first = box.fable('verify');
  expect(first).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no network'),
    stdout: expect.stringContaining('because setup exited with 1'),
  });
  expect(verify(box).verdict).toBe('PASS');
  expect(codesOf(verify(provable(before('no-such-program'))))).toEqual(['check-missing', 'missing']);
});

test.each([
  ['a check', before('echo fixed again > app.txt')],
  ['a check that commits', before('echo fixed again > app.txt && git commit -qam sneaky')],
  ['setup', { lines: UNCHANGED, config: { setup: 'echo fixed again > app.txt' } }],
])('%s that edits a tracked file proves nothing', (_, options) => {
  const box = provable(options).write({ 'app.txt': 'broken' });
  expect(verify(box).reasons[0]).toMatchObject({
    code: 'check-missing',
    message: expect.stringContaining('changed app.txt'),
  });
  expect(box.read('app.txt')).toBe('broken');
});

test.each(['SIGINT', 'SIGKILL'])(
  "after %s the user's files are as they were, and the next run passes",
  async (signal) => {
    const pids = tally();
    const box = provable(before(`(${failsOnce()}) || { echo $$ > ${pids.path}; exec sleep 600; }`)).write({
      'app.txt': 'fixed, uncommitted',
    });
    const state = userState(box);
    const run = box.start('verify');
    await until(() => pids.rows().length > 0);
    const pid = Number(pids.rows()[0]);
    run.child.kill(signal);
    expect((await run.done).code).toBe(signal === 'SIGINT' ? 130 : null);
    if (signal === 'SIGKILL') await until(() => !isRunning(pid));
    expect([isRunning(pid), userState(box)]).toEqual([false, state]);
    expect(verify(box).verdict).toBe('PASS');
  },
);

test('a check does not outlive a verify that is killed as the check begins', async () => {
  const pids = tally();
  const box = provable(before(`echo $$ > ${pids.path}; kill -KILL $PPID; exec sleep 600`));
  expect((await box.start('verify').done).code).toBe(null);
  await until(() => !isRunning(Number(pids.rows()[0])));
});

test('two at once do not collide', async () => {
  const arrivals = tally();
  // Neither goes on until both have started.
  const box = provable(
    before(`pwd >> ${arrivals.path}; until [ $(wc -l < ${arrivals.path}) -ge 2 ]; do sleep 0.05; done`),
  );
  box.write({ 'app.txt': 'broken' }).commit();
  const results = await Promise.all(['HEAD~', 'HEAD'].map((commit) => box.start('verify', '--commit', commit).done));
  expect([results.map(({ code }) => code), new Set(arrivals.rows()).size]).toEqual([[0, 1], 2]);
});

test('submodules are there, with their uncommitted work', () => {
  const box = provable({ lines: UNCHANGED, rows: ['AC-1 :: grep fixed lib/app.txt'] });
  box.git('submodule', '-q', 'add', Sandbox.adopted().dir, 'lib');
  expect(statesOf(verify(box.commit()))).toEqual(['failed']);
  expect(verify(box.write({ 'lib/app.txt': 'fixed' })).verdict).toBe('PASS');
});

test('it works in a SHA-256 repository, from a subdirectory of a sparse linked worktree, with core.autocrlf', () => {
  const main = provable({ init: ['--object-format=sha256'], rows: [`AC-1 :: ${FIXED} && git cat-file -e HEAD`] });
  const box = new Sandbox();
  main.git('worktree', 'add', '-q', '--detach', box.dir);
  box.git('sparse-checkout', 'set', '.fable');
  box.git('config', 'core.autocrlf', 'true');
  expect(verify(box.in('.fable')).verdict).toBe('PASS');
  expect(box.has('test')).toBe(false);
});

test.each([
  ['edits', 'echo 2 > node_modules/a/dep'],
  ['adds', 'echo 2 > node_modules/a/more'],
])('a dependency that an earlier run %s is gone in the next verify', (_, harm) => {
  const box = provable({
    lines: UNCHANGED,
    rows: [`AC-1 :: ${harm}`],
    config: { setup: 'mkdir -p node_modules/a && echo 1 > node_modules/a/dep', challenges: [] },
  });
  verify(box);
  box.write({ 'test/change.txt': 'AC-1 :: grep -r 2 node_modules/a\n' });
  expect(statesOf(verify(box))).toEqual(['failed']);
});
