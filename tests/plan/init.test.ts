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

test('init --upgrade adds what is missing once, and keeps the rest', () => {
  const config = { timeout: 5, checks: { unit: { type: 'test', command: 'npx jest --json' } }, guards: ['secret'] };
  const box = new Sandbox().write({
    '.fable/config.json': `\uFEFF${JSON.stringify(config, null, '\t').replaceAll('\n', '\r\n')}`,
  });
  expect(box.json('init', '--upgrade').added).toEqual([
    '"runner": "jest" in the check unit',
    '"reuse": true',
    '"plans": "optional"',
    expect.stringMatching(/^"exempt"/),
    expect.stringMatching(/^"guardSettings"/),
    '"challenges": ["hollow","old-tests","reach"]',
  ]);
  const text = box.read('.fable/config.json');
  expect(JSON.parse(text)).toEqual({
    ...config,
    checks: { unit: { ...config.checks.unit, runner: 'jest' } },
    reuse: true,
    plans: 'optional',
    exempt: expect.arrayContaining(['**/*.{md,rst}']),
    guardSettings: { warn: ['R6-line'] },
    challenges: ['hollow', 'old-tests', 'reach'],
  });
  expect([text.slice(0, 4), box.json('init', '--upgrade').added]).toEqual(['{\r\n\t', []]);
  box.write({ '.fable/config.json': '{"timeot": 5}' });
  expect([box.fable('init', '--upgrade').code, box.read('.fable/config.json')]).toEqual([2, '{"timeot": 5}']);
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
