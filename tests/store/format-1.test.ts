import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { codesOf, Sandbox } from '../support/sandbox.js';

// A repository and its store, as the first release wrote them. Never regenerate it: every later version must read it.
test('a format-1 store opens whole, gives the verdicts that it gave, and takes new records', () => {
  const box = new Sandbox();
  box.git('clone', '-q', '-b', 'work', resolve('tests/fixtures/format-1.bundle'), '.');
  box.git('branch', 'main', 'origin/main');
  box.ok('fetch');
  expect(box.ok('fsck').stdout).toContain('20 records, 21 artifacts, 1 signature: ok');
  expect(
    box
      .json('log')
      .entries.map(({ id }) => id.slice(0, 2))
      .join(' '),
  ).toBe('GD EV VF AP AP BL RS NT EV EV GD EV EV VF RV RV');
  // Its config names no challenges. A change that has not landed needs them now, and one that has keeps its PASS.
  expect(codesOf(box.check())).toEqual(['guard', 'check-missing']);
  expect(codesOf(box.check('--commit', 'HEAD~'))).toContain('failed');
  box.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
  expect(box.check()).toMatchObject({
    verdict: 'PASS',
    goal: 'Größe',
    criteria: [{ red: 'assertion', tests: ['AC-1 works'] }, { state: 'verified' }],
    approvals: [expect.anything(), expect.anything()],
  });
  box.git('update-ref', 'refs/remotes/origin/main', 'main');
  box.ok('blocker', 'add', 'A new one');
  expect(codesOf(box.check())).toContain('blocked');
});
