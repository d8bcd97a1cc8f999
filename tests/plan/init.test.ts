import { expect, test } from 'vitest';
import { codesOf, Sandbox } from '../support/sandbox.js';
import { TOKEN } from '../support/sources.js';

test('with no runner, init prints a check to fill in, and check runs the guards itself', () => {
  const box = new Sandbox().write({ Makefile: 'test:\n\ttrue\n', 'app.txt': 'fixed' });
  expect(box.ok('init').stdout).toContain('"command": "make test"');
  box.plan('AC-1: It works.').prove();
  expect(box.check()).toMatchObject({ allowed: true, guards: { 0: { state: 'passed' } } });
  box.write({ 'key.txt': TOKEN }).prove();
  expect(codesOf(box.check())).toEqual(['guard']);
});

test('doctor names the tests that no check runs, and what paths leave out', () => {
  const unit = { type: 'test', command: 'cd web && npx vitest run', paths: ['web/src'] };
  const files = { 'web/src/a.test.js': '', 'web/b.test.js': '', 'web/vitest.config.js': '', 'api/a_test.go': '' };
  const { message } = Sandbox.adopted({ config: { checks: { unit } }, files })
    .json('doctor')
    .checks.find(({ name }) => name === 'tests');
  expect(message).toMatch(
    /No check runs .*: api\/a_test\.go\..*test files: web\/b\.test\.js\..*settings: web\/vitest\.config\.js\./,
  );
});
