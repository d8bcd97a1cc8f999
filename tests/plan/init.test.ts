import { describe, expect, test } from 'vitest';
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

describe('init tries its checks', () => {
  const tried = (body, ...flags) => {
    const box = new Sandbox().write({
      'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
      'a.test.js': `const test = require('node:test');\ntest('a', () => {});\ntest('b', () => { ${body} });\n`,
    });
    box.git('init', '-q');
    return { box, ...box.ok('init', ...flags) };
  };

  test('and says how many tests ran, with nothing recorded or left in the checkout', () => {
    const { box, stdout, stderr } = tried("require('fs').writeFileSync('left', '');");
    expect([stdout, stderr]).toEqual([
      expect.stringContaining('2 tests ran, and it passed'),
      expect.stringContaining('▸ unit'),
    ]);
    expect([box.has('left'), box.git('for-each-ref', 'refs/fable')]).toEqual([false, '']);
  });

  test('and says what to edit when one fails', () => {
    expect(tried("throw new Error('connect ECONNREFUSED');").stdout).toMatch(
      /1 failed \(b\)\.\n.*Add one to "services"/,
    );
  });

  test('unless it is told not to', () => {
    expect(tried('', '--no-try').stderr).toBe('');
  });
});

test('the advice for a .gitignore that lists what is allowed works', () => {
  const box = new Sandbox().write({ '.gitignore': '*\n!.gitignore\n' });
  box.git('init', '-q');
  const lines = box.fable('init').stderr.match(/(?<=")!\S+(?=")/g);
  box.write({ '.gitignore': `*\n!.gitignore\n${lines.join('\n')}\n` }).ok('init');
  box.write({ '.fable/out/report.xml': '' }).git('add', '-A');
  expect(box.git('ls-files')).toBe('.fable/.gitignore\n.fable/config.json\n.gitignore');
});
