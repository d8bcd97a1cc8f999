import { expect, test } from 'vitest';
import { branch, everydayProject, FIX } from '../support/everyday.js';
import { Sandbox, scratchFolder } from '../support/sandbox.js';
import { provable, verify } from '../support/suites.js';

// Mounts of the test's own, in a namespace that ends with it.
const canMount =
  process.platform === 'linux' && new Sandbox().run('sh', ['-c', 'unshare -rm mount -t tmpfs none .']).code === 0;
const withMounts = (box, script) => box.run('unshare', ['-rm', 'sh', '-c', script]);
const RECORD = 'git fable add-evidence -c AC-1 -t test --command "grep fixed app.txt"';

test.runIf(canMount)('on a full disk a record is refused clearly, and the store stays whole', () => {
  const box = Sandbox.change();
  box.prove();
  const disk = scratchFolder('disk');
  const { all } = withMounts(
    box,
    `mount -t tmpfs -o size=2m none ${disk} && cp -a . ${disk}/r && cd ${disk}/r
    cat /dev/zero > ../filler 2>/dev/null; ${RECORD} 2>&1; echo "exit $?"; git fable check
    rm ../filler; git fable fsck && ${RECORD}`,
  );
  expect(all).toMatch(/Next: free some disk space.*exit 2\nPASS\n.*Added evidence/s);
});

test.runIf(canMount)('a read-only repository is judged, edits and all, and refuses a record before running it', () => {
  const box = Sandbox.change().write({ 'new.txt': 'uncommitted' });
  box.prove();
  const { all } = withMounts(
    box,
    `mount --bind . "$PWD" && mount -o remount,bind,ro "$PWD" && cd "$PWD"
    git fable check; ${RECORD} 2>&1; echo "exit $?"`,
  );
  expect(all).toMatch(/^PASS\n.*Next: give this user access.*exit 2\n/s);
  expect(all).not.toMatch(/^fixed$/m);
});

test('verify and the guards work in a partial clone, whatever its config says of diffs and signing', () => {
  const origin = provable({ config: { guards: ['control', 'secret'] }, lines: ['AC-1: It works. {test, diff}'] });
  origin.git('config', 'uploadpack.allowFilter', 'true');
  const settings = [
    'diff.noprefix=true',
    'diff.external=false',
    'color.ui=always',
    'commit.gpgSign=true',
    'gpg.program=false',
    'notes.displayRef=*',
    'user.useConfigOnly=true',
  ];
  const box = origin.clone('--filter=blob:none', ...settings.flatMap((setting) => ['-c', setting]));
  box.git('remote', 'set-head', 'origin', 'main');
  const [{ proof }] = verify(box).criteria;
  expect(box.check().allowed).toBe(true);
  expect(box.ok('show', proof.find(({ type }) => type === 'diff').id).stdout).toContain(
    '+++ b/app.txt\n@@ -1 +1 @@\n-broken\n+fixed',
  );
  box.ok('notes', 'export');
});

test.runIf(canMount).each([
  ['the copy', { files: { 'large.bin': Buffer.alloc(3e6, 1) } }],
  ['a test', { rows: ['AC-1 works :: head -c 3000000 /dev/zero > .fable/out/large'] }],
])('a disk with no room for %s is named, and no failure is recorded', (_, options) => {
  const [box, disk] = [provable(options), scratchFolder('disk')];
  const { all } = withMounts(
    box,
    `mount -t tmpfs -o size=2m none ${disk} && GIT_FABLE_CACHE=${disk} git fable verify 2>&1; echo "exit $?"`,
  );
  expect(all).toMatch(new RegExp(`The disk that holds ${disk}\\S* is full.*Next: free some disk space.*exit 2`, 's'));
  expect(box.storePaths(/^failures/)).toEqual([]);
});

test.runIf(process.platform === 'linux')('a limit on address space is named, and the advice gets past it', () => {
  const box = branch(everydayProject(), 'work', FIX);
  const limited = (env) => box.run('sh', ['-c', 'ulimit -v 8000000; git fable verify'], { env });
  const { code, stderr } = limited({});
  // Newer versions of Node cope by themselves.
  if (code !== 0)
    expect(stderr).toMatch(/^error: .*limit on address space \(ulimit -v\).*--disable-wasm-trap-handler/s);
  if (process.allowedNodeEnvironmentFlags.has('--disable-wasm-trap-handler'))
    expect(limited({ NODE_OPTIONS: '--disable-wasm-trap-handler' }).code).toBe(0);
});
