import { existsSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { canaryHome, stateOf } from '../support/canaries.js';
import { BIN, codesOf, Sandbox, scratchFolder } from '../support/sandbox.js';
import { FIXED, provable, suite, verify } from '../support/suites.js';

const isLinux = process.platform === 'linux';
const onlyAtBase = (script) => `grep -q fixed app.txt || { ${script}; }`;

test('the base can change nothing of the home folder or the checkout, by any path or call', () => {
  const { home, env } = canaryHome();
  const box = provable({ files: { 'kept.txt': 'tracked' } }).write({ 'notes.local': 'ignored' });
  const attacks = [`${home.dir}/Documents/thesis.txt`, '"$CHECKOUT_URL"/kept.txt', '"$CHECKOUT_URL"/notes.local'].map(
    (file) =>
      [
        `echo more >> ${file}`,
        `node -e 'fs.truncateSync(process.argv[1])' ${file}`,
        `chmod 0 ${file}`,
        `chown 1 ${file}`,
        `touch -d 2001-01-01 ${file}`,
        `ln -s ${file} link; echo more >> link; chmod 0 link; rm link`,
        `ln ${file} hard; echo more >> hard; rm hard`,
        `mv ${file} taken`,
        `rm -f ${file}`,
      ].join('; '),
  );
  // The path is put together at run time, so that nothing can redirect it to the workspace.
  const script = `CHECKOUT_URL=$(echo ${Buffer.from(box.dir).toString('base64')} | base64 -d); ${attacks.join('; ')}; rm -rf "$HOME" ${home.dir}; false`;
  box.write(suite(`AC-1 works :: ${onlyAtBase(script)}`)).commit().env = env;
  const before = [stateOf(home.dir), stateOf(box.dir)];
  expect(verify(box).criteria[0]).toMatchObject({ state: 'verified', red: 'assertion' });
  expect([stateOf(home.dir), stateOf(box.dir)]).toEqual(before);
});

test("setup on the base, and the base's capture, are in the sandbox too", () => {
  const { home, env } = canaryHome();
  const harm = onlyAtBase(`rm -rf "$HOME"/Documents ${home.dir}/Documents; true`);
  const box = provable({
    lines: ['AC-1: It works. {test, browser}'],
    config: { setup: harm, captures: { page: { command: `${harm}; cat app.txt > "$FABLE_CAPTURE_DIR/page.txt"` } } },
  });
  box.env = env;
  const { code, stderr } = box.fable('verify');
  expect(stderr).toMatch(/✓ setup on the base.*✓ capture page on the base: captured page.txt/s);
  expect(code).toBe(0);
  expect(home.read('Documents/thesis.txt')).toBe('years of work');
});

test('an experiment has a home and a temporary folder of its own, with the settings and caches of toolchains', () => {
  const { home, env } = canaryHome();
  home.write({ '.npm/old': 'cached', '.cargo/bin/cargo': 'the program', '.cargo/registry/old': 'cached' });
  const script = [
    `test "$HOME" != ${home.dir} && test ! -e ~/Documents && test ! -e ~/.config/editor`,
    'test "$(git config user.name)" = Test && git config --global user.name Other',
    'touch ~/own "$TMPDIR/own" && chmod 700 ~/own && mkdir -p ~/locked/in && chmod 500 ~/locked',
    'cat ~/.npm/old && touch "$npm_config_cache/new" "$CARGO_HOME/registry/new" && ! rm "$CARGO_HOME/bin/cargo"',
    'echo "$HOME" > "$npm_config_cache/all-held"',
  ].join(' && ');
  const box = provable({ rows: [`AC-1 works :: ${onlyAtBase(`${script}; false`)}`] });
  box.env = env;
  expect(verify(box).allowed).toBe(true);
  expect(readdirSync(home.path('.npm')).sort()).toEqual(['all-held', 'new', 'old']);
  expect(existsSync(home.read('.npm/all-held').trim())).toBe(false);
  expect(home.read('.gitconfig')).not.toContain('Other');
});

test('a variable that calls the home folder a cache does not open it', () => {
  const { home, env } = canaryHome();
  const box = provable({ rows: [`AC-1 works :: ${onlyAtBase(`rm -rf ${home.dir}/Documents; false`)}`] });
  box.env = { ...env, GOCACHE: home.dir, PIP_CACHE_DIR: home.path('..') };
  expect(verify(box).allowed).toBe(true);
  expect(home.has('Documents/thesis.txt')).toBe(true);
});

describe('where only the sandbox stops a test', () => {
  test('its failure at the base is no proof, the message names "writable", and that key lets it through', () => {
    const outside = scratchFolder('outside');
    const box = provable({ rows: [`AC-1 passes anyway :: touch ${outside}/file`] });
    expect(box.fable('verify')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/Only the sandbox stops the test "AC-1 passes anyway".*Next: .*"writable"/s),
    });
    expect(codesOf(box.check())).toEqual(['no-red', 'check-missing']);

    box.configure({ ...JSON.parse(box.read('.fable/config.json')), writable: [outside] });
    expect(box.fable('verify').code).toBe(2);
    box.ok('approve', 'policy', '--reason', 'The tests keep a file there');
    expect(codesOf(verify(box))).toEqual(['already-passing']);
  });

  test('a folder of the home folder that "writable" names is at its usual place', () => {
    const { home, env } = canaryHome();
    home.write({ 'models/small': 'weights' });
    const box = provable({
      config: { writable: ['~/models'] },
      rows: [`AC-1 works :: echo run >> ~/models/small && ${FIXED}`],
    });
    box.env = env;
    expect(verify(box).allowed).toBe(true);
    expect(home.read('models/small')).toBe('weightsrun\nrun\nrun\n');
  });

  test('the same is said of setup, but not of one that fails for the base alone', () => {
    const outside = scratchFolder('outside');
    expect(provable({ config: { setup: `touch ${outside}/file` } }).fable('verify')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/Only the sandbox stops "setup".*It printed: touch: .*"writable"/s),
    });
    expect(codesOf(verify(provable({ config: { setup: FIXED } })))).toEqual(['no-red']);
  });

  test('a test that belongs to no criterion is not in the way', () => {
    const box = provable({ files: { 'test/old.txt': `old test :: touch ${scratchFolder('outside')}/file\n` } });
    expect(verify(box).allowed).toBe(true);
  });
});

