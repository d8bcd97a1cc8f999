import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { licenceNotices } from '../../bin/build/licence-notices.mjs';
import { branch, everydayProject, FIX } from '../support/everyday.js';
import { Sandbox } from '../support/sandbox.js';

/** A copy of the program that a test may edit, with a cache folder of its own. */
function installed() {
  const copy = new Sandbox();
  for (const entry of ['bin', 'dist/check.cjs', 'dist/cli.cjs', 'dist/cache-folder.cjs'])
    cpSync(entry, copy.path(entry), { recursive: true });
  const box = Sandbox.change(undefined, { config: { guards: [] } });
  box.env = { GIT_FABLE_CACHE: copy.path('cache') };
  const run = (...args) => box.run(process.execPath, [copy.path('bin/git-fable.cjs'), ...args]);
  const cached = () =>
    readdirSync(copy.path('cache/bytecode'))
      .filter((name) => name !== '.gitignore')
      .map((name) => copy.path(`cache/bytecode/${name}`));
  return { copy, box, run, cached };
}

test('bytecode is made on first use, used from then on, and never runs in place of an edited bundle', () => {
  const { copy, run, cached } = installed();
  const first = run('check');
  const [file] = cached();
  const { ino } = statSync(file);
  expect([first.code, run('check'), statSync(file).ino]).toEqual([1, first, ino]);
  copy.write({ 'dist/check.cjs': copy.read('dist/check.cjs').replace('Completion allowed', 'Completion ALLOWED') });
  expect([run('check').stdout, cached().length]).toEqual([expect.stringContaining('Completion ALLOWED'), 2]);
});

test('the bytecode of a run that parses source is used again', () => {
  const box = everydayProject({ config: { challenges: ['reach'] } });
  const cache = new Sandbox();
  box.env = { GIT_FABLE_CACHE: cache.dir };
  const savedBy = (name) => {
    branch(box, name, { ...FIX, 'maths.js': `${FIX['maths.js']}// ${name}\n` }).ok('verify');
    return readdirSync(cache.path('bytecode')).map((file) => statSync(cache.path(`bytecode/${file}`)).ino);
  };
  const first = savedBy('one');
  expect(savedBy('two')).toEqual(expect.arrayContaining(first));
});

test.each([
  ['zeroed in the middle', (bytes) => Buffer.from(bytes).fill(0, 40_960, 45_056)],
  ['cut off', (bytes) => bytes.subarray(0, 10)],
])('bytecode that is %s is made again', (_, damage) => {
  const { run, cached } = installed();
  const first = run('check');
  const [file] = cached();
  const damaged = damage(readFileSync(file));
  writeFileSync(file, damaged);
  expect([run('check'), readFileSync(file).equals(damaged)]).toEqual([first, false]);
});

test('the program works with no cache, a cache inside the checkout is no change, and ci uses none', () => {
  const { copy, box, run } = installed();
  expect([run('ci', '--help').code, copy.has('cache')]).toEqual([0, false]);
  copy.write({ cache: 'a file where the folder would be' });
  expect(run('check').stdout).toMatch(/^FAIL\n/);
  box.env = { GIT_FABLE_CACHE: box.path('cache') };
  expect([run('check').code, box.has('cache'), box.git('status', '--porcelain')]).toEqual([1, true, '']);
});

test('the package has no bytecode, and a licence text for each library, also those inside another', () => {
  expect(readdirSync('dist', { recursive: true }).filter((name) => name.includes('bytecode'))).toEqual([]);
  const notices = readFileSync('dist/THIRD-PARTY-LICENSES.txt', 'utf8').split(`\n\n${'-'.repeat(80)}\n\n`);
  expect(notices.filter((notice) => notice.length < 500)).toEqual([]);
  expect(notices.map((notice) => notice.split(' ')[0])).toEqual(
    expect.arrayContaining(['saxes', 'node-forge', 'lodash.uniq', 'ajv']),
  );
});

test('a library with no licence text fails the build', () => {
  const box = new Sandbox().write({ 'node_modules/bare/package.json': '{"name": "bare", "license": "MIT"}' });
  expect(() => licenceNotices([box.path('node_modules/bare/index.js')])).toThrow('bare has no licence text');
});
