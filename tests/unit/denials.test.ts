import { expect, test } from 'vitest';
import { deniedPathOf } from '../../src/run/sandbox/denials.js';

test.each([
  ['error: "EACCES: permission denied, open \'/srv/spool/last.json\'"', '/srv/spool/last.json'],
  ["PermissionError: [Errno 13] Permission denied: '/srv/spool/x'", '/srv/spool/x'],
  ['save_test.go:9: open /srv/spool/x: permission denied', '/srv/spool/x'],
  ['java.nio.file.AccessDeniedException: /srv/spool/x', '/srv/spool/x'],
  ["expect(fn).not.toThrow()\nEACCES: permission denied, mkdir '/srv/spool'", '/srv/spool'],
  ["EACCES: permission denied, open '/its/own/locked'", undefined],
  ["EACCES: permission denied, open 'out/locked'", undefined],
  ["Input: \"EACCES: permission denied, rmdir '/srv/data'\"\noperator: 'throws'", undefined],
  ["with pytest.raises(ValueError):\nPermissionError: [Errno 13] Permission denied: '/srv/data'", undefined],
  ['# this fails with EACCES on /proc\nassert 1 == 2', undefined],
])('a failure is put down to the sandbox only where that caused it: %s', (message, path) => {
  expect(deniedPathOf({ name: 'it', groups: [], status: 'failed', message }, ['/its/own'])).toBe(path);
});