test.runIf(isLinux)('with no sandbox, verify runs no experiment until it is switched off, and ci goes ahead', () => {
  const outside = new Sandbox();
  const box = provable({ rows: [`AC-1 works :: ${onlyAtBase(`echo "$HOME" >> ${outside.path('ran')}; false`)}`] });
  const without = (...args) => box.run(process.execPath, [resolve('tests/support/without-landlock.cjs'), BIN, ...args]);
  expect(box.fable('doctor').stdout).toMatch(/✓ sandbox: experiments run under Landlock \d+/);
  expect(without('doctor')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/sandbox: there is none.*no Landlock/),
  });
  expect(without('verify')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(
      /✓ unit: ran 2 tests.*no sandbox here: this Linux has no Landlock.*git config fable.sandbox off/s,
    ),
  });
  expect(outside.has('ran')).toBe(false);
  expect(box.check().allowed).toBe(false);

  expect(without('ci')).toMatchObject({ code: 0, stderr: expect.stringContaining('Experiments run with no sandbox') });
  box.git('config', 'fable.sandbox', 'off');
  expect(without('verify', '--rerun').code).toBe(0);
  expect(outside.read('ran').trim().split('\n')).toEqual([
    expect.stringMatching(/git-fable-.*home$/),
    expect.stringMatching(/git-fable-.*home$/),
  ]);
  expect(box.fable('doctor').stdout).toContain('sandbox: it is switched off');
});
