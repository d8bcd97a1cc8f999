import { describe, expect, test } from 'vitest';
import { Scene, UNIT_CHECK } from '../../support/scene.js';
import { codesOf, INIT_CONFIG } from '../../support/verdicts.js';

describe('policy', () => {
  const { checks } = UNIT_CHECK;

  test.each([
    ['exempting its own files', { checks, exempt: ['**'] }],
    ['admitting ad hoc runs', { checks, adHoc: true }],
    ['removing the check', {}],
    ['changing the test command', { checks: { unit: { type: 'test', command: 'true' } } }],
    ['naming itself as the base', { checks, base: 'work' }],
  ])('%s is policy-changed, and has no effect', (_, config) => {
    const scene = Scene.change(undefined, { config: { checks } }).configure(config).commit();
    scene.prove();
    expect(codesOf(scene.check())).toEqual(expect.arrayContaining(['policy-changed', 'ad-hoc']));
  });

  test('an approval covers exactly that edit, at later commits too', () => {
    const scene = Scene.adopted();

    scene.configure({ exempt: ['docs/**'] }).write({ 'docs/a.txt': '' });
    expect(codesOf(scene.check())).toEqual(['no-plan', 'policy-changed']);
    scene.approve('policy', 'Docs need no plan');
    expect(scene.commit().commit('--allow-empty').check()).toMatchObject({
      verdict: 'PASS',
      approvals: [{ subject: 'policy' }],
    });
    expect(codesOf(scene.configure({ exempt: ['**'] }).check())).toContain('policy-changed');
  });

  test('reformatting, spelling out a default and adding a guard or check are free', () => {
    const scene = Scene.change(undefined, { config: { guards: [] } }).write({
      '.fable/config.json': `\uFEFF${JSON.stringify({ ...INIT_CONFIG, adHoc: false, guards: ['secret'], checks }, null, 4)}`,
    });
    expect(codesOf(scene.check())).not.toContain('policy-changed');
    expect(codesOf(scene.check())).toContain('guard');
  });
});
