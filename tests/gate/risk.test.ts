import { expect, test } from 'vitest';
import { codesOf, PLAN, planText, Sandbox } from '../support/sandbox.js';

test('high needs a proven rollback criterion, critical a rollout criterion too, and lowering it needs an approval', () => {
  const box = Sandbox.change();
  const state = (risk, braces) => box.write({ [PLAN]: `${planText(`AC-1: It works. {${braces}}`)}\nRisk: ${risk}\n` });
  state('high', 'test').prove();
  expect(codesOf(box.check())).toEqual(['risk']);
  state('high', 'test, rollback').prove();
  expect(box.check().allowed).toBe(true);
  expect(state('critical', 'test, rollback').check().issues).toEqual([expect.stringContaining('marked rollout')]);
  expect(state('low', 'test, rollback').check().next).toMatch(/: git fable approve risk /);
  box.ok('approve', 'risk', '--reason', 'No migration after all');
  expect(box.check()).toMatchObject({ allowed: true, approvals: [{ covers: 'risk was lowered from high to low' }] });
  state('high', 'screenshot, test, rollback').ok('approve', 'AC-1', '--reason', 'Later');
  expect(box.check().issues).toEqual([expect.stringContaining('AC-1 is only waived')]);
});
