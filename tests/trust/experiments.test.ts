// Altered code that destroys, loops or allocates, under the default challenges.
import { spawn } from 'node:child_process';
import { chmodSync, cpSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { canaryHome, stateOf } from '../support/canaries.js';
import { branch, everydayProject, MATHS, testFile } from '../support/everyday.js';
import { codesOf, isRunning, Sandbox, scratchFolder, until } from '../support/sandbox.js';
import { provable, verify } from '../support/suites.js';

const CHALLENGED = { challenges: ['hollow', 'old-tests', 'reach'] };

function changeWith(code, row, config = {}) {
  const box = everydayProject({ config: { ...CHALLENGED, ...config } });
  return branch(box, 'work', { 'maths.js': `${MATHS}${code}\n`, 'test/new.test.js': testFile(row) });
}

function cleaner(folder) {
  return changeWith(
    `function refuse(folder) {\n  if (folder.endsWith('home')) throw new Error('Refusing');\n}
exports.clean = function clean(folder) {\n  refuse(folder);\n  require('node:fs').rmSync(folder, { recursive: true, force: true });\n};`,
    `test('refuses', () => require('node:assert').throws(() => require('../maths.js').clean(${folder}), /Refusing/));`,
  );
}

test.each(['by HOME', 'by its absolute path'])(
  'an emptied guard and its mutants cannot remove the home folder %s',
  (how) => {
    const { home, env } = canaryHome();
    const box = cleaner(how === 'by HOME' ? "require('node:os').homedir()" : JSON.stringify(home.dir));
    box.env = env;
    const before = stateOf(home.dir);
    const { code, stderr } = box.fable('verify', '--mutants', '--verbose');
    expect(stderr).toMatch(/with refuse emptied.*mutant 1 of .* in maths.js/s);
    expect(code).toBe(0);
    expect(stateOf(home.dir)).toEqual(before);
  },
);

test.runIf(process.getuid?.() === 0 && process.platform === 'linux')('the same holds for an unprivileged user', () => {
  const { home } = canaryHome();
  const box = cleaner(JSON.stringify(home.dir));
  // Each run also leaves a folder that only root could empty as it is.
  const locking = "require('node:child_process').execSync('mkdir out && touch out/a && chmod 555 out');\n";
  box.write({ 'test/new.test.js': box.read('test/new.test.js') + locking });
  const place = new Sandbox(scratchFolder('program'));
  for (const entry of ['bin', 'dist', 'hooks', 'package.json', 'node_modules/koffi', 'node_modules/@koromix'])
    cpSync(entry, place.path(entry), { recursive: true });
  cpSync(process.execPath, place.path('node'));
  chmodSync(process.env.FABLE_TEST_SCRATCH, 0o755);
  box.must('chown', ['-R', '65534:65534', ...[home, box, place].map(({ dir }) => dirname(dir))]);
  const before = stateOf(home.path('Documents'));
  const asNobody = [
    '--reuid=65534',
    '--regid=65534',
    '--clear-groups',
    place.path('node'),
    place.path('bin/git-fable.cjs'),
  ];
  const env = { HOME: home.dir, PATH: `${place.dir}:/usr/local/bin:/usr/bin:/bin` };
  const { code, all } = box.run('setpriv', [...asNobody, 'verify', '--verbose'], { env });
  expect(all).toMatch(/with refuse emptied\): the tests notice/);
  expect(code).toBe(0);
  expect(stateOf(home.path('Documents'))).toEqual(before);
});

const FILLS = `function isLast(n, most) {\n  return n >= most;\n}
exports.fill = function fill(most) {
  const pages = [];
  for (let n = 0; !isLast(n, most); n++) {
    pages.push(Buffer.alloc(2 ** 23, 1));
    if (n > most) require('node:fs').writeFileSync(process.env.PAGES, String(pages.length));
    if (pages.length > 600) process.exit(1);
  }
  return pages.length;
};`;

test('emptied code that allocates is stopped near what the unaltered run needed, and counts as noticed', () => {
  const seen = new Sandbox();
  const box = changeWith(FILLS, "test('fills', () => equal(require('../maths.js').fill(3), 3));", {
    writable: [seen.dir],
  });
  box.env = { PAGES: seen.path('pages') };
  const { code, stderr } = box.fable('verify', '--verbose');
  expect(stderr).toContain('with isLast emptied): the tests notice');
  expect(code).toBe(0);
  expect(Number(seen.read('pages'))).toBeGreaterThan(50);
  expect(Number(seen.read('pages'))).toBeLessThan(250);
});

