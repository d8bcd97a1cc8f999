import { afterEach, expect, test, vi } from 'vitest';
import { parseHookInput } from '../../src/core/agents/protocols.js';
import { gitSettingsOf } from '../../src/git/environment.js';
import { parseProcesses } from '../../src/process/ancestors.js';
import { parsePs } from '../../src/process/process-tree.js';
import { seatbeltArgv } from '../../src/process/sandbox/seatbelt.js';
import { shellArgv } from '../../src/process/shell.js';
import { POSIX, WINDOWS } from '../../src/process/systems.js';

afterEach(() => vi.unstubAllEnvs());

test.each(['cmd', 'mingw64\\bin', 'mingw64\\libexec\\git-core'])(
  "Windows runs a command in Git's own bash, with git in %s",
  (folder) => {
    const root = 'C:\\Program Files\\Git';
    const files = [
      'git.exe',
      '.\\git.exe',
      'C:\\Windows\\System32\\bash.exe',
      `${root}\\${folder}\\git.exe`,
      `${root}\\bin\\bash.exe`,
    ];
    vi.stubEnv('PATH', `.;C:\\Windows\\System32;"${root}\\${folder}"`);
    const argv = (command, present = files) => shellArgv(command, true, WINDOWS, (path) => present.includes(path));
    expect(argv('python3 -m venv .venv && .venv/bin/pip install')).toEqual([
      files[4],
      '-c',
      'python -m venv .venv && .venv/Scripts/pip install',
    ]);
    expect(argv('npm test | more')[2]).toContain('PIPESTATUS');
    expect(argv('npm test', files.slice(0, 4))).toBeUndefined();
  },
);

test('paths are the same in both conventions', () => {
  expect(
    ['C:/w/app/test/a.js', 'c:\\w\\app\\test\\a.js', 'adds'].map((path) => WINDOWS.fromRoot('C:\\w\\app', path)),
  ).toEqual(['test/a.js', 'test/a.js', 'adds']);
  expect(['/w/app/test/a.js', 'adds'].map((path) => POSIX.fromRoot('/w/app', path))).toEqual(['test/a.js', 'adds']);
  expect(WINDOWS.shellPath('C:\\Program Files\\nodejs')).toBe('/c/Program Files/nodejs');
});

test('git is recognised in a list of processes, though its path has spaces', () => {
  const listing = [
    '  7   1 /Applications/GitHub Desktop.app/Contents/git/bin/git push -n origin',
    '8 1 "C:\\Program Files\\Git\\cmd\\git.exe" push -n origin\r',
    '9 7 /bin/sh .git/hooks/pre-push origin /srv/app.git x',
  ].join('\n');
  expect([...parseProcesses(listing).values()].map(({ argv }) => argv.slice(0, 3).join(' '))).toEqual([
    'git push -n',
    'git push -n',
    '/bin/sh .git/hooks/pre-push origin',
  ]);
});

test("Cursor's input on Windows is read whole", () => {
  const input = { workspace_roots: ['/c:/Users/a', '/home/b'], status: 'aborted', loop_count: 2 };
  expect(parseHookInput(`\uFEFF\uFEFF${JSON.stringify(input)}`, 'cursor')).toMatchObject({
    folders: ['c:/Users/a', '/home/b'],
    isNotAnEnd: true,
    wasSentBack: true,
  });
});

test('a withheld setting leaves no gap in those for git', () => {
  const env = {
    GIT_CONFIG_COUNT: '2',
    GIT_CONFIG_KEY_0: 'a',
    GIT_CONFIG_VALUE_0: 'token',
    GIT_CONFIG_KEY_1: 'b',
    GIT_CONFIG_VALUE_1: 'c',
  };
  expect(gitSettingsOf(env, ['GIT_CONFIG_VALUE_0'])).toEqual({
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'b',
    GIT_CONFIG_VALUE_0: 'c',
  });
});

test("macOS's sandbox gets each path as a parameter, and none in its profile", () => {
  const path = '/Users/me/a "b") (allow file-write*';
  const [program, flag, profile, ...rest] = seatbeltArgv(['/bin/sh', '-c', 'npm test'], ['/private/tmp/x', path]);
  expect([program, flag, ...rest]).toEqual([
    '/usr/bin/sandbox-exec',
    '-p',
    '-D',
    'P0=/private/tmp/x',
    '-D',
    `P1=${path}`,
    '/bin/sh',
    '-c',
    'npm test',
  ]);
  // The last rule that matches decides.
  expect(profile).toMatch(/\(deny file-write\*\).*\(allow file-write\* \(subpath \(param "P1"\)\)\)/s);
  expect(profile).not.toContain('/Users');
});

test("the memory and groups of processes are read from macOS's ps", () => {
  expect(parsePs('    1     0     1  12288 Ss  \n50312 50300 50312      0 Z+  \n')).toEqual([
    { pid: 1, parent: 0, group: 1, bytes: 12 * 2 ** 20, isZombie: false },
    { pid: 50312, parent: 50300, group: 50312, bytes: 0, isZombie: true },
  ]);
});
