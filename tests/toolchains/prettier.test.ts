import { createRequire } from 'node:module';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonText } from '../../src/core/config/json-text.js';
import { Sandbox } from '../support/sandbox.js';
import { PACKAGES } from '../support/tools.js';

test('our JSON files are as Prettier would write them', async () => {
  const { format } = createRequire(`${PACKAGES}/`)('prettier');
  const texts = fc.array(fc.string({ maxLength: 30 }), { maxLength: 5 });
  const rows = fc.array(fc.record({ name: fc.string() }), { maxLength: 2 });
  const config = fc.record({ guards: texts, checks: fc.record({ unit: fc.record({ reports: texts, tests: rows }) }) });
  await fc.assert(
    fc.asyncProperty(config, fc.boolean(), async (value, useTabs) => {
      const text = jsonText(value, useTabs ? '\t' : undefined);
      expect([await format(text, { parser: 'json', useTabs }), JSON.parse(text)]).toEqual([text, value]);
    }),
  );
});

test.each([
  ['no settings', {}],
  ['a width of its own', { '.prettierrc': 'printWidth: 120\n', '.editorconfig': '[*]\nmax_line_length = 60\n' }],
  ['the width of the editor', { '.editorconfig': '[*]\nmax_line_length = 120\n[*.py]\nmax_line_length = 60\n' }],
  ['a byte order mark', { '.editorconfig': '\uFEFF[*]\r\nmax_line_length = 120\r\n' }],
])('all that init, plan, map and agent install write passes Prettier with %s', (_, settings) => {
  const box = new Sandbox().write({
    'package.json': '{ "scripts": { "test": "node --test" } }\n',
    'docs/a.md': '# A\n',
    ...settings,
  });
  box.ok('init');
  box.ok('plan', 'Fix the login');
  box.ok('map', 'AC-1', '--test', 'logs in', '--code', 'login.js');
  for (const harness of ['claude', 'codex', 'cursor', 'opencode']) box.ok('agent', 'install', harness);
  expect(box.run(`${PACKAGES}/.bin/prettier`, ['--list-different', '.', '!package.json'])).toMatchObject({
    code: 0,
    stdout: '',
  });
});
