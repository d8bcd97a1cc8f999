import { expect, test } from 'vitest';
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
