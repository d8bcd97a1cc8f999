import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.js';
import { interruptedAt } from '../support/signals.js';
import { FIXED, provable, verify } from '../support/suites.js';

function flaky() {
  const marker = new Sandbox().path('failed');
  return { marker, command: `${FIXED} && { test -e ${marker} || { touch ${marker}; false; }; }` };
}

test.each([
  ['ls-files', 'INT'],
  ['for-each-ref', 'HUP'],
  ['fast-import', 'INT'],
  ['update-ref', 'TERM'],
  ['gc --auto', 'INT'],
])('a failure is kept if git %s gets SIG%s just after it', async (words, signal) => {
  const { marker, command } = flaky();
  const box = provable({ rows: [`AC-1 works :: ${command}`] });
  expect((await interruptedAt(box, words, ['verify'], { signal, after: marker })).code).toBe(130);
  expect(box.storePaths(/^failures/)).toHaveLength(1);
  expect(verify(box).allowed).toBe(false);
});

test('add-evidence keeps its finished run too', async () => {
  const box = Sandbox.change();
  const args = ['add-evidence', '-c', 'AC-1', '-t', 'test', '--command', 'false'];
  expect((await interruptedAt(box, 'fast-import', args)).code).toBe(130);
  expect(box.storePaths(/^failures/)).toHaveLength(1);
});

test.each(['cat-file', 'read-tree --reset'])('an interrupt at git %s, before any run, is exit 130', async (words) => {
  const box = provable();
  const { code, all } = await interruptedAt(box, words, ['verify']);
  expect([code, box.storePaths(/^failures/)]).toEqual([130, []]);
  expect(all).not.toMatch(/bug|malformed|cannot be read/);
  expect(verify(box).allowed).toBe(true);
});