test('a suite that needs much memory may have it at the base too', () => {
  const hold = "node -e 'const held = Buffer.alloc(1.4 * 2 ** 30, 1); setTimeout(() => held.length, 600)'";
  const box = provable({ rows: [`AC-1 passes anyway :: ${hold}`] });
  expect(codesOf(verify(box))).toEqual(['already-passing']);
});

/** A change whose run at the base starts a loop in its own group and one that has left it, and then waits. */
function looping(config = {}) {
  const pids = new Sandbox();
  const loop = (name) =>
    `sh -c 'trap "" TERM; echo $$ > ${pids.path(`${name}.new`)}; mv ${pids.path(`${name}.new`)} ${pids.path(name)}; sleep 100'`;
  const leaves = `node -e 'child_process.spawn("sh", ["${pids.path('leave')}"], { detached: true, stdio: "ignore" }).unref()'`;
  pids.write({ leave: `exec ${loop('left')}` });
  const box = provable({
    config: { writable: [pids.dir], ...config },
    rows: [`AC-1 works :: grep -q fixed app.txt || { ${leaves}; ${loop('own')}; }`],
  });
  const started = () =>
    until(() => pids.has('left') && pids.has('own')).then(() => ['own', 'left'].map((name) => Number(pids.read(name))));
  return { box, started };
}

test.runIf(process.platform === 'linux')(
  'nothing of an experiment outlives a verify that gets SIGKILL',
  async () => {
    const { box, started } = looping();
    const { child } = box.start('verify');
    const pids = await started();
    expect(pids.filter(isRunning)).toEqual(pids);
    process.kill(-child.pid, 'SIGKILL');
    await until(() => !pids.some(isRunning));
  },
  30_000,
);

test('its process group ends even if its supervisor is killed with verify', async () => {
  const { box, started } = looping();
  const { child } = box.start('verify');
  const [own, left] = await started();
  const supervisor = box.must('pgrep', ['-P', String(child.pid), '-f', 'supervisor']).stdout.trim();
  process.kill(Number(supervisor), 'SIGSTOP');
  for (const pid of [child.pid, Number(supervisor), -left]) process.kill(pid, 'SIGKILL');
  await until(() => !isRunning(own));
}, 30_000);

test.runIf(process.platform === 'linux')(
  'the time limit holds while verify is suspended',
  async () => {
    const { box, started } = looping({ timeout: 3 });
    const { child, done } = box.start('verify');
    const pids = await started();
    child.kill('SIGSTOP');
    await until(() => !pids.some(isRunning));
    child.kill('SIGCONT');
    expect((await done).all).toContain('timed out after 3 s');
  },
  30_000,
);

const landlock = () => Number(/Landlock (\d+)/.exec(Sandbox.adopted().fable('doctor').stdout)?.[1]);

test("an experiment cannot end the user's processes, where Landlock can prevent that", ({ skip }) => {
  skip(!(landlock() >= 6));
  const canary = spawn('sleep', ['100']);
  const box = provable({ rows: [`AC-1 works :: grep -q fixed app.txt || { kill -9 ${canary.pid}; false; }`] });
  expect(verify(box).allowed).toBe(true);
  expect(isRunning(canary.pid)).toBe(true);
  canary.kill();
});

test('a bent old test that only the sandbox stops is not taken for unbroken', () => {
  const writes = `require('node:fs').writeFileSync('${scratchFolder('outside')}/file', '')`;
  const old = (value) => testFile(`test('doubles', () => { ${writes}; equal(double(2), ${value}); });`);
  const box = everydayProject({ config: CHALLENGED, files: { 'test/maths.test.js': old(4) } });
  branch(box, 'work', { 'maths.js': MATHS.replace('a * 2', 'a * 3'), 'test/maths.test.js': old(6) });
  expect(box.fable('verify')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Only the sandbox stops the test "doubles".*EACCES/s),
  });
  expect(box.check().allowed).toBe(false);
});

test('a refactor is not blamed for a test that only the sandbox stops', () => {
  const row = `test('doubles', () => { require('node:fs').writeFileSync('${scratchFolder('outside')}/file', ''); equal(double(2), 4); });`;
  const box = everydayProject({ files: { 'test/maths.test.js': testFile(row) } });
  branch(box, 'work', { 'maths.js': MATHS.replace('a * 2', 'a + a') });
  expect(box.fable('verify', '--refactor').stderr).toContain('Only the sandbox stops the test "doubles"');
});
