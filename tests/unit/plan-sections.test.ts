import { describe, expect, test } from 'vitest';
import { parsePlan } from '../../src/core/plan/parse.js';
import { planText } from '../support/verdicts.js';

const planWith = (text) => parsePlan('a.md', Buffer.from(`${planText('AC-1: It works.')}\n${text}\n`));

describe('scope', () => {
  test.each([
    ['## Scope\n\n- src/**\n- `test/*.js` for its tests\n- Makefile', ['src/**', 'test/*.js', 'Makefile'], []],
    [
      '## Scope\n- src/{a,b}/**, lib/\n- !src/a/secret/**\n- !`db/`',
      ['src/{a,b}/**', 'lib/'],
      ['src/a/secret/**', 'db/'],
    ],
    ['## Scope\n\n- **/*.md\n- Forbidden: docs/legal/**', ['**/*.md'], ['docs/legal/**']],
    ['## Scope\n\nsrc/**\n\nForbidden:\n\n- a/**\n- b/**', ['src/**'], ['a/**', 'b/**']],
    ['## Scope\n\n- `a/`\n\n### Out of scope\n\n- `b/`\n\n## Notes\n\n- `c/`', ['a/'], ['b/']],
    [
      '## File Scope & Boundaries\n\n- **In Scope:** `a.js`, `b/**`\n- **Out of Scope:** `c/**`',
      ['a.js', 'b/**'],
      ['c/**'],
    ],
    ['## File Scope & Boundaries\n\n- **In Scope:**\n  - `a.js`\n- **Out of Scope:**\n  - `c/**`', ['a.js'], ['c/**']],
    ['## File Scope & Boundaries\n\n- **In Scope:** `a.js`\n- **Out of Scope:** _None._', ['a.js'], []],
    ['## Scope\n\nOnly the login page, e.g. its form.\n\n- The form and/or its button\n\n```\n- x/**\n```', [], []],
    ['## Scope\n\n- out/**\n- in/**\n- never-used.js', ['out/**', 'in/**', 'never-used.js'], []],
  ])('%j', (text, allowed, forbidden) => expect(planWith(text).scope).toEqual({ allowed, forbidden }));

  test('caps', () => {
    const { scope } = planWith('## Scope\n\n- Max added lines: 1,000\n- Max deleted lines: 20\n- **Max lines:** 300');
    expect(scope).toMatchObject({ maxAdded: 1000, maxDeleted: 20, maxChanged: 300, allowed: [] });
  });
});

test('dependencies are the names of the section, and not the words that explain them', () => {
  const { dependencies } = planWith(
    '## Dependencies\n\n- zod@^4: to debug the request\n- `@a/b` and `c>=2`\n- d, e\n\n| f | why |\n\nWe add g.\n\n## Notes\n\n- h',
  );
  expect(dependencies).toEqual(expect.arrayContaining(['zod', '@a/b', 'c', 'd', 'e', 'f', 'g']));
  for (const word of ['debug', 'request', 'why', 'h']) expect(dependencies).not.toContain(word);
});

describe('risk', () => {
  test.each([
    ['Risk: high', 'high'],
    ['**Risk:** Critical, because it migrates data', 'critical'],
    ['- **Risk**: `low`', 'low'],
    ['## Risk\n\nHigh.', 'high'],
    ['## Risk: high', 'high'],
    ['Risk: high\n\nRisk: low', 'high'],
    ['Risk: the cache may go stale', undefined],
    ['## Risk\n\nHigh load may slow it.', undefined],
  ])('%j is %s', (text, risk) => expect(planWith(text).risk).toBe(risk));

  test('a misspelt level is an error, and one right below a criterion is no part of the criterion', () => {
    expect(() => planWith('Risk: hihg')).toThrow(/is not one of: low, medium/);
    const plan = parsePlan('a.md', Buffer.from(`${planText('AC-1: It works.')}Risk: high\n`));
    expect([plan.risk, plan.lines[0].text]).toEqual(['high', 'It works.']);
  });
});

test('a sentence that rules a dependency out does not name it', () => {
  const text =
    '## Dependencies\n\nNo new ones: the request is parsed by hand.\n\n- We will not use `lodash`.\n- zod: does not need more';
  expect(planWith(text).dependencies).toEqual(['zod']);
});
